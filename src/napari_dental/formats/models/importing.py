"""Reading a model's answers from masks, shapes or a table."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from napari_dental.core.scale import Grouping
from napari_dental.core.wording import listing
from napari_dental.errors import UserError
from napari_dental.formats.annotations.accounts import own_work
from napari_dental.formats.annotations.listed_photos import read_entries
from napari_dental.formats.annotations.recognition import TITLES, Format, recognise
from napari_dental.formats.classes import Unmapped, choices
from napari_dental.formats.grades.grade_table import match_rows
from napari_dental.formats.grades.questions import WhichGrades
from napari_dental.formats.models.classes import answer_in, classes_of, grouping_with
from napari_dental.formats.models.plan import ModelPlan
from napari_dental.formats.models.table import read_model_table
from napari_dental.formats.outline_import import read_outlines
from napari_dental.formats.photos.names import match_names
from napari_dental.formats.photos.source_folder import check_source_folder
from napari_dental.progress import Progress, silent
from napari_dental.scales.scale_file import find_scale
from napari_dental.study import Photo, Study


class _Source(NamedTuple):
    path: Path
    format: Format
    files: Sequence[Path]
    mapping: Mapping[str, str]
    column: str | None
    numbers: str | None


def plan_model_import(
    study: Study,
    path: Path,
    name: str,
    mapping: Mapping[str, str] | None = None,
    progress: Progress = silent,
    *,
    column: str | None = None,
    numbers: str | None = None,
    replace: bool = False,
) -> ModelPlan:
    """Read and check a model's answers, and say what importing them would do.

    Parameters
    ----------
    mapping
        What the source's own classes or entries mean: a grade, a class of one of the
        scale's groupings, or the condition itself.
    column, numbers
        For a table: the column of grades, and the scale that its numbers are on.
    replace
        These take the place of all the model's earlier answers or, if they are
        fewer than half as many, of those on the same photos.
    """
    format, files = recognise(path)
    source = _Source(path, format, files, mapping or {}, column, numbers)
    kind = "a table" if format == "table" else TITLES[format]
    plan = ModelPlan.begin(study, name, kind, replace=replace)
    words = list(source.mapping.values())
    if numbers:
        words += find_scale(numbers).names
    grouping = grouping_with(words, study.scale)
    try:
        _read(plan, source, grouping, progress)
    except (Unmapped, WhichGrades) as question:
        # The words that were not understood may be the classes of a grouping.
        unknown = (
            question.classes if isinstance(question, Unmapped) else question.entries
        )
        coarser = grouping_with([*words, *unknown], study.scale)
        if coarser in (None, grouping):
            raise _with_the_condition(question.cause, unknown, study) from question
        _read(plan, source, coarser, progress)
    if not plan.earlier and not any(each.answered for each in plan.new.values()):
        raise UserError(f"{path} has no answer on any photo of the study; check it.")
    return plan


def _with_the_condition(cause: str, unknown: list[str], study: Study) -> WhichGrades:
    """The same question, to which a model's answer may also be presence alone."""
    offered = dict.fromkeys([study.scale.condition, *choices(study.scale)])
    return WhichGrades(cause, unknown, list(offered), other_cure="correct the file")


def _read(
    plan: ModelPlan, source: _Source, grouping: Grouping | None, progress: Progress
) -> None:
    """Fill the plan in. It is left as it was if a question is raised."""
    if source.format == "table":
        _read_table(plan, source, grouping)
    else:
        _read_outlines(plan, source, grouping, progress)
    plan.keep_the_rest_if_a_patch()
    plan.set_lone_probabilities_aside()
    if grouping and len(grouping.classes) < len(plan.study.scale.grades):
        classes = listing(each.name for each in grouping.classes)
        plan.notes.append(f"It answers in {classes}, so is not scored on finer grades.")


def _read_table(plan: ModelPlan, source: _Source, grouping: Grouping | None) -> None:
    table = read_model_table(
        source.path,
        plan.name,
        plan.study.scale,
        grouping,
        source.mapping,
        column=source.column,
        numbers=source.numbers,
        known_to_grade=any(answer.grade for answer in plan.earlier.values()),
    )
    photos = plan.study.photos.all()
    names = [row.photo for row in table.rows]
    positions = match_rows(source.path, table.rows, photos)
    _check_matches(plan, source, names, positions)
    if not any(row.patient for row in table.rows):
        _check_folder(plan, source, names, positions, photos)
    plan.notes += table.notes
    plan.unmatched += _unmatched(names, positions)
    for row, position in positions.items():
        plan.add(photos[position], table.answers[row])


def _read_outlines(
    plan: ModelPlan, source: _Source, grouping: Grouping | None, progress: Progress
) -> None:
    study = plan.study
    if not study.scale.has_outlines:
        raise UserError(
            f"{study.folder.name} is a study without outlines; import a table of the "
            "model's grades or probabilities."
        )
    photos = study.photos.all()
    entries = read_entries(source.format, source.path, source.files, photos)
    entries, mapping, notes = own_work(source.path, entries, plan.name, source.mapping)
    names = [entry.name for entry in entries]
    files = [entry.file for entry in entries]
    positions = match_names(names, photos, source.path, files=files, author=plan.name)
    _check_matches(plan, source, names, positions)
    _check_folder(plan, source, names, positions, photos)
    pairs = [(entries[entry], photos[photo]) for entry, photo in positions.items()]
    outlines = read_outlines(
        study,
        source.path,
        pairs,
        mapping,
        progress,
        is_cvat=source.format == "cvat",
        scale=classes_of(grouping, study.scale),
    )
    plan.notes += [*notes, *outlines.notes]
    plan.skipped += outlines.skipped
    plan.unmatched += _unmatched(names, positions)
    for _, photo in pairs:
        marking = outlines.markings.get(photo.id)
        if marking:
            answer = answer_in(grouping, marking.grade, marking.lesions, marking.tooth)
            plan.add(photo, answer)


def _unmatched(names: Sequence[str], positions: Mapping[int, int]) -> list[str]:
    return [name for entry, name in enumerate(names) if entry not in positions]


def _check_matches(
    plan: ModelPlan, source: _Source, names: Sequence[str], positions: Mapping[int, int]
) -> None:
    if not positions:
        raise UserError(
            f"None of the names in {source.path}, such as {listing(names[:3])}, is "
            "that of a photo in the study; name each after its original photo."
        )
    if len(set(positions.values())) < len(positions):
        raise UserError(
            f"{source.path} has two answers by {plan.name} on one photo; keep one."
        )


def _check_folder(
    plan: ModelPlan,
    source: _Source,
    names: Sequence[str],
    positions: Mapping[int, int],
    photos: Sequence[Photo],
) -> None:
    named = [(names[entry], photos[photo]) for entry, photo in positions.items()]
    check_source_folder(source.path, named, photos, [plan.name])

"""Importing readings: a plan that has checked everything, and then the writing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from napari_dental.errors import UserError
from napari_dental.formats import coco, cvat, labelme, masks, yolo
from napari_dental.formats.classes import class_key, mask_classes
from napari_dental.formats.grade_table import read_grade_table
from napari_dental.formats.names import match_names
from napari_dental.formats.outline_import import read_outlines
from napari_dental.formats.recognition import TITLES, Format, recognise
from napari_dental.progress import Progress, silent, track
from napari_dental.scales import SCALES
from napari_dental.study import Photo, Reading, Study
from napari_dental.study.examiners import name_key
from napari_dental.study.rounds import Round
from napari_dental.wording import count, listing


@dataclass(frozen=True)
class ImportPlan:
    """What an import will do. Making one writes nothing."""

    study: Study
    format: Format
    round: int
    new: list[tuple[Photo, Reading]] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    """Photos whose reading is in the study already."""
    kept: list[str] = field(default_factory=list)
    """Photos whose examiner has another reading in the study, which stays."""
    unmatched: list[str] = field(default_factory=list)
    """Names in the source that are no photo of the study, or of the round."""
    notes: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        examiners = dict.fromkeys(reading.examiner for _, reading in self.new)
        grades = [reading.grade for _, reading in self.new]
        without, having = (
            ("sound", "carious")
            if self.study.scale.outlined
            else self.study.scale.names
        )
        tally = {
            without: grades.count(0),
            having: sum(map(bool, grades)),
            "not assessable": grades.count(None),
        }
        kinds = ", ".join(f"{n:,} {kind}" for kind, n in tally.items() if n)
        new = f"{count(len(grades), 'new reading')} by {listing(examiners)} in round {self.round} ({kinds})"
        lines = [
            f"From {TITLES[self.format]}: {new if grades else 'no new readings'}.",
            *self.notes,
        ]
        if self.unchanged:
            lines.append(
                f"Already in the study: {count(len(self.unchanged), 'reading')}."
            )
        if self.kept:
            readings = count(len(self.kept), "different reading")
            lines.append(
                f"Keeping {readings} that the study has, of {listing(self.kept)}."
            )
        if self.unmatched:
            within = (
                "the study"
                if self.round not in self.study.rounds()
                else f"round {self.round}"
            )
            names = count(len(self.unmatched), "name")
            lines.append(
                f"No photo in {within} for {names}: {listing(self.unmatched, 5)}."
            )
        return lines

    def carry_out(self, progress: Progress = silent) -> int:
        """Write the new readings, and return how many. If it is stopped, the same import finishes it."""
        if self.new and self.round > 1 and self.round not in self.study.rounds():
            photos = tuple(dict.fromkeys(photo.id for photo, _ in self.new))
            self.study.add_round(Round(kind="re-test", photos=photos), self.round)
        written = 0
        for photo, reading in track(self.new, progress, "Importing"):
            if not self.study.readings.get(
                reading.examiner, photo.id, self.round
            ):  # not read since the plan
                self.study.readings.save(photo.id, reading, self.round)
                written += 1
        return written


def plan_import(
    study: Study,
    source: Path,
    examiner: str | None = None,
    round: int = 1,
    mapping: Mapping[str, str] | None = None,
    progress: Progress = silent,
) -> ImportPlan:
    """Read and check `source`. A table of grades names its own examiners, and `examiner` picks one."""
    format, files = recognise(source)
    plan = ImportPlan(study, format, round)
    if format != "table":
        study.need_teeth()
    if format == "table":
        readings = _from_table(plan, source, examiner, mapping or {})
    elif examiner:
        readings = _from_outlines(
            plan,
            source,
            files,
            study.readings.examiner(examiner),
            mapping or {},
            progress,
        )
    else:
        raise UserError(
            f"{source} does not say whose readings it holds; give the examiner's name."
        )
    for photo, reading in readings:
        if not (stored := study.readings.get(reading.examiner, photo.id, round)):
            plan.new.append((photo, reading))
        else:
            same = (stored.status, stored.grade, stored.mask()) == (
                reading.status,
                reading.grade,
                reading.mask(),
            )
            (plan.unchanged if same else plan.kept).append(photo.name)
    return plan


def _match(plan: ImportPlan, names: Sequence[str], source: Path) -> dict[int, Photo]:
    photos, round = plan.study.photos.all(), plan.study.rounds().get(plan.round)
    found = {
        position: photos[n]
        for position, n in match_names(names, photos, source).items()
    }
    matched = {
        n: photo for n, photo in found.items() if not round or photo.id in round.photos
    }
    folder = f"{source if source.is_dir() else source.parent}"
    shown = [
        name.removeprefix(folder).lstrip("/\\") if folder != "." else name
        for name in names
    ]
    plan.unmatched.extend(
        name for position, name in enumerate(shown) if position not in matched
    )
    if not matched:
        examples = f", such as {listing(plan.unmatched[:3])}," if names else ""
        raise UserError(
            f"None of the names in {source}{examples} is that of a photo in "
            f"{f'round {plan.round}' if round else 'the study'}; name each after its original photo."
        )
    return matched


def _reading(examiner: str, grade: int | None, **more: Any) -> Reading:
    return Reading(
        examiner=examiner,
        status="cannot assess" if grade is None else "done",
        grade=grade,
        **more,
    )


def _from_table(
    plan: ImportPlan, source: Path, examiner: str | None, mapping: Mapping[str, str]
) -> list[tuple[Photo, Reading]]:
    table = read_grade_table(source, plan.study.scale.name, mapping)
    columns = {column: column for column in table.examiners}
    if examiner:
        only = dict.fromkeys(columns, examiner) if len(columns) == 1 else {}
        columns = {
            column: column
            for column in columns
            if name_key(column) == name_key(examiner)
        } or only
        if not columns:
            raise UserError(
                f"{source} has no column for {examiner}; name one of {listing(table.examiners)}, "
                "or no examiner to import them all."
            )
    examiners = {
        column: plan.study.readings.examiner(name) for column, name in columns.items()
    }
    if len(set(map(name_key, examiners.values()))) < len(examiners):
        raise UserError(
            f"{source} has two columns for one examiner, among {listing(columns)}; rename one."
        )
    plan.notes.extend(table.notes)
    return [
        (photo, _reading(examiners[column], score.grade, restoration=score.restoration))
        for row, photo in _match(
            plan, [row.photo for row in table.rows], source
        ).items()
        for column, score in table.rows[row].scores.items()
        if column in examiners
    ]


def _from_outlines(
    plan: ImportPlan,
    source: Path,
    files: Sequence[Path],
    examiner: str,
    mapping: Mapping[str, str],
    progress: Progress,
) -> list[tuple[Photo, Reading]]:
    if plan.format == "masks":
        # A mask that records no scale is taken to be merged, unless the map makes 1 a lesion.
        usual = class_key(mapping.get("1", "tooth")) in ("tooth", "ignore")
        entries = masks.read(
            files, assumed=mask_classes(SCALES["merged"]) if usual else ["background"]
        )
    else:
        entries = {"coco": coco, "cvat": cvat, "labelme": labelme, "yolo": yolo}[
            plan.format
        ].read(files)
    matched = _match(plan, [entry.name for entry in entries], source)
    pairs = [(entries[position], photo) for position, photo in matched.items()]
    outlines = read_outlines(plan.study, source, pairs, mapping, progress)
    plan.notes.extend(outlines.notes)
    return [
        (photo, _reading(examiner, **dict(outlines.markings[photo.id])))
        for photo in matched.values()
    ]

"""Importing readings: a plan that has checked everything, and then the writing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from napari_dental.core.scale import Scale
from napari_dental.core.wording import count, listing
from napari_dental.errors import UserError
from napari_dental.formats.annotations.accounts import own_work
from napari_dental.formats.annotations.listed_photos import read_entries
from napari_dental.formats.annotations.recognition import TITLES, Format, recognise
from napari_dental.formats.classes import healthy_word
from napari_dental.formats.grades.columns import column_named, names_nobody
from napari_dental.formats.grades.grade_table import (
    GradeTable,
    match_rows,
    read_grade_table,
)
from napari_dental.formats.outline_import import read_outlines
from napari_dental.formats.photos.names import match_names
from napari_dental.formats.photos.source_folder import check_source_folder
from napari_dental.progress import Progress, silent
from napari_dental.scales.scale_file import ScaleSource
from napari_dental.study import Photo, Reading, Study
from napari_dental.study.history.correction import UNSIGNED, Signature
from napari_dental.study.imported_answers import check_not_a_model
from napari_dental.study.readings.examiner_names import folder_name, name_key
from napari_dental.study.readings.importing import (
    EarlierImport,
    ReadingKey,
    imported_readings,
    write_import,
)
from napari_dental.study.rounds import Round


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
    skipped: list[str] = field(default_factory=list)
    """A sentence for each photo whose annotations cannot be read."""
    notes: list[str] = field(default_factory=list)
    table: GradeTable | None = None
    """The source, if it is a table of grades."""
    similar_names: dict[str, list[str]] = field(default_factory=dict)
    """For a name that is new to the study, those for which it may be a slip."""
    replaced: dict[ReadingKey, str] = field(default_factory=dict)
    """The earlier import's readings that a `new` one replaces, with photo names."""
    removed: dict[ReadingKey, str] = field(default_factory=dict)
    """Those that the corrected source no longer has, likewise."""
    confirmed: list[ReadingKey] = field(default_factory=list)
    """Those that it repeats."""
    edited: list[str] = field(default_factory=list)
    """Photos on which a replacement leaves the examiner's own work in the dock."""

    @property
    def changes_anything(self) -> bool:
        return bool(self.new or self.removed)

    def lines(self) -> list[str]:
        lines = [f"From {TITLES[self.format]}: {self._new_in_words()}.", *self.notes]
        for name, similar in self.similar_names.items():
            lines.append(
                f"{name} is a new examiner, though the study has {listing(similar)}. "
                "If that is the same person, use that name, or merge the two later."
            )
        lines += self._lines_on_replacing()
        if any(reading.declared_blind for _, reading in self.new):
            lines.append("They are recorded as imported, and as blind.")
        elif self.new:
            lines.append("They are recorded as imported, and not known to be blind.")
        if self.unchanged:
            lines.append(
                f"Already in the study: {count(len(self.unchanged), 'reading')}."
            )
        if self.kept:
            readings = count(len(self.kept), "different reading")
            lines.append(
                f"Keeping {readings} that the study has, of {listing(self.kept)}."
            )
        if self.skipped:
            photos = count(len(self.skipped), "photo")
            lines.append(f"Skipping {photos} whose annotations cannot be read.")
        if self.unmatched:
            has_round = self.round in self.study.rounds()
            within = f"round {self.round}" if has_round else "the study"
            names = count(len(self.unmatched), "name")
            lines.append(
                f"No photo in {within} for {names}: {listing(self.unmatched, 5)}."
            )
            if any("/" in name or "\\" in name for name in self.unmatched):
                lines.append("A folder that is given must be the photo's own.")
            elif self.table and any(row.patient for row in self.table.rows):
                lines.append("A row does not find a photo in another patient's folder.")
        return lines

    def _lines_on_replacing(self) -> list[str]:
        lines = []
        if self.replaced:
            readings = count(len(self.replaced), "earlier reading")
            photos = listing(dict.fromkeys(self.replaced.values()))
            lines.append(f"Replacing {readings}, of {photos}.")
        if self.removed:
            readings = count(len(self.removed), "earlier reading")
            photos = listing(dict.fromkeys(self.removed.values()))
            lines.append(f"Taking out {readings} that this source lacks, of {photos}.")
        if lines:
            lines.append("The old versions are kept aside, and this can be undone.")
        if self.edited:
            readings = count(len(self.edited), "reading")
            lines.append(
                f"Leaving {readings} that the examiner has worked on in the dock, of "
                f"{listing(self.edited)}."
            )
        return lines

    def _new_in_words(self) -> str:
        """Such as "3 new readings by Ana in round 1 (1 none, 2 with wear)"."""
        if not self.new:
            return "no new readings"
        examiners = dict.fromkeys(reading.examiner for _, reading in self.new)
        grades = [reading.grade for _, reading in self.new]
        counts = {
            healthy_word(self.study.scale): grades.count(0),
            _affected_word(self.study.scale): sum(map(bool, grades)),
            "not assessable": grades.count(None),
        }
        parts = [f"{number:,} {word}" for word, number in counts.items() if number]
        return (
            f"{count(len(grades), 'new reading')} by {listing(examiners)} "
            f"in round {self.round} ({', '.join(parts)})"
        )

    def carry_out(
        self, progress: Progress = silent, signature: Signature = UNSIGNED
    ) -> int:
        """Write the new readings, all or none, and return how many."""
        readings = [(photo.id, reading) for photo, reading in self.new]
        earlier = EarlierImport(
            outdated=[*self.replaced, *self.removed], confirmed=self.confirmed
        )
        written = write_import(
            self.study,
            readings,
            earlier,
            source=TITLES[self.format],
            round=self.round,
            signature=signature,
            progress=progress,
        )
        if self.new and self.round > 1 and self.round not in self.study.rounds():
            photos = tuple(dict.fromkeys(photo.id for photo, _ in self.new))
            self.study.add_round(Round(kind="re-test", photos=photos), self.round)
        return written


def _affected_word(scale: Scale) -> str:
    if len(scale.grades) == 2:
        return scale.label(1)
    if scale.ordered and scale.grouping().members(0) == [0]:
        return f"with {scale.condition}"
    return "with another grade"


def plan_import(
    study: Study,
    source: Path,
    examiner: str | None = None,
    round: int = 1,
    mapping: Mapping[str, str] | None = None,
    progress: Progress = silent,
    *,
    examiners: Sequence[str] = (),
    numbers: Scale | ScaleSource | None = None,
    blind: bool = False,
    replace: bool = False,
) -> ImportPlan:
    """Read and check `source`, and say what importing it would do.

    Parameters
    ----------
    examiner
        Whose readings they are. A table names its own, and this picks one column.
    mapping
        What the source's own classes or entries mean.
    examiners, numbers
        For a table: the columns to read, and the scale that its numbers are on.
    blind
        The readings were made without seeing anybody else's answer.
    replace
        The source is a corrected version of an earlier import by the same examiners.
        What they have saved in the dock stays as it is.
    """
    if round > 1:
        study.round_files.check_usable(round)
    format, files = recognise(source)
    plan = ImportPlan(study, format, round)
    if format == "table":
        table = read_grade_table(
            source,
            study.scale,
            mapping,
            examiners=examiners,
            examiner=examiner,
            numbers=numbers,
        )
        plan = ImportPlan(study, format, round, table=table)
        readings = _from_table(plan, source, table, examiner)
    else:
        if not study.scale.has_outlines:
            raise UserError(
                f"{study.folder.name} is a {study.kind.name} study without outlines; "
                f"import a table of grades in place of {source}."
            )
        if examiners or numbers:
            raise UserError(
                f"{source} is not a table, which --examiners and --scale are for; "
                "name its one examiner with --examiner, and its classes with --map."
            )
        if not examiner:
            raise UserError(
                f"{source} does not say whose readings it holds; "
                "give the examiner's name."
            )
        name = _examiner_called(plan, examiner)
        readings = _from_outlines(plan, source, files, name, mapping or {}, progress)
    readings = [
        (photo, reading.with_changes(imported=True, declared_blind=blind))
        for photo, reading in readings
    ]
    if replace:
        _sort_as_replacement(plan, readings)
    else:
        _sort_as_addition(plan, readings)
    _check_names(plan)
    return plan


def _sort_as_addition(plan: ImportPlan, readings: list[tuple[Photo, Reading]]) -> None:
    for photo, reading in readings:
        stored = plan.study.readings.get(reading.examiner, photo.id, plan.round)
        if not stored:
            plan.new.append((photo, reading))
        elif _says_the_same(stored, reading):
            plan.unchanged.append(photo.name)
        else:
            plan.kept.append(photo.name)


def _sort_as_replacement(
    plan: ImportPlan, readings: list[tuple[Photo, Reading]]
) -> None:
    study = plan.study
    earlier = _earlier_import(plan, readings)
    for photo, reading in readings:
        key = ReadingKey(reading.examiner, photo.id)
        earlier.pop(key, None)
        stored = study.readings.get(reading.examiner, photo.id, plan.round)
        if not stored:
            plan.new.append((photo, reading))
        elif stored.edits and _says_the_same(stored, reading):
            plan.unchanged.append(photo.name)
        elif stored.edits:
            plan.edited.append(photo.name)
        elif stored.with_changes(imported=True).same_version(reading):
            plan.unchanged.append(photo.name)
            plan.confirmed.append(key)
        else:
            plan.new.append((photo, reading))
            plan.replaced[key] = photo.name

    names = {photo.id: photo.name for photo in study.photos.all()}
    for key, lacking in earlier.items():
        name = names.get(key.photo, key.photo)
        if lacking.edits:
            plan.edited.append(name)
        else:
            plan.removed[key] = name


def _earlier_import(
    plan: ImportPlan, readings: list[tuple[Photo, Reading]]
) -> dict[ReadingKey, Reading]:
    """The study's readings from the import that `readings` correct."""
    photos_by_examiner: dict[str, set[str]] = {}
    for photo, reading in readings:
        photos_by_examiner.setdefault(reading.examiner, set()).add(photo.id)
    earlier = {}
    for examiner, photos in photos_by_examiner.items():
        imported = imported_readings(plan.study, examiner, plan.round, photos)
        for photo_id, reading in imported.items():
            earlier[ReadingKey(examiner, photo_id)] = reading
    if not earlier:
        raise UserError(
            f"Round {plan.round} has no import by {listing(photos_by_examiner)} to "
            "replace; check the name and the round, or import without replacing."
        )
    return earlier


def _check_names(plan: ImportPlan) -> None:
    """Note each name that may be a slip, and each whose readings will not count."""
    roster = plan.study.roster
    standings = roster.standings()
    for name in dict.fromkeys(reading.examiner for _, reading in plan.new):
        if standings.get(name) == "retired":
            plan.notes.append(
                f"{name} is retired, so these readings count only if {name} is "
                "brought back."
            )
        similar = [] if name in standings else roster.similar_names(name)
        if similar:
            plan.similar_names[name] = similar


def _examiner_called(plan: ImportPlan, name: str) -> str:
    """The present name of whoever a source names. A former name gets a note."""
    check_not_a_model(plan.study.history, name)
    examiner = plan.study.readings.examiner(name)
    if name_key(examiner) != name_key(folder_name(name)):
        plan.notes.append(
            f"{name} is a former name of {examiner}. For another person, add a surname "
            "or an initial."
        )
    return examiner


def _says_the_same(stored: Reading, new: Reading) -> bool:
    return (
        stored.status == new.status
        and stored.grade == new.grade
        and stored.mask() == new.mask()
        and new.code in (None, stored.code)
        and all(stored.answer_to(name) == new.answers[name] for name in new.answers)
        and (new.lesions is not None or new.tooth in (None, stored.tooth))
    )


def _in_round(
    plan: ImportPlan, source: Path, names: Sequence[str], found: Mapping[int, Photo]
) -> dict[int, Photo]:
    """Those of the photos `found` that the round has. Other names are `unmatched`."""
    round = plan.study.rounds().get(plan.round)
    folder = str(source if source.is_dir() else source.parent)
    matched = {}
    for position, name in enumerate(names):
        photo = found.get(position)
        if photo and (not round or photo.id in round.photos):
            matched[position] = photo
        elif folder == ".":
            plan.unmatched.append(name)
        else:
            plan.unmatched.append(name.removeprefix(folder).lstrip("/\\"))
    if not matched:
        examples = f", such as {listing(plan.unmatched[:3])}," if names else ""
        within = f"round {plan.round}" if round else "the study"
        raise UserError(
            f"None of the names in {source}{examples} is that of a photo in {within}; "
            "name each after its original photo, with no folder or with the photo's "
            "own, and with no other patient."
        )
    return matched


def _reading(examiner: str, grade: int | None, **more: Any) -> Reading:
    return Reading(
        examiner=examiner,
        status="cannot assess" if grade is None else "done",
        grade=grade,
        **more,
    )


def _examiners_by_column(
    plan: ImportPlan, source: Path, table: GradeTable, examiner: str | None
) -> dict[str, str]:
    """Under which of the study's examiners each column is filed."""
    if examiner and len(table.examiners) > 1:
        raise UserError(
            f"{source} has no column for {examiner}; name one of "
            f"{listing(table.examiners)}, or no examiner to import them all."
        )
    names = table.examiners
    # Any column but a photo table's own might be what names the examiners.
    unexplained = [each for each in table.columns if name_key(each) != "origin"]
    has_other_columns = len(names) == 1 and len(unexplained) > 1
    if not examiner and has_other_columns and names_nobody(names[0]):
        raise UserError(
            f"{source} does not say whose grades are under '{names[0]}'; head the "
            "column that names them 'examiner', or, if all are one person's, give "
            "that examiner's name."
        )
    if examiner and not column_named(examiner, names):
        names = [examiner]  # of a table's only column, however that is headed
    examiners = {
        column: _examiner_called(plan, name)
        for column, name in zip(table.examiners, names, strict=True)
    }
    if len(set(map(name_key, examiners.values()))) < len(examiners):
        raise UserError(
            f"{source} has two columns for one examiner, among {listing(examiners)}; "
            "rename one."
        )
    return examiners


def _from_table(
    plan: ImportPlan, source: Path, table: GradeTable, examiner: str | None
) -> list[tuple[Photo, Reading]]:
    examiners = _examiners_by_column(plan, source, table, examiner)
    other_rounds = sorted(table.rounds - {plan.round})
    if other_rounds:
        raise UserError(
            f"{source} has rows of round {listing(other_rounds)}, but would be "
            f"imported into round {plan.round}; import a table for each round, and "
            "give its number as the round."
        )
    plan.notes.extend(table.notes)
    readings = []
    photos = plan.study.photos.all()
    positions = match_rows(source, table.rows, photos)
    found = {row: photos[position] for row, position in positions.items()}
    matched = _in_round(plan, source, [row.photo for row in table.rows], found)
    if not any(row.patient for row in table.rows):
        named = [(table.rows[row].photo, photo) for row, photo in matched.items()]
        check_source_folder(source, named, photos, list(examiners.values()))
    for position, photo in matched.items():
        row = table.rows[position]
        for column, score in row.scores.items():
            reading = _reading(
                examiners[column], score.grade, answers=score.answers, code=score.code
            )
            readings.append((photo, reading))
    return readings


def _from_outlines(
    plan: ImportPlan,
    source: Path,
    files: Sequence[Path],
    examiner: str,
    mapping: Mapping[str, str],
    progress: Progress,
) -> list[tuple[Photo, Reading]]:
    photos = plan.study.photos.all()
    entries = read_entries(plan.format, source, files, photos)
    entries, mapping, notes = own_work(source, entries, examiner, mapping)
    plan.notes.extend(notes)
    names = [entry.name for entry in entries]
    own_files = [entry.file for entry in entries]
    positions = match_names(names, photos, source, files=own_files, author=examiner)
    found = {entry: photos[position] for entry, position in positions.items()}
    matched = _in_round(plan, source, names, found)
    named = [(names[entry], photo) for entry, photo in matched.items()]
    check_source_folder(source, named, photos, [examiner])
    pairs = [(entries[position], photo) for position, photo in matched.items()]
    outlines = read_outlines(
        plan.study, source, pairs, mapping, progress, is_cvat=plan.format == "cvat"
    )
    plan.notes.extend(outlines.notes)
    plan.skipped.extend(outlines.skipped)
    return [
        (photo, _reading(examiner, **dict(outlines.markings[photo.id])))
        for photo in matched.values()
        if photo.id in outlines.markings
    ]

"""A table of grades: a `photo` column, and a column for each examiner."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from napari_dental.errors import UserError
from napari_dental.formats.classes import Meaning, class_key, meaning_of, resolve_map
from napari_dental.formats.tables import MISSING, Row, Table, read_table
from napari_dental.scales import SCALES, Scale, ScaleName
from napari_dental.study.examiners import RESERVED, name_key
from napari_dental.wording import listing

_NOT_EXAMINERS = {
    *RESERVED,
    *("#", "id", "index", "no", "no.", "row"),
    *("age", "date", "origin", "quadrant", "round", "sex", "surface"),
    *("assisted", "gummm", "gummmisestimate"),  # beside exported smile labels
    *("comment", "comments", "note", "notes", "remarks"),
}
_SUMMARY_ROWS = {
    "total",
    "totals",
    "grandtotal",
    "sum",
    "mean",
    "average",
    "median",
    "count",
}


class Score(NamedTuple):
    grade: int | None
    """None is "cannot assess"."""
    restoration: int | None = None


class GradedPhoto(NamedTuple):
    photo: str
    patient: str | None
    """In one spelling, whatever the letter case."""
    scores: dict[str, Score]
    """By examiner. One who left the cell empty is absent."""


@dataclass(frozen=True)
class GradeTable:
    scale: Scale
    examiners: list[str]
    rows: list[GradedPhoto]
    notes: list[str]
    """How the table was understood, where the user should be told."""


def read_grade_table(
    path: Path, scale: ScaleName | None = None, mapping: Mapping[str, str] | None = None
) -> GradeTable:
    """Read grades onto `scale`; by default, the finest one that the table's entries allow."""
    table = read_table(path)
    columns = [
        heading
        for heading in table.headings
        if heading not in {"photo", "patient", "tooth"}
    ]
    columns = [
        heading for heading in columns if any(row.cells[heading] for row in table.rows)
    ]
    examiners = [
        heading for heading in columns if class_key(heading) not in _NOT_EXAMINERS
    ]
    examiners = examiners or [
        heading for heading in columns if class_key(heading) in RESERVED
    ]
    summaries = [
        row
        for row in table.rows
        if class_key(row.cells["photo"]).strip(":") in _SUMMARY_ROWS
    ]
    rows = [
        row
        for row in table.rows
        if row not in summaries and any(row.cells[who] for who in examiners)
    ]
    if not rows:
        raise UserError(
            f"{path} has no grades; give each examiner a column, headed with their name."
        )
    _check_repeats(table, rows)

    entries = {_entry(row.cells[who]) for row in rows for who in examiners} - MISSING
    onto = SCALES[scale or _finest_scale(entries)]
    mapped = {_entry(old): new for old, new in resolve_map(mapping or {}, onto).items()}
    numbers = {int(entry) for entry in entries - set(mapped) if entry.isdecimal()}
    icdas = onto.name == "icdas" or any(
        len(onto.grades) <= number < 90 for number in numbers
    )
    scores = {
        entry: _score(entry, onto, mapped, icdas=icdas)
        for entry in entries
        if mapped.get(entry) != "ignore"
    }

    def graded(row: Row) -> GradedPhoto:
        given = {}
        for who in examiners:
            if (entry := _entry(row.cells[who])) in scores:
                if not (score := scores[entry]):
                    raise _unknown(table, row, who, onto)
                given[who] = score
        return GradedPhoto(
            row.cells["photo"], name_key(row.cells.get("patient", "")) or None, given
        )

    notes = [
        f"Not taken for an examiner: {heading}."
        for heading in columns
        if heading not in examiners
    ]
    notes += [f"Not taken for a photo: {row.cells['photo']}." for row in summaries]
    if numbers and onto.name != "icdas":
        positions = listing(f"{grade} {name}" for grade, name in enumerate(onto.names))
        notes.append(
            f"Numbers are read as {'ICDAS codes, and merged' if icdas else positions}."
        )
    return GradeTable(onto, examiners, [graded(row) for row in rows], notes)


def _entry(cell: str) -> str:
    """A cell in one spelling: 2.0 and 2,0 are 2."""
    return re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", class_key(cell))


def _finest_scale(entries: set[str]) -> ScaleName:
    if entries & set(SCALES["smile"].names):
        return "smile"
    return (
        "binary"
        if "caries" in entries
        else "merged"
        if {"cavitated", "noncavitated"} & entries
        else "icdas"
    )


def _score(
    entry: str, scale: Scale, mapped: Mapping[str, Meaning], *, icdas: bool
) -> Score | None:
    restoration = None
    if entry in mapped:
        meaning: Meaning | None = mapped[entry]
    elif code := re.fullmatch(r"(\d)?(\d)", entry):
        restoration = int(code[1]) if code[1] else None
        if restoration == 9:
            return Score(None)
        meaning = meaning_of(f"ICDAS {int(code[2])}", scale) if icdas else int(code[2])
    else:
        meaning = meaning_of(entry, scale)
    if meaning == "cannot assess":
        return Score(None)
    return Score(meaning, restoration) if isinstance(meaning, int) else None


def _check_repeats(table: Table, rows: list[Row]) -> None:
    first: dict[str, int] = {}
    for row in rows:
        if (
            earlier := first.setdefault(row.cells["photo"].casefold(), row.number)
        ) != row.number:
            raise table.fault(
                row, "photo", f"so has row {earlier}: keep one row for each photo"
            )


def _unknown(table: Table, row: Row, examiner: str, scale: Scale) -> UserError:
    grades = "an ICDAS code" if scale.name == "icdas" else " or ".join(scale.names)
    return table.fault(
        row,
        examiner,
        f"enter {grades}, leave the cell empty if the photo was not read, or delete the column if it "
        "is not an examiner's",
    )

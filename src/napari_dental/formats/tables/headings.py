"""Finding a table's header, and the columns that mean something to a study."""

import re
from collections import Counter
from pathlib import Path

from napari_dental.core.wording import listing
from napari_dental.errors import UserError
from napari_dental.formats.tables.cells import Grid
from napari_dental.study.readings.examiner_names import name_key

ROWS_SEARCHED = 100
"""The header is among so many rows at the top."""

_ID = "(id|identifier|no|nr|num|number|code|name|ref)"
_PERSON = (
    "(patient|patientin|paciente|paziente|pat|pt|specimen|subject|subj|participant"
    "|proband|child|person|individual|volunteer|donor)s?"
)
_FOLDER = "(photo|image|file|patient|sub)?(folder|directory|dir|path|ordner)(name)?"
_RECORD = "(case|study|record|chart|hospital|nhs|medicalrecord)"

# How people head each column, once spaces and punctuation are gone. A later pattern
# is tried only if no heading fits an earlier one.
_PATTERNS = {
    "photo": ["photo", "(photo|photograph|image|file)s?(id|name|filename|file)?"],
    "patient": [
        "patient",
        f"{_PERSON}{_ID}?|{_ID}(of)?{_PERSON}|mrn{_ID}?|pid|usubjid",
        f"{_RECORD}{_ID}",
    ],
    "tooth": ["tooth", "tooth(no|nr|number)?(fdi)?|fdi(tooth|number)?"],
    "origin": ["origin"],
}


def heads_photos(cell: str) -> bool:
    return _fits(cell, _PATTERNS["photo"][-1])


def heads_folders(cell: str) -> bool:
    return _fits(cell, _FOLDER)


def header_row(grid: Grid) -> int | None:
    """The position of the header, if some row has a heading for photos.

    A title may say "Photos" too, so the header is such a row with most words.
    """
    found = [
        position
        for position, cells in enumerate(grid[:ROWS_SEARCHED])
        if any(map(heads_photos, cells))
    ]
    if not found:
        return None
    fullest = max(found, key=lambda position: len(_words(grid[position])))
    for position in found:
        # A wider table lower down must not hide the rows of this one.
        shared = _words(grid[position]) & _words(grid[fullest])
        if len(shared) > 1 and position < fullest - 1:
            return position
    return fullest


def standard_headings(path: Path, cells: list[str]) -> list[str]:
    """The header as typed, but with photo, patient, tooth and origin spelt so."""
    uses = Counter(name_key(cell) for cell in cells)
    for cell in cells:
        if cell and uses[name_key(cell)] > 1:
            raise UserError(
                f"{path} has two columns headed '{cell}'; rename or delete one."
            )
    headings = list(cells)
    for meaning in _PATTERNS:
        columns = _columns_of(meaning, cells)
        if len(columns) > 1:
            rivals = listing(f"'{cells[column]}'" for column in columns)
            raise UserError(
                f"{path} has the columns {rivals}; head the one to go by '{meaning}'."
            )
        if columns:
            headings[columns[0]] = meaning
    return headings


def _columns_of(meaning: str, cells: list[str]) -> list[int]:
    for pattern in _PATTERNS[meaning]:
        columns = [column for column, cell in enumerate(cells) if _fits(cell, pattern)]
        if columns:
            return columns
    return []


def _fits(cell: str, pattern: str) -> bool:
    bare = re.sub(r"['’]s\b|[\s_.:#*()№°º-]", "", cell.casefold())
    return bool(re.fullmatch(pattern, bare))


def _words(cells: list[str]) -> set[str]:
    return {cell for cell in cells if any(map(str.isalpha, cell))}

"""Tables with a row for each photo, from CSV or XLSX."""

import re
import zipfile
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from napari_dental.errors import UserError
from napari_dental.formats.tables.cells import HOW_TO_SAVE, MISSING, Grid
from napari_dental.formats.tables.csv_file import read_csv
from napari_dental.formats.tables.headings import (
    header_row,
    heads_folders,
    standard_headings,
)
from napari_dental.formats.tables.limits import check_extent
from napari_dental.imaging.finding import SUFFIXES

_NO_PATIENT = re.compile(
    r"[\W_]*|n\.? ?[adk]\.?|n/[dk]|none|nil|unknown|unk|missing|anon(ymous)?|tb[cd]"
    r"|not (known|available|applicable|recorded|given)|no (id|data)|x+|-9+|-1"
    r"|unbekannt|inconnue?|desconocido|desconhecido"
)
_AS_ABOVE = re.compile(r"[\"”“〃^↑]|''|ditto|idem|same|(same )?as above")
_LOST_IN_EXCEL = re.compile(r"\d([.,]\d+)?e\+\d+|#[a-z/0]+[!?]|#{3,}")


class Row(NamedTuple):
    number: int
    """As Excel shows it."""
    cells: dict[str, str]
    """By heading; an empty cell is an empty string."""
    cell_numbers: dict[str, int] | None = None
    """If it was put together from several rows, the one that each cell is from."""


@dataclass(frozen=True)
class InputTable:
    path: Path
    headings: list[str]
    """As typed, except that photo, patient, tooth and origin are always spelt so."""
    rows: list[Row]

    def place(self, row: Row, heading: str) -> str:
        """The start of a sentence about one cell."""
        cell = row.cells[heading]
        number = (row.cell_numbers or {}).get(heading, row.number)
        return f"{self.path}, row {number}, has '{cell}' under {heading}"

    def fault(self, row: Row, heading: str, cure: str) -> UserError:
        return UserError(f"{self.place(row, heading)}; {cure}.")

    @cached_property
    def folder_column(self) -> str | None:
        return next(filter(heads_folders, self.headings), None)

    def photo(self, row: Row) -> str:
        """A row's photo, with its folder in front if that has a column of its own."""
        name = row.cells["photo"]
        folder = row.cells[self.folder_column] if self.folder_column else ""
        if folder.casefold() in MISSING:
            return name
        folder_path = PureWindowsPath(folder)  # which takes either kind of slash
        name_path = PureWindowsPath(name)
        is_whole_path = folder_path.suffix.lower() in SUFFIXES
        if is_whole_path:
            return folder
        if folder_path.name in name_path.parts[:-1]:
            return name
        return (folder_path / name_path).as_posix()

    def patient(self, row: Row) -> str | None:
        """A row's patient, or None where the cell says that it is not known."""
        cell = row.cells.get("patient", "")
        folded = cell.casefold()
        if _AS_ABOVE.fullmatch(folded):
            raise self.fault(row, "patient", "write the patient's id in every row")
        if _LOST_IN_EXCEL.fullmatch(folded):
            raise self.fault(
                row,
                "patient",
                "Excel has lost the id, so format the column as Text and enter the "
                "ids again",
            )
        return None if names_no_patient(cell) else cell


def names_no_patient(cell: str) -> bool:
    """True for an empty cell, NA, "unknown" and the like."""
    folded = cell.casefold()
    return folded in MISSING or bool(_NO_PATIENT.fullmatch(folded))


def read_table(path: Path) -> InputTable:
    """Read the table that has a `photo` column from a CSV or XLSX file."""
    grid = _read_grid(path)
    top = header_row(grid)
    if top is None:
        raise UserError(
            f"{path} has no column headed 'photo'; give the photos' names that heading."
        )
    check_extent(path, columns=sum(map(bool, grid[top])))
    headings = standard_headings(path, grid[top])
    check_extent(path, cells=len(headings) * (len(grid) - top))
    header = _row(path, top + 1, grid[top], headings)
    rows = []
    for number, cells in enumerate(grid[top + 1 :], top + 2):
        row = _row(path, number, cells, headings)
        if not any(row.cells.values()) or row.cells == header.cells:
            continue
        if number == header.number + 1 and _gives_units(row):
            continue
        if not row.cells["photo"]:
            raise UserError(
                f"{path}, row {number}, names no photo; "
                "fill the name in or delete the row."
            )
        if header.cells["photo"] in row.cells.values() and _is_header(row, header):
            raise UserError(
                f"{path}, row {number}, starts a second table with other headings; "
                "save each table as a file of its own."
            )
        rows.append(row)
    if not rows:
        raise UserError(
            f"{path} has nothing under its headings; add a row for each photo."
        )
    return InputTable(path, list(header.cells), rows)


def _read_grid(path: Path) -> Grid:
    if path.suffix.lower() in {".xls", ".xlsb", ".ods", ".numbers"}:
        raise UserError(f"{path} is neither XLSX nor CSV; {HOW_TO_SAVE}.")
    if not zipfile.is_zipfile(path):
        return read_csv(path)
    # openpyxl takes longer to load than a CSV file takes to read.
    from napari_dental.formats.tables.workbook import read_workbook

    return read_workbook(path)


def _gives_units(row: Row) -> bool:
    """Whether a row has only dashes, or words in brackets such as (ICDAS 0-6)."""
    filled = filter(None, row.cells.values())
    return all(re.fullmatch(r"[(\[].*[)\]]|[-–—]+", cell) for cell in filled)


def _is_header(row: Row, header: Row) -> bool:
    """Whether a row holds the photos' heading, and not just as the word of a note."""
    shared = set(row.cells.values()) & set(header.cells.values())
    return row.cells["photo"] == header.cells["photo"] or len(shared) > 1


def _row(path: Path, number: int, cells: list[str], headings: list[str]) -> Row:
    """Cells to the left of the first heading are row numbers, and are dropped."""
    named: dict[str, str] = {}
    for heading, cell in zip_longest(headings, cells, fillvalue=""):
        if heading:
            named[heading] = cell
        elif cell and named:
            raise UserError(
                f"{path}, row {number}, has '{cell}' in a column with no heading; "
                "head it or clear it."
            )
    return Row(number, named)

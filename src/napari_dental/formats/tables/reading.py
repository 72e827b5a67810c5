"""Tables with a row for each photo, as Excel saves them in any locale. Every cell is read as text."""

import csv
import io
import re
import unicodedata
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from napari_dental.errors import UserError
from napari_dental.formats.limits import MOST_CELLS, TABLE_MEGABYTES, check_size
from napari_dental.study.examiners import name_key
from napari_dental.wording import listing

Grid = list[list[str]]

# How people head the columns that mean something to a study, once spaces and punctuation are gone.
_HEADINGS = {
    "photo": r"(photo|photograph|image|file)s?(id|name|filename|file)?",
    "patient": r"(patient|specimen)s?(id|no|nr|number|code|name)?",
    "tooth": r"tooth(no|nr|number)?(fdi)?|fdi(tooth|number)?",
    "origin": r"origin",
}
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null"})
"""How a number that is not there is written, in lower case. In an id these are ordinary text."""
_SAVE_AS = "in Excel choose Save As, then 'Excel Workbook' or 'CSV UTF-8'"


class Row(NamedTuple):
    number: int
    """As Excel shows it."""
    cells: dict[str, str]
    """By heading; an empty cell is an empty string."""


@dataclass(frozen=True)
class Table:
    path: Path
    headings: list[str]
    """As typed, except that photo, patient, tooth and origin are always spelt so."""
    rows: list[Row]

    def fault(self, row: Row, heading: str, cure: str) -> UserError:
        return UserError(
            f"{self.path}, row {row.number}, has '{row.cells[heading]}' under {heading}; {cure}."
        )


def read_table(path: Path) -> Table:
    """Read the table that has a `photo` column from a CSV or XLSX file."""
    check_size(path, path.stat().st_size, TABLE_MEGABYTES)
    if path.suffix.lower() in {".xls", ".xlsb", ".ods", ".numbers"}:
        raise UserError(f"{path} is neither XLSX nor CSV; {_SAVE_AS}.")
    grid = _read_workbook(path) if zipfile.is_zipfile(path) else _read_csv(path)
    if (top := _header_row(grid)) is None:
        raise UserError(
            f"{path} has no column headed 'photo'; give the photos' names that heading."
        )
    headings = _headings(path, grid[top])
    first = next(column for column, heading in enumerate(headings) if heading)
    rows = []
    for number, cells in enumerate(grid[top + 1 :], top + 2):
        if not any(cells[first:]) or cells == grid[top]:
            continue
        for column, cell in enumerate(cells[first:], first):
            if cell and not any(headings[column : column + 1]):
                raise UserError(
                    f"{path}, row {number}, has '{cell}' in a column with no heading; head it or clear it."
                )
        named = {
            heading: "".join(cells[n : n + 1])
            for n, heading in enumerate(headings)
            if heading
        }
        if not named["photo"]:
            raise UserError(
                f"{path}, row {number}, names no photo; fill the name in or delete the row."
            )
        rows.append(Row(number, named))
    if not rows:
        raise UserError(
            f"{path} has nothing under its headings; add a row for each photo."
        )
    return Table(path, [heading for heading in headings if heading], rows)


def _is_heading(cell: str, meaning: str) -> bool:
    return bool(
        re.fullmatch(_HEADINGS[meaning], re.sub(r"[\s_.:#*()-]", "", cell.casefold()))
    )


def _header_row(grid: Grid) -> int | None:
    """A title may say "Photos" too, so the header is such a row with most words."""
    found = [
        n
        for n, cells in enumerate(grid[:100])
        if any(_is_heading(cell, "photo") for cell in cells)
    ]
    return max(
        found,
        key=lambda n: sum(any(map(str.isalpha, cell)) for cell in grid[n]),
        default=None,
    )


def _headings(path: Path, cells: list[str]) -> list[str]:
    headings, keys = list(cells), [name_key(cell) for cell in cells]
    if twice := [
        cell
        for cell, key in zip(cells, keys, strict=True)
        if key and keys.count(key) > 1
    ]:
        raise UserError(
            f"{path} has two columns headed '{twice[0]}'; rename or delete one."
        )
    for meaning in _HEADINGS:
        alike = [n for n, key in enumerate(keys) if key == meaning]
        alike = alike or [
            n for n, cell in enumerate(cells) if _is_heading(cell, meaning)
        ]
        if len(alike) > 1:
            rivals = listing(f"'{cells[n]}'" for n in alike)
            raise UserError(
                f"{path} has the columns {rivals}; head the one to go by '{meaning}'."
            )
        if alike:
            headings[alike[0]] = meaning
    return headings


def _tidy(cell: str) -> str:
    """Without stray or invisible spaces, or the apostrophe that keeps text from becoming a formula."""
    spaced = " ".join(re.sub("[\u200b\u200e\u200f\u2060\ufeff]", "", cell).split())
    return unicodedata.normalize("NFC", re.sub(r"^'(?=[-=+@])", "", spaced))


def _read_csv(path: Path) -> Grid:
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not saved as UTF-8; {_SAVE_AS}.") from error

    def split(text: str, delimiter: str, *, strict: bool) -> Grid:
        lines = csv.reader(
            io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict
        )
        try:
            return [[_tidy(cell) for cell in cells] for cells in lines]
        except csv.Error as error:
            raise UserError(
                f"{path} has a stray quotation mark at or above line {lines.line_num}; remove it."
            ) from error

    def header_width(delimiter: str) -> int:
        grid = split(text[:50_000], delimiter, strict=False)
        return 0 if (top := _header_row(grid)) is None else len(grid[top])

    return split(text, max(",;\t", key=header_width), strict=True)


def _read_workbook(path: Path) -> Grid:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(
                part.file_size
                for part in archive.infolist()
                if "/media/" not in part.filename
            )
        check_size(path, unpacked, TABLE_MEGABYTES)
        with path.open("rb") as file:
            sheets = openpyxl.load_workbook(
                file, data_only=True, keep_links=False
            ).worksheets
    except (
        zipfile.BadZipFile,
        KeyError,
        OSError,
        SyntaxError,
        TypeError,
        ValueError,
    ) as error:
        raise UserError(f"{path} cannot be read as a workbook; {_SAVE_AS}.") from error
    if sum(sheet.max_row * sheet.max_column for sheet in sheets) > MOST_CELLS:
        raise UserError(
            f"{path} spans more than {MOST_CELLS:,} cells; copy the table into a new workbook."
        )
    grids = {
        sheet.title: _read_sheet(sheet)
        for sheet in sheets
        if sheet.sheet_state == "visible"
    }
    tables = {
        title: grid for title, grid in grids.items() if _header_row(grid) is not None
    }
    if len(tables) > 1:
        raise UserError(
            f"{path} lists photos on the sheets {listing(tables)}; save the one to use by itself."
        )
    return next(iter(tables.values()), [])


def _read_sheet(sheet: Any) -> Grid:
    grid = [[_tidy(_as_shown(cell)) for cell in cells] for cells in sheet.iter_rows()]
    for (
        merged
    ) in sheet.merged_cells.ranges:  # such as one patient beside several photos
        for cells in grid[merged.min_row : merged.max_row]:
            cells[merged.min_col - 1] = grid[merged.min_row - 1][merged.min_col - 1]
    return grid


def _as_shown(cell: Any) -> str:
    if cell.value is None:
        return ""
    if cell.is_date:
        return str(cell.value).removesuffix(" 00:00:00")
    if cell.data_type == "n" and cell.value % 1 == 0:
        digits = (
            len(cell.number_format) if set(cell.number_format) == {"0"} else 1
        )  # 7 shown as 007
        return f"{int(cell.value):0{digits}}"
    return str(cell.value)

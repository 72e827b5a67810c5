"""The cells of an XLSX workbook's table, as Excel shows them."""

import re
import warnings
import zipfile
import zlib
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple
from xml.etree import ElementTree

from openpyxl.reader.excel import ExcelReader
from openpyxl.worksheet.cell_range import CellRange

from napari_dental.core.wording import listing
from napari_dental.errors import UserError
from napari_dental.formats.annotations.limits import check_size
from napari_dental.formats.tables.cells import HOW_TO_SAVE, Grid, tidy
from napari_dental.formats.tables.headings import (
    ROWS_SEARCHED,
    header_row,
    heads_photos,
)
from napari_dental.formats.tables.limits import WORKBOOK_MEGABYTES, check_extent

_DAMAGE = (
    EOFError,
    LookupError,
    OSError,
    SyntaxError,
    TypeError,
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
)


class _Formula(NamedTuple):
    cell: str
    stored: str | None
    """The result that was saved with it, if any."""


def read_workbook(path: Path) -> Grid:
    """The one visible sheet that has a heading for photos; no rows if none has."""
    with path.open("rb") as file, warnings.catch_warnings():
        # openpyxl warns of features that it drops, such as drop-down lists.
        warnings.filterwarnings("ignore", module="openpyxl")
        try:
            _check_limits(path, file)
            return _read(path, file)
        except _DAMAGE as error:
            raise UserError(
                f"{path} cannot be read as a workbook; {HOW_TO_SAVE}."
            ) from error


def _check_limits(path: Path, file: BinaryIO) -> None:
    """Count tags in the raw sheets, as parsing them takes a hundred times longer."""
    with zipfile.ZipFile(file) as archive:
        parts = [part for part in archive.infolist() if "/media/" not in part.filename]
        check_size(path, sum(part.file_size for part in parts), WORKBOOK_MEGABYTES)
        cells = 0
        for part in parts:
            if "/worksheets/" in part.filename:
                xml = archive.read(part)
                cells += xml.count(b"</c>") + xml.count(b":c>")
                rows = xml.count(b"</row>") + xml.count(b":row>")
                check_extent(path, rows=rows, cells=cells)


def _read(path: Path, file: BinaryIO) -> Grid:
    # Unless it is read-only, openpyxl makes an object of every cell of a merged range.
    reader = ExcelReader(file, read_only=True, data_only=True, keep_links=False)
    reader.read()
    titles = [
        sheet.title
        for sheet in reader.wb.worksheets
        if sheet.sheet_state == "visible"
        and header_row(_cells(path, sheet, ROWS_SEARCHED)) is not None
    ]
    if not titles:
        return []
    if len(titles) > 1:
        raise UserError(
            f"{path} lists photos on the sheets {listing(titles)}; "
            "save the one to use by itself."
        )
    parts = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
    merged, formulas = _merges_and_formulas(reader.archive.read(parts[titles[0]]))
    check_extent(
        path, cells=sum(area.size["rows"] * area.size["columns"] for area in merged)
    )
    settings = reader.archive.read(reader.parser.workbook_part_name)
    _check_calculated(path, formulas, settings)
    grid = _cells(path, reader.wb[titles[0]])
    _fill_merged(grid, merged)
    return grid


def _cells(path: Path, sheet: Any, most_rows: int | None = None) -> Grid:
    sheet.reset_dimensions()  # some programs record a size that leaves rows out
    grid: Grid = []
    spanned = 0
    for number, cells in enumerate(islice(sheet.iter_rows(), most_rows), 1):
        spanned += len(cells)
        check_extent(path, cells=spanned)
        shown = [tidy(_as_shown(cell)) for cell in cells]
        if any(shown):
            check_extent(path, rows=number)
            grid.extend([] for _ in range(len(grid) + 1, number))
            grid.append(shown)
    return grid


def _as_shown(cell: Any) -> str:
    if cell.value is None:
        return ""
    if cell.data_type == "d":
        return str(cell.value).removesuffix(" 00:00:00")
    if cell.data_type == "n" and cell.value % 1 == 0:
        padded = set(cell.number_format) == {"0"}  # 7 shown as 007
        digits = len(cell.number_format) if padded else 1
        return f"{int(cell.value):0{digits}}"
    return str(cell.value)


def _merges_and_formulas(xml: bytes) -> tuple[list[CellRange], list[_Formula]]:
    """What openpyxl leaves out when it reads only values."""
    if not re.search(rb"[<:](mergeCell|f)[ />]", xml):
        return [], []
    sheet = ElementTree.fromstring(xml)
    merged = [CellRange(area.get("ref")) for area in sheet.iterfind(".//{*}mergeCell")]
    formulas = []
    for cell in sheet.iterfind(".//{*}c[{*}f]"):
        stored = cell.findtext("{*}v")
        if not stored and cell.get("t") != "str":  # only text can be empty
            stored = None
        formulas.append(_Formula(cell.get("r", "a cell"), stored))
    return merged, formulas


def _check_calculated(path: Path, formulas: list[_Formula], settings: bytes) -> None:
    """Programs that cannot calculate store no result, or else 0 for every formula."""
    left_to_excel = re.search(rb'fullCalcOnLoad="(1|true)"', settings)
    all_zero = all(formula.stored == "0" for formula in formulas)
    for formula in formulas:
        if formula.stored is None or (left_to_excel and all_zero):
            raise UserError(
                f"{path} has a formula in {formula.cell} that was never calculated; "
                "open the file in Excel, enable editing, and save it."
            )


def _fill_merged(grid: Grid, merged: list[CellRange]) -> None:
    """Repeat a merged cell's text, such as one patient beside several photos."""
    top = header_row(grid) or 0
    photo_columns = {n for n, cell in enumerate(grid[top]) if heads_photos(cell)}
    for area in merged:
        rows = grid[area.min_row - 1 : area.max_row]
        columns = range(area.min_col - 1, area.max_col)
        if not rows or columns.start >= len(rows[0]):
            continue
        text = rows[0][columns.start]
        is_caption = area.min_row - 1 <= top or photo_columns.intersection(columns)
        if is_caption:
            columns = columns[:1]
        for cells in rows:
            cells.extend([""] * (columns.stop - len(cells)))
            cells[columns.start : columns.stop] = [text] * len(columns)

"""The cells of a CSV file, as Excel saves it in any locale."""

import csv
import io
from pathlib import Path

from napari_dental.errors import UserError
from napari_dental.formats.annotations.limits import check_size
from napari_dental.formats.tables.cells import HOW_TO_SAVE, Grid, tidy
from napari_dental.formats.tables.headings import header_row
from napari_dental.formats.tables.limits import CSV_MEGABYTES, check_extent

_DELIMITERS = ",;\t|"
_CHARACTERS_SEARCHED = 50_000


def read_csv(path: Path) -> Grid:
    check_size(path, path.stat().st_size, CSV_MEGABYTES)
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not saved as UTF-8; {HOW_TO_SAVE}.") from error
    # Excel saves rows that were once formatted, down to the end of the sheet.
    text = text.rstrip(f"{_DELIMITERS} \n")

    def header_width(delimiter: str) -> int:
        grid = _split(path, text[:_CHARACTERS_SEARCHED], delimiter, strict=False)
        top = header_row(grid)
        return 0 if top is None else len(grid[top])

    delimiter = max(_DELIMITERS, key=header_width)
    rows = text.count("\n") + 1
    check_extent(path, rows=rows, cells=rows + text.count(delimiter))
    return _split(path, text, delimiter, strict=True)


def _split(path: Path, text: str, delimiter: str, *, strict: bool) -> Grid:
    lines = csv.reader(
        io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    try:
        return [[tidy(cell) for cell in cells] for cells in lines]
    except csv.Error as error:
        raise UserError(
            f"{path} has a stray quotation mark at or above line {lines.line_num}; "
            "remove it."
        ) from error

"""Telling a table that we wrote from one of the user's own."""

import csv
from collections.abc import Mapping
from pathlib import Path
from zipfile import ZipFile

AUTHOR = "napari-dental"
_LONGEST_HEADER = 100_000
_XLSXWRITER_DATE = (1980, 1, 1, 0, 0, 0)

Headings = Mapping[str, list[str]]
"""The column headings of each sheet, by the sheet's title."""


def is_earlier_table(path: Path, headings: Headings) -> bool:
    """Whether the file holds only tables of the kind that have these `headings`."""
    if path.suffix.lower() == ".xlsx":
        return _is_earlier_workbook(path, headings)
    return _csv_header(path) in headings.values()


def _csv_header(path: Path) -> list[str]:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        first_line = file.readline(_LONGEST_HEADER)
    return next(csv.reader([first_line]), [])


def _is_earlier_workbook(path: Path, headings: Headings) -> bool:
    """Once another program has saved a workbook, it may hold somebody's work."""
    from openpyxl import load_workbook

    with path.open("rb") as file:
        try:
            part_dates = {part.date_time for part in ZipFile(file).infolist()}
            book = load_workbook(file, read_only=True)
        except Exception:
            # openpyxl has no error of its own for a file that is no workbook.
            return False
    # Excel records who saved a workbook. Other programs may not, but date its parts.
    is_untouched = (
        book.properties.lastModifiedBy == AUTHOR
        and book.properties.modified == book.properties.created
        and part_dates == {_XLSXWRITER_DATE}
    )
    return is_untouched and book.sheetnames[0] in headings

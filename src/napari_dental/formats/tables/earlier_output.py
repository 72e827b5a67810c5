"""Telling a table that we wrote from one of the user's own."""

import csv
from collections.abc import Mapping
from pathlib import Path

AUTHOR = "napari-dental"
_LONGEST_HEADER = 100_000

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
    from openpyxl import load_workbook

    with path.open("rb") as file:
        try:
            book = load_workbook(file, read_only=True)
            first_sheet = book.worksheets[0]
            header = next(first_sheet.iter_rows(max_row=1, values_only=True), ())
        except Exception:
            # openpyxl has no error of its own for a file that is no workbook.
            return False
    if book.properties.lastModifiedBy not in (None, AUTHOR):
        # Somebody has saved it in Excel since, so it may hold work of theirs.
        return False
    if first_sheet.title not in headings:
        return False
    same_header = list(header) == headings[first_sheet.title]
    return same_header or book.properties.creator == AUTHOR

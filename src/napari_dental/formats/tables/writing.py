"""Tables that open correctly in Excel, where no cell of text becomes a formula."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from napari_dental.errors import UserError
from napari_dental.formats.tables.earlier_output import AUTHOR, is_earlier_table
from napari_dental.study.outputs import check_output, writing_output

if TYPE_CHECKING:
    import pandas as pd
    from xlsxwriter.format import Format
    from xlsxwriter.worksheet import Worksheet

_LONGEST_TITLE = 31  # Excel's limit
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def write_tables(path: Path, sheets: Mapping[str, pd.DataFrame]) -> list[Path]:
    """Write one .xlsx workbook, or a .csv for each sheet, and return the files. Indexes are left out.

    The first sheet's CSV is `path` itself, and the others are ``<stem>-<sheet>.csv`` beside it.
    Only an earlier table of the same kind is replaced.
    """
    if path.suffix.lower() == ".xlsx":
        files = {path: _workbook(sheets)}
    elif path.suffix.lower() == ".csv":
        paths = [
            path.with_stem(f"{path.stem}-{'-'.join(title.lower().split())}")
            for title in sheets
        ]
        files = dict(zip([path, *paths[1:]], map(_csv, sheets.values()), strict=True))
    else:
        raise UserError(f"{path} is not the name of a table; end it in .xlsx or .csv.")
    headings = {title: list(map(str, table.columns)) for title, table in sheets.items()}
    is_earlier_output = partial(is_earlier_table, headings=headings)
    for file in files:
        check_output(file, is_earlier_output)
    for file, content in files.items():
        try:
            with writing_output(file, is_earlier_output) as opened:
                opened.write(content)
        except PermissionError as error:
            raise UserError(
                f"{file} cannot be written ({error.strerror}); "
                "close it in Excel, or choose another folder."
            ) from error
    return list(files)


def _rows(table: pd.DataFrame) -> list[list[object]]:
    """The header and the rows, with None for what is missing."""
    return [
        list(table.columns),
        *table.astype(object).where(table.notna(), None).to_numpy().tolist(),
    ]


def _csv(table: pd.DataFrame) -> bytes:
    def defuse(cell: object) -> object:
        # Excel in a semicolon locale starts a new cell after each semicolon, whatever the quoting.
        return (
            re.sub(r"(^|[;\t\r\n])(?=[\s\"]*[-=+@])", r"\1'", cell)
            if isinstance(cell, str)
            else cell
        )

    csv.writer(text := io.StringIO()).writerows(
        map(defuse, cells) for cells in _rows(table)
    )
    return text.getvalue().encode(
        "utf-8-sig"
    )  # without the mark, Excel garbles accents


def _workbook(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    # Not openpyxl: it goes through temporary files, which a full disk cuts off unseen.
    from xlsxwriter import Workbook

    content = io.BytesIO()
    with Workbook(content, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        book.set_properties({"author": AUTHOR})
        bold = book.add_format({"bold": True})
        for title, table in sheets.items():
            sheet = book.add_worksheet(title[:_LONGEST_TITLE])
            _fill(sheet, table, bold)
            sheet.freeze_panes(1, 0)
    return content.getvalue()


def _fill(sheet: Worksheet, table: pd.DataFrame, heading_format: Format) -> None:
    for column, cells in enumerate(zip(*_rows(table), strict=True)):
        width = 8
        for row, cell in enumerate(cells):
            cell_format = heading_format if row == 0 else None
            if isinstance(cell, str) and cell:
                # `write` would take some texts for formulas or links.
                text = _CONTROL_CHARACTERS.sub(" ", cell)
                sheet.write_string(row, column, text, cell_format)
                width = max(width, len(text))
            else:
                sheet.write(row, column, cell, cell_format)
        sheet.set_column(column, column, min(width, 60) + 2)

"""A workbook that we wrote is replaced only while nobody has worked on it."""

import openpyxl
import pandas as pd
import pytest

from napari_dental.errors import UserError
from napari_dental.formats.tables import write_tables

SHEETS = {"Pairs": pd.DataFrame({"kappa": [0.5]})}


@pytest.mark.parametrize(
    "edit",
    [
        lambda book: book.create_sheet("my notes").append(["work"]),
        lambda book: book["Pairs"].append(["my row"]),
        lambda book: book["Pairs"].cell(2, 1, 0.7),
    ],
)
def test_an_edited_workbook_is_kept(tmp_path, edit):
    path = tmp_path / "a.xlsx"
    write_tables(path, SHEETS)
    write_tables(path, SHEETS)
    book = openpyxl.load_workbook(path)
    edit(book)
    book.save(path)
    edited = path.read_bytes()
    with pytest.raises(UserError, match="choose another name"):
        write_tables(path, SHEETS)
    assert path.read_bytes() == edited

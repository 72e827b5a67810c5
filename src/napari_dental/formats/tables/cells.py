"""A table's cells, which are all read as text."""

import re
import unicodedata

Grid = list[list[str]]
"""Rows of cells, from the file's first row on. Rows may differ in length."""

MISSING = frozenset({"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null"})
"""How a number that is not there is written, in lower case."""

HOW_TO_SAVE = "in Excel choose Save As, then 'Excel Workbook' or 'CSV UTF-8'"

_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]"
)
_FORMULA_GUARD = re.compile(r"^'(?=[-=+@])")
_TEXT_AS_FORMULA = re.compile(r'^="([^"]*)"$')


def tidy(cell: str) -> str:
    """A cell without stray spaces, or the marks that make Excel keep it as text."""
    if not cell or (cell.isascii() and cell.isalnum()):
        return cell
    visible = _INVISIBLE.sub("", cell)
    spaced = " ".join(visible.split())
    unguarded = _FORMULA_GUARD.sub("", _TEXT_AS_FORMULA.sub(r"\1", spaced))
    return unicodedata.normalize("NFC", unguarded)

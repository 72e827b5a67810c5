"""How large a table may be."""

from pathlib import Path

from napari_dental.errors import UserError

CSV_MEGABYTES = 20
WORKBOOK_MEGABYTES = 50
"""Unpacked, and without its pictures."""
MOST_ROWS = 100_000
MOST_COLUMNS = 1_000
MOST_CELLS = 500_000


def check_extent(
    path: Path, *, rows: int = 0, columns: int = 0, cells: int = 0
) -> None:
    """Refuse a table that is past a limit. Empty rows and cells count too."""
    if rows > MOST_ROWS:
        limit = f"{MOST_ROWS:,} rows"
    elif columns > MOST_COLUMNS:
        limit = f"{MOST_COLUMNS:,} columns"
    elif cells > MOST_CELLS:
        limit = f"{MOST_CELLS:,} cells"
    else:
        return
    raise UserError(
        f"{path} spans more than the limit of {limit}; copy only the rows and "
        "columns that you need into a new file."
    )

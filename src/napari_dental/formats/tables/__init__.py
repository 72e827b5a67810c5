"""CSV and XLSX, in and out."""

from napari_dental.formats.tables.cells import MISSING
from napari_dental.formats.tables.reading import Row, Table, read_table
from napari_dental.formats.tables.writing import write_tables

__all__ = ["MISSING", "Row", "Table", "read_table", "write_tables"]

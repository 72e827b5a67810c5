"""CSV and XLSX, in and out."""

from napari_dental.formats.tables.cells import MISSING
from napari_dental.formats.tables.reading import InputTable, Row, read_table
from napari_dental.formats.tables.writing import write_tables

__all__ = ["MISSING", "InputTable", "Row", "read_table", "write_tables"]

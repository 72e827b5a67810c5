"""The parts of reading a table of grades; `formats.grade_table` puts them together."""

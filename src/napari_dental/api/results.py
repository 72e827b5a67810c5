"""What an analysis gives a researcher: its sentences, and its tables as DataFrames."""

from collections.abc import Iterable
from html import escape
from typing import Generic, TypeVar

from pandas import DataFrame

from napari_dental.core.result_table import ResultTable

Details = TypeVar("Details")


class Results(Generic[Details]):
    """The results of one analysis. A notebook shows them whole.

    Attributes
    ----------
    summary : str
        The result in a few sentences.
    notes : list of str
        What was left out or assumed. Pass these on with the figures.
    tables : dict of str to pandas.DataFrame
        By title. Each figure is a number, with its 95% interval and n beside it.
    details : object
        The analysis itself, with every figure as an `Estimate`.
    """

    def __init__(
        self,
        summary: str,
        notes: Iterable[str],
        tables: Iterable[ResultTable],
        details: Details,
    ) -> None:
        self.summary = summary
        self.notes = list(notes)
        self.details = details
        self._shown = [table for table in tables if table.rows]
        self.tables = {table.title: table.to_frame() for table in self._shown}

    def __repr__(self) -> str:
        titles = ", ".join(map(repr, self.tables)) or "none"
        return "\n".join([self.summary, *self.notes, f"Tables: {titles}"])

    def _repr_html_(self) -> str:
        parts = [f"<p><b>{escape(self.summary)}</b></p>"]
        parts += [f"<p>{escape(note)}</p>" for note in self.notes]
        for table in self._shown:
            words = DataFrame(table.text(), columns=list(table.header))
            parts.append(f"<h4>{escape(table.title)}</h4>")
            parts.append(words.to_html(index=False))
        return "\n".join(parts)

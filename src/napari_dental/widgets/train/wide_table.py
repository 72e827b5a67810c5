"""A long table that takes the place of the Train step's results."""

from collections.abc import Callable

from qtpy.QtGui import QResizeEvent
from qtpy.QtWidgets import QWidget

from napari_dental.widgets.common.controls import (
    button,
    row,
    stack,
    text_label,
    title_label,
)
from napari_dental.widgets.common.table_view import TableView


class _SpreadTable(TableView):
    """All of its columns share the width that they do not need."""

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def _fit_columns(self) -> None:
        self.resizeColumnsToContents()
        spare = max(self.viewport().width() - self.horizontalHeader().length(), 0)
        for column in range(self.columnCount()):
            width = self.columnWidth(column) + spare // self.columnCount()
            self.setColumnWidth(column, width)


class WideTable(QWidget):
    """A title, a few words and a table that fills the wide area."""

    def __init__(self, title: str, go_back: Callable[[], None]) -> None:
        super().__init__()
        self.words = text_label()
        self.table = _SpreadTable(most_rows=None)
        top = row(button("‹ Back to the results", go_back))
        top.layout().addStretch()
        layout = stack(self, top, title_label(title), self.words, self.table)
        layout.setStretchFactor(self.table, 1)
        layout.addStretch()
        layout.setContentsMargins(24, 18, 24, 18)
        layout.setSpacing(10)

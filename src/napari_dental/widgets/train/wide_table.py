"""A long table that takes the place of the Train step's results."""

from collections.abc import Callable

from qtpy.QtWidgets import QWidget

from napari_dental.widgets.common.controls import (
    button,
    row,
    stack,
    text_label,
    title_label,
)
from napari_dental.widgets.common.table_view import TableView


class WideTable(QWidget):
    """A title, a few words and a table that fills the wide area."""

    def __init__(self, title: str, go_back: Callable[[], None]) -> None:
        super().__init__()
        self.words = text_label()
        self.table = TableView(most_rows=None)
        top = row(button("‹ Back to the results", go_back))
        top.layout().addStretch()
        layout = stack(self, top, title_label(title), self.words, self.table)
        layout.setStretchFactor(self.table, 1)
        layout.addStretch()
        layout.setContentsMargins(24, 18, 24, 18)
        layout.setSpacing(10)

"""The dock's one kind of table."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from qtpy.QtCore import Qt, QTimer
from qtpy.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QTableWidget,
    QTableWidgetItem,
)

ROWS_AT_ONCE = 500  # thousands would hold the window up


class TableView(QTableWidget):
    """Read-only, and as tall as its rows, up to `most_rows`. With `even`, its columns share the width."""

    def __init__(self, most_rows: int = 8, *, even: bool = False) -> None:
        super().__init__()
        self._most_rows, self._even = most_rows, even
        self._unwritten: Iterator[tuple[int, Sequence[object]]] = iter(())
        self._later = QTimer(self, singleShot=True)
        self._later.timeout.connect(self._write)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setResizeContentsPrecision(50)
        self.horizontalHeader().setHighlightSections(False)
        if even:
            self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        else:
            self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.hide()

    def fill(self, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        rows = list(rows)
        self.setRowCount(0)
        self.setColumnCount(len(header))
        self.setHorizontalHeaderLabels(header)
        self.setRowCount(len(rows))
        self._unwritten = enumerate(rows)
        self._write()
        if not self._even:
            self.horizontalHeader().setStretchLastSection(
                False
            )  # or it may be left narrower than its text
            self.resizeColumnsToContents()
            self.horizontalHeader().setStretchLastSection(True)
        body = (
            min(len(rows), self._most_rows) * self.verticalHeader().defaultSectionSize()
        )
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + body + 16)
        self.setVisible(bool(rows))

    def _write(self) -> None:
        for row, cells in (some := list(islice(self._unwritten, ROWS_AT_ONCE))):
            for column, cell in enumerate(cells):
                self.setItem(row, column, QTableWidgetItem(format(cell)))
        if len(some) == ROWS_AT_ONCE:
            self._later.start()

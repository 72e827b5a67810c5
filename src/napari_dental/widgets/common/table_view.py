"""The dock's one kind of table."""

from collections.abc import Iterable, Sequence

from qtpy.QtCore import Qt, QTimer
from qtpy.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QTableWidget,
    QTableWidgetItem,
)

ROWS_AT_ONCE = 500  # thousands would hold the window up
ROWS_THAT_SET_THE_WIDTH = 50
COLUMN_PADDING = 14  # pixels
ROW_PADDING = 8  # pixels
ROOM_FOR_SCROLL_BAR = 14  # pixels


class TableView(QTableWidget):
    """A read-only table that is as tall as its rows, up to `most_rows`.

    With None it takes the height that it is given. With `even`, its columns share the
    width equally.
    """

    def __init__(self, most_rows: int | None = 8, *, even: bool = False) -> None:
        super().__init__()
        self._most_rows = most_rows
        self._even = even
        self._unwritten_rows: list[Sequence[object]] = []
        self._next_batch_timer = QTimer(self, singleShot=True)
        self._next_batch_timer.timeout.connect(self._write_batch)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        row_height = self.fontMetrics().height() + ROW_PADDING
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(row_height)
        header = self.horizontalHeader()
        header.setResizeContentsPrecision(ROWS_THAT_SET_THE_WIDTH)
        header.setHighlightSections(False)
        if even:
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        else:
            left = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
            header.setDefaultAlignment(left)
        self.hide()

    def fill(self, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        """Replace all that the table holds. With no rows, it is hidden."""
        self._unwritten_rows = list(rows)
        self.setRowCount(0)
        self.setColumnCount(len(header))
        self.setHorizontalHeaderLabels(header)
        self.setRowCount(len(self._unwritten_rows))
        self._write_batch()
        if not self._even:
            self._fit_columns()
        self._fit_height()
        self.setVisible(self.rowCount() > 0)

    def sizeHintForColumn(self, column: int) -> int:
        return int(super().sizeHintForColumn(column)) + COLUMN_PADDING

    def _write_batch(self) -> None:
        first_row = self.rowCount() - len(self._unwritten_rows)
        batch = self._unwritten_rows[:ROWS_AT_ONCE]
        del self._unwritten_rows[:ROWS_AT_ONCE]
        for row, cells in enumerate(batch, start=first_row):
            for column, cell in enumerate(cells):
                self.setItem(row, column, QTableWidgetItem(format(cell)))
        if self._unwritten_rows:
            self._next_batch_timer.start()

    def _fit_columns(self) -> None:
        # While it stretches, the last column may be left narrower than its text.
        self.horizontalHeader().setStretchLastSection(False)
        self.resizeColumnsToContents()
        self.horizontalHeader().setStretchLastSection(True)

    def _fit_height(self) -> None:
        if self._most_rows is None:
            return
        rows_in_view = min(self.rowCount(), self._most_rows)
        body_height = rows_in_view * self.verticalHeader().defaultSectionSize()
        header_height = self.horizontalHeader().sizeHint().height()
        height = header_height + body_height + 2 * self.frameWidth()
        if self.horizontalScrollBarPolicy() != Qt.ScrollBarPolicy.ScrollBarAlwaysOff:
            height += ROOM_FOR_SCROLL_BAR
        self.setFixedHeight(height)

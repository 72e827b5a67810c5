"""The whole history in a window, from which a line is chosen to undo or redo."""

from typing import Literal

from qtpy.QtCore import Qt
from qtpy.QtWidgets import (
    QAbstractItemView,
    QDialog,
    QHeaderView,
    QPlainTextEdit,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from napari_dental.study.history.timeline import HEADINGS, HistoryLine
from napari_dental.widgets.common.controls import (
    button,
    heading,
    row,
    stack,
    text_label,
)

Choice = Literal["undo", "redo", "save"]

WINDOW_WIDTH = 960  # pixels
TABLE_HEIGHT = 360  # pixels
PHOTO_LIST_HEIGHT = 90  # pixels
TIME_WIDTH = 150  # pixels
NAME_WIDTH = 150  # pixels
REASON_WIDTH = 220  # pixels
ROWS_THAT_WRAP = 200  # measuring thousands would hold the window up


class HistoryDialog(QDialog):
    """Once accepted, `choice` says what to do, and `line` with which line."""

    def __init__(
        self, parent: QWidget, lines: list[HistoryLine], undoable: set[str]
    ) -> None:
        """`undoable` holds the codes of the lines that can be undone now."""
        super().__init__(parent)
        self.choice: Choice = "save"
        self.line: HistoryLine | None = None
        self._newest_first = lines[::-1]
        self._undoable = undoable
        self.table = _table_of(self._newest_first)
        self.table.setMinimumHeight(TABLE_HEIGHT)
        self.setMinimumWidth(WINDOW_WIDTH)
        self.photos = QPlainTextEdit(
            readOnly=True, placeholderText="The photos of the chosen change"
        )
        self.photos.setFixedHeight(PHOTO_LIST_HEIGHT)
        self._hint = text_label()
        self._undo = button("Undo this…", lambda: self._choose("undo"))
        self._redo = button("Redo this…", lambda: self._choose("redo"))
        save = button("Save as a table…", lambda: self._choose("save"))
        close = button("Close", self.reject)
        stack(
            self,
            heading("Who changed what, when and why"),
            self.table,
            self.photos,
            self._hint,
            row(self._undo, self._redo, save, close),
        )
        close.setDefault(True)
        self.table.itemSelectionChanged.connect(self._follow_selection)
        self.table.horizontalHeader().sectionResized.connect(self._wrap_rows)
        self._follow_selection()

    def _wrap_rows(self) -> None:
        for position in range(min(self.table.rowCount(), ROWS_THAT_WRAP)):
            self.table.resizeRowToContents(position)

    def _follow_selection(self) -> None:
        rows = self.table.selectionModel().selectedRows()
        line = self._newest_first[rows[0].row()] if rows else None
        self.line = line
        self.photos.setPlainText("\n".join(line.photos) if line else "")
        can_undo = line is not None and line.code in self._undoable
        can_redo = line is not None and line.undone
        self._undo.setEnabled(can_undo)
        self._redo.setEnabled(can_redo)
        if line is None or can_undo or can_redo:
            self._hint.setText("Choose a change to undo it. The history keeps both.")
        else:
            self._hint.setText(line.other_way_back)

    def _choose(self, choice: Choice) -> None:
        self.choice = choice
        self.accept()


def _table_of(lines: list[HistoryLine]) -> QTableWidget:
    table = QTableWidget(len(lines), len(HEADINGS))
    table.setHorizontalHeaderLabels(HEADINGS)
    table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
    table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
    table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
    table.verticalHeader().hide()
    for position, line in enumerate(lines):
        for column, text in enumerate(line.cells()):
            table.setItem(position, column, QTableWidgetItem(text))
    header = table.horizontalHeader()
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    header.setHighlightSections(False)
    header.setSectionResizeMode(HEADINGS.index("What"), QHeaderView.ResizeMode.Stretch)
    table.setColumnWidth(HEADINGS.index("When"), TIME_WIDTH)
    table.setColumnWidth(HEADINGS.index("Who"), NAME_WIDTH)
    table.setColumnWidth(HEADINGS.index("Why"), REASON_WIDTH)
    return table

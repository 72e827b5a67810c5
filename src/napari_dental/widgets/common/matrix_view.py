"""A confusion matrix whose cells open their photos."""

from textwrap import fill

from qtpy.QtCore import Qt, Signal
from qtpy.QtGui import QColor
from qtpy.QtWidgets import QAbstractItemView, QWidget

from napari_dental.metrics.predictions import Predictions
from napari_dental.report.tables import confusion_table
from napari_dental.widgets.common.table_view import TableView
from napari_dental.widgets.dock import Dock

RIGHT_COLOUR = QColor(0, 158, 115, 70)
WRONG_COLOUR = QColor(213, 94, 0, 70)
HEADING_WIDTH = 9  # characters, so that five columns fit the dock


class MatrixView(TableView):
    """Counts of photos, green where the answer is right and orange where wrong."""

    chosen = Signal(str, int, int)
    """A cell was clicked: the matrix's title, the true class and the predicted one."""

    def __init__(self) -> None:
        super().__init__(even=True)
        self._title = ""
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        self.setToolTip("Click a number to review those photos.")
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.cellClicked.connect(self._clicked)

    def present(self, title: str, predictions: Predictions) -> None:
        self._title = title
        table = confusion_table(title, predictions)
        headings = [
            fill(heading, HEADING_WIDTH, break_long_words=False, break_on_hyphens=False)
            for heading in table.header
        ]
        self.fill(headings, table.rows)
        for truth, row in enumerate(table.rows):
            self.item(truth, 0).setFlags(Qt.ItemFlag.ItemIsEnabled)
            for predicted, photos in enumerate(row[1:]):
                cell = self.item(truth, predicted + 1)
                cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
                if photos:
                    right = predictions.is_right(truth, predicted)
                    cell.setBackground(RIGHT_COLOUR if right else WRONG_COLOUR)

    def lead_to_review(self) -> None:
        """Have a click go to the Review step, for a matrix that is in another."""
        self.chosen.connect(self._review)

    def _clicked(self, row: int, column: int) -> None:
        if column > 0:  # the first holds the names of the rows
            self.chosen.emit(self._title, row, column - 1)

    def _review(self, title: str, truth: int, predicted: int) -> None:
        dock: QWidget = self
        while not isinstance(dock, Dock):
            dock = dock.parentWidget()
        dock.go("Review", lambda step: step.open_cell(title, truth, predicted))

"""Tables that follow each other on a page of results, as many to a line as fit."""

from qtpy.QtCore import Qt
from qtpy.QtGui import QResizeEvent
from qtpy.QtWidgets import QHBoxLayout, QSizePolicy, QWidget

from napari_dental.widgets.common.beside_or_below import (
    GAP_BELOW,
    GAP_BESIDE,
    WidthNeeded,
)
from napari_dental.widgets.common.controls import stack


class TableLines(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._widths: dict[QWidget, WidthNeeded] = {}
        self._lines: list[list[QWidget]] = []
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        stack(self).setSpacing(GAP_BELOW)

    def add(self, table: QWidget, width_needed: WidthNeeded) -> None:
        table.setParent(self)  # which gives it the font that its width depends on
        self._widths[table] = width_needed
        self._arrange()
        table.show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._arrange()

    def _arrange(self) -> None:
        lines = self._break_into_lines()
        if lines == self._lines:
            return
        self._remove_lines()
        self._lines = lines
        for tables in lines:
            self._add_line(tables)

    def _break_into_lines(self) -> list[list[QWidget]]:
        lines: list[list[QWidget]] = []
        room = 0
        for table, width_needed in self._widths.items():
            if not lines or width_needed() > room:
                lines.append([])
                room = self.width()
            lines[-1].append(table)
            room -= width_needed() + GAP_BESIDE
        return lines

    def _remove_lines(self) -> None:
        for tables in self._lines:
            line = self.layout().takeAt(0).layout()
            # While a table has an old place, its new one misses changes of height.
            for table in tables:
                line.removeWidget(table)
            line.deleteLater()

    def _add_line(self, tables: list[QWidget]) -> None:
        line = QHBoxLayout()
        line.setSpacing(GAP_BESIDE)
        self.layout().addLayout(line)
        for table in tables:
            line.addWidget(table, self._widths[table](), Qt.AlignmentFlag.AlignTop)

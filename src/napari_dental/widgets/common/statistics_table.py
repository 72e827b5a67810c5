"""A table of the report in the window, in which each statistic explains itself."""

import re
from functools import lru_cache
from itertools import pairwise
from textwrap import fill

from qtpy.QtCore import QEvent, QSize, Qt
from qtpy.QtGui import QFontMetrics, QResizeEvent
from qtpy.QtWidgets import (
    QAbstractItemView,
    QSizePolicy,
    QTableWidget,
    QTableWidgetItem,
    QToolTip,
)

from napari_dental.report.drawn import DrawnTable
from napari_dental.report.glossary import INTERVAL, explain_statistics
from napari_dental.widgets.common.tooltips import as_tooltip, statistics_tooltip

MOST_ROWS_UNFOLDED = 24
ROWS_WHEN_FOLDED = 14
LABEL_COLUMNS = 2  # at most; in these, a label that repeats is written once
CELL_PADDING = QSize(18, 9)  # pixels
NARROW_HEADING = 14  # characters
LINE_LENGTHS = (None, 30, 22, 17, 12)
"""Characters after which text wraps, tried in turn until the table fits."""
WITH_INTERVAL = re.compile(r"([-+\N{MINUS SIGN}]?[\d.]+%?) (\(.+\))")
UNDEFINED = "undefined: "
STYLE = """
QTableWidget { background: transparent; border: none; }
QTableWidget::item { border-bottom: 1px solid rgba(128, 128, 128, 50); }
QHeaderView { background: transparent; }
QHeaderView::section {
    background: transparent; font-weight: bold; padding: 0 3px; border: none;
    border-top: 1px solid gray; border-bottom: 1px solid gray;
}
"""


class StatisticsTable(QTableWidget):
    """Where it would be too wide, its cells wrap. A long one starts folded."""

    def __init__(self, table: DrawnTable) -> None:
        is_long = len(table.rows) > MOST_ROWS_UNFOLDED
        rows = ROWS_WHEN_FOLDED if is_long else len(table.rows)
        super().__init__(rows, len(table.header))
        self.table = table
        self._rows = _without_repeated_labels(table.rows)
        self._width_by_line_length: dict[int | None, int] = {}
        self._written: list[list[str]] = []
        self.setAccessibleName(table.title)
        self.setStyleSheet(STYLE)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.verticalHeader().hide()
        left = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
        self.horizontalHeader().setDefaultAlignment(left)
        self.horizontalHeader().setSectionsClickable(False)

    @property
    def is_folded(self) -> bool:
        return self.rowCount() < len(self._rows)

    def unfold(self) -> None:
        self.setRowCount(len(self._rows))
        self._width_by_line_length.clear()
        self._fit()

    def full_width(self) -> int:
        """In pixels, with every cell on one line."""
        return self._width_at(None)

    def explanation(self, row: int, column: int) -> str:
        """What one cell's statistic means, whether its row or its column names it."""
        cells = self.table.rows[row]
        paragraphs = [explain_statistics(f"{cells[0]}. {self.table.header[column]}")]
        if WITH_INTERVAL.fullmatch(cells[column]):
            paragraphs.append(INTERVAL)
        if cells[column].startswith(UNDEFINED):
            why = cells[column].removeprefix(UNDEFINED)
            paragraphs.insert(0, f"There is no figure here: {why}.")
        return "\n\n".join(paragraphs)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ToolTip:
            return super().viewportEvent(event)
        index = self.indexAt(event.pos())
        words = self.explanation(index.row(), index.column()) if index.isValid() else ""
        QToolTip.showText(event.globalPos(), as_tooltip(words), self)
        return True

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
        super().resizeEvent(event)

    def _fit(self) -> None:
        room = self.viewport().width()
        fitting = (each for each in LINE_LENGTHS if self._width_at(each) <= room)
        texts = self._texts(next(fitting, LINE_LENGTHS[-1]))
        if texts != self._written:
            self._written = texts
            self._write_cells()
        self._fit_height()

    def _texts(self, line_length: int | None) -> list[list[str]]:
        """The header, and then the rows."""
        shown = self._rows[: self.rowCount()]
        if line_length is None:
            return [self.table.header, *shown]
        header = [_wrapped(words, NARROW_HEADING) for words in self.table.header]
        rows = [[_narrowed(cell, line_length) for cell in cells] for cells in shown]
        return [header, *rows]

    def _width_at(self, line_length: int | None) -> int:
        if line_length not in self._width_by_line_length:
            self.ensurePolished()  # which sets the font
            widths = self._widths(self._texts(line_length))
            self._width_by_line_length[line_length] = sum(widths)
        return self._width_by_line_length[line_length]

    def _write_cells(self) -> None:
        header, *rows = self._written
        for column, words in enumerate(header):
            heading = QTableWidgetItem(words)
            heading.setToolTip(statistics_tooltip(self.table.header[column]))
            self.setHorizontalHeaderItem(column, heading)
        self.horizontalHeader().setFixedHeight(self._height_of(header))
        for row, cells in enumerate(rows):
            self.setRowHeight(row, self._height_of(cells))
            for column, words in enumerate(cells):
                self.setItem(row, column, QTableWidgetItem(words))
        for column, width in enumerate(self._widths([header, *rows])):
            self.setColumnWidth(column, width)

    def _widths(self, rows: list[list[str]]) -> list[int]:
        """Each column's width in pixels. The first row is the header, and is bold."""
        bold_font = self.font()
        bold_font.setBold(True)
        bold = QFontMetrics(bold_font)
        plain = self.fontMetrics()
        widths = []
        for heading, *cells in zip(*rows, strict=True):
            needed = [bold.size(0, heading).width()]
            needed += [plain.size(0, words).width() for words in set(cells)]
            widths.append(max(needed) + CELL_PADDING.width())
        return widths

    def _height_of(self, cells: list[str]) -> int:
        lines = 1 + max(words.count("\n") for words in cells)
        return lines * self.fontMetrics().lineSpacing() + CELL_PADDING.height()

    def _fit_height(self) -> None:
        height = self.horizontalHeader().height() + 2 * self.frameWidth()
        height += sum(self.rowHeight(row) for row in range(self.rowCount()))
        if self.horizontalHeader().length() > self.viewport().width():
            height += self.horizontalScrollBar().sizeHint().height()
        self.setFixedHeight(height)


def _without_repeated_labels(rows: list[list[str]]) -> list[list[str]]:
    """Only a group's first row names it, so that the groups stand apart."""
    written = [list(cells) for cells in rows]
    for position, (above, cells) in enumerate(pairwise(rows), start=1):
        for column, words in enumerate(cells[:-1][:LABEL_COLUMNS]):
            is_label = words[:1].isalpha() and not words.startswith(UNDEFINED)
            if not is_label or words != above[column]:
                break
            written[position][column] = ""
    return written


def _wrapped(words: str, width: int) -> str:
    return fill(words, width, break_long_words=False)


@lru_cache(maxsize=1024)
def _narrowed(cell: str, line_length: int) -> str:
    """A figure above its interval, or long words wrapped."""
    with_interval = WITH_INTERVAL.fullmatch(cell)
    if with_interval:
        return "\n".join(with_interval.groups())
    if cell.startswith(UNDEFINED):
        return "–"  # the tooltip says why
    return _wrapped(cell, line_length) if len(cell) > line_length else cell

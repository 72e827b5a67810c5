"""The report's sentences, tables and figures at full size, for the wide area."""

import time
from collections.abc import Iterator

from qtpy.QtCore import QEvent, Qt, Signal
from qtpy.QtWidgets import (
    QApplication,
    QFrame,
    QHBoxLayout,
    QLabel,
    QScrollArea,
    QWidget,
)

from napari_dental.report.drawn import DrawnFigure, DrawnPage, DrawnTable, DrawnText
from napari_dental.widgets.common.controls import column, stack, text_label
from napari_dental.widgets.common.figure_view import FigureView
from napari_dental.widgets.common.statistics_table import StatisticsTable
from napari_dental.widgets.common.tooltips import statistics_tooltip

MOST_WIDTH = 1250  # pixels; longer lines are hard to read
SECONDS_BETWEEN_PAUSES = 0.025
TEXT_STYLES = {
    "lead": "font-size: 13pt;",
    "heading": "font-size: 13pt; font-weight: bold; padding-top: 14px;",
    "paragraph": "",
    "note": "font-style: italic;",
    "table title": "font-weight: bold; padding-top: 6px;",
}


class ResultsView(QScrollArea):
    """A page that scrolls. Give it what `report.drawn.draw_page` returns."""

    chosen = Signal(object)
    """A cell or a point was clicked, and this is its `report.links.Link`."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        self._shown: DrawnPage | None = None
        self._last_heading: QWidget | None = None
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._content = self._new_page()

    def say(self, sentence: str, *paragraphs: str) -> None:
        """Show words alone, such as why there is no result yet."""
        self._content = self._new_page()
        self._add(DrawnText(style="lead", words=sentence))
        for words in paragraphs:
            self._add(DrawnText(style="paragraph", words=words))

    def present(self, page: DrawnPage) -> Iterator[None]:
        """Show a page, a little at a time. Pass this to `Tasks.run`, or yield from it.

        If the same page is shown already, it stays where it was scrolled to.
        """
        if page == self._shown:
            return
        content = self._new_page()
        self._content = content
        last_pause = time.perf_counter()
        for piece in page.pieces:
            if time.perf_counter() - last_pause > SECONDS_BETWEEN_PAUSES:
                yield
                last_pause = time.perf_counter()
            if self._content is not content:  # something else has been shown since
                return
            self._add(piece)
        self._shown = page

    def scroll_to_last_heading(self) -> None:
        if self._last_heading:
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
            self.verticalScrollBar().setValue(self._last_heading.y())

    def _new_page(self) -> QWidget:
        self._shown = None
        self._last_heading = None
        content = QWidget(maximumWidth=MOST_WIDTH)
        layout = stack(content)
        layout.setSpacing(10)
        layout.addStretch()
        page = QWidget()
        margins = QHBoxLayout(page)
        margins.setContentsMargins(24, 18, 24, 24)
        margins.addWidget(content)
        self.setWidget(page)
        return content

    def _add(self, piece: DrawnText | DrawnTable | DrawnFigure) -> None:
        if isinstance(piece, DrawnText):
            widget = _explained_label(piece.words, piece.style)
            if piece.style == "heading":
                self._last_heading = widget
        elif isinstance(piece, DrawnTable):
            title = _explained_label(piece.title, "table title")
            widget = column(title, StatisticsTable(piece))
        else:
            figure = FigureView(piece)
            figure.chosen.connect(self.chosen)
            widget = column(figure, _explained_label(piece.caption, "note"))
        layout = self._content.layout()
        above_stretch = layout.count() - 1
        layout.insertWidget(above_stretch, widget)
        widget.show()  # now, so that the time that it takes is counted


def _explained_label(words: str, style: str) -> QLabel:
    label = text_label(words, f"QLabel {{ {TEXT_STYLES[style]} }}")
    label.setIndent(0)
    label.setToolTip(statistics_tooltip(words))
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label

"""The report's sentences, tables and figures at full size, for the wide area."""

import time
from collections.abc import Iterator

from qtpy.QtCore import QEvent, Qt, Signal
from qtpy.QtGui import QResizeEvent
from qtpy.QtWidgets import (
    QApplication,
    QFrame,
    QHBoxLayout,
    QLabel,
    QScrollArea,
    QWidget,
)

from napari_dental.report.drawn import DrawnFigure, DrawnPage, DrawnTable, DrawnText
from napari_dental.widgets.common.beside_or_below import BesideOrBelow
from napari_dental.widgets.common.controls import button, column, stack, text_label
from napari_dental.widgets.common.figure_view import FigureView
from napari_dental.widgets.common.heading_tabs import HeadingTabs
from napari_dental.widgets.common.statistics_table import StatisticsTable
from napari_dental.widgets.common.table_lines import TableLines
from napari_dental.widgets.common.tooltips import statistics_tooltip

MOST_WIDTH = 1340  # pixels; longer lines are hard to read
LEAST_CAPTION_WIDTH = 260  # pixels, beside a figure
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
        self.tabs = HeadingTabs(self, MOST_WIDTH)
        self._open_figure: BesideOrBelow | None = None
        """The last piece, if it is a figure. Notes go with its caption."""
        self._open_tables: TableLines | None = None
        """The last pieces, if they are tables."""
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
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        self.tabs.go_to(self.tabs.count() - 1)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.tabs.place()

    def _new_page(self) -> QWidget:
        self._shown = None
        self._open_figure = None
        self._open_tables = None
        self.tabs.clear()
        content = QWidget(maximumWidth=MOST_WIDTH)
        layout = stack(content)
        layout.setSpacing(10)
        layout.addStretch(1)
        page = QWidget()
        margins = QHBoxLayout(page)
        margins.setContentsMargins(24, 18, 24, 24)
        margins.addWidget(content)
        self.setWidget(page)
        return content

    def _add(self, piece: DrawnText | DrawnTable | DrawnFigure) -> None:
        if isinstance(piece, DrawnText):
            self._add_text(piece)
        elif isinstance(piece, DrawnTable):
            self._add_table(piece)
        else:
            self._add_figure(piece)

    def _add_text(self, text: DrawnText) -> None:
        label = _explained_label(text.words, text.style)
        if text.style == "note" and self._open_figure:
            self._open_figure.add(label, lambda: LEAST_CAPTION_WIDTH)
            return
        self._append(label)
        if text.style == "heading":
            self.tabs.add(text.words, label)

    def _add_table(self, table: DrawnTable) -> None:
        title = _explained_label(table.title, "table title")
        cells = StatisticsTable(table)
        titled = column(title, cells)
        if cells.is_folded:
            unfolder = _unfolding_button(cells)
            titled.layout().addWidget(unfolder, alignment=Qt.AlignmentFlag.AlignLeft)
        if self._open_tables is None:
            lines = TableLines()
            self._append(lines)
            self._open_tables = lines
        self._open_tables.add(titled, cells.full_width)

    def _add_figure(self, figure: DrawnFigure) -> None:
        view = FigureView(figure)
        view.chosen.connect(self.chosen)
        pair = BesideOrBelow(view, view.full_width)
        pair.add(_explained_label(figure.caption, "note"), lambda: LEAST_CAPTION_WIDTH)
        self._append(pair)
        self._open_figure = pair

    def _append(self, widget: QWidget) -> None:
        self._open_figure = None
        self._open_tables = None
        layout = self._content.layout()
        above_stretch = layout.count() - 1
        layout.insertWidget(above_stretch, widget)
        widget.show()  # now, so that the time that it takes is counted


def _unfolding_button(cells: StatisticsTable) -> QWidget:
    unfolder = button(f"Show all {len(cells.table.rows):,} rows", cells.unfold)
    # Were it to pass the focus on as it hides, the page would scroll away.
    unfolder.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    unfolder.clicked.connect(unfolder.hide)
    return unfolder


def _explained_label(words: str, style: str) -> QLabel:
    label = text_label(words, f"QLabel {{ {TEXT_STYLES[style]} }}")
    label.setIndent(0)
    label.setToolTip(statistics_tooltip(words))
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label

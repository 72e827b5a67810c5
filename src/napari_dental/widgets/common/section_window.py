"""A section of the report in its own window, as it is too wide for the dock."""

import io
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from qtpy.QtCore import Qt
from qtpy.QtGui import QPixmap
from qtpy.QtWidgets import QDialog, QLabel, QScrollArea, QVBoxLayout, QWidget

from napari_dental.core.result_table import ResultTable
from napari_dental.progress import Progress, track
from napari_dental.widgets.common.controls import column, heading, stack, text_label
from napari_dental.widgets.common.table_view import TableView
from napari_dental.widgets.common.tasks import Tasks

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from napari_dental.report.parts import Part

SHARPNESS = 2  # pixels to each of the screen's, for high-density displays
CHART_DPI = 125
WINDOW_SIZE = (1150, 660)

Piece = str | ResultTable | bytes
"""What the window shows: a paragraph, a table, or a chart as a PNG."""


def as_png(figure: "Figure", dpi: int) -> bytes:
    """The figure as a PNG for a `Picture`. This is slow: call it off the GUI thread."""
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=dpi * SHARPNESS)
    return png.getvalue()


class Picture(QLabel):
    """Shows a chart that `as_png` has drawn."""

    def __init__(self, png: bytes = b"") -> None:
        super().__init__(alignment=Qt.AlignmentFlag.AlignCenter)
        self.present(png)

    def present(self, png: bytes) -> None:
        pixmap = QPixmap()
        pixmap.loadFromData(png)
        pixmap.setDevicePixelRatio(SHARPNESS)
        self.setPixmap(pixmap)


def open_section_window(
    owner: QWidget,
    tasks: Tasks,
    title: str,
    parts: Callable[[Progress], Iterable["Part"]],
) -> None:
    """Open a window with the `parts` of a report, which are made in the background."""

    def draw(progress: Progress) -> list[Piece]:
        return _draw_charts(parts(progress), progress)

    def show(pieces: list[Piece]) -> Iterator[None]:
        page = QWidget()
        layout = stack(page)
        layout.setSpacing(10)
        window = _scrolling_window(owner, title, page)
        window.show()
        for piece in pieces:
            if window not in owner.children():  # closed already
                return
            layout.addWidget(_widget_for(piece))
            yield  # lets the window answer between one piece and the next

    tasks.run(draw, show, key="section window")


def _draw_charts(parts: Iterable["Part"], progress: Progress) -> list[Piece]:
    """The parts that are not empty, with each chart as a PNG and then its caption."""
    from napari_dental.report.parts import Plot

    not_empty = [part for part in parts if part]
    pieces: list[Piece] = []
    for part in track(not_empty, progress, "Drawing"):
        if isinstance(part, Plot):
            pieces += [as_png(part.draw(), CHART_DPI), part.caption]
        elif isinstance(part, str | ResultTable):
            pieces.append(part)
    return pieces


def _scrolling_window(owner: QWidget, title: str, page: QWidget) -> QDialog:
    scroll_area = QScrollArea(widgetResizable=True)
    scroll_area.setWidget(page)
    window = QDialog(owner, windowTitle=title)
    window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    QVBoxLayout(window).addWidget(scroll_area)
    window.resize(*WINDOW_SIZE)
    return window


def _widget_for(piece: Piece) -> QWidget:
    if isinstance(piece, str):
        return text_label(piece)
    if isinstance(piece, bytes):
        return Picture(piece)
    table = TableView(most_rows=30)
    titled_table = column(heading(piece.title), table)
    table.fill(piece.header, piece.text())
    return titled_table

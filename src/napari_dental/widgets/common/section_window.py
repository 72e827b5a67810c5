"""A section of the report in a window of its own, for tables and charts too wide for the dock."""

import io
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from qtpy.QtCore import Qt
from qtpy.QtGui import QPixmap
from qtpy.QtWidgets import QDialog, QLabel, QScrollArea, QVBoxLayout, QWidget

from napari_dental.core.result_table import ResultTable
from napari_dental.progress import Progress, track
from napari_dental.widgets.common.controls import column, heading, stack, text
from napari_dental.widgets.common.table_view import TableView
from napari_dental.widgets.common.tasks import Tasks

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from napari_dental.report.parts import Part

SHARPNESS = 2  # pixels to each of the screen's, for high-density displays


def as_png(figure: "Figure", dpi: int) -> bytes:
    """Drawing is slow, so it is done off the GUI thread and only the picture is shown."""
    figure.savefig(png := io.BytesIO(), format="png", dpi=dpi * SHARPNESS)
    return png.getvalue()


class Picture(QLabel):
    def __init__(self, png: bytes = b"") -> None:
        super().__init__(alignment=Qt.AlignmentFlag.AlignCenter)
        self.present(png)

    def present(self, png: bytes) -> None:
        pixmap = QPixmap()
        pixmap.loadFromData(png)
        pixmap.setDevicePixelRatio(SHARPNESS)
        self.setPixmap(pixmap)


def open_sheet(
    owner: QWidget,
    tasks: Tasks,
    title: str,
    parts: Callable[[Progress], Iterable["Part"]],
) -> None:
    def draw(progress: Progress) -> list[Any]:
        from napari_dental.report.parts import Plot

        return [
            piece
            for part in track(list(filter(None, parts(progress))), progress, "Drawing")
            for piece in (
                (as_png(part.draw(), 125), part.caption)
                if isinstance(part, Plot)
                else (part,)
            )
        ]

    def show(pieces: list[Any]) -> Iterator[None]:
        dialog = QDialog(owner, windowTitle=title)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        QVBoxLayout(dialog).addWidget(scroller := QScrollArea(widgetResizable=True))
        scroller.setWidget(page := QWidget())
        (layout := stack(page)).setSpacing(10)
        dialog.resize(1150, 660)
        dialog.show()
        for piece in pieces:
            if dialog not in owner.children():  # closed already
                return
            layout.addWidget(_widget(piece))
            yield

    tasks.run(draw, show, key="sheet")


def _widget(piece: str | bytes | ResultTable) -> QWidget:
    if isinstance(piece, ResultTable):
        holder = column(heading(piece.title), grid := TableView(most_rows=30))
        grid.fill(piece.header, piece.text())
        return holder
    return Picture(piece) if isinstance(piece, bytes) else text(piece)

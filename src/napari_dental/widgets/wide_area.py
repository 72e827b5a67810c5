"""The wide area: pages that lie over napari's canvas while it shows no photo."""

from napari import Viewer
from qtpy.QtCore import QEvent, QObject, QTimer, Signal
from qtpy.QtWidgets import QFrame, QWidget

from napari_dental.widgets.common.canvas import Canvas
from napari_dental.widgets.common.controls import stack
from napari_dental.widgets.common.wide_page import WidePage

MARGIN = 12  # pixels


class WideArea(QFrame):
    """It covers the canvas and takes no place in napari's layout.

    So the canvas keeps its size, and nothing has to be put back afterwards.
    """

    changed = Signal()
    """It may have come or gone."""

    def __init__(self, viewer: Viewer, canvas: Canvas, dock: QWidget) -> None:
        super().__init__(dock)
        self.pages = WidePage()
        self._canvas = canvas
        self._dock = dock
        self._covered: QWidget | None = None
        layout = stack(self, self.pages)
        layout.setContentsMargins(MARGIN, MARGIN, MARGIN, MARGIN)
        self.hide()
        # Not at once: the canvas changes several layers for each photo.
        self._refresh_timer = QTimer(self, singleShot=True, interval=0)
        self._refresh_timer.timeout.connect(self.refresh)
        viewer.layers.events.connect(self._refresh_soon)

    def attach(self, central_widget: QWidget) -> None:
        """Lie over this widget, which holds napari's canvas."""
        if self._covered is not central_widget:
            self._covered = central_widget
            self.setParent(central_widget)
            central_widget.installEventFilter(self)
        self.setGeometry(central_widget.rect())
        self.refresh()

    def detach(self) -> None:
        """Leave napari's window, to live and die with the dock."""
        if self._covered is not None:
            self._covered.removeEventFilter(self)
        self._covered = None
        self.setParent(self._dock)
        self.hide()

    def refresh(self) -> None:
        """Cover the canvas, or uncover it."""
        if self._covered is None:
            return
        self.setVisible(not self._canvas.shows_photo)
        self.raise_()
        self.changed.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self._covered is not None:
            self.setGeometry(self._covered.rect())
        return False

    def _refresh_soon(self) -> None:
        self._refresh_timer.start()

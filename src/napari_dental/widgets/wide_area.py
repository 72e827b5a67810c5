"""The wide area: pages that lie over napari's canvas while it shows no photo."""

from napari import Viewer
from qtpy.QtCore import QEvent, QObject, QTimer, Signal
from qtpy.QtGui import QKeyEvent
from qtpy.QtWidgets import QApplication, QFrame, QWidget

from napari_dental.widgets.common.canvas import Canvas
from napari_dental.widgets.common.controls import stack
from napari_dental.widgets.common.wide_page import WidePage

MARGIN = 12  # pixels


class WideArea(QFrame):
    """It covers the canvas and takes no place in napari's layout.

    So the canvas keeps its size, and nothing has to be put back afterwards. It lies
    over layers of the user's own only once they have asked for one of its pages.
    """

    changed = Signal()
    """It may have come or gone."""

    def __init__(self, viewer: Viewer, canvas: Canvas, dock: QWidget) -> None:
        super().__init__(dock)
        self.pages = WidePage()
        self._canvas = canvas
        self._dock = dock
        self._covered: QWidget | None = None
        self._dock_is_in_view = True
        self._may_cover_layers = False
        layout = stack(self, self.pages)
        layout.setContentsMargins(MARGIN, MARGIN, MARGIN, MARGIN)
        self.hide()
        # Not at once: the canvas changes several layers for each photo.
        self._refresh_timer = QTimer(self, singleShot=True, interval=0)
        self._refresh_timer.timeout.connect(self.refresh)
        viewer.layers.events.connect(self._refresh_soon)
        viewer.layers.events.inserted.connect(self._make_way_for_new_layer)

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

    def present(self, page: QWidget) -> None:
        """Show a page that the user has asked for, unless a photo is in view."""
        self.pages.present(page)
        self.cover_layers(True)

    def cover_layers(self, allowed: bool) -> None:
        """Whether to lie over the user's own layers, if any is in view."""
        self._may_cover_layers = allowed
        self.refresh()

    def follow_dock(self, dock_is_in_view: bool) -> None:
        """A dock that is hidden, or behind another's tab, leaves the canvas free."""
        self._dock_is_in_view = dock_is_in_view
        self._refresh_soon()

    def show_progress(self, doing: str, done: int, total: int) -> None:
        """Tell of background work under the notice, if the page is one."""
        page = self.pages.in_view
        if isinstance(page, WidePage):
            page.notice.progress.show_progress(doing, done, total)

    def refresh(self) -> None:
        """Cover the canvas, or uncover it."""
        if self._covered is None:
            return
        is_in_the_way = self._canvas.shows_other_layers and not self._may_cover_layers
        is_wanted = self._dock_is_in_view and not self._canvas.shows_photo
        covers_canvas = is_wanted and not is_in_the_way
        if not covers_canvas and self.isAncestorOf(QApplication.focusWidget()):
            # Qt would pass it to the next field, which would swallow the step's keys.
            self.window().setFocus()
        self.setVisible(covers_canvas)
        self.raise_()
        self.changed.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self._covered is not None:
            self.setGeometry(self._covered.rect())
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.accept()  # or napari would act on the layers beneath, unseen

    def _make_way_for_new_layer(self) -> None:
        if not self._canvas.shows_photo:  # so the layer is none of a step's
            self._may_cover_layers = False

    def _refresh_soon(self) -> None:
        self._refresh_timer.start()

"""Noticing when napari may have changed the canvas behind the dock's back."""

from collections.abc import Callable
from typing import Any

from napari import Viewer
from qtpy.QtCore import QEvent, QObject, Qt, QTimer, Signal
from qtpy.QtWidgets import QWidget

# Only for a prompt repair: every press of the mouse brings one about in any case.
LAYER_EVENTS = {
    "inserted",
    "removed",
    "reordered",
    "changed",
    "extent",
    "affine",
    "rotate",
    "scale",
    "shear",
    "translate",
    "data",
    "colormap",
    "mode",
    "opacity",
    "selected_label",
    "show_selected_label",
    "visible",
}
PRESSES = (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick)
MOUSE_EVENTS = (*PRESSES, QEvent.Type.MouseMove, QEvent.Type.MouseButtonRelease)


class CanvasWatch(QObject):
    """Calls `restore` after each change, and always before the mouse can act on one."""

    resizing = Signal()
    """The canvas has a new size, which napari has yet to hear of."""

    def __init__(
        self,
        viewer: Viewer,
        restore: Callable[[], None],
        has_input: Callable[[], bool],
    ) -> None:
        """`has_input` says whether one of the dock's tools has the mouse and keys."""
        super().__init__()
        self._viewer = viewer
        self._restore = restore
        self._has_input = has_input
        self._opengl_widget: QWidget | None = None
        self.mouse_down = False
        # Not at once: napari's actions change several things, and must end first.
        self._restore_timer = QTimer(self, singleShot=True, interval=0)
        self._restore_timer.timeout.connect(self._restore_if_in_view)
        viewer.layers.events.connect(self._layers_changed)
        viewer.layers.selection.events.changed.connect(self._restore_soon)
        viewer.dims.events.order.connect(self._restore_soon)
        viewer.dims.events.ndisplay.connect(self._restore_soon)
        viewer.scene.camera.events.orientation.connect(self._restore_soon)
        viewer.canvas.grid.events.connect(self._restore_soon)

    def watch(self, opengl_widget: QWidget) -> None:
        """Follow the mouse on the widget that napari draws on."""
        self._opengl_widget = opengl_widget
        opengl_widget.installEventFilter(self)
        opengl_widget.destroyed.connect(self._forget_widget)

    def eventFilter(self, watched: QObject, event: Any) -> bool:
        kind = event.type()
        if kind == QEvent.Type.Resize:
            self.resizing.emit()
        if kind == QEvent.Type.ShortcutOverride and self.mouse_down:
            if self._has_input():
                event.accept()  # no key may change the tool or photo within a stroke
            return False
        if kind not in MOUSE_EVENTS:
            return False
        self.mouse_down = bool(event.buttons() & Qt.MouseButton.LeftButton)
        if kind in PRESSES or self._restore_timer.isActive():
            self._restore_if_in_view()
        if kind == QEvent.Type.MouseMove:
            return False
        return self._would_smear(event.button())  # if so, napari never sees it

    def _would_smear(self, button: Qt.MouseButton) -> bool:
        """After a right click, napari's brush paints wherever the mouse then goes."""
        if button == Qt.MouseButton.LeftButton or not self._has_input():
            return False
        layer = self._viewer.layers.selection.active
        return layer is not None and layer.mode in ("paint", "erase")

    def _forget_widget(self) -> None:
        self._opengl_widget = None

    def _layers_changed(self, event: Any) -> None:
        if event.type in LAYER_EVENTS:
            self._restore_soon()

    def _restore_soon(self) -> None:
        self._restore_timer.start()

    def _restore_if_in_view(self) -> None:
        """A closing window takes its layers away, and must not get them back."""
        if self._opengl_widget is not None and self._opengl_widget.isVisible():
            self._restore()
        self._restore_timer.stop()

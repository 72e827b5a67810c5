"""A widget that lies over the photo, in place of napari's drawing of it."""

from qtpy.QtCore import QEvent, QObject
from qtpy.QtWidgets import QWidget


class CanvasCover(QObject):
    """Keeps a widget as large as the canvas beneath it, until `remove`."""

    def __init__(self, widget: QWidget, opengl_widget: QWidget) -> None:
        super().__init__(widget)
        self._widget = widget
        self._opengl_widget = opengl_widget
        widget.setParent(opengl_widget)
        widget.setGeometry(opengl_widget.rect())
        widget.show()
        opengl_widget.installEventFilter(self)

    def remove(self) -> None:
        """Delete the widget."""
        self._opengl_widget.removeEventFilter(self)
        self._widget.hide()
        self._widget.deleteLater()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._widget.setGeometry(self._opengl_widget.rect())
        return False

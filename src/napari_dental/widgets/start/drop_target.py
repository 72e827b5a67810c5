"""A page on which files and folders can be dropped."""

from pathlib import Path

from qtpy.QtCore import Qt, Signal
from qtpy.QtGui import QDragEnterEvent, QDropEvent
from qtpy.QtWidgets import QWidget


class DropTarget(QWidget):
    dropped = Signal(list)
    """With the paths of all that was dropped."""

    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _local_paths(event):
            _accept_as_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        _accept_as_copy(event)
        self.dropped.emit(_local_paths(event))


def _accept_as_copy(event: QDropEvent) -> None:
    """After a move, the file manager might delete the originals."""
    event.setDropAction(Qt.DropAction.CopyAction)
    event.accept()


def _local_paths(event: QDropEvent) -> list[Path]:
    urls = event.mimeData().urls()
    return [Path(url.toLocalFile()) for url in urls if url.isLocalFile()]

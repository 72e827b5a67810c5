"""One page of the dock."""

from qtpy.QtWidgets import QVBoxLayout, QWidget

from napari_dental.widgets.workspace import Workspace


class Step(QWidget):
    """Made the first time that it is shown for a study, and never reused for another study."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace, self.study, self.tasks = workspace, workspace.study, workspace.tasks

    def stack(self, *widgets: QWidget) -> None:
        """Lay the page out from the top down."""
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        for widget in widgets:
            layout.addWidget(widget)
        layout.addStretch()

    def enter(self) -> None:
        """The step has come into view, over an empty canvas. The study may have changed meanwhile."""

    def leave(self) -> bool:
        """The step is about to go out of view. False keeps it there, as it has work that is not saved."""
        return True

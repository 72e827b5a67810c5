"""One page of the dock."""

from qtpy.QtWidgets import QWidget

from napari_dental.widgets.common.controls import stack
from napari_dental.widgets.common.workspace import Workspace


class Step(QWidget):
    """Made the first time that it is shown for a study, and never reused for another study."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace, self.study, self.tasks = (
            workspace,
            workspace.study,
            workspace.tasks,
        )

    def stack(self, *widgets: QWidget) -> None:
        """Lay the page out from the top down."""
        stack(self, *widgets).addStretch()

    def enter(self) -> None:
        """The step has come into view, over an empty canvas. The study may have changed meanwhile."""

    def leave(self) -> bool:
        """The step is about to go out of view. False keeps it there, as it has work that is not saved."""
        return True

    def forget(self) -> None:
        """The step is out of view, and lets go of what `enter` will load again: it may be a whole study."""

"""The base class of the dock's pages."""

from qtpy.QtWidgets import QWidget

from napari_dental.widgets.common.controls import stack
from napari_dental.widgets.common.workspace import Workspace


class Step(QWidget):
    """One page of the dock. It is made when first shown, and serves one study only."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.study = workspace.study
        self.tasks = workspace.tasks

    def stack(self, *widgets: QWidget) -> None:
        """Lay the page out from the top down."""
        layout = stack(self, *widgets)
        layout.addStretch()

    def enter(self) -> None:
        """Called when the step has come into view, over an empty canvas.

        The study may have changed since the last time.
        """

    def leave(self) -> bool:
        """Called before the step goes out of view. False keeps it there.

        Return that if the step has work that is not saved.
        """
        return True

    def forget(self) -> None:
        """Called once the step is out of view, to free what `enter` will load again.

        That may be all the readings of a study.
        """

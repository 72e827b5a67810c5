"""The base class of the dock's pages."""

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QWidget

from napari_dental.widgets.common.controls import stack
from napari_dental.widgets.common.wide_page import WidePage
from napari_dental.widgets.common.workspace import Workspace


class Step(QWidget):
    """One page of the dock. It is made when first shown, and serves one study only."""

    done_reported = Signal(bool)
    rearranged = Signal()
    """`awaits_photo` may have changed."""
    back_label = ""
    """If set, the dock has a button that says this while a photo is in view.

    It calls `back_to_overview`.
    """

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.study = workspace.study
        self.tasks = workspace.tasks
        self.wide = WidePage()
        """In view where the canvas is, whenever the canvas shows no photo."""

    @property
    def awaits_photo(self) -> bool:
        """Whether a photo's controls are in view, which must not move as it loads."""
        return False

    def stack(self, *widgets: QWidget) -> None:
        """Lay the page out from the top down."""
        layout = stack(self, *widgets)
        layout.addStretch()

    def show_wide(self, widget: QWidget) -> None:
        """Make this the step's widget in the wide area. A photo in view stays."""
        self.wide.present(widget)

    def show_notice(self, title: str, words: str = "", *buttons: QWidget) -> None:
        """Say in the wide area what is being loaded, or why there is nothing yet."""
        self.wide.notice.say(title, words, *buttons)
        self.wide.present(self.wide.notice)

    def report_done(self, is_done: bool) -> None:
        """Say whether the step's work is done, for the tick on its button."""
        self.done_reported.emit(is_done)

    def back_to_overview(self) -> None:
        """Take the photo away, which uncovers the wide area."""
        self.tasks.cancel("photo")
        self.workspace.canvas.blank()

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

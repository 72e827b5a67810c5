"""A step's notice of work under way, which does not outlive that work."""

from collections.abc import Callable

from qtpy.QtCore import QObject

from napari_dental.widgets.common.controls import button
from napari_dental.widgets.common.step import Step

STOPPED = "The work was cancelled, or something went wrong. What was done is kept."


class WaitingNotice(QObject):
    """If the work is cancelled or fails, it says so and offers to try again."""

    def __init__(self, step: Step) -> None:
        super().__init__(step)
        self._try_again: Callable[[], object] | None = None
        step.tasks.idle.connect(self._say_if_stopped)

    def begin(self, title: str, words: str, try_again: Callable[[], object]) -> None:
        self._try_again = try_again
        self.parent().show_notice(title, words)

    def end(self) -> None:
        """Call when the work's result has come."""
        self._try_again = None

    def _say_if_stopped(self) -> None:
        if self._try_again is not None:
            again = button("Try again", self._try_again, primary=True)
            self.parent().show_notice("Stopped before the end", STOPPED, again)
            self.end()

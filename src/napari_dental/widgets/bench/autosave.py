"""Saving every change without being asked, and never letting a failure pass unseen."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from qtpy.QtCore import Qt, QTimer, Signal
from qtpy.QtWidgets import QWidget

from napari_dental.errors import explain
from napari_dental.widgets.controls import ALARM, stack, tell, text

Job = Callable[[], object]


class Autosave(QWidget):
    """Shows itself only while work is unsaved. `capture`, on the GUI thread, returns the saving job."""

    saved = Signal()
    _finished = Signal(object)

    def __init__(self, capture: Callable[[], Job]) -> None:
        super().__init__()
        self._capture = capture
        self._thread = ThreadPoolExecutor(
            1
        )  # one, so that saves land in the order in which they were made
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.save)
        self._finished.connect(self._report, Qt.ConnectionType.QueuedConnection)
        self._alarm = text(style=ALARM)
        stack(self, self._alarm)
        self.hide()

    @property
    def waiting(self) -> bool:
        """Whether there is a change that no save has taken up yet."""
        return self._timer.isActive()

    def touch(self) -> None:
        if (
            not self.waiting
        ):  # not restarted, or steady painting would put the save off for ever
            self._timer.start(400)

    def save(self, job: Job | None = None) -> Future[object]:
        self._timer.stop()
        future = self._thread.submit(job or self._capture())
        future.add_done_callback(self._finished.emit)
        return future

    def flush(self) -> BaseException | None:
        """Save now and wait. Returns what went wrong, if anything did."""
        return self.save().exception()

    def give_up(self) -> None:
        self._timer.stop()
        self.hide()

    def _report(self, future: Future[object]) -> None:
        error = future.exception()
        self.setVisible(isinstance(error, OSError))
        if isinstance(error, OSError):
            tell(
                self._alarm,
                f"NOT SAVED. {explain(error)} Your work is still here; trying again every second.",
            )
            self._timer.start(1000)
        else:
            self.saved.emit()

"""Saving every change without being asked, and never letting a failure pass unseen."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from qtpy.QtCore import Qt, QTimer, Signal
from qtpy.QtWidgets import QWidget

from napari_dental.errors import UserError, explain
from napari_dental.study.open_reading import Objection
from napari_dental.widgets.common.controls import ALARM, stack, tell, text

Job = Callable[[], object]


def failure_of(saving: Future[object]) -> BaseException | None:
    """Wait for a save, and return what kept the work from the disk, if anything did."""
    error = saving.exception()
    return None if isinstance(error, Objection) else error


def explain_failure(error: BaseException) -> str:
    if isinstance(error, UserError | OSError):
        return explain(error)
    return f"napari-dental has a fault; please report it: {error!r:.200}."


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

    def save(self, capture: Callable[[], Job] | None = None) -> Future[object]:
        """Start saving now, with the usual `capture` unless another is given."""
        self._timer.stop()
        try:
            job = (capture or self._capture)()
        except Exception as error:
            future: Future[object] = Future()
            future.set_exception(error)
        else:
            future = self._thread.submit(job)
        future.add_done_callback(self._finished.emit)
        return future

    def flush(self) -> BaseException | None:
        """Save now and wait. Returns what went wrong, if anything did."""
        return failure_of(self.save())

    def give_up(self) -> None:
        self._timer.stop()
        self.hide()

    def _report(self, future: Future[object]) -> None:
        error = failure_of(future)
        self.setVisible(error is not None)
        if error is not None:
            tell(
                self._alarm,
                f"NOT SAVED. {explain_failure(error)} "
                "Your work is still here; trying again every second.",
            )
            self._timer.start(1000)
        else:
            self.saved.emit()

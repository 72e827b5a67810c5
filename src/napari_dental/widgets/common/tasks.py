"""Long work off the GUI thread, with one progress bar and one place for messages."""

import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from qtpy.QtCore import Qt, QTimer, Signal
from qtpy.QtWidgets import QWidget

from napari_dental.errors import UserError, explain
from napari_dental.progress import Cancelled, Progress
from napari_dental.widgets.common.controls import (
    ERROR_STYLE,
    advice_label,
    button,
    row,
    set_text_or_hide,
    stack,
)
from napari_dental.widgets.common.progress_line import ProgressLine

Result = TypeVar("Result")
THREADS = 4
FRAME_INTERVAL = 15  # milliseconds
PROGRESS_INTERVAL = 150  # milliseconds; quick work ends before a bar can flash up


def as_generator(outcome: object) -> Iterator[None]:
    """What a callback returned if that is a generator, and otherwise an empty one.

    It lets a generator `yield from` a callback of either kind.
    """
    if isinstance(outcome, Generator):
        return outcome
    return iter(())


class _Task:
    """One call of `Tasks.run`."""

    def __init__(self, then: Callable[[Any], object], key: str | None) -> None:
        self.key = key
        self.held = False
        self.cancelled = threading.Event()
        self.latest_progress = ("Working", 0, 0)
        self._then = then
        self._remaining_steps: Iterator[None] | None = None

    def report_progress(self, doing: str, done: int, total: int) -> None:
        if self.cancelled.is_set():
            raise Cancelled
        self.latest_progress = (doing, done, total)

    def advance(self, result: object) -> bool:
        """Run `then` up to its next yield, and say whether there is more to run."""
        if self._remaining_steps is None:
            self._remaining_steps = as_generator(self._then(result))
        try:
            next(self._remaining_steps)
        except StopIteration:
            return False
        return True


class Tasks(QWidget):
    """Runs background work, and shows progress and messages at the foot of the dock."""

    idle = Signal()
    """A moment after the last task has ended."""
    progressed = Signal(str, int, int)
    """What is being done, how much of it, and the total. No words mean nothing is."""
    _finished = Signal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self._pool = ThreadPoolExecutor(THREADS)
        self._running: list[_Task] = []
        self._held: list[tuple[_Task, Future[Any]]] = []
        self.message = advice_label()
        self.message.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse
        )
        self._bar = ProgressLine()
        self._progress_row = row(self._bar, button("Cancel", self.cancel))
        self._progress_row.layout().setStretch(0, 1)
        stack(self, self.message, self._progress_row, hidden=True)
        self._progress_timer = QTimer(self, interval=PROGRESS_INTERVAL)
        self._progress_timer.timeout.connect(self._show_progress)
        self._finished.connect(self._finish, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._running)

    def run(
        self,
        work: Callable[[Progress], Result],
        then: Callable[[Result], object],
        *,
        key: str | None = None,
    ) -> None:
        """Call `work` in a thread, and `then` with its result on the GUI thread.

        A `UserError` is shown as a message. A task cancels the earlier one with the
        same `key`, so a stale result is never shown. If `then` is a generator, the
        window answers wherever it yields.
        """
        if key:
            self.cancel(key)
        task = _Task(then, key)
        self._running.append(task)
        self._progress_timer.start()
        future = self._pool.submit(work, task.report_progress)
        future.add_done_callback(lambda done: self._finished.emit(task, done))

    def running(self, key: str) -> bool:
        """Whether a task with this key is under way."""
        return any(task.key == key for task in self._running)

    def cancel(self, key: str | None = None) -> None:
        """Cancel the tasks with this key, or with no key given, all of them."""
        for task in self._running:
            if key is None or task.key == key:
                task.cancelled.set()

    def hold(self) -> None:
        """Let the present tasks go on, but show no result of theirs until `release`."""
        for task in self._running:
            task.held = True

    def release(self) -> None:
        """Show the results that `hold` has kept back."""
        for task in self._running:
            task.held = False
        while self._held:
            task, future = self._held.pop(0)
            self._deliver(task, future)

    def stop(self) -> None:
        """Cancel everything, and wait until it has ended."""
        self.cancel()
        self._held.clear()
        self._pool.shutdown()
        self._pool = ThreadPoolExecutor(THREADS)

    def show_message(self, words: str) -> None:
        """Replace the message at the foot of the dock. No words hide it."""
        self.message.setStyleSheet("")
        set_text_or_hide(self.message, words)

    def show_error(self, error: UserError | OSError | str) -> None:
        """Replace the message at the foot of the dock with one in red."""
        words = error if isinstance(error, str) else explain(error)
        self.message.setStyleSheet(f"{ERROR_STYLE} border: none;")
        set_text_or_hide(self.message, words)

    def _show_progress(self) -> None:
        self._progress_row.setVisible(self.busy)
        if not self.busy:
            self._progress_timer.stop()
            self.idle.emit()
            return
        oldest_task = self._running[0]
        self._bar.show_progress(*oldest_task.latest_progress)
        self.progressed.emit(*oldest_task.latest_progress)

    def _finish(self, task: _Task, future: Future[Any]) -> None:
        self._running.remove(task)
        if not self._running:
            self._progress_row.hide()
            self.progressed.emit("", 0, 0)
        if task.held:
            self._held.append((task, future))
        else:
            self._deliver(task, future)

    def _deliver(self, task: _Task, future: Future[Any]) -> None:
        if task.cancelled.is_set():
            return
        try:
            has_more_steps = task.advance(future.result())
        except (UserError, OSError) as error:
            self.show_error(error)
            return
        if has_more_steps:
            self._resume_after_a_frame(task, future)

    def _resume_after_a_frame(self, task: _Task, future: Future[Any]) -> None:
        self._running.append(task)
        pause = QTimer(self, singleShot=True)
        pause.timeout.connect(lambda: self._finish(task, future))
        pause.timeout.connect(pause.deleteLater)
        pause.start(FRAME_INTERVAL)

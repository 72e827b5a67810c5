"""Long work, off the GUI thread, with one progress bar, Cancel, and one place for messages."""

import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import Any, TypeVar

from qtpy.QtCore import Qt, QTimer, Signal
from qtpy.QtWidgets import QProgressBar, QWidget

from napari_dental.errors import UserError, explain
from napari_dental.progress import Cancelled, Progress
from napari_dental.widgets.common.controls import ALARM, button, row, stack, tell, text

Result = TypeVar("Result")
FRAME = 15  # milliseconds


def steps_of(outcome: object) -> Iterator[None]:
    """For a generator to go on with a callback, which may be a generator too."""
    return outcome if isinstance(outcome, Generator) else iter(())


class _Task:
    def __init__(self, then: Callable[[Any], object], key: str | None) -> None:
        self.then, self.key, self.held = then, key, False
        self.cancelled = threading.Event()
        self.state = ("Working", 0, 0)

    def progress(self, doing: str, done: int, total: int) -> None:
        if self.cancelled.is_set():
            raise Cancelled
        self.state = doing, done, total


class Tasks(QWidget):
    """The foot of the dock."""

    idle = Signal()
    """A moment after the last task has ended."""
    _finished = Signal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self._pool = ThreadPoolExecutor(4)
        self._running: list[_Task] = []
        self._held: list[tuple[_Task, Future[Any]]] = []
        self.message = text()
        self._bar = QProgressBar()
        self._working = row(self._bar, button("Cancel", self.cancel))
        stack(self, self.message, self._working, hidden=True)
        self._ticker = QTimer(
            self, interval=150
        )  # quick work ends before a bar can flash up
        self._ticker.timeout.connect(self._show_progress)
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

        A `UserError` is shown as a message. A task cancels the earlier one with the same `key`,
        so a stale result is never shown. If `then` is a generator, the window answers wherever it yields.
        """
        if key:
            self.cancel(key)
        task = _Task(then, key)
        self._running.append(task)
        self._ticker.start()
        self._pool.submit(work, task.progress).add_done_callback(
            lambda done: self._finished.emit(task, done)
        )

    def running(self, key: str) -> bool:
        return any(task.key == key for task in self._running)

    def cancel(self, key: str | None = None) -> None:
        for task in self._running:
            if key in (None, task.key):
                task.cancelled.set()

    def hold(self) -> None:
        """Let the work that is under way go on, but show none of its results until `release`."""
        for task in self._running:
            task.held = True

    def release(self) -> None:
        for task in self._running:
            task.held = False
        while self._held:
            self._deliver(*self._held.pop(0))

    def stop(self) -> None:
        """Cancel everything, and wait until it has ended."""
        self.cancel()
        self._held.clear()
        self._pool.shutdown()
        self._pool = ThreadPoolExecutor(4)

    def say(self, words: str) -> None:
        self.message.setStyleSheet("")
        tell(self.message, words)

    def complain(self, error: UserError | OSError | str) -> None:
        self.message.setStyleSheet(ALARM)
        tell(self.message, error if isinstance(error, str) else explain(error))

    def _show_progress(self) -> None:
        self._working.setVisible(self.busy)
        if self._running:
            doing, done, total = self._running[0].state
            self._bar.setRange(0, total)
            self._bar.setValue(done)
            self._bar.setFormat(f"{doing}: %v of %m")
        else:
            self._ticker.stop()
            self.idle.emit()

    def _finish(self, task: _Task, future: Future[Any]) -> None:
        self._running.remove(task)
        if not self._running:
            self._working.hide()
        if task.held:
            self._held.append((task, future))
        else:
            self._deliver(task, future)

    def _deliver(self, task: _Task, future: Future[Any]) -> None:
        if not task.cancelled.is_set():
            try:
                steps = steps_of(task.then(future.result()))
                if list(islice(steps, 1)):
                    task.then = lambda _: steps
                    self._go_on_shortly(task, future)
            except (UserError, OSError) as error:
                self.complain(error)

    def _go_on_shortly(self, task: _Task, future: Future[Any]) -> None:
        self._running.append(task)
        pause = QTimer(self, singleShot=True)
        pause.timeout.connect(lambda: self._finish(task, future))
        pause.timeout.connect(pause.deleteLater)
        pause.start(FRAME)

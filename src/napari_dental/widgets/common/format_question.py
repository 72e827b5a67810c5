"""Asking before a study from the first release is upgraded, whatever needs that."""

import threading
from concurrent.futures import Future
from contextlib import ExitStack
from pathlib import Path

from qtpy.QtCore import QObject, Qt, Signal
from qtpy.QtWidgets import QWidget

from napari_dental.errors import UserError
from napari_dental.format_consent import asking_before_format_2
from napari_dental.widgets.common.controls import confirm

SECONDS_TO_REACH_THE_WINDOW = 5
QUESTION = (
    "Upgrade the study '{name}'?\n\n"
    "It was made with an earlier version of napari-dental, and what you are doing "
    "needs it to be upgraded. No photo, reading or decision is changed.\n\n"
    "Afterwards, colleagues who open this folder must update napari-dental first. "
    "Readings that they send in a pack can still be collected.\n\n"
    "An upgrade cannot be taken back, and you are not asked again."
)


class FormatQuestion(QObject):
    """Asks in front of `dock` until `stop`. Work in a thread waits for the answer."""

    _wanted = Signal(object, object)

    def __init__(self, dock: QWidget) -> None:
        super().__init__(dock)
        self._dock = dock
        self._waiting: list[Future[bool]] = []
        self._wanted.connect(self._ask, Qt.ConnectionType.QueuedConnection)
        self._asking = ExitStack()
        self._asking.enter_context(asking_before_format_2(self._may_upgrade))
        dock.destroyed.connect(self._asking.close)

    def stop(self) -> None:
        self._asking.close()

    def _may_upgrade(self, folder: Path) -> bool:
        answer: Future[bool] = Future()
        if threading.current_thread() is threading.main_thread():
            self._ask(folder, answer)
            return answer.done() and answer.result()
        self._wanted.emit(folder, answer)
        try:
            return answer.result(SECONDS_TO_REACH_THE_WINDOW)
        except TimeoutError:
            # The window may itself be waiting for this thread, as when it closes.
            was_never_asked = answer.cancel()
            if was_never_asked:
                raise UserError(
                    f"{folder.name} must be upgraded first; try again to be asked."
                ) from None
        return answer.result()

    def _ask(self, folder: Path, answer: "Future[bool]") -> None:
        if not answer.set_running_or_notify_cancel():
            return
        self._waiting.append(answer)
        is_on_screen = len(self._waiting) > 1
        if is_on_screen:
            return
        agreed = False
        try:
            question = QUESTION.format(name=folder.name)
            agreed = confirm(self._dock, question, "Upgrade the study")
        finally:
            while self._waiting:
                self._waiting.pop().set_result(agreed)

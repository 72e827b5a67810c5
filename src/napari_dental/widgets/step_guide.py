"""Keeps the advice on the steps up to date, without holding the dock up."""

from collections.abc import Sequence
from functools import partial

from qtpy.QtCore import QObject, Signal
from qtpy.QtWidgets import QWidget

from napari_dental.study import Study
from napari_dental.study.results import fingerprint
from napari_dental.widgets.common.tasks import Tasks
from napari_dental.widgets.common.workspace import local_settings
from napari_dental.widgets.step_advice import StepAdvice, WorkSoFar, work_so_far


class StepGuide(QObject):
    """A step's report that it is done holds until the study's contents change.

    It is remembered on this computer, as looking at a study must not write to it.
    """

    changed = Signal()

    def __init__(self, dock: QWidget) -> None:
        super().__init__(dock)
        self.advice: StepAdvice | None = None
        """None until the open study's files have been counted."""
        # Its own, so that counting shows no progress bar and keeps nobody waiting.
        self.tasks = Tasks()
        self._study: Study | None = None
        self._steps: list[str] = []
        self._new_reports: dict[str, bool] = {}

    def follow(self, study: Study | None, steps: Sequence[str] = ()) -> None:
        """Advise on this study from now on, or on none."""
        self.tasks.stop()
        self._study = study
        self._steps = list(steps)
        self._new_reports = {}
        self.advice = None

    def take_report(self, step: str, is_done: bool) -> None:
        self._new_reports[step] = is_done
        self.refresh()

    def refresh(self) -> None:
        """Count the study's readings again, in the background."""
        if self._study:
            count_work = partial(work_so_far, self._study)
            self.tasks.run(count_work, partial(self._advise, self._study), key="count")

    def _advise(self, study: Study, work: WorkSoFar) -> None:
        settings = local_settings()
        settings.beginGroup(f"done/{fingerprint(str(study.folder))}")
        for step, is_done in self._new_reports.items():
            settings.setValue(step, work.key if is_done else "")
        self._new_reports = {}
        done = [step for step in self._steps if settings.value(step) == work.key]
        self.advice = StepAdvice(self._steps, work, done)
        self.changed.emit()

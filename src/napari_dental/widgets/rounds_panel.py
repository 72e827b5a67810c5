"""Adding a re-test or a calibration round."""

from collections.abc import Callable

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QSpinBox

from napari_dental.study.planning import plan_calibration, plan_retest
from napari_dental.widgets.controls import button, choice, row, text
from napari_dental.widgets.step import Step
from napari_dental.widgets.workspace import Workspace
from napari_dental.wording import count


class RoundsPanel(Step):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.share = QSpinBox(
            minimum=1, maximum=100, value=10, suffix="% of the photos"
        )
        self.photos = QSpinBox(minimum=1, maximum=1000, value=20, suffix=" photos")
        self.benchmark = choice()
        self.benchmark.setToolTip("The benchmark examiner")
        self.stack(
            text(
                "A re-test shows some photos again, reshuffled and without the first answers."
            ),
            row(self.share, button("Add a re-test", self._retest)),
            text(
                "Calibration shows the benchmark examiner's answer after each photo. It takes photos that "
                "the benchmark has read, and they leave the study proper."
            ),
            row(
                self.benchmark,
                self.photos,
                button("Add a calibration", self._calibrate),
            ),
        )

    def refresh(self) -> None:
        self.benchmark.clear()
        self.benchmark.addItems(self.study.readings.examiners())

    def _retest(self) -> None:
        share = self.share.value() / 100
        self._add(lambda: plan_retest(self.study, share))

    def _calibrate(self) -> None:
        if benchmark := self.benchmark.currentText():
            photos = self.photos.value()
            self._add(lambda: plan_calibration(self.study, benchmark, photos))
        else:
            self.tasks.complain("The benchmark examiner must read some photos first.")

    def _add(self, plan: Callable[[], int]) -> None:
        def added(number: int) -> None:
            photos = count(len(self.study.rounds()[number].photos), "photo")
            self.tasks.say(
                f"Round {number} has {photos}. Examiners choose it below their name."
            )
            self.changed.emit()

        self.tasks.run(lambda _: plan(), added)

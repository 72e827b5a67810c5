"""What the dock says until a study is open: what each step is for."""

from collections.abc import Iterable

from qtpy.QtWidgets import QWidget

from napari_dental.widgets.common.controls import (
    advice_label,
    column,
    heading,
    quiet_label,
    stack,
)
from napari_dental.widgets.steps import StepEntry


class StepTour(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._steps = column()
        first_words = advice_label(
            "Open a study, or make a new one. A study is a folder that its examiners "
            "share, and it goes through these steps."
        )
        stack(self, first_words, self._steps)

    def describe(self, entries: Iterable[StepEntry]) -> None:
        """Replace the list of steps."""
        lines = []
        for number, entry in enumerate(entries, start=1):
            lines.append(heading(f"{number} {entry.name}"))
            lines.append(quiet_label(entry.purpose))
        self._steps.setParent(None)
        self._steps = column(*lines)
        self.layout().addWidget(self._steps)

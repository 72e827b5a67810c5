"""The numbered buttons at the top of the dock."""

from collections.abc import Iterable
from functools import partial

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QGridLayout, QPushButton, QWidget

from napari_dental.widgets.common.controls import CHECKED_STYLE, SPACING, button

BUTTONS_PER_ROW = 3


class StepButtons(QWidget):
    chosen = Signal(str)
    """With the name of the step whose button was pressed."""

    def __init__(self) -> None:
        super().__init__()
        self._buttons: dict[str, QPushButton] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(SPACING)
        self.setStyleSheet(CHECKED_STYLE)

    def offer(self, names: Iterable[str], *, only_first_enabled: bool) -> None:
        """Replace the buttons with one for each of these steps."""
        for old_button in self._buttons.values():
            old_button.setParent(None)
        self._buttons = {}
        for index, name in enumerate(names):
            step_button = button(f"{index + 1} {name}", partial(self._choose, name))
            step_button.setCheckable(True)
            step_button.setChecked(index == 0)
            step_button.setEnabled(index == 0 or not only_first_enabled)
            row, column = divmod(index, BUTTONS_PER_ROW)
            self._grid.addWidget(step_button, row, column)
            step_button.show()  # Qt would wait for its next round of events
            self._buttons[name] = step_button

    def mark(self, present_step: str) -> None:
        """Show which step is in view."""
        for name, step_button in self._buttons.items():
            step_button.setChecked(name == present_step)

    def _choose(self, name: str) -> None:
        self.chosen.emit(name)

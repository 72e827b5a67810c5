"""The numbered buttons at the top of the dock."""

from collections.abc import Collection
from functools import cache, partial
from math import ceil
from typing import Literal

from qtpy.QtCore import QPointF, Qt, Signal
from qtpy.QtGui import QColor, QIcon, QPainter, QPen, QPixmap, QPolygonF
from qtpy.QtWidgets import QPushButton, QWidget

from napari_dental.widgets.common.controls import button, row, stack
from napari_dental.widgets.step_advice import StepAdvice
from napari_dental.widgets.steps import StepEntry

StepState = Literal["done", "next", "later", "not ready"]

ROWS = 2
BUTTON_STYLE = "QPushButton { text-align: left; padding: 3px 6px; }"
ICON_SIDE = 64  # pixels as drawn, which Qt scales down
DISC_COLOURS = {"done": "#009e73", "next": "#e69f00"}
RING_COLOUR = "#9aa3ad"
SIGNS = {
    "done": [(18, 33), (28, 43), (46, 23)],
    "next": [(27, 19), (40, 32), (27, 45)],
}
"""The corners of a tick, and of an arrowhead."""
STATE_WORDS = {"done": "Done.", "next": "This comes next."}


class StepButtons(QWidget):
    chosen = Signal(str)
    """With the name of the step whose button was pressed."""

    def __init__(self) -> None:
        super().__init__()
        self._buttons: dict[StepEntry, QPushButton] = {}
        self._rows = [row() for _ in range(ROWS)]
        stack(self, *self._rows)
        self.setStyleSheet(BUTTON_STYLE)

    def offer(
        self, entries: Collection[StepEntry], *, only_first_enabled: bool
    ) -> None:
        """Replace the buttons with one for each of these steps."""
        for old_button in self._buttons.values():
            old_button.setParent(None)
        self._buttons = {}
        per_row = ceil(len(entries) / ROWS)
        for index, entry in enumerate(entries):
            choose = partial(self.chosen.emit, entry.name)
            step_button = button(f"{index + 1} {entry.name}", choose, tip=entry.purpose)
            step_button.setIcon(_icon("later"))
            step_button.setCheckable(True)
            step_button.setChecked(index == 0)
            step_button.setEnabled(index == 0 or not only_first_enabled)
            self._rows[index // per_row].layout().addWidget(step_button, stretch=1)
            step_button.show()  # Qt would wait for its next round of events
            self._buttons[entry] = step_button

    def mark(self, present_step: str) -> None:
        """Show which step is in view."""
        for entry, step_button in self._buttons.items():
            step_button.setChecked(entry.name == present_step)

    def show_advice(self, advice: StepAdvice) -> None:
        """Mark each step as done, next or not ready. All can still be opened."""
        for entry, step_button in self._buttons.items():
            state = _state_of(entry.name, advice)
            remark = advice.why_not_ready(entry.name) or STATE_WORDS.get(state, "")
            step_button.setIcon(_icon(state))
            step_button.setToolTip(f"{entry.purpose}\n{remark}".strip())
            step_button.setAccessibleDescription(state)
            step_button.setObjectName("waiting" if state == "not ready" else "")
            step_button.style().unpolish(step_button)  # or Qt keeps the earlier look
            step_button.style().polish(step_button)


def _state_of(step: str, advice: StepAdvice) -> StepState:
    if advice.why_not_ready(step):
        return "not ready"
    if advice.is_done(step):
        return "done"
    return "next" if step == advice.next_step else "later"


@cache
def _icon(state: StepState) -> QIcon:
    """A disc with a sign in it, or else a ring, which is broken if not ready."""
    picture = QPixmap(ICON_SIDE, ICON_SIDE)
    picture.fill(Qt.GlobalColor.transparent)
    painter = QPainter(picture)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    middle = QPointF(ICON_SIDE / 2, ICON_SIDE / 2)
    if state in SIGNS:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(DISC_COLOURS[state]))
        painter.drawEllipse(middle, 30, 30)
        painter.setPen(QPen(QColor("white"), 8))
        painter.drawPolyline(QPolygonF([QPointF(*corner) for corner in SIGNS[state]]))
    else:
        line = Qt.PenStyle.DotLine if state == "not ready" else Qt.PenStyle.SolidLine
        painter.setPen(QPen(QColor(RING_COLOUR), 6, line))
        painter.drawEllipse(middle, 25, 25)
    painter.end()
    return QIcon(picture)

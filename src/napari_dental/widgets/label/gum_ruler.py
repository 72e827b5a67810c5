"""Measuring the gum that a smile shows, in millimetres."""

from typing import Any

from qtpy.QtCore import QObject, Signal
from qtpy.QtWidgets import QCheckBox, QWidget

from napari_dental.study import Reading
from napari_dental.widgets.common.canvas import PHOTO
from napari_dental.widgets.common.controls import row, stack, text
from napari_dental.widgets.common.drawing.ruler import Line, Point, RulerControl
from napari_dental.widgets.common.keys import keyed
from napari_dental.widgets.common.workspace import Workspace

INCISOR = 8.5  # millimetres: the usual width of an upper central incisor


class Clicks(QObject):
    """Clicks on the photo, as opposed to drags."""

    clicked = Signal(object)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace

    def use(self, tool: str | None = None) -> None:
        canvas = self._workspace.canvas
        if canvas.layer(PHOTO) is not None:
            canvas.give_input(PHOTO, self._click)

    def _click(self, point: Point, modified: bool) -> None:
        self.clicked.emit((round(point[0], 2), round(point[1], 2)))


class GumRuler(QWidget):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._clicks = Clicks(workspace)
        self._gum: tuple[Point, Point] | None = None
        self.scale = RulerControl(workspace, self._clicks)
        self._line = Line(workspace.canvas, self._clicks, "gum display", "cyan")
        self.assumed = QCheckBox("That length is assumed, not measured on this patient")
        self._state = text()
        measure = row(keyed("Measure gum", "D", self._begin), self._state)
        measure.layout().setStretch(1, 1)
        advice = text(
            "To measure, first set the scale on a known length, such as a central incisor's width."
        )
        stack(self, advice, self.scale, self.assumed, measure)

        self.scale.line.asks.connect(self._redraw)  # a click belongs to one line only
        self._line.asks.connect(self._ask)
        self._line.drawn.connect(self._measure)
        for signal in (self.scale.changed, self.assumed.clicked):
            signal.connect(self._amend)

    def load(self, reading: Reading) -> None:
        """A length that was known for the last patient says nothing about this one."""
        self._gum = reading.gum
        self.scale.load(reading.ruler)
        if not reading.ruler:
            self.scale.length.setValue(INCISOR)
        self.assumed.setChecked(not reading.ruler or reading.ruler.assumed)
        self._redraw()
        self._clicks.use()

    def details(self) -> dict[str, Any]:
        """The reading's fields."""
        ruler = self.scale.ruler
        return {
            "ruler": ruler and ruler.with_changes(assumed=self.assumed.isChecked()),
            "gum": self._gum,
        }

    def measured(self) -> Reading:
        """A draft that holds only the measurement."""
        return Reading(examiner="", status="draft", **self.details())

    def _begin(self) -> None:
        self.scale.load(self.scale.ruler)
        self._line.begin()

    def _ask(self, made: int) -> None:
        self._state.setText(
            "click the edge of the upper lip" if made else "click the gum margin"
        )

    def _measure(self, margin: Point, lip: Point) -> None:
        self._gum = margin, lip
        self._amend()

    def _amend(self) -> None:
        self._redraw()
        self.changed.emit()

    def _redraw(self) -> None:
        self._line.show(self._gum)
        measured = self.measured().gum_display
        self._state.setText(
            measured or ("set the scale, to have millimetres" if self._gum else "")
        )

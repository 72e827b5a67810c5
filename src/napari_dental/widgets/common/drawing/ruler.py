"""A scale in millimetres, from two clicks on something of known length."""

from typing import Any, Protocol

import numpy as np
from qtpy.QtCore import QObject, Signal
from qtpy.QtWidgets import QDoubleSpinBox, QHBoxLayout, QWidget

from napari_dental.study.readings import Ruler
from napari_dental.widgets.common.canvas import Canvas
from napari_dental.widgets.common.controls import text_label
from napari_dental.widgets.common.keys import button_with_key
from napari_dental.widgets.common.layer_input import Position
from napari_dental.widgets.common.overlays import Lines
from napari_dental.widgets.common.workspace import Workspace

RULER_LAYER = "millimetre scale"


class ClickSource(Protocol):
    """Whatever has the mouse on the canvas, and can pass clicks on to a line."""

    clicked: Any
    """A signal, with (row, column)."""

    def take_mouse(self) -> None:
        """Take the mouse back from a layer that was just added."""

    def pass_clicks_on(self) -> None:
        """Do nothing with a click but emit it."""


class MeasuringLine(QObject):
    """Two clicks on the photo, and the line between them."""

    awaiting_click = Signal(int)
    """With how many clicks have been made."""
    drawn = Signal(object, object)
    """With the two ends."""

    def __init__(
        self, canvas: Canvas, click_source: ClickSource, *, name: str, colour: str
    ) -> None:
        super().__init__()
        self._canvas = canvas
        self._click_source = click_source
        self._name = name
        self._colour = colour
        self._clicks: list[Position] | None = None
        """None unless a line has been begun."""
        click_source.clicked.connect(self._add_click)

    def begin(self) -> None:
        """Take the next two clicks for the ends of a new line."""
        self._clicks = []
        self._click_source.pass_clicks_on()
        self.awaiting_click.emit(0)

    def show(self, ends: tuple[Position, Position] | None) -> None:
        """Show the line between these ends, or none, and give up any that was begun."""
        self._clicks = None
        if ends is not None:
            self._canvas.draw(Lines(self._name, [(np.array(ends), self._colour)]))
            self._click_source.take_mouse()
        elif self._canvas.layer(self._name) is not None:
            # Emptying the layer is far quicker than removing it.
            self._canvas.draw(Lines(self._name, []))

    def _add_click(self, position: Position) -> None:
        if self._clicks is None or position in self._clicks:
            return
        self._clicks.append(position)
        if len(self._clicks) == 2:
            self.drawn.emit(*self._clicks)
        else:
            self.awaiting_click.emit(1)


class RulerControl(QWidget):
    """The button that sets a photo's scale, and the field for the known length."""

    changed = Signal()

    def __init__(self, workspace: Workspace, click_source: ClickSource) -> None:
        super().__init__()
        self.ruler: Ruler | None = None
        self.line = MeasuringLine(
            workspace.canvas, click_source, name=RULER_LAYER, colour="lime"
        )
        self.length = QDoubleSpinBox(
            suffix=" mm", minimum=0.1, maximum=500, value=10, keyboardTracking=False
        )
        self.length.setToolTip("The true length of what you click the ends of.")
        self._status = text_label()
        self.button = button_with_key(
            "Set scale",
            "M",
            self.line.begin,
            tip="To have sizes in millimetres: click both ends of something of known "
            "length, such as a probe.",
        )
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.button)
        layout.addWidget(self.length)
        layout.addWidget(self._status, stretch=1)
        self.length.valueChanged.connect(self._set_length)
        self.length.editingFinished.connect(self.length.clearFocus)
        self.line.awaiting_click.connect(self._ask_for_click)
        self.line.drawn.connect(self._set_ends)

    def load(self, ruler: Ruler | None) -> None:
        self.ruler = ruler
        if ruler is None:
            self._status.setText("No scale is set.")
            self.line.show(None)
            return
        self._status.setText("The scale is set.")
        self.length.setValue(ruler.millimetres)
        self.line.show((ruler.start, ruler.end))

    def _ask_for_click(self, clicks_made: int) -> None:
        self._status.setText(
            "Click the other end." if clicks_made else "Click one end."
        )

    def _set_ends(self, start: Position, end: Position) -> None:
        self.load(Ruler(start=start, end=end, millimetres=self.length.value()))
        self.changed.emit()

    def _set_length(self, millimetres: float) -> None:
        if self.ruler and self.ruler.millimetres != millimetres:
            self.load(self.ruler.with_changes(millimetres=millimetres))
            self.changed.emit()

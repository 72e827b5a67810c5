"""A scale in millimetres, from two clicks on something of known length."""

from typing import Any, Protocol

import numpy as np
from napari.layers import Vectors
from qtpy.QtCore import QObject, Signal
from qtpy.QtWidgets import QDoubleSpinBox, QHBoxLayout, QWidget

from napari_dental.study.readings import Ruler
from napari_dental.widgets.common.canvas import Canvas
from napari_dental.widgets.common.controls import text
from napari_dental.widgets.common.keys import keyed
from napari_dental.widgets.common.workspace import Workspace

LAYER = "millimetre scale"
Point = tuple[float, float]


class Pointer(Protocol):
    """Whatever has the mouse on the canvas."""

    clicked: Any
    """A signal, with (row, column)."""

    def use(self, tool: str | None = None) -> None:
        """Take the mouse back from another layer. The tool "Move" leaves clicks free."""


class Line(QObject):
    """Two clicks on the photo, and the line between them."""

    asks = Signal(int)
    """With how many clicks have been made."""
    drawn = Signal(object, object)

    def __init__(
        self, canvas: Canvas, pointer: Pointer, name: str, colour: str
    ) -> None:
        super().__init__()
        self._canvas, self._pointer, self._name, self._colour = (
            canvas,
            pointer,
            name,
            colour,
        )
        self._clicks: list[Point] | None = None
        pointer.clicked.connect(self._click)

    def begin(self) -> None:
        self._clicks = []
        self._pointer.use("Move")
        self.asks.emit(0)

    def show(self, ends: tuple[Point, Point] | None) -> None:
        """Also gives up any line that was begun."""
        self._clicks = None
        self._canvas.remove(self._name)
        if ends:
            line = np.array([[ends[0], np.subtract(ends[1], ends[0])]])
            width = max(np.abs(line[0, 1]).max() / 60, 1)
            self._canvas.add(
                Vectors(
                    line,
                    name=self._name,
                    edge_color=self._colour,
                    edge_width=width,
                    vector_style="line",
                )
            )
            self._pointer.use()

    def _click(self, point: Point) -> None:
        if self._clicks is None or point in self._clicks:
            return
        self._clicks.append(point)
        if len(self._clicks) == 2:
            self.drawn.emit(*self._clicks)
        else:
            self.asks.emit(1)


class RulerControl(QWidget):
    changed = Signal()

    def __init__(self, workspace: Workspace, pointer: Pointer) -> None:
        super().__init__()
        self.ruler: Ruler | None = None
        self.line = Line(workspace.canvas, pointer, LAYER, "lime")
        self.length = QDoubleSpinBox(
            suffix=" mm", minimum=0.1, maximum=500, value=10, keyboardTracking=False
        )
        self.length.valueChanged.connect(self._set_length)
        self.length.editingFinished.connect(self.length.clearFocus)
        self._state = text()
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(
            keyed(
                "Set scale",
                "M",
                self.line.begin,
                "Click both ends of a known length, such as a probe.",
            )
        )
        layout.addWidget(self.length)
        layout.addWidget(self._state, 1)
        self.line.asks.connect(self._ask)
        self.line.drawn.connect(self._set_ends)

    def load(self, ruler: Ruler | None) -> None:
        self.ruler = ruler
        self._state.setText(
            f"{1 / ruler.mm_per_pixel:.1f} pixels per mm" if ruler else "no scale"
        )
        if ruler:
            self.length.setValue(ruler.millimetres)
        self.line.show((ruler.start, ruler.end) if ruler else None)

    def _ask(self, made: int) -> None:
        self._state.setText("click the other end" if made else "click one end")

    def _set_ends(self, start: Point, end: Point) -> None:
        self.load(Ruler(start=start, end=end, millimetres=self.length.value()))
        self.changed.emit()

    def _set_length(self, millimetres: float) -> None:
        if self.ruler and self.ruler.millimetres != millimetres:
            self.load(self.ruler.with_changes(millimetres=millimetres))
            self.changed.emit()

"""A scale in millimetres, from two clicks on something of known length."""

import numpy as np
from napari.layers import Vectors
from qtpy.QtCore import Signal
from qtpy.QtWidgets import QDoubleSpinBox, QHBoxLayout, QWidget

from napari_dental.study.readings import Ruler
from napari_dental.widgets.bench.editor import OutlineEditor
from napari_dental.widgets.bench.keys import keyed
from napari_dental.widgets.bench.sheet import Point
from napari_dental.widgets.controls import text
from napari_dental.widgets.workspace import Workspace

LAYER = "millimetre scale"


class RulerControl(QWidget):
    changed = Signal()

    def __init__(self, workspace: Workspace, editor: OutlineEditor) -> None:
        super().__init__()
        self._workspace, self._editor = workspace, editor
        self.ruler: Ruler | None = None
        self._clicks: list[Point] | None = None
        self.length = QDoubleSpinBox(suffix=" mm", minimum=0.1, maximum=500, value=10, keyboardTracking=False)
        self.length.valueChanged.connect(self._set_length)
        self.length.editingFinished.connect(self.length.clearFocus)
        self._state = text()
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(
            keyed("Set scale", "M", self._begin, "Click both ends of a known length, such as a probe.")
        )
        layout.addWidget(self.length)
        layout.addWidget(self._state, 1)
        editor.clicked.connect(self._click)

    def load(self, ruler: Ruler | None) -> None:
        self.ruler, self._clicks = ruler, None
        self._state.setText(f"{1 / ruler.mm_per_pixel:.1f} pixels per mm" if ruler else "no scale")
        self._workspace.canvas.remove(LAYER)
        if ruler:
            self.length.setValue(ruler.millimetres)
            line = np.array([[ruler.start, np.subtract(ruler.end, ruler.start)]])
            width = max(np.abs(line[0, 1]).max() / 60, 1)
            self._workspace.canvas.add(
                Vectors(line, name=LAYER, edge_color="lime", edge_width=width, vector_style="line")
            )
            self._editor.use()

    def _begin(self) -> None:
        self._clicks = []
        self._editor.use("Move")
        self._state.setText("click one end")

    def _click(self, point: Point) -> None:
        if self._clicks is None or point in self._clicks:
            return
        self._clicks.append(point)
        self._state.setText("click the other end")
        if len(self._clicks) == 2:
            self.load(Ruler(start=self._clicks[0], end=point, millimetres=self.length.value()))
            self.changed.emit()

    def _set_length(self, millimetres: float) -> None:
        if self.ruler and self.ruler.millimetres != millimetres:
            self.load(self.ruler.but(millimetres=millimetres))
            self.changed.emit()

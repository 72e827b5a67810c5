"""The slider and the keys that size the brush and the eraser."""

import math

from qtpy.QtCore import QSignalBlocker, Qt
from qtpy.QtWidgets import QHBoxLayout, QLabel, QSlider, QWidget

from napari_dental.core.outline import Shape
from napari_dental.widgets.common.drawing.paint_layer import PaintLayer
from napari_dental.widgets.common.keys import bind_keys

FIRST_WIDTHS_PER_PHOTO = 60  # along its longer side, until the user sizes the brush
LARGEST_WIDTHS_PER_PHOTO = 4
SMALLEST_FIRST_WIDTH = 3  # pixels
GROWTH = 1.25  # for each press of a key
SLIDER_STEPS = 100


class BrushSize(QWidget):
    """One size for all of its layers. The slider grows it by a share at each step."""

    def __init__(self, *paint_layers: PaintLayer) -> None:
        super().__init__()
        self._paint_layers = paint_layers
        self._photo_shape: Shape | None = None
        self._width = SMALLEST_FIRST_WIDTH
        self._largest_width = SMALLEST_FIRST_WIDTH
        self.slider = QSlider(Qt.Orientation.Horizontal, maximum=SLIDER_STEPS)
        self.slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.slider.valueChanged.connect(self._follow_slider)
        self.setToolTip("Of the brush and the eraser. The keys [ and ] change it too.")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(QLabel("Brush size"))
        layout.addWidget(self.slider, stretch=1)
        bind_keys(self, "[", self._shrink, repeat=True)
        bind_keys(self, "]", self._grow, repeat=True)
        for paint in paint_layers:
            paint.brush_size_changed.connect(self._set_width)

    def fit_to(self, shape: Shape) -> None:
        """Suit a photo of this (height, width), unless the last one was as large."""
        if shape == self._photo_shape:
            return
        self._photo_shape = shape
        first_width = max(max(shape) // FIRST_WIDTHS_PER_PHOTO, SMALLEST_FIRST_WIDTH)
        self._largest_width = max(max(shape) // LARGEST_WIDTHS_PER_PHOTO, first_width)
        self._set_width(first_width)

    def _shrink(self) -> None:
        self._set_width(round(self._width / GROWTH - 0.5))

    def _grow(self) -> None:
        # Without the extra pixel, the smallest sizes would round back down.
        self._set_width(min(round(self._width * GROWTH) + 1, self._largest_width))

    def _follow_slider(self, position: int) -> None:
        self._give_layers(round(self._largest_width ** (position / SLIDER_STEPS)))

    def _set_width(self, width: int) -> None:
        self._give_layers(max(width, 1))
        position = SLIDER_STEPS * math.log(self._width, self._largest_width)
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(position))

    def _give_layers(self, width: int) -> None:
        self._width = width
        for paint in self._paint_layers:
            paint.set_brush_size(width)

"""Brightness and contrast, which change how the photo is drawn and never its pixels."""

from functools import partial

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QFormLayout, QSlider, QWidget

from napari_dental.widgets.common.canvas import PHOTO, Canvas
from napari_dental.widgets.common.keys import bind, keyed


class BrightnessControls(QWidget):
    def __init__(self, canvas: Canvas, keys_of: QWidget) -> None:
        super().__init__()
        self._canvas = canvas
        self._brightness = QSlider(Qt.Orientation.Horizontal, minimum=-10, maximum=10)
        self._contrast = QSlider(Qt.Orientation.Horizontal, minimum=0, maximum=10)
        form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        for name, slider, less, more in (
            ("Brightness", self._brightness, ",", "."),
            ("Contrast", self._contrast, "-", "= +"),
        ):
            slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            slider.valueChanged.connect(self.apply)
            form.addRow(f"{name} ({less} and {more[0]})", slider)
            bind(
                keys_of,
                less,
                partial(slider.triggerAction, QSlider.SliderAction.SliderSingleStepSub),
                repeat=True,
            )
            bind(
                keys_of,
                more,
                partial(slider.triggerAction, QSlider.SliderAction.SliderSingleStepAdd),
                repeat=True,
            )
        form.addRow(keyed("Reset light and zoom", "R", self._reset, keys_of=keys_of))

    def apply(self) -> None:
        if (photo := self._canvas.layer(PHOTO)) is not None:
            cut, gamma = (
                8 * self._contrast.value(),
                2 ** (-self._brightness.value() / 10),
            )
            if (photo.gamma, photo.contrast_limits[0]) != (gamma, cut):
                photo.gamma, photo.contrast_limits = gamma, (cut, 255 - cut)

    def _reset(self) -> None:
        self._brightness.setValue(0)
        self._contrast.setValue(0)
        self._canvas.fit()

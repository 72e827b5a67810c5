"""The button that takes a model's outlines off the photo for a moment."""

from qtpy.QtWidgets import QWidget

from napari_dental.widgets.common.canvas import Canvas
from napari_dental.widgets.common.controls import CHECKED_STYLE, stack
from napari_dental.widgets.common.keys import button_with_key


class HideOutlines(QWidget):
    """Hides and shows the canvas's layer of one name."""

    def __init__(self, canvas: Canvas, layer_name: str) -> None:
        super().__init__()
        self._canvas = canvas
        self._layer_name = layer_name
        self._button = button_with_key(
            "Hide outlines", "H", self._show_or_hide, "See the bare tooth."
        )
        self._button.setCheckable(True)
        self._button.setStyleSheet(CHECKED_STYLE)
        stack(self, self._button)

    def reset(self) -> None:
        """Call for each new photo, on which a hidden lesion would pass for none."""
        self._button.setChecked(False)
        self._show_or_hide()

    def _show_or_hide(self) -> None:
        layer = self._canvas.layer(self._layer_name)
        wanted = not self._button.isChecked()
        if layer is not None and layer.visible != wanted:  # setting it always redraws
            layer.visible = wanted

"""One of the dock's layers, and how the dock wants it to be."""

from typing import Any

import numpy as np
from napari.layers import Labels

# Any move, turn, stretch or shear displaces at least one of these.
_THREE_CORNERS = np.array([(0, 0), (0, 1000), (1000, 0)])


class OwnLayer:
    """Remembers what the dock set, so that what napari changes can be undone."""

    def __init__(self, layer: Any) -> None:
        self.layer = layer
        self._translate = np.zeros(2)
        self._scale = np.ones(2)
        self._labels: np.ndarray | None = None
        self._colormap: Any = None
        if isinstance(layer, Labels):
            self._labels = np.asarray(layer.data)
            self._colormap = layer.colormap

    def place(self, translate: tuple[float, float], scale: float = 1) -> None:
        """Lay the layer's first pixel on this (row, column) of the photo."""
        self._translate = np.array(translate, float)
        self.layer.translate = self._translate
        if scale != self._scale[0]:  # setting it always takes milliseconds
            self._scale = np.full(2, float(scale))
            self.layer.scale = self._scale

    def set_labels(self, labels: np.ndarray, colormap: Any = None) -> None:
        """Give a Labels layer other pixels, and perhaps other colours."""
        self._labels = labels
        self.layer.data = labels
        if colormap is not None:
            self._colormap = colormap
            self.layer.colormap = colormap

    def restore(self) -> None:
        """Undo any move or turn, and any change of a Labels layer's data or colours."""
        layer = self.layer
        if not self._is_in_place():
            layer.affine = np.eye(3)
            layer.rotate = 0
            layer.shear = [0]
            layer.scale = self._scale
            layer.translate = self._translate
        if self._labels is None:
            return
        if layer.data is not self._labels:
            layer.data = self._labels
        if layer.show_selected_label:
            layer.show_selected_label = False
        if layer.colormap is not self._colormap:
            layer.colormap = self._colormap

    def _is_in_place(self) -> bool:
        wanted = _THREE_CORNERS * self._scale + self._translate
        actual = [self.layer.data_to_world(corner) for corner in _THREE_CORNERS]
        return np.allclose(actual, wanted)

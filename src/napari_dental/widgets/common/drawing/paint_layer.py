"""What is painted on one photo, and the Labels layer through which it is painted."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
from napari.layers import Labels
from qtpy.QtCore import QObject, Signal

from napari_dental.caries.regions import closed_region
from napari_dental.core.outline import Box, Outline, Shape
from napari_dental.widgets.common.canvas import COLOURS, Canvas, colormap

Point = tuple[int, int]
LEAST_OPACITY = 0.1


class PaintLayer(QObject):
    """Holds the pixels and the tool itself. The layer only follows them."""

    changed = Signal()
    clicked = Signal(object, bool)
    """With the (row, column), and whether a key such as Shift was held."""
    mode_wanted = Signal(str)
    label_wanted = Signal(int)
    """Chosen with napari's own controls. It is undone unless the owner takes it up."""

    def __init__(
        self, canvas: Canvas, name: str, colours: Mapping[int, str], opacity: float
    ) -> None:
        super().__init__()
        self.name = name
        self._canvas = canvas
        self._colours = colours
        self._opacity = opacity
        self._photo_number: int | None = None
        self._loaded: Outline | None = None
        self._labels = np.zeros((1, 1), np.uint8)
        self._touched = False
        self._mode = "pan_zoom"
        self._label = 1
        self._editable = True
        self._space_held = False

    def load(self, outline: Outline | None, shape: Shape) -> None:
        """Start on the photo that the canvas is showing."""
        # Always a new array: the last photo's may still be on its way to the disk.
        if outline and outline.area:
            self._labels = outline.to_array()
        else:
            self._labels = np.zeros(shape, np.uint8)
        self._photo_number = self._canvas.photo_number
        self._loaded = outline
        self._touched = False
        layer = self._canvas.layer(self.name)
        if layer is not None:
            self.drop_polygon()
            layer.editable = False  # drops the undo history
            self._canvas.own(self.name).set_labels(self._labels)

    @property
    def on_canvas(self) -> bool:
        """Whether the canvas still shows the photo that this sheet belongs to."""
        return self._photo_number == self._canvas.photo_number

    def use(self, mode: str, label: int, *, editable: bool = True) -> None:
        """Take the mouse, to work in one of napari's modes with this label."""
        if not self.on_canvas:
            return
        self._mode = mode
        self._label = label
        self._editable = editable
        self._space_held = False  # in case the key came up in another window
        if not self.layer.visible:
            self.layer.visible = True
        self._set_tool()
        self._canvas.give_input(self.name, self._click, self._restore_tool)

    def snapshot(self) -> Callable[[], Outline | None]:
        """A function that gives the outline from any thread, so that encoding never holds up the brush."""
        loaded = self._loaded
        return (
            partial(Outline.from_array, self._labels)
            if self._touched
            else lambda: loaded
        )

    @property
    def layer(self) -> Any:
        """The layer, which is added if it is not there. Only for while `on_canvas`."""
        layer = self._canvas.layer(self.name)
        if layer is None:
            layer = Labels(
                self._labels,
                name=self.name,
                colormap=colormap(self._colours),
                opacity=self._opacity,
            )
            layer.locked = True
            layer.metadata[COLOURS] = self._colours
            layer.events.paint.connect(self._painted)
            layer.events.labels_update.connect(self._painted)  # during a long stroke
            # Undo and redo emit no paint event.
            layer.events.set_data.connect(self._redrawn)
            # napari gives a layer that comes into view a mode that it once had.
            layer.events.visible.connect(self._set_tool)
            layer.bind_key("Space", self._hold_space)
            self._canvas.add(layer)
        return layer

    def label_at(self, point: Point) -> int:
        return int(self._labels[point])

    def recolour(self, point: Point, label: int) -> bool:
        """Give the region at `point` a label, as one undo step. False if it is not a closed region."""
        if found := closed_region(self._labels, point):
            self.stamp(*found, label)
        return found is not None

    def stamp(self, region: Any, box: Box, label: int) -> None:
        """Paint a boolean `region`, which covers `box`, as one undo step."""
        if self.on_canvas:
            rows, columns = np.nonzero(region)
            self.layer.data_setitem((rows + box.top, columns + box.left), label)

    def close_polygon(self) -> bool:
        """Paint a half-drawn polygon, and say whether there was one."""
        polygon = self._polygon()
        if polygon is None or not polygon.points:
            return False
        polygon.points = polygon.points[:-1]  # the last point only follows the mouse
        polygon.add_polygon_to_labels(self.layer)
        return True

    def drop_polygon(self) -> None:
        polygon = self._polygon()
        if polygon is not None:
            polygon.points = []

    def _polygon(self) -> Any:
        layer = self._canvas.layer(self.name)
        if layer is None or not self.on_canvas:
            return None
        return layer._overlays["polygon"]  # napari has no public way to it

    def _painted(self) -> None:
        self._touched = True
        self.changed.emit()

    def _redrawn(self) -> None:
        if self._touched:
            self.changed.emit()

    def _click(self, point: tuple[float, float], modified: bool) -> None:
        if self._editable and self.layer.visible and not self._space_held:
            self.clicked.emit((round(point[0]), round(point[1])), modified)

    def _hold_space(self, layer: Any) -> Iterator[None]:
        """napari goes on with this when the key comes up."""
        self._space_held = True
        self._set_tool()
        yield
        self._space_held = False
        self._set_tool()

    def _present_mode(self) -> str:
        can_paint = self._editable and self.layer.visible and not self._space_held
        return self._mode if can_paint else "pan_zoom"

    def _set_tool(self) -> None:
        layer = self._canvas.layer(self.name)
        if layer is None:
            return
        layer.editable = self._editable
        layer.selected_label = self._label
        layer.mode = self._present_mode()
        if layer.preserve_labels:
            layer.preserve_labels = False
        if layer.opacity < LEAST_OPACITY:
            layer.opacity = LEAST_OPACITY

    def _restore_tool(self) -> None:
        mode = self.layer.mode
        label = self.layer.selected_label
        other_mode = mode != self._present_mode()
        other_label = label != self._label
        self._set_tool()
        if not self._editable:
            return
        if other_label and label in self._colours:
            self.label_wanted.emit(int(label))
        if other_mode:
            self.mode_wanted.emit(mode)

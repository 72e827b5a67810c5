"""A Labels layer to paint on, made safe against the ways in which napari can lose or misplace a stroke."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
from napari.layers import Labels

from napari_dental.caries.regions import closed_region
from napari_dental.outline import Box, Outline, Shape
from napari_dental.widgets.canvas import COLOURS, Canvas, colormap

Point = tuple[int, int]


class Sheet:
    """Holds the pixels itself, so that they outlive a deleted layer."""

    def __init__(
        self,
        canvas: Canvas,
        name: str,
        colours: Mapping[int, str],
        opacity: float,
        changed: Callable[[], object],
        clicked: Callable[[Point, bool], object],
    ) -> None:
        self._canvas, self.name, self._colours, self._opacity = (
            canvas,
            name,
            colours,
            opacity,
        )
        self._changed, self._clicked = changed, clicked
        self._loaded: Outline | None = None
        self._labels = np.zeros((1, 1), np.uint8)
        self._touched = self.pressed = False

    def load(self, outline: Outline | None, shape: Shape) -> None:
        # Always a new array: the last photo's may still be on its way to the disk.
        self._labels = (
            outline.to_array()
            if outline and outline.area
            else np.zeros(shape, np.uint8)
        )
        self._loaded, self._touched = outline, False
        if (layer := self._canvas.layer(self.name)) is not None:
            mode, layer.editable = (
                layer.mode,
                False,
            )  # drops the undo history and any half-drawn polygon
            layer.data = self._labels
            layer.mode = mode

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
        """The layer, which is added if it is not there."""
        if (layer := self._canvas.layer(self.name)) is None:
            layer = Labels(
                self._labels,
                name=self.name,
                colormap=colormap(self._colours),
                opacity=self._opacity,
            )
            layer.locked, layer.metadata[COLOURS] = True, self._colours
            layer.events.paint.connect(self._painted)
            layer.events.labels_update.connect(self._painted)  # during a long stroke
            layer.events.set_data.connect(
                self._redrawn
            )  # undo and redo emit no paint event
            layer.events.selected_label.connect(self._keep_to_the_scale)
            layer.mouse_drag_callbacks.append(self._follow_mouse)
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
        rows, columns = np.nonzero(region)
        self.layer.data_setitem((rows + box.top, columns + box.left), label)

    def _painted(self) -> None:
        self._touched = True
        self._changed()

    def _redrawn(self) -> None:
        if self._touched:
            self._changed()

    def _keep_to_the_scale(self) -> None:
        """napari's own controls offer any label, but only the scale's grades mean anything."""
        if self.layer.selected_label > (highest := max(self._colours)):
            self.layer.selected_label = highest

    def _follow_mouse(self, layer: Any, event: Any) -> Iterator[None]:
        start, left, modified = (
            np.array(event.pos),
            event.button == 1,
            bool(event.modifiers),
        )
        row, column = np.round(layer.world_to_data(event.position)).astype(int).tolist()
        self.pressed = True
        try:
            yield
            while event.type == "mouse_move":
                yield
        finally:
            self.pressed = False
        inside = (
            0 <= row < self._labels.shape[0] and 0 <= column < self._labels.shape[1]
        )
        if left and inside and np.abs(event.pos - start).max() < 4:
            self._clicked((row, column), modified)

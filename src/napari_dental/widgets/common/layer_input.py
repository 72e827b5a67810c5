"""Giving one layer the mouse and keys, and telling its clicks from its drags."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from napari_dental.core.outline import Shape

CLICK_SLACK = 4  # screen pixels that the mouse may move within a click
LEFT_BUTTON = 1

Position = tuple[float, float]
"""A (row, column) on the photo, in pixels and their fractions."""
OnClick = Callable[[Position, bool], object]
"""Is given the position, and whether a key such as Shift was held."""


class LayerInput:
    """Until `release`, blocks napari's keys on a layer and reports clicks on the photo.

    Every tool that works by a click gets it from here.
    """

    def __init__(
        self,
        layer: Any,
        photo_shape: Shape,
        on_click: OnClick | None,
        restore_tool: Callable[[], None] | None,
    ) -> None:
        self.layer = layer
        self.restore_tool = restore_tool
        self._photo_shape = photo_shape
        self._on_click = on_click
        layer.bind_key(..., ..., overwrite=True)  # napari's way to block every key
        layer.mouse_drag_callbacks.append(self._detect_click)

    def release(self) -> None:
        self.layer.bind_key(..., None)
        self.layer.mouse_drag_callbacks.remove(self._detect_click)

    def _detect_click(self, layer: Any, event: Any) -> Iterator[None]:
        """napari calls this on a press, and resumes it on each move and on release."""
        pressed_at = np.array(event.pos)
        is_left_button = event.button == LEFT_BUTTON
        modifier_held = bool(event.modifiers)
        # Beside a 3-D layer, a position has further numbers in front.
        row, column = event.position[-2:]
        yield
        while event.type == "mouse_move":
            yield
        height, width = self._photo_shape
        is_on_photo = 0 <= round(row) < height and 0 <= round(column) < width
        stayed_still = np.abs(event.pos - pressed_at).max() < CLICK_SLACK
        if is_left_button and is_on_photo and stayed_still and self._on_click:
            self._on_click((float(row), float(column)), modifier_held)

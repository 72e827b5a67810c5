"""Making a photo into a napari layer."""

import threading
from functools import cache
from typing import Any

import cv2
import numpy as np
from napari.layers import Image, Labels, Vectors
from vispy.visuals.line.dash_atlas import DashAtlas

from napari_dental.imaging import Pixels

PHOTO = "photo"
"""The name of the photo's layer."""
DOCK_LAYER_KEY = "napari-dental"
"""In the metadata of the dock's layers, and so of whatever napari makes from them."""
BLANK_PHOTO = np.zeros((2, 2, 3), np.uint8)
SMALLEST_LEVEL = 1024  # pixels; a pyramid always has a level no longer than this
_warming_up = threading.Lock()


def pyramid(pixels: Pixels) -> list[Pixels]:
    """The photo at full size and at least one halved size, largest first.

    napari then draws only as many pixels as the screen can show.
    """
    levels = [pixels, _halved(pixels)]
    while max(levels[-1].shape) > SMALLEST_LEVEL:
        levels.append(_halved(levels[-1]))
    return levels


def photo_options() -> dict[str, Any]:
    """How a photo's `pyramid` is made into a layer that the dock may replace."""
    return {
        "name": PHOTO,
        "rgb": True,
        "multiscale": True,
        "interpolation2d": "linear",
        "metadata": {DOCK_LAYER_KEY: PHOTO},
    }


def warm_up_layers() -> None:
    """Make a layer of each kind and throw it away. Call this off the GUI thread.

    napari's first layer of each kind spends a quarter of a second on imports.
    This returns only once that is over: a layer made meanwhile can find napari's
    table of units half loaded.
    """
    with _warming_up:
        _make_layers_once()


@cache
def _make_layers_once() -> None:
    Image(pyramid(BLANK_PHOTO), **photo_options())
    Labels(BLANK_PHOTO[..., 0])
    Vectors(ndim=2)
    DashAtlas()  # vispy keeps its patterns, which the brush's circle would wait for


def _halved(pixels: Pixels) -> Pixels:
    height = max(pixels.shape[0] // 2, 1)
    width = max(pixels.shape[1] // 2, 1)
    even_sided = pixels[: 2 * height, : 2 * width]
    halved = cv2.resize(even_sided, (width, height), interpolation=cv2.INTER_AREA)
    return np.asarray(halved, np.uint8)

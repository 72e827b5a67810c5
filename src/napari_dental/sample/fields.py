"""Fields: arrays with a number for each pixel of a synthetic tooth's picture."""

from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

SIDE = 448  # pixels
Field = NDArray[np.floating[Any]]
Point = NDArray[np.float64]
"""(x, y), in pixels."""

PIXEL_Y, PIXEL_X = np.mgrid[:SIDE, :SIDE].astype(np.float32)


def noise(rng: Generator, bumps: int) -> Field:
    """Smooth random values of about unit size, with `bumps` across the picture."""
    coarse = rng.standard_normal((bumps, bumps), np.float32)
    smooth = cv2.resize(coarse, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
    return np.asarray(smooth, np.float32)


def ramp(values: Field, zero_at: float, one_at: float) -> Field:
    """Rescale values so that `zero_at` gives 0 and `one_at` 1, and clip to that."""
    return np.clip((values - zero_at) / (one_at - zero_at), 0, 1)

"""The colour and texture of a tooth's lesions, mostly relative to its enamel."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from napari_dental.caries.cutout import Cutout
from napari_dental.core.outline import Outline

SIDE = 128
"""The tooth is scaled to a square of this many pixels, which the sizes below are in."""
RIM_WIDTH = 3
GRAIN_SIGMA = 1.5
"""Of the blur whose difference from the picture is the fine-grained contrast."""
DARKEST_SHARE = 0.1
SOBEL_GAIN = 8
"""What a 3 × 3 Sobel filter gives for a slope of 1 to the pixel."""

Mask = NDArray[np.bool_]


def appearance(path: Path, tooth: Outline, lesions: Outline) -> dict[str, list[float]]:
    """Ten numbers for colour and six for texture, which docs/classifiers.md defines."""
    cutout = Cutout.of(path, [tooth, lesions], SIDE)
    tooth_mask, lesion_mask = cutout.masks
    lab = cv2.cvtColor(cutout.pixels.astype(np.float32) / 255, cv2.COLOR_RGB2LAB)
    square = np.ones((2 * RIM_WIDTH + 1, 2 * RIM_WIDTH + 1), np.uint8)
    lesion_and_rim = cv2.dilate(lesion_mask.view(np.uint8), square) > 0
    rim = lesion_and_rim & ~lesion_mask
    enamel = tooth_mask & ~lesion_and_rim
    return {
        "colour": _colour(lab, lesion_mask, rim, enamel),
        "texture": _texture(lab, lesion_mask, rim),
    }


def _colour(lab: NDArray[Any], lesion: Mask, rim: Mask, enamel: Mask) -> list[float]:
    lesion_pixels = _within(lab, lesion)
    lesion_colour = lesion_pixels.mean(axis=0)
    rim_colour = _within(lab, rim).mean(axis=0)
    enamel_colour = np.median(_within(lab, enamel), axis=0)
    darkest_lightness = np.quantile(lesion_pixels[:, 0], DARKEST_SHARE)
    colour = [
        *lesion_colour,
        *(lesion_colour - enamel_colour),
        *(rim_colour - enamel_colour),
        darkest_lightness - enamel_colour[0],
    ]
    return np.array(colour).tolist()


def _texture(lab: NDArray[Any], lesion: Mask, rim: Mask) -> list[float]:
    lightness = lab[..., 0]
    slope_across = cv2.Sobel(lightness, cv2.CV_32F, dx=1, dy=0)
    slope_down = cv2.Sobel(lightness, cv2.CV_32F, dx=0, dy=1)
    slope = cv2.magnitude(slope_across, slope_down) / SOBEL_GAIN
    grain = np.abs(lightness - cv2.GaussianBlur(lightness, (0, 0), GRAIN_SIGMA))
    texture = [
        *_within(lab, lesion).std(axis=0),
        _within(slope, lesion).mean(),
        _within(slope, rim).mean(),
        _within(grain, lesion).mean(),
    ]
    return np.array(texture).tolist()


def _within(picture: NDArray[Any], region: Mask) -> NDArray[Any]:
    """The region's pixels, or all of the picture's where the region is empty.

    A speck can vanish at this size, and a lesion can leave no enamel.
    """
    if region.any():
        return picture[region]
    return picture.reshape(SIDE * SIDE, *picture.shape[2:])

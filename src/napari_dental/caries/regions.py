"""Connected regions of a mask."""

import cv2
import numpy as np

from napari_dental.core.outline import Box, Outline

_OUTSIDE = 2  # neither of a mask's own values


def largest_filled(mask: np.ndarray) -> np.ndarray:
    """The largest region of a boolean mask, with its holes filled."""
    # Flooding from the border is four times quicker than contours on a grainy photo.
    padded = np.pad(mask.view(np.uint8), 1)
    cv2.floodFill(padded, None, seedPoint=(0, 0), newVal=(_OUTSIDE,))
    filled = padded[1:-1, 1:-1] != _OUTSIDE

    _, numbers, statistics, _ = cv2.connectedComponentsWithStats(filled.view(np.uint8))
    areas = statistics[1:, cv2.CC_STAT_AREA]  # number 0 is the background
    if areas.size == 0:
        return filled
    return numbers == 1 + areas.argmax()


def nearest_region(mask: np.ndarray) -> np.ndarray:
    """For every pixel, the number of the mask's nearest region, counted from 1."""
    unmarked = (~mask).view(np.uint8)
    _, numbers = cv2.distanceTransformWithLabels(unmarked, cv2.DIST_L2, maskSize=3)
    return numbers


def closed_region(
    labels: np.ndarray, point: tuple[int, int]
) -> tuple[np.ndarray, Box] | None:
    """The painted region, or the hole enclosed by paint, at `point` (row, column).

    Returns a mask and the box of `labels` that it covers, or None if the point is on
    the unpainted background.
    """
    from skimage.segmentation import flood

    box = Outline.from_array(labels).box
    if box is None:
        return None
    # With a border, all of the background is one region that holds the corner.
    padded = np.pad(labels[box.slices], 1)
    seed = np.subtract(point, (box.top, box.left)) + 1
    if (seed < 0).any() or (seed >= padded.shape).any():
        return None
    # Paint joins diagonally, so a hole must not leak diagonally through it.
    connectivity = 2 if labels[point] else 1
    region = flood(padded, tuple(seed), connectivity=connectivity)
    if region[0, 0]:
        return None
    return region[1:-1, 1:-1], box

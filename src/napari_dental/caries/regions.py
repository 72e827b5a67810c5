"""Connected regions of a boolean mask."""

import cv2
import numpy as np

from napari_dental.core.outline import Box, Outline


def largest_filled(mask: np.ndarray) -> np.ndarray:
    """The largest region, with its holes filled. Tracing contours is four times slower on a grainy photo."""
    ground = np.pad(mask.view(np.uint8), 1)
    cv2.floodFill(ground, None, (0, 0), (2,))
    filled = ground[1:-1, 1:-1] != 2
    count, regions, sizes, _ = cv2.connectedComponentsWithStats(filled.view(np.uint8))
    return regions == 1 + sizes[1:, cv2.CC_STAT_AREA].argmax() if count > 1 else filled


def nearest_region(mask: np.ndarray) -> np.ndarray:
    """For every pixel, the number of the nearest region, counted from 1."""
    return cv2.distanceTransformWithLabels((~mask).view(np.uint8), cv2.DIST_L2, 3)[1]


def closed_region(
    labels: np.ndarray, point: tuple[int, int]
) -> tuple[np.ndarray, Box] | None:
    """The lesion or enclosed hole at `point`, as a mask of the box beside it; None on the open ground."""
    from skimage.segmentation import flood

    if not (box := Outline.from_array(labels).box):
        return None
    patch, seed = np.pad(labels[box.slices], 1), np.subtract(point, box[:2]) + 1
    if (seed < 0).any() or (seed >= patch.shape).any():
        return None
    region = flood(patch, tuple(seed), connectivity=2 if labels[point] else 1)
    return None if region[0, 0] else (region[1:-1, 1:-1], box)

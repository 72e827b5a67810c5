"""Connected regions of a boolean mask."""

import cv2
import numpy as np


def largest_filled(mask: np.ndarray) -> np.ndarray:
    """The largest region, with its holes filled."""
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    filled = np.zeros(mask.shape, np.uint8)
    if contours:
        cv2.drawContours(filled, [max(contours, key=cv2.contourArea)], -1, (1,), cv2.FILLED)
    return filled.view(bool)


def nearest_region(mask: np.ndarray) -> np.ndarray:
    """For every pixel, the number of the nearest region, counted from 1."""
    return cv2.distanceTransformWithLabels((~mask).view(np.uint8), cv2.DIST_L2, 3)[1]

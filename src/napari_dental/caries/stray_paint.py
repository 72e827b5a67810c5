"""Telling paint that may be a slip of the hand from a lesion that was outlined."""

from collections.abc import Iterator
from functools import cached_property

import cv2
import numpy as np

from napari_dental.caries.regions import largest_filled
from napari_dental.core.outline import Box, Outline
from napari_dental.imaging import Pixels

SPECK = "it has a speck of paint"
OFF_THE_TOOTH = "it has paint that seems to be off the tooth"

SPECK_LENGTH = 1 / 30  # of the photo's longer side: twice the brush's first width
LEAST_SPECK_LENGTH = 6  # pixels, likewise
DAB_ROUNDNESS = 0.9  # share of its enclosing circle that one click of the brush fills
LEAST_ON_TOOTH = 0.5  # share of a lesion's area


class StrayPaint:
    """Looks for stray paint on one photo."""

    def __init__(self, pixels: Pixels) -> None:
        """`pixels` may be a reduced copy of the photo."""
        self._pixels = pixels

    def find(self, lesions: Outline, confirmed: Outline | None) -> str | None:
        """Why `lesions` cannot be taken for a diagnosis unasked, or None if they can.

        What the examiner has already `confirmed` is not doubted, nor is a touch of
        the same grade that joins it.
        """
        box = lesions.box
        if box is None:
            return None
        labels = lesions.to_array(box)
        earlier = confirmed.to_array(box) if confirmed else np.zeros_like(labels)
        longest_speck = max(SPECK_LENGTH * max(lesions.shape), LEAST_SPECK_LENGTH)
        for window, region in _regions(labels):
            unchanged = region & (labels[window.slices] == earlier[window.slices])
            if np.array_equal(unchanged, region):
                continue
            if not unchanged.any() and _is_speck(region, longest_speck):
                return SPECK
            rows, columns = np.nonzero(region)
            down = (rows + window.top + box.top) / lesions.height
            across = (columns + window.left + box.left) / lesions.width
            if self._share_on_teeth(down, across) < LEAST_ON_TOOTH:
                return OFF_THE_TOOTH
        return None

    def _share_on_teeth(self, rows: np.ndarray, columns: np.ndarray) -> float:
        """Of points that are given as shares of the photo's height and width."""
        height, width = self._teeth.shape
        on_teeth = self._teeth[
            (rows * height).astype(int), (columns * width).astype(int)
        ]
        return float(on_teeth.mean())

    @cached_property
    def _teeth(self) -> np.ndarray:
        """The tooth finder's teeth; where it sees none, the largest bright object."""
        from napari_dental.caries.teeth import find_teeth

        shape = self._pixels.shape[:2]
        frame = Box(0, 0, *shape)
        covers = [tooth.cover(frame, shape) > 0.5 for tooth in find_teeth(self._pixels)]
        if covers:
            return np.asarray(np.any(covers, axis=0))
        grey = cv2.cvtColor(self._pixels, cv2.COLOR_RGB2GRAY)
        threshold, _ = cv2.threshold(grey, 0, 255, cv2.THRESH_OTSU)
        return largest_filled(grey > threshold)


def _regions(labels: np.ndarray) -> Iterator[tuple[Box, np.ndarray]]:
    """Each connected region of one grade: its box, and its mask within that box."""
    for grade in range(1, int(labels.max()) + 1):
        painted = (labels == grade).view(np.uint8)
        count, numbers, sizes, _ = cv2.connectedComponentsWithStats(painted)
        for number in range(1, count):
            left, top, width, height = sizes[number, :4].tolist()
            window = Box(top, left, top + height, left + width)
            yield window, numbers[window.slices] == number


def _is_speck(region: np.ndarray, longest: float) -> bool:
    """Tiny, or the round dab that one click leaves with a brush of any size."""
    if max(region.shape) <= longest:
        return True
    _, radius = cv2.minEnclosingCircle(cv2.findNonZero(region.view(np.uint8)))
    return bool(region.sum() >= DAB_ROUNDNESS * np.pi * radius**2)

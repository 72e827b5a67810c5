"""How alike the lesion outlines of one photo are."""

from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching
from scipy.spatial import KDTree

from napari_dental.agreement.consensus import REMEMBERED
from napari_dental.core.outline import Outline, align
from napari_dental.core.overlap import Overlap

STRIDE = 12


class Likeness(NamedTuple):
    """Of two outlines, in pixels. A figure is NaN where there is nothing to measure."""

    dice: float = np.nan
    iou: float = np.nan
    hausdorff: float = np.nan
    lesions: float = np.nan
    """Of both outlines together."""
    matched: float = np.nan
    """Those of them that have a partner in the other outline."""
    first_area: float = np.nan
    second_area: float = np.nan


@lru_cache(REMEMBERED)
def likenesses(outlines: tuple[Outline | None, ...]) -> dict[tuple[int, int], Likeness]:
    """For each pair of outlines, by their positions."""
    drawings = {n: _Drawing(outline) for n, outline in enumerate(outlines) if outline}
    return {
        (a, b): drawings[a].likeness(drawings[b]) for a, b in combinations(drawings, 2)
    }


class _Drawing:
    """An outline's separate lesions and its edge, worked out once for all its pairs."""

    def __init__(self, outline: Outline) -> None:
        self.outline, self.lesions = outline, 0
        if not (box := outline.box):
            return
        contours, family = cv2.findContours(
            outline.to_array(box),
            cv2.RETR_CCOMP,
            cv2.CHAIN_APPROX_NONE,
            offset=(box.left, box.top),
        )
        around = family[0, :, 3]  # for a hole, the contour of its lesion
        self.lesions = int((around < 0).sum())
        owners = np.where(around < 0, np.arange(len(around)), around).repeat(
            [len(each) for each in contours]
        )
        points = np.concatenate(contours)[:, 0]
        self.edge_pixels, once = np.unique(
            points @ np.array([1, outline.width]), return_index=True
        )
        self.owners = owners[once]
        self.edge = KDTree(points[np.sort(once)], leafsize=32, balanced_tree=False)

    def likeness(self, other: "_Drawing") -> Likeness:
        overlap = Overlap.of(self.outline, other.outline)
        dice, iou = (
            np.nan if each is None else each
            for each in (overlap.by("dice"), overlap.by("iou"))
        )
        both = self.lesions and other.lesions
        return Likeness(
            dice=dice,
            iou=iou,
            hausdorff=max(self._distance_to(other), other._distance_to(self))
            if both
            else np.nan,
            lesions=self.lesions + other.lesions,
            matched=2 * self._partners(other) if overlap.both else 0,
            first_area=overlap.found,
            second_area=overlap.reference,
        )

    def _distance_to(self, other: "_Drawing") -> float:
        """Within which 95% of this edge's pixels have the other's edge.

        A pixel is as far off as its neighbour along the edge, give or take the gap between them. So a
        few pixels rule out most of the rest, and only those that could be among the farthest are measured.
        """
        points = self.edge.data
        landmarks = points[::STRIDE]
        nearest = np.minimum(
            (np.arange(len(points)) + STRIDE // 2) // STRIDE, len(landmarks) - 1
        )
        roughly = other.edge.query(landmarks)[0][nearest]
        gap = np.sqrt((points - landmarks.take(nearest, axis=0)) ** 2 @ np.ones(2))
        distances = roughly + gap
        rank = 0.95 * (len(points) - 1)
        far = distances >= np.sort(roughly - gap)[int(rank)]
        distances[far] = other.edge.query(points[far])[0]
        return float(np.interp(rank, np.arange(len(points)), np.sort(distances)))

    def _partners(self, other: "_Drawing") -> int:
        """The most pairs of overlapping lesions that use no lesion twice, given that some overlap."""
        if 1 in (self.lesions, other.lesions):
            return 1
        labels, lengths = align([self.outline, other.outline])
        both, ends = labels.all(axis=0), lengths.cumsum()
        pixels = np.r_[
            (ends - lengths)[both], ends[both] - 1
        ]  # a run may pass from one row into the next
        overlapping = csr_array(
            (np.ones(len(pixels), bool), (self._at(pixels), other._at(pixels)))
        )
        return int((maximum_bipartite_matching(overlapping) >= 0).sum())

    def _at(self, pixels: NDArray[np.int64]) -> NDArray[np.intp]:
        """The lesion that holds each pixel, which is that of the last edge pixel before it in its row."""
        return self.owners[np.searchsorted(self.edge_pixels, pixels, side="right") - 1]

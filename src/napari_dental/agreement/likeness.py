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
from napari_dental.outline import Box, Outline, align
from napari_dental.overlap import Overlap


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
    return {(a, b): drawings[a].likeness(drawings[b]) for a, b in combinations(drawings, 2)}


class _Drawing:
    """An outline's separate lesions and its edge, worked out once for all its pairs."""

    def __init__(self, outline: Outline) -> None:
        self.outline, self.box = outline, outline.box or Box(0, 0, 1, 1)
        marked = outline.to_array(self.box)
        regions, self.numbers = cv2.connectedComponents(marked, connectivity=8)
        self.lesions = regions - 1
        if self.lesions:
            contours, _ = cv2.findContours(marked, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
            columns, rows = np.concatenate(contours)[:, 0].T + np.array([[self.box.left], [self.box.top]])
            edge = np.divmod(np.unique(rows * outline.width + columns), outline.width)
            self.edge = KDTree(np.column_stack(edge), leafsize=32, balanced_tree=False)

    def likeness(self, other: "_Drawing") -> Likeness:
        overlap = Overlap.of(self.outline, other.outline)
        dice, iou = (np.nan if each is None else each for each in (overlap.by("dice"), overlap.by("iou")))
        both = self.lesions and other.lesions
        return Likeness(
            dice=dice,
            iou=iou,
            hausdorff=max(self._distance_to(other), other._distance_to(self)) if both else np.nan,
            lesions=self.lesions + other.lesions,
            matched=2 * self._partners(other) if overlap.both else 0,
            first_area=overlap.found,
            second_area=overlap.reference,
        )

    def _distance_to(self, other: "_Drawing") -> float:
        """Within which 95% of this edge's pixels have the other's edge."""
        return float(np.percentile(other.edge.query(self.edge.data)[0], 95))

    def _partners(self, other: "_Drawing") -> int:
        """The most pairs of overlapping lesions that use no lesion twice."""
        labels, lengths = align([self.outline, other.outline])
        both, ends = labels.all(axis=0), lengths.cumsum()
        pixels = np.r_[(ends - lengths)[both], ends[both] - 1]  # a run may pass from one row into the next
        overlapping = csr_array((np.ones(len(pixels), bool), (self._at(pixels), other._at(pixels))))
        return int((maximum_bipartite_matching(overlapping) >= 0).sum())

    def _at(self, pixels: NDArray[np.int64]) -> NDArray[np.int32]:
        """The number of the lesion at each pixel, counted along the photo's rows."""
        rows, columns = np.divmod(pixels, self.outline.width)
        return np.asarray(self.numbers[rows - self.box.top, columns - self.box.left], np.int32)

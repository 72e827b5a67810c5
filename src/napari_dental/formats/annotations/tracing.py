"""From a marking to the separate pieces and polygons that other tools' files hold."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from napari_dental.core.marking import Marking
from napari_dental.core.outline import Outline
from napari_dental.core.overlap import Overlap
from napari_dental.formats.annotations.geometry import Points, fill

_LEAST_DICE_SMOOTHED = 0.995


class Piece(NamedTuple):
    """A tooth or a lesion that is all in one piece."""

    value: int
    """As in a mask file."""
    patch: NDArray[np.bool_]
    top: int
    left: int


def pieces(marking: Marking) -> Iterator[Piece]:
    """Each tooth, with the area of its lesions, and then each lesion."""
    if marking.tooth:
        yield from _connected_pieces(marking.tooth, added_to_label=0)
    if marking.lesions:
        yield from _connected_pieces(marking.lesions, added_to_label=1)


def _connected_pieces(outline: Outline, added_to_label: int) -> Iterator[Piece]:
    box = outline.box
    if not box:
        return
    pixels = outline.to_array(box)
    run_labels, _ = outline.decode()
    for label in sorted(set(run_labels.tolist()) - {0}):
        has_label = (pixels == label).view(np.uint8)
        part_count, parts, part_boxes, _ = cv2.connectedComponentsWithStats(has_label)
        for part in range(1, part_count):  # part 0 is the background
            left, top, width, height, _ = part_boxes[part].tolist()
            patch = parts[top : top + height, left : left + width] == part
            yield Piece(label + added_to_label, patch, box.top + top, box.left + left)


def trace(piece: Piece) -> Points:
    """One polygon around a piece, which reaches each hole by a bridge of no width."""
    rings = _rings(piece.patch)
    # Pixel steps are thousands of points, which nobody could edit. Shapely's
    # `simplify` would keep other points, and so change the files of earlier exports.
    smoothed = [cv2.approxPolyDP(ring, 1, closed=True)[:, 0] for ring in rings]
    if _covers_closely(smoothed, piece.patch):
        rings = smoothed
    polygon = _bridged(rings)
    differs_from_last = (polygon != np.roll(polygon, 1, axis=0)).any(axis=1)
    return polygon[differs_from_last] + np.array([piece.left, piece.top])


def _rings(patch: NDArray[np.bool_]) -> list[cv2.typing.MatLike]:
    """The outer border and then each hole's, along the pixels' edges."""
    # At twice the size, the centres of the border's pixels round to the corners of
    # the patch's own.
    doubled = patch.repeat(2, axis=0).repeat(2, axis=1).view(np.uint8)
    contours, _ = cv2.findContours(doubled, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    largest_first = sorted(contours, key=cv2.contourArea, reverse=True)
    return [(contour[:, 0] + 1) // 2 for contour in largest_first]


def _covers_closely(
    rings: Sequence[cv2.typing.MatLike], patch: NDArray[np.bool_]
) -> bool:
    if min(map(len, rings)) < 3:
        return False
    filled = fill(_bridged(rings), patch.shape)
    dice = Overlap.of(filled, Outline.from_array(patch)).by("dice")
    return dice is not None and dice > _LEAST_DICE_SMOOTHED


def _bridged(rings: Sequence[ArrayLike]) -> Points:
    """The first ring, with a trip from its nearest point round each of the others."""
    polygon = np.asarray(rings[0], float)
    for ring in rings[1:]:
        hole = np.asarray(ring, float)
        nearest = int(np.linalg.norm(polygon - hole[0], axis=1).argmin())
        polygon = np.vstack([polygon[: nearest + 1], hole, hole[:1], polygon[nearest:]])
    return polygon

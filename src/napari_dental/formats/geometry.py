"""Between outlines and polygons. Points are (x, y), and pixel (0, 0) is the square from 0 to 1."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from napari_dental.marking import Marking
from napari_dental.outline import Outline, Shape, align
from napari_dental.overlap import Overlap

Points = NDArray[np.float64]


class Piece(NamedTuple):
    """A tooth or a lesion that is all in one piece."""

    value: int
    """As in a mask file."""
    patch: NDArray[np.bool_]
    top: int
    left: int


def fill(polygon: ArrayLike, shape: Shape) -> Outline:
    """The pixels whose centres lie inside a polygon, by the even-odd rule."""
    if np.size(polygon) % 2 or np.size(polygon) < 6 or not np.isfinite(polygon).all():
        raise ValueError("is not a polygon of three or more points")
    points, (height, width) = np.reshape(polygon, (-1, 2)).astype(float), shape
    edges = np.stack([points, np.roll(points, -1, axis=0)])
    # Take every edge downwards, so that the two sides of a bridge to a hole cancel exactly.
    (x0, y0), (x1, y1) = np.where(
        (edges[0] <= edges[1])[:, 1:], edges, edges[::-1]
    ).transpose(0, 2, 1)
    first, last = np.ceil(np.clip([y0, y1], 0, height) - 0.5).astype(int)
    edge = np.repeat(np.arange(len(points)), last - first)
    rows = np.arange(len(edge)) - (np.cumsum(last - first) - last)[edge]
    x = x0[edge] + (rows + 0.5 - y0[edge]) * (x1 - x0)[edge] / (y1 - y0)[edge]
    crossings = np.sort(rows * width + np.ceil(np.clip(x, 0, width) - 0.5).astype(int))
    filled = alternating(np.diff(crossings, prepend=0, append=height * width), shape)
    if filled.area:
        return filled
    # A lesion thinner than a pixel still makes its tooth carious.
    left, top = np.floor(points.mean(axis=0)).clip(-2, max(shape) + 1).astype(int)
    if not (-1 <= left <= width and -1 <= top <= height):
        raise ValueError("lies outside the photo")
    return paste(
        np.ones((1, 1), bool),
        np.clip(top, 0, height - 1),
        np.clip(left, 0, width - 1),
        shape,
    )


def alternating(lengths: ArrayLike, shape: Shape) -> Outline:
    """From runs along the rows that are unmarked and marked in turn."""
    lengths = np.asarray(lengths)
    if np.sum(lengths) != shape[0] * shape[1] or np.min(lengths) < 0:
        raise ValueError("has run lengths that do not fit its size")
    return Outline.from_runs(shape, np.arange(np.size(lengths)) % 2, lengths)


def paste(patch: NDArray[np.bool_], top: int, left: int, shape: Shape) -> Outline:
    """The part of a patch that lies on the photo."""
    inside = patch[
        max(-top, 0) : max(shape[0] - top, 0), max(-left, 0) : max(shape[1] - left, 0)
    ]
    if not inside.size:
        raise ValueError("lies outside the photo")
    return Outline.from_patch(inside, max(top, 0), max(left, 0), shape)


def union(outlines: Sequence[Outline]) -> Outline:
    labels, lengths = align(outlines)
    return Outline.from_runs(outlines[0].shape, labels.max(axis=0), lengths)


def rectangle(
    left: float, top: float, right: float, bottom: float, degrees: float = 0
) -> Points:
    corners = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j])
    return _placed(
        corners,
        (left + right) / 2,
        (top + bottom) / 2,
        (right - left) / 2,
        (bottom - top) / 2,
        degrees,
    )


def ellipse(
    x: float, y: float, across: float, down: float, degrees: float = 0
) -> Points:
    return _placed(
        np.exp(2j * np.pi * np.arange(360) / 360), x, y, across, down, degrees
    )


def _placed(
    unit: NDArray[np.complex128],
    x: float,
    y: float,
    across: float,
    down: float,
    degrees: float,
) -> Points:
    points = (unit.real * across + 1j * unit.imag * down) * np.exp(
        1j * np.radians(degrees)
    ) + complex(x, y)
    return np.column_stack([points.real, points.imag])


def pieces(marking: Marking) -> Iterator[Piece]:
    """Each tooth, with the area of its lesions, and then each lesion."""
    for outline, offset in ((marking.tooth, 0), (marking.lesions, 1)):
        if outline and (box := outline.box):
            labels = outline.to_array(box)
            for label in sorted(set(outline.decode()[0].tolist()) - {0}):
                _, parts, boxes, _ = cv2.connectedComponentsWithStats(
                    (labels == label).view(np.uint8)
                )
                for part, (left, top, width, height, _) in enumerate(
                    boxes[1:].tolist(), 1
                ):
                    patch = parts[top : top + height, left : left + width] == part
                    yield Piece(label + offset, patch, box.top + top, box.left + left)


def trace(piece: Piece) -> Points:
    """One polygon around a piece, which reaches each hole by a bridge of no width."""
    doubled = piece.patch.repeat(2, axis=0).repeat(2, axis=1).view(np.uint8)
    contours, _ = cv2.findContours(doubled, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    # At twice the size, the centres of the border's pixels round to the corners of the piece's own.
    rings = [
        (contour[:, 0] + 1) // 2
        for contour in sorted(contours, key=cv2.contourArea, reverse=True)
    ]
    # Pixel steps are thousands of points, which nobody could edit; smooth them where that changes little.
    smooth = [cv2.approxPolyDP(ring, 1, closed=True)[:, 0] for ring in rings]
    if min(map(len, smooth)) >= 3:
        overlap = Overlap.of(
            fill(_bridged(smooth), piece.patch.shape), Outline.from_array(piece.patch)
        )
        if (overlap.by("dice") or 0) > 0.995:
            rings = smooth
    polygon = _bridged(rings)
    return polygon[(polygon != np.roll(polygon, 1, axis=0)).any(axis=1)] + np.array(
        [piece.left, piece.top]
    )


def _bridged(rings: Sequence[ArrayLike]) -> Points:
    polygon, *holes = (np.asarray(ring, float) for ring in rings)
    for hole in holes:
        nearest = int(np.linalg.norm(polygon - hole[0], axis=1).argmin())
        polygon = np.vstack([polygon[: nearest + 1], hole, hole[:1], polygon[nearest:]])
    return polygon

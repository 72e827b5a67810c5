"""Between outlines and polygons. Points are (x, y), and pixel (0, 0) is the square from 0 to 1."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from napari_dental.core.marking import Marking
from napari_dental.core.outline import Outline, Shape
from napari_dental.core.overlap import Overlap
from napari_dental.formats.annotations.drawing import BadShape
from napari_dental.formats.annotations.limits import check_numbers, check_runs

Points = NDArray[np.float64]

_LARGEST_NUMBER = 1e12  # far beyond any photo, and safe to multiply


class Piece(NamedTuple):
    """A tooth or a lesion that is all in one piece."""

    value: int
    """As in a mask file."""
    patch: NDArray[np.bool_]
    top: int
    left: int


def numbers_in(values: object) -> NDArray[np.float64]:
    """A file's coordinates or run lengths, flat and checked."""
    if isinstance(values, list):
        check_numbers(len(values))
    try:
        numbers = np.asarray(values, float).ravel()
    except (OverflowError, TypeError, ValueError) as error:
        raise BadShape("has missing or damaged coordinates") from error
    check_numbers(numbers.size)
    if not (np.abs(numbers) < _LARGEST_NUMBER).all():
        raise BadShape("has missing or damaged coordinates")
    return numbers


def points_in(values: object) -> Points:
    """A file's points, from pairs or from x and y in turn."""
    numbers = numbers_in(values)
    if numbers.size % 2:
        raise BadShape("has missing or damaged coordinates")
    return numbers.reshape(-1, 2)


def fill(polygon: ArrayLike, shape: Shape) -> Outline:
    """The pixels whose centres lie inside a polygon, by the even-odd rule."""
    points = points_in(polygon)
    if len(points) < 3:
        raise BadShape("is not a polygon of three or more points")
    height, width = shape
    edges = np.stack([points, np.roll(points, -1, axis=0)])
    # Take every edge downwards, so that the two sides of a bridge to a hole cancel exactly.
    (x0, y0), (x1, y1) = np.where(
        (edges[0] <= edges[1])[:, 1:], edges, edges[::-1]
    ).transpose(0, 2, 1)
    first, last = np.ceil(np.clip([y0, y1], 0, height) - 0.5).astype(int)
    check_runs(int((last - first).sum()))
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
        raise BadShape("lies outside the photo")
    return paste(
        np.ones((1, 1), bool),
        np.clip(top, 0, height - 1),
        np.clip(left, 0, width - 1),
        shape,
    )


def alternating(lengths: ArrayLike, shape: Shape) -> Outline:
    """From runs along the rows that are unmarked and marked in turn."""
    lengths = np.asarray(lengths, np.int64)
    if min(shape) < 1 or lengths.sum() != shape[0] * shape[1] or lengths.min() < 0:
        raise BadShape("has run lengths that do not fit its size")
    return Outline.from_runs(shape, np.arange(np.size(lengths)) % 2, lengths)


def check_fits(patch: Shape, shape: Shape) -> None:
    """Refuse a patch far larger than the photo, before any memory is spent on it."""
    if patch[0] > 2 * shape[0] or patch[1] > 2 * shape[1]:
        raise BadShape("lies outside the photo")


def paste(patch: NDArray[np.bool_], top: int, left: int, shape: Shape) -> Outline:
    """The part of a patch that lies on the photo."""
    inside = patch[
        max(-top, 0) : max(shape[0] - top, 0), max(-left, 0) : max(shape[1] - left, 0)
    ]
    if not inside.size:
        raise BadShape("lies outside the photo")
    return Outline.from_patch(inside, max(top, 0), max(left, 0), shape)


def union(outlines: Iterable[Outline], shape: Shape) -> Outline:
    """All that any of the outlines marks. Its cost follows their runs, however many."""
    starts = [np.empty(0, np.int64)]
    ends = [np.empty(0, np.int64)]
    runs = 0
    for outline in outlines:
        labels, lengths = outline.decode()
        runs += len(lengths)
        check_runs(runs)
        marked_ends = np.cumsum(lengths)[labels > 0]
        ends.append(marked_ends)
        starts.append(marked_ends - lengths[labels > 0])
    first = np.sort(np.concatenate(starts))
    last = np.sort(np.concatenate(ends))
    # With both sorted, there is a gap wherever a start lies beyond the end before it.
    gaps = np.flatnonzero(first[1:] > last[:-1])
    gap_edges = np.column_stack([last[gaps], first[gaps + 1]]).ravel()
    edges = np.r_[0, first[:1], gap_edges, last[-1:], shape[0] * shape[1]]
    return alternating(np.diff(edges), shape)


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

"""From the shapes in other tools' files to outlines.

Points are (x, y), and pixel (0, 0) is the square from 0 to 1.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from napari_dental.core.outline import Outline, Shape
from napari_dental.formats.annotations.drawing import BadShape
from napari_dental.formats.annotations.limits import check_numbers, check_runs

Points = NDArray[np.float64]
"""Shaped (points, 2)."""

DAMAGED = "has missing or damaged coordinates"
WRONG_RUNS = "has run lengths that do not fit its size"
_OUTSIDE = "lies outside the photo"
_LARGEST_NUMBER = 1e12  # far beyond any photo, and safe to multiply
_ELLIPSE_POINTS = 360


def numbers_in(values: object) -> NDArray[np.float64]:
    """A file's coordinates or run lengths, flat and checked."""
    if isinstance(values, list):
        check_numbers(len(values))
    try:
        numbers = np.asarray(values, float).ravel()
    except (OverflowError, TypeError, ValueError) as error:
        raise BadShape(DAMAGED) from error
    check_numbers(numbers.size)
    if not (np.abs(numbers) < _LARGEST_NUMBER).all():
        raise BadShape(DAMAGED)
    return numbers


def points_in(values: object) -> Points:
    """A file's points, from pairs or from x and y in turn."""
    numbers = numbers_in(values)
    if numbers.size % 2:
        raise BadShape(DAMAGED)
    return numbers.reshape(-1, 2)


def fill(polygon: ArrayLike, shape: Shape) -> Outline:
    """The pixels whose centres lie inside a polygon, by the even-odd rule."""
    # Not shapely: it has no scan lines, and testing each pixel with `contains_xy`
    # takes a hundred times as long on a tooth of a million pixels.
    points = points_in(polygon)
    if len(points) < 3:
        raise BadShape("is not a polygon of three or more points")
    height, width = shape
    crossings = _crossings(points, shape)
    filled = alternating(np.diff(crossings, prepend=0, append=height * width), shape)
    if filled.area:
        return filled
    # A lesion thinner than a pixel still makes its tooth carious.
    return _middle_pixel(points, shape)


def _crossings(points: Points, shape: Shape) -> NDArray[np.int64]:
    """Where the edges cross the middle of each row, as sorted flat indices."""
    height, width = shape
    next_points = np.roll(points, -1, axis=0)
    # Every edge is taken downwards, so the two sides of a bridge to a hole cancel.
    goes_down = points[:, 1:] <= next_points[:, 1:]
    top_x, top_y = np.where(goes_down, points, next_points).T
    bottom_x, bottom_y = np.where(goes_down, next_points, points).T
    first_row = _next_pixel(top_y, height)
    row_counts = _next_pixel(bottom_y, height) - first_row
    check_runs(int(row_counts.sum()))

    # From here on, arrays have an element for each crossing.
    edge = np.repeat(np.arange(len(points)), row_counts)
    first_crossing = np.cumsum(row_counts) - row_counts
    rows = np.arange(len(edge)) + (first_row - first_crossing)[edge]
    below_top = rows + 0.5 - top_y[edge]
    x = top_x[edge] + below_top * (bottom_x - top_x)[edge] / (bottom_y - top_y)[edge]
    return np.sort(rows * width + _next_pixel(x, width))


def _next_pixel(positions: NDArray[np.float64], size: int) -> NDArray[np.int64]:
    """The first pixel whose centre is at or after each position, from 0 to `size`."""
    return np.ceil(np.clip(positions, 0, size) - 0.5).astype(np.int64)


def _middle_pixel(points: Points, shape: Shape) -> Outline:
    height, width = shape
    left, top = np.floor(points.mean(axis=0))
    touches_photo = -1 <= left <= width and -1 <= top <= height
    if not touches_photo:
        raise BadShape(_OUTSIDE)
    row = int(np.clip(top, 0, height - 1))
    column = int(np.clip(left, 0, width - 1))
    return paste(np.ones((1, 1), bool), row, column, shape)


def alternating(lengths: ArrayLike, shape: Shape) -> Outline:
    """From runs along the rows that are unmarked and marked in turn."""
    lengths = np.asarray(lengths, np.int64)
    if min(shape) < 1 or lengths.sum() != shape[0] * shape[1] or lengths.min() < 0:
        raise BadShape(WRONG_RUNS)
    return Outline.from_runs(shape, np.arange(np.size(lengths)) % 2, lengths)


def check_fits(patch: Shape, shape: Shape) -> None:
    """Refuse a patch far larger than the photo, before any memory is spent on it."""
    if patch[0] > 2 * shape[0] or patch[1] > 2 * shape[1]:
        raise BadShape(_OUTSIDE)


def paste(patch: NDArray[np.bool_], top: int, left: int, shape: Shape) -> Outline:
    """The part of a patch that lies on the photo."""
    height, width = shape
    rows = slice(max(-top, 0), max(height - top, 0))
    columns = slice(max(-left, 0), max(width - left, 0))
    inside = patch[rows, columns]
    if not inside.size:
        raise BadShape(_OUTSIDE)
    return Outline.from_patch(inside, max(top, 0), max(left, 0), shape)


def rectangle(
    left: float, top: float, right: float, bottom: float, degrees: float = 0
) -> Points:
    """Its corners from the top left, turned clockwise about its centre."""
    centre = complex((left + right) / 2, (top + bottom) / 2)
    across = np.array([-1, 1, 1, -1]) * (right - left) / 2
    down = np.array([-1, -1, 1, 1]) * (bottom - top) / 2
    return _turned_about(centre, across + 1j * down, degrees)


def ellipse(
    x: float, y: float, radius_across: float, radius_down: float, degrees: float = 0
) -> Points:
    """Points on its rim, turned clockwise about its centre (x, y)."""
    circle = np.exp(2j * np.pi * np.arange(_ELLIPSE_POINTS) / _ELLIPSE_POINTS)
    offsets = circle.real * radius_across + 1j * circle.imag * radius_down
    return _turned_about(complex(x, y), offsets, degrees)


def _turned_about(
    centre: complex, offsets: NDArray[np.complex128], degrees: float
) -> Points:
    """Points are complex numbers x + yj here, so that to turn is to multiply."""
    # Not shapely's `rotate`, which rounds differently. That moves pixels on the edge
    # of a turned box, and a repeated import would differ from the stored one.
    points = centre + offsets * np.exp(1j * np.radians(degrees))
    return np.column_stack([points.real, points.imag])

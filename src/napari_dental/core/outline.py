"""Labelled regions of a photo, held as run lengths.

The pixels are read like text, row by row from the top left. A *run* is a stretch of
pixels with one label, and it carries on from the end of one row into the next::

    0 0 0 0
    0 2 2 0     is three runs: labels 0, 2, 0 with lengths 5, 2, 5
    0 0 0 0

A pixel's *position* is its place in that order: ``row * width + column``.

A lesion on a 12-megapixel photo is a few hundred runs, so comparing and combining
outlines never needs the pixels.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field, PositiveInt, model_validator

from napari_dental.core.frozen import Frozen
from napari_dental.core.runs import CompressedRuns, compress_runs, decompress_runs

Shape = tuple[int, int]
"""Height and width, in pixels."""


class Box(NamedTuple):
    """A rectangle of pixels; `bottom` and `right` lie just outside it."""

    top: int
    left: int
    bottom: int
    right: int

    @property
    def shape(self) -> Shape:
        return self.bottom - self.top, self.right - self.left

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)


class Outline(Frozen):
    """A label from 0 (unmarked) to 255 for each pixel of an upright, full photo."""

    height: PositiveInt
    width: PositiveInt
    runs: CompressedRuns = Field(repr=False)
    """Pairs of label and length, along each row from the top left. See `decode`."""

    @model_validator(mode="after")
    def _covers_the_photo(self) -> Self:
        _, lengths = self.decode()
        if lengths.sum() != self.height * self.width:
            raise ValueError("the runs do not cover the photo")
        return self

    @classmethod
    def from_runs(cls, shape: Shape, labels: ArrayLike, lengths: ArrayLike) -> Self:
        """From runs that may be empty, or repeat their neighbour's label."""
        lengths = np.asarray(lengths, np.int64)
        has_pixels = lengths > 0
        lengths = lengths[has_pixels]
        labels = np.asarray(labels, np.int64)[has_pixels]

        # Join neighbours of one label, so that equal pixels give equal outlines.
        starts = _run_starts(labels)
        joined_lengths = np.add.reduceat(lengths, starts)
        pairs = np.column_stack([labels[starts], joined_lengths])
        height, width = shape
        return cls(height=height, width=width, runs=compress_runs(pairs.ravel()))

    @classmethod
    def empty(cls, shape: Shape) -> Self:
        height, width = shape
        return cls.from_runs(shape, labels=[0], lengths=[height * width])

    @classmethod
    def from_array(cls, labels: NDArray[Any]) -> Self:
        """From a (height, width) array of labels or booleans."""
        flat = labels.ravel()
        starts = _run_starts(flat)
        lengths = np.diff(starts, append=flat.size)
        return cls.from_runs(labels.shape, flat[starts], lengths)

    @classmethod
    def from_patch(
        cls, labels: NDArray[Any], top: int, left: int, shape: Shape
    ) -> Self:
        """From the labels of a rectangle that lies inside a photo of `shape`."""
        height, width = shape
        # With a column of zeros on the right, no marked run crosses a row's end. So
        # only unmarked runs grow when the patch is placed in the wider photo.
        padded = np.pad(labels, ((0, 0), (0, 1)))
        flat = padded.ravel()
        starts_in_patch = _run_starts(flat)
        rows, columns = np.divmod(starts_in_patch, padded.shape[1])
        starts_in_photo = (top + rows) * width + (left + columns)

        # One more unmarked run leads from the photo's first pixel to the patch's.
        run_labels = np.concatenate([[0], flat[starts_in_patch]])
        lengths = np.diff(starts_in_photo, prepend=0, append=height * width)
        return cls.from_runs(shape, run_labels, lengths)

    def decode(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The label and the length of each run, as two read-only arrays."""
        numbers = decompress_runs(self.runs)
        return numbers[::2], numbers[1::2]

    @property
    def shape(self) -> Shape:
        return self.height, self.width

    @property
    def area(self) -> int:
        """How many pixels are marked."""
        labels, lengths = self.decode()
        return int(lengths[labels > 0].sum())

    @property
    def highest(self) -> int:
        """The highest label, which is 0 where nothing is marked."""
        labels, _ = self.decode()
        return int(labels.max())

    @property
    def box(self) -> Box | None:
        """The smallest rectangle around what is marked, if anything is."""
        labels, lengths = self.decode()
        is_marked = labels > 0
        ends = np.cumsum(lengths)[is_marked]
        if not ends.size:
            return None
        starts = ends - lengths[is_marked]
        first_rows, first_columns = np.divmod(starts, self.width)
        last_rows, last_columns = np.divmod(ends - 1, self.width)
        top = int(first_rows[0])
        bottom = int(last_rows[-1]) + 1
        if (first_rows != last_rows).any():
            # A run that goes on into the next row touches both sides of the photo.
            return Box(top, 0, bottom, self.width)
        left = int(first_columns.min())
        right = int(last_columns.max()) + 1
        return Box(top, left, bottom, right)

    def to_array(self, box: Box | None = None) -> NDArray[np.uint8]:
        """The labels of the whole photo or of one rectangle, as (height, width)."""
        if box is None:
            box = Box(0, 0, self.height, self.width)
        box_height, box_width = box.shape
        labels, lengths = self.decode()

        # Count the box's pixels that come before the end of each run. A run that
        # misses the box adds none, and so is repeated zero times.
        end_rows, end_columns = np.divmod(np.cumsum(lengths), self.width)
        in_earlier_rows = (end_rows - box.top) * box_width
        in_last_row = np.clip(end_columns - box.left, 0, box_width)
        ends_in_box = np.clip(in_earlier_rows + in_last_row, 0, box_height * box_width)
        lengths_in_box = np.diff(ends_in_box, prepend=0)

        flat = np.repeat(labels.astype(np.uint8), lengths_in_box)
        return flat.reshape(box_height, box_width)

    def relabel(self, new: Mapping[int, int] | int) -> Self:
        """The same regions under other labels.

        `new` is one label for every marked pixel, or maps each old label to a new one.
        A label that the mapping lacks becomes unmarked.
        """
        labels, lengths = self.decode()
        new_by_old = [0]
        for old in range(1, labels.max() + 1):
            new_by_old.append(new if isinstance(new, int) else new.get(old, 0))
        return self.from_runs(self.shape, np.take(new_by_old, labels), lengths)


def align(outlines: Sequence[Outline]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Cut outlines of one photo into runs that they all share.

    Returns the labels, shaped (outlines, runs), and the length of each run. Anything
    computed for each run turns back into an outline through `Outline.from_runs`.
    """
    if len({outline.shape for outline in outlines}) != 1:
        raise ValueError("Only outlines of the same size can be compared.")
    own_labels = []
    own_ends = []
    for outline in outlines:
        labels, lengths = outline.decode()
        own_labels.append(labels)
        own_ends.append(np.cumsum(lengths))

    # A shared run ends wherever a run of any outline ends.
    all_ends = np.sort(np.concatenate(own_ends))
    shared_ends = all_ends[_run_starts(all_ends)]  # each only once

    shared_labels = []
    for labels, ends in zip(own_labels, own_ends, strict=True):
        enclosing_runs = np.searchsorted(ends, shared_ends)
        shared_labels.append(labels[enclosing_runs])
    return np.stack(shared_labels), np.diff(shared_ends, prepend=0)


def _run_starts(values: NDArray[Any]) -> NDArray[np.intp]:
    """The index at which each stretch of equal values starts."""
    differs_from_previous = values[1:] != values[:-1]
    later_starts = np.flatnonzero(differs_from_previous) + 1
    return np.concatenate([[0], later_starts])

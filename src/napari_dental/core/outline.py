"""Labelled regions of a photo, held as run lengths.

A lesion on a 12-megapixel photo is a few hundred runs, so comparing and combining outlines
never needs the pixels.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field, PositiveInt, model_validator

from napari_dental.core.frozen import Frozen
from napari_dental.core.runs import Runs, pack, unpack

Shape = tuple[int, int]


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
    """A label from 0 to 255 for each pixel of an upright, full-size photo; 0 is unmarked."""

    height: PositiveInt
    width: PositiveInt
    runs: Runs = Field(repr=False)
    """Pairs of label and length, along each row from the top left."""

    @model_validator(mode="after")
    def _covers_the_photo(self) -> Self:
        if self.decode()[1].sum() != self.height * self.width:
            raise ValueError("the runs do not cover the photo")
        return self

    @classmethod
    def from_runs(cls, shape: Shape, labels: ArrayLike, lengths: ArrayLike) -> Self:
        """From runs that may be empty, or repeat their neighbour's label."""
        lengths = np.asarray(lengths, np.int64)
        labels, lengths = (
            np.asarray(labels, np.int64)[lengths > 0],
            lengths[lengths > 0],
        )
        starts = _changes(labels)
        pairs = np.column_stack([labels[starts], np.add.reduceat(lengths, starts)])
        return cls(height=shape[0], width=shape[1], runs=pack(pairs.ravel()))

    @classmethod
    def empty(cls, shape: Shape) -> Self:
        return cls.from_runs(shape, [0], [shape[0] * shape[1]])

    @classmethod
    def from_array(cls, labels: NDArray[Any]) -> Self:
        """From a (height, width) array of labels or booleans."""
        flat = labels.ravel()
        starts = _changes(flat)
        return cls.from_runs(
            labels.shape, flat[starts], np.diff(starts, append=flat.size)
        )

    @classmethod
    def from_patch(
        cls, labels: NDArray[Any], top: int, left: int, shape: Shape
    ) -> Self:
        """From the labels of a rectangle that lies inside a photo of `shape`."""
        padded = np.pad(
            labels, ((0, 0), (0, 1))
        )  # so that no marked run crosses a row's end
        starts = _changes(padded.ravel())
        rows, columns = np.divmod(starts, padded.shape[1])
        edges = np.r_[0, (rows + top) * shape[1] + columns + left, shape[0] * shape[1]]
        return cls.from_runs(shape, np.r_[0, padded.ravel()[starts]], np.diff(edges))

    def decode(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The label and the length of each run."""
        numbers = unpack(self.runs)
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
        return int(self.decode()[0].max())

    @property
    def box(self) -> Box | None:
        """The smallest rectangle around what is marked, if anything is."""
        labels, lengths = self.decode()
        ends = np.cumsum(lengths)[labels > 0]
        if not ends.size:
            return None
        top, left = np.divmod(ends - lengths[labels > 0], self.width)
        bottom, right = np.divmod(ends - 1, self.width)
        columns = (
            (0, self.width)
            if (top != bottom).any()
            else (int(left.min()), int(right.max()) + 1)
        )
        return Box(int(top[0]), columns[0], int(bottom[-1]) + 1, columns[1])

    def to_array(self, box: Box | None = None) -> NDArray[np.uint8]:
        """The labels of the whole photo, or of one rectangle of it."""
        box = box or Box(0, 0, *self.shape)
        labels, lengths = self.decode()
        width = box.right - box.left
        rows, columns = np.divmod(np.cumsum(lengths), self.width)
        inside = (rows - box.top) * width + np.clip(columns - box.left, 0, width)
        ends = np.clip(inside, 0, (box.bottom - box.top) * width)
        flat = np.repeat(labels.astype(np.uint8), np.diff(ends, prepend=0))
        return flat.reshape(box.bottom - box.top, width)

    def relabel(self, new: Mapping[int, int] | int) -> Self:
        """Give every marked pixel the label `new`, or the one that it maps to (0 if it has none)."""
        labels, lengths = self.decode()
        table = [
            0,
            *(
                new if isinstance(new, int) else new.get(old, 0)
                for old in range(1, labels.max() + 1)
            ),
        ]
        return self.from_runs(self.shape, np.take(table, labels), lengths)


def align(outlines: Sequence[Outline]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Cut outlines of one photo into runs that they all share.

    Returns the labels, shaped (outlines, runs), and the length of each run. Anything computed
    for each run turns back into an outline through `Outline.from_runs`.
    """
    if len({outline.shape for outline in outlines}) != 1:
        raise ValueError("Only outlines of the same size can be compared.")
    runs = [
        (labels, np.cumsum(lengths))
        for labels, lengths in map(Outline.decode, outlines)
    ]
    shared = np.sort(np.concatenate([ends for _, ends in runs]))
    shared = shared[_changes(shared)]
    labels = np.stack([labels[np.searchsorted(ends, shared)] for labels, ends in runs])
    return labels, np.diff(shared, prepend=0)


def _changes(values: NDArray[Any]) -> NDArray[np.intp]:
    """Where each run of equal values starts."""
    return np.r_[0, np.flatnonzero(values[1:] != values[:-1]) + 1]

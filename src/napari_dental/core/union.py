"""The union of outlines, computed on their runs."""

from collections.abc import Iterable

import numpy as np

from napari_dental.core.outline import Outline, Shape


def union(outlines: Iterable[Outline], shape: Shape) -> Outline:
    """All that any of the outlines marks, with the highest label where they overlap.

    Unlike that of `align`, its cost follows the number of runs alone, so it suits
    thousands of outlines as well as two.
    """
    # A column for each marked run: its label, its first pixel, and the one after it.
    marked_runs = [np.empty((3, 0), np.int64)]
    for outline in outlines:
        labels, lengths = outline.decode()
        ends = np.cumsum(lengths)
        runs = np.array([labels, ends - lengths, ends])
        marked_runs.append(runs[:, labels > 0])
    labels, starts, ends = np.hstack(marked_runs)

    # Nothing changes between one of these edges and the next.
    edges = np.sort(np.concatenate([starts, ends, [0, shape[0] * shape[1]]]))
    highest = np.zeros(len(edges) - 1, np.int64)
    for label in np.flatnonzero(np.bincount(labels)):
        has_label = labels == label
        begun = np.searchsorted(np.sort(starts[has_label]), edges[:-1], side="right")
        ended = np.searchsorted(np.sort(ends[has_label]), edges[:-1], side="right")
        highest[begun > ended] = label
    return Outline.from_runs(shape, highest, np.diff(edges))

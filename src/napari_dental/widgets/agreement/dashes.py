"""A dashed line, which leaves a line beneath it in view."""

import numpy as np

from napari_dental.core.outline import Outline
from napari_dental.widgets.common.overlays import edge_paths

DASHES_PER_PHOTO = 120  # along its longer side, counting the gaps


def dashed_edges(outline: Outline) -> list[np.ndarray]:
    """The two ends, as (row, column), of each dash along an outline's edges."""
    length = max(outline.shape) / DASHES_PER_PHOTO
    return [dash for edge in edge_paths(outline) for dash in _dashes(edge, length)]


def _dashes(corners: np.ndarray, length: float) -> np.ndarray:
    sides = np.linalg.norm(np.diff(corners, axis=0), axis=1)
    along = np.concatenate([[0], np.cumsum(sides)])
    starts = np.arange(0, along[-1], 2 * length)
    ends = np.stack([starts, starts + length], axis=1)
    rows = np.interp(ends, along, corners[:, 0])
    columns = np.interp(ends, along, corners[:, 1])
    return np.stack([rows, columns], axis=-1)

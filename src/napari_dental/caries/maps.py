"""Running one of the detector's networks on one part of a photo."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import cv2
import numpy as np

from napari_dental.core.outline import Box, Shape
from napari_dental.imaging import Pixels
from napari_dental.models.loading import load_network
from napari_dental.progress import THREADS

FILL = 0.88  # the share of a close-up's side that its tooth spans
ALONE_FILL = 0.94  # the same, in the view that lesions are read from
DARK = 12  # the level of whatever lies beyond a photo's edge, here and in training

Turn = tuple[int, bool]
"""Quarter turns, and whether mirrored."""


class Maps(NamedTuple):
    """What a network says of a view."""

    chances: np.ndarray
    """Probabilities for each pixel. The tooth finder's begin with tooth and core, the inner part that keeps
    neighbours apart. Both networks' end with lesion and cavitated."""
    cells: np.ndarray
    """For each part of the view: three logits for its tooth's class, then the features behind them."""

    def pooled(self, tooth: np.ndarray) -> np.ndarray:
        """The mean of the cells, weighted by a map of the tooth."""
        weights = cv2.resize(
            tooth, self.cells.shape[:0:-1], interpolation=cv2.INTER_AREA
        )
        return np.tensordot(self.cells, weights / weights.sum())


def cut(pixels: Pixels, box: Box, height: int, width: int) -> np.ndarray:
    """The box, which may reach beyond the photo, resized."""
    inside: np.ndarray = pixels[within(box, pixels.shape[:2]).slices]
    if not inside.size:
        return np.full((height, width, 3), DARK, np.uint8)
    beyond = (
        -box.top,
        box.bottom - pixels.shape[0],
        -box.left,
        box.right - pixels.shape[1],
    )
    if max(beyond) > 0:
        top, bottom, left, right = (max(side, 0) for side in beyond)
        inside = cv2.copyMakeBorder(
            inside, top, bottom, left, right, cv2.BORDER_CONSTANT, value=[DARK] * 3
        )
    while (
        inside.shape[1] >= 4 * width and inside.shape[0] >= 4 * height
    ):  # halving is the quick case
        inside = cv2.resize(inside, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    method = cv2.INTER_AREA if inside.shape[1] > width else cv2.INTER_LINEAR
    return cv2.resize(inside, (width, height), interpolation=method)


def alone(view: Pixels, tooth: np.ndarray) -> np.ndarray:
    """The view with all but the tooth darkened. `tooth` is the share of each pixel that is kept."""
    return DARK + (view - np.float32(DARK)) * tooth[..., None]


def moved(values: np.ndarray, source: Box, window: Box, shape: Shape) -> np.ndarray:
    """A map of the `source` box as a map of `window`, which is 0 beyond the source."""
    pixel, new_pixel = (
        np.divide(source.shape, values.shape),
        np.divide(window.shape, shape),
    )
    down, across = new_pixel / pixel
    top, left = (np.subtract(window[:2], source[:2]) + new_pixel / 2) / pixel - 0.5
    matrix = np.array([[across, 0, left], [0, down, top]])
    return cv2.warpAffine(
        values, matrix, shape[::-1], flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    )


def longer_side(box: Box) -> int:
    return max(box.shape)


def within(box: Box, shape: Shape) -> Box:
    """The part of a box that lies inside a photo."""
    return Box(*np.clip(box, 0, shape * 2).tolist())


def around(box: Box, height: float, width: float) -> Box:
    """A box of this size with the same centre."""
    top, left = (
        round((box.top + box.bottom - height) / 2),
        round((box.left + box.right - width) / 2),
    )
    return Box(top, left, top + max(round(height), 1), left + max(round(width), 1))


def box_of(mask: np.ndarray, window: Box) -> Box:
    """Where in the photo the marked pixels of a view of `window` lie."""
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    zoom = np.divide(window.shape, mask.shape)
    corners = np.array([[top, left], [top + height, left + width]]) * zoom + window[:2]
    return Box(
        *np.floor(corners[0]).astype(int).tolist(),
        *np.ceil(corners[1]).astype(int).tolist(),
    )


class Network:
    def __init__(self, model: bytes) -> None:
        self._session = load_network(model)
        self._pool = ThreadPoolExecutor(THREADS)

    def begin(self, view: Pixels, turn: Turn) -> Future[Maps]:
        return self._pool.submit(self._look, view, *turn)

    def look(self, view: Pixels, turns: Sequence[Turn]) -> Maps:
        """The mean over turned copies of a view."""
        looks = [self.begin(view, turn) for turn in turns]
        return Maps(
            *(
                np.mean(each, axis=0)
                for each in zip(*map(Future.result, looks), strict=True)
            )
        )

    def _look(self, view: Pixels, quarters: int, mirrored: bool) -> Maps:
        step = -1 if mirrored else 1
        photo = np.ascontiguousarray(
            np.rot90(view[:, ::step], quarters)[None], np.float32
        )
        maps, votes, features = self._session.run(None, {"photo": photo})
        outputs = (
            0.5 + 0.5 * np.tanh(maps[0] / 2),
            np.concatenate([votes[0], features[0]]),
        )
        return Maps(
            *(np.rot90(output, -quarters, (1, 2))[..., ::step] for output in outputs)
        )

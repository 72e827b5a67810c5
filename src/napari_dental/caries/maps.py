"""Running the detector's network on one part of a photo."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import cv2
import numpy as np

from napari_dental.imaging import Pixels
from napari_dental.inference import load_network
from napari_dental.outline import Box, Shape
from napari_dental.progress import THREADS

FILL = 0.88  # the share of a close-up's side that its tooth spans
DARK = 12  # the level of whatever lies beyond a photo's edge, here and in training

# Quarter turns, and whether mirrored.
TURNS = [(0, False), (1, True), (2, False), (3, True)]


class Maps(NamedTuple):
    """What the network says of each pixel of a view. The first four are probabilities."""

    tooth: np.ndarray
    core: np.ndarray
    """The inner part of a tooth, which keeps neighbours apart."""
    lesion: np.ndarray
    cavitated: np.ndarray
    cells: np.ndarray
    """For each 16-pixel square: three logits for its tooth's class, then the features behind them."""


def cut(pixels: Pixels, box: Box, height: int, width: int) -> np.ndarray:
    """The box, which may reach beyond the photo, resized."""
    inside: np.ndarray = pixels[within(box, pixels.shape[:2]).slices]
    if not inside.size:
        return np.full((height, width, 3), DARK, np.uint8)
    beyond = -box.top, box.bottom - pixels.shape[0], -box.left, box.right - pixels.shape[1]
    if max(beyond) > 0:
        top, bottom, left, right = (max(side, 0) for side in beyond)
        inside = cv2.copyMakeBorder(inside, top, bottom, left, right, cv2.BORDER_CONSTANT, value=[DARK] * 3)
    while inside.shape[1] >= 4 * width and inside.shape[0] >= 4 * height:  # halving is the quick case
        inside = cv2.resize(inside, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    method = cv2.INTER_AREA if inside.shape[1] > width else cv2.INTER_LINEAR
    return cv2.resize(inside, (width, height), interpolation=method)


def longer_side(box: Box) -> int:
    return max(box.bottom - box.top, box.right - box.left)


def within(box: Box, shape: Shape) -> Box:
    """The part of a box that lies inside a photo."""
    return Box(*np.clip(box, 0, shape * 2).tolist())


def around(box: Box, height: float, width: float) -> Box:
    """A box of this size with the same centre."""
    top, left = round((box.top + box.bottom - height) / 2), round((box.left + box.right - width) / 2)
    return Box(top, left, top + max(round(height), 1), left + max(round(width), 1))


def box_of(mask: np.ndarray, window: Box) -> Box:
    """Where in the photo the marked pixels of a view of `window` lie."""
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    zoom = np.divide([window.bottom - window.top, window.right - window.left], mask.shape)
    corners = np.array([[top, left], [top + height, left + width]]) * zoom + window[:2]
    return Box(*np.floor(corners[0]).astype(int).tolist(), *np.ceil(corners[1]).astype(int).tolist())


class Network:
    def __init__(self, model: bytes) -> None:
        self._session = load_network(model)
        self._pool = ThreadPoolExecutor(THREADS)

    def look(self, view: Pixels, turns: Sequence[tuple[int, bool]]) -> Maps:
        """The mean over turned copies of a view, whose sides are multiples of 32."""
        maps, cells = zip(*self._pool.map(lambda turn: self._look(view, *turn), turns), strict=True)
        tooth, core, lesion, cavitated = np.mean(maps, axis=0)
        return Maps(tooth, core, lesion, cavitated, np.mean(cells, axis=0))

    def _look(self, view: Pixels, quarters: int, mirrored: bool) -> list[np.ndarray]:
        step = -1 if mirrored else 1
        photo = np.ascontiguousarray(np.rot90(view[:, ::step], quarters)[None], np.float32)
        maps, votes, features = self._session.run(None, {"photo": photo})
        outputs = 0.5 + 0.5 * np.tanh(maps[0] / 2), np.concatenate([votes[0], features[0]])
        return [np.rot90(output, -quarters, (1, 2))[..., ::step] for output in outputs]

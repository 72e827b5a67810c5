"""What the classifier sees of a mouth crop: the encoder's maps, averaged over three bands of the smile."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from napari_dental.imaging import Pixels
from napari_dental.progress import in_threads, silent
from napari_dental.smile.encoder import TEXTURE, encode, exposed
from napari_dental.smile.mouth import Mouth, view

PAPER_SIDE = 28
SIDE, HEIGHT = 96, 80  # the chin is left out
BANDS = (0.25, 0.42, 0.6)
"""The middles of the upper lip, the gums and the teeth, as shares of `HEIGHT`."""
VIEWS = 24


def reduced(crop: Pixels) -> Pixels:
    """As the paper's crops are, the only labelled ones to learn from: JPEGs of 28 pixels square."""
    if crop.shape[:2] == (PAPER_SIDE, PAPER_SIDE):
        return crop
    mouth = Mouth.filling(crop)
    _, jpeg = cv2.imencode(
        ".jpg", view(crop, mouth.centre, mouth.across, PAPER_SIDE)[..., ::-1]
    )
    return np.ascontiguousarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB), np.uint8)


def features(crop: Pixels, views: int = VIEWS, seed: int = 0) -> np.ndarray:
    """A row for each slightly different view. They come in mirrored pairs, so left and right count alike."""
    small, rng = exposed(reduced(crop)), np.random.default_rng(seed)
    return np.vstack(
        list(
            in_threads(
                _pooled, [_varied(small, rng) for _ in range(views // 2)], silent, ""
            )
        )
    )


def evidence(crop: Pixels, weights: Sequence[float]) -> np.ndarray:
    """What each place in the crop adds to ``weights @ features``, as a map of the paper's size."""
    picture = cv2.resize(
        exposed(reduced(crop)), (SIDE, SIDE), interpolation=cv2.INTER_CUBIC
    )[:HEIGHT]
    by_channel, total, first = (
        np.reshape(weights, (-1, len(BANDS))),
        np.zeros((SIDE, SIDE)),
        0,
    )
    for pair in encode([picture, picture[:, ::-1]], TEXTURE):
        channels, rows, columns = pair.shape[1:]
        maps = (pair[0] + pair[1, ..., ::-1]).reshape(channels, -1) / 2
        cells = (
            maps.T @ by_channel[first : first + channels] * _bands(rows, columns)
        ).sum(1)
        total[:HEIGHT] += cv2.resize(
            cells.reshape(rows, columns) * len(cells), (SIDE, HEIGHT)
        )
        first += channels
    return (
        cv2.resize(cv2.GaussianBlur(total, (0, 0), 4), (PAPER_SIDE, PAPER_SIDE))
        / PAPER_SIDE**2
    )


def _pooled(pair: list[np.ndarray]) -> np.ndarray:
    banded = [
        maps.reshape(-1, maps[0, 0].size) @ _bands(*maps.shape[2:])
        for maps in encode(pair, TEXTURE)
    ]
    return np.hstack([each.reshape(len(pair), -1) for each in banded])


def _varied(small: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """The crop and its mirror image, framed and lit a little differently."""
    middle, zoom = (PAPER_SIDE - 1) / 2, SIDE / PAPER_SIDE
    matrix = cv2.getRotationMatrix2D(
        (middle, middle), rng.normal(0, 4), zoom * np.exp(rng.normal(0, 0.08))
    )
    matrix[:, 2] = matrix[:, 2] + (SIDE - 1) / 2 - middle + zoom * rng.normal(0, 0.9, 2)
    gamma, gain, saturation = np.exp(rng.normal(0, [0.15, 0.1, 0.15]))
    lit = (small / 255) ** gamma * gain * np.exp(rng.normal(0, 0.03, 3))
    grey = lit.mean(2, keepdims=True)
    lit = (255 * (grey + saturation * (lit - grey)).clip(0, 1)).astype(np.float32)
    return [
        cv2.warpAffine(
            each,
            matrix,
            (SIDE, HEIGHT),
            flags=cv2.INTER_CUBIC,
            borderMode=cv2.BORDER_REPLICATE,
        )
        for each in (lit, lit[:, ::-1])
    ]


@cache
def _bands(rows: int, columns: int) -> np.ndarray:
    """Each cell's share in each band, which is greatest at the central incisors."""
    down, across = (np.indices((rows, columns)).reshape(2, -1, 1) + 0.5) / [
        [[rows]],
        [[columns]],
    ]
    weights = np.exp(-0.5 * (((down - BANDS) / 0.1) ** 2 + ((across - 0.5) / 0.2) ** 2))
    return (weights / weights.sum(0)).astype(np.float32)

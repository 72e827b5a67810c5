"""Random things for an extracted tooth to lie on, and the light that falls on both.

Pictures here are float32 RGB from 0 to 255.
"""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np
import skimage.data
from numpy.random import Generator

# Black, white, grey, blue and green cloths and papers; then pink, red, yellow and white wax.
CLOTHS = [
    (15, 15, 15),
    (240, 240, 240),
    (128, 128, 128),
    (50, 100, 180),
    (50, 140, 100),
]
WAXES = [(225, 130, 140), (180, 45, 50), (225, 190, 100), (235, 230, 215)]
# Public-domain and CC0 photos inside scikit-image, so that the network has seen things that are not teeth.
STILL_LIFES = [
    "brick",
    "coffee",
    "coins",
    "grass",
    "gravel",
    "immunohistochemistry",
    "page",
    "rocket",
]


@cache
def _still_life(name: str) -> np.ndarray:
    photo = getattr(skimage.data, name)()
    return photo if photo.ndim == 3 else cv2.cvtColor(photo, cv2.COLOR_GRAY2RGB)


def _clouds(rng: Generator, side: int, cells: int) -> np.ndarray:
    noise = rng.standard_normal((cells, cells), np.float32)
    return cv2.resize(noise, (side, side), interpolation=cv2.INTER_CUBIC)[..., None]


def _colour(rng: Generator, usual: list[tuple[int, int, int]]) -> np.ndarray:
    if rng.random() < 0.25:
        return rng.uniform(0, 255, 3).astype(np.float32)
    colour = rng.choice(usual) * rng.uniform(0.75, 1.15) + rng.normal(
        0, rng.choice([2, 15]), 3
    )
    return colour.clip(0, 255).astype(np.float32)


def _weave(rng: Generator, side: int) -> np.ndarray:
    y, x = np.ogrid[:side, :side]
    angle, pitch = rng.uniform(0, np.pi), np.exp(rng.uniform(-1.5, 1))
    along, across = (
        x * np.cos(angle) + y * np.sin(angle),
        y * np.cos(angle) - x * np.sin(angle),
    )
    threads = np.maximum(
        np.sin(along * pitch), np.sin(across * pitch) * rng.choice([1, 1, 0])
    )
    return (threads[..., None] - 1).astype(np.float32)


def blend(under: np.ndarray, over: np.ndarray, share: np.ndarray) -> np.ndarray:
    return under + (over - under) * share[..., None]


def _patch(
    rng: Generator, photo: np.ndarray, side: int, smallest: int = 64
) -> np.ndarray:
    size = rng.integers(smallest, min(photo.shape[:2]))
    y, x = (rng.integers(extent - size) for extent in photo.shape[:2])
    patch = cv2.resize(photo[y : y + size, x : x + size], (side, side))
    return np.rot90(patch, int(rng.integers(4))) * rng.uniform(0.7, 1.3, 3).astype(
        np.float32
    )


def decoy(rng: Generator, side: int, toothless: Sequence[np.ndarray]) -> np.ndarray:
    """Part of a photo that shows no tooth, half of the time in the colours of one."""
    faces = toothless and rng.random() < 0.55
    photo = (
        toothless[int(rng.integers(len(toothless)))]
        if faces
        else _still_life(rng.choice(STILL_LIFES))
    )
    patch = _patch(rng, photo, side, smallest=24)
    if rng.random() < 0.5:
        ivory = np.array([1.15, rng.uniform(0.7, 1.1), rng.uniform(0.4, 1)], np.float32)
        return patch.mean(2, keepdims=True) * ivory
    return patch


def ground(rng: Generator, side: int) -> np.ndarray:
    """Paper, cloth, gauze or a patch of some photo, sometimes with labels and other clutter on it."""
    if rng.random() < 0.15:
        return _patch(rng, _still_life(rng.choice(STILL_LIFES)), side)
    shade = 1 + _clouds(rng, side, 3) * rng.uniform(0, 0.1)
    if rng.random() < 0.5:
        shade += _clouds(rng, side, int(rng.integers(6, side))) * rng.uniform(0, 0.15)
    if rng.random() < 0.3:
        shade += _weave(rng, side) * rng.uniform(0.03, 0.3)
    picture = (shade * _colour(rng, CLOTHS)).clip(0, 255).astype(np.uint8)
    for _ in range(rng.choice([0, 0, 1, 3])):
        start, end = rng.integers(side, size=(2, 2)).tolist()
        ink = _colour(rng, CLOTHS).tolist()
        match rng.integers(4):
            case 0:
                cv2.rectangle(picture, start, end, ink, -1)
            case 1:
                cv2.circle(
                    picture,
                    start,
                    int(rng.integers(3, side // 4)),
                    ink,
                    -1,
                    cv2.LINE_AA,
                )
            case 2:
                cv2.line(picture, start, end, ink, int(rng.integers(1, 8)), cv2.LINE_AA)
            case _:
                cv2.putText(
                    picture,
                    str(rng.integers(9999)),
                    start,
                    0,
                    rng.uniform(0.3, 1),
                    ink,
                    1,
                )
    return picture.astype(np.float32)


def with_mount(
    rng: Generator, picture: np.ndarray, centre: np.ndarray, width: float
) -> np.ndarray:
    """Add a lump of wax or a square of gauze, for a tooth of this width."""
    side, gauze = len(picture), rng.random() < 0.35
    angles = np.linspace(
        0, 2 * np.pi, 4 if gauze else 40, endpoint=False
    ) + rng.uniform(0, np.pi)
    reach = width * (rng.uniform(0.9, 2) if gauze else rng.uniform(0.6, 1.2))
    radii = reach * (
        1
        + sum(
            rng.normal(0, 0.06) * np.sin(k * angles + rng.uniform(0, 6))
            for k in (1, 2, 3)
        )
    )
    corners = centre + np.stack([np.cos(angles), np.sin(angles)], 1) * np.reshape(
        radii, (-1, 1)
    )
    share = cv2.fillPoly(
        np.zeros((side, side), np.float32), [corners.astype(np.int32)], [1]
    )
    shade = 1 + _clouds(rng, side, int(rng.integers(4, 24))) * rng.uniform(0, 0.08)
    if gauze:
        shade += _weave(rng, side) * rng.uniform(0.03, 0.25)
    colour = _colour(rng, CLOTHS[1:2] if gauze else WAXES)
    return blend(picture, shade * colour, cv2.blur(share, (2, 2)))


def with_shadow(
    rng: Generator, picture: np.ndarray, tooth: np.ndarray, width: float
) -> np.ndarray:
    shift = np.column_stack([np.eye(2), rng.normal(0, 0.1 * width, 2)])
    softness = 1 + int(width * rng.uniform(0.02, 0.25))
    shadow = cv2.blur(cv2.warpAffine(tooth, shift, tooth.shape), (softness, softness))
    return picture * (1 - rng.uniform(0.2, 0.75) * shadow[..., None])


def with_glare(
    rng: Generator, picture: np.ndarray, tooth: np.ndarray, width: float
) -> np.ndarray:
    glare, places = np.zeros_like(tooth), np.argwhere(tooth > 0.5)
    for y, x in rng.choice(places, rng.integers(1, 4)).tolist() if len(places) else []:
        axes = (width * rng.uniform(0.01, 0.08, 2)).astype(int).tolist()
        cv2.ellipse(
            glare, (x, y), axes, rng.uniform(0, 180), 0, 360, [rng.uniform(0.5, 1)], -1
        )
    softness = 1 + int(width * rng.uniform(0.01, 0.07))
    return blend(
        picture, np.full(3, 255, np.float32), cv2.blur(glare, (softness, softness))
    )


def photographed(rng: Generator, picture: np.ndarray) -> np.ndarray:
    """The picture as some camera records it under warm or cold, uneven light; uint8."""
    warmth = rng.normal(0, 0.09)
    gains = np.exp(
        np.array([warmth, 0, -1.3 * warmth])
        + rng.normal(0, 0.025, 3)
        + rng.normal(-0.04, 0.12)
    )
    saturation = rng.uniform(0.65, 1.25)
    mixing = gains[:, None] * (saturation * np.eye(3) + (1 - saturation) / 3)
    picture = cv2.transform(picture, mixing) * (
        1 + _clouds(rng, len(picture), 2) * rng.uniform(0, 0.1)
    )
    curve = 255 * np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.15))
    picture = cv2.LUT(
        picture.clip(0, 255).astype(np.uint8), curve.round().astype(np.uint8)
    )
    if rng.random() < 0.15:
        picture = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.4, 1.1))
    if rng.random() < 0.15:
        grain = rng.standard_normal(picture.shape, np.float32) * rng.uniform(1, 6)
        picture = (picture + grain).clip(0, 255).astype(np.uint8)
    return picture

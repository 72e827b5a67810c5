"""Random shadow, glare, coloured light and camera faults.

Pictures are square, float32 and RGB from 0 to 255. A tooth's mask runs from 0 to 1,
and its width is in pixels.
"""

import cv2
import numpy as np
from numpy.random import Generator

WHITE = np.full(3, 255, np.float32)
BLUR_CHANCE = 0.15
GRAIN_CHANCE = 0.15


def blend(under: np.ndarray, over: np.ndarray, opacity: np.ndarray) -> np.ndarray:
    """One picture or colour laid over another, with each pixel's opacity of 0 to 1."""
    return under + (over - under) * opacity[..., None]


def smooth_noise(rng: Generator, side: int, cells: int, strongest: float) -> np.ndarray:
    """Blotches about zero, `cells` of them to a side, shaped (side, side, 1).

    Their standard deviation is drawn from between 0 and `strongest`.
    """
    coarse = rng.standard_normal((cells, cells), np.float32)
    noise = cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC)
    return noise[..., None] * rng.uniform(0, strongest)


def with_shadow(
    rng: Generator, picture: np.ndarray, tooth_mask: np.ndarray, width: float
) -> np.ndarray:
    offset = rng.normal(0, 0.1 * width, 2)
    shift = np.column_stack([np.eye(2), offset])
    sharp_shadow = cv2.warpAffine(tooth_mask, shift, tooth_mask.shape)
    softness = 1 + int(width * rng.uniform(0.02, 0.25))
    shadow = cv2.blur(sharp_shadow, (softness, softness))
    darkness = rng.uniform(0.2, 0.75)
    return picture * (1 - darkness * shadow[..., None])


def with_glare(
    rng: Generator, picture: np.ndarray, tooth_mask: np.ndarray, width: float
) -> np.ndarray:
    """The picture with up to three soft white highlights on the tooth."""
    glare = np.zeros_like(tooth_mask)
    on_tooth = np.argwhere(tooth_mask > 0.5)
    if len(on_tooth):
        highlight_count = rng.integers(1, 4)
        for y, x in rng.choice(on_tooth, highlight_count).tolist():
            radii = (width * rng.uniform(0.01, 0.08, 2)).astype(int).tolist()
            degrees = rng.uniform(0, 180)
            opacity = rng.uniform(0.5, 1)
            cv2.ellipse(glare, (x, y), radii, degrees, 0, 360, [opacity], cv2.FILLED)
    softness = 1 + int(width * rng.uniform(0.01, 0.07))
    return blend(picture, WHITE, cv2.blur(glare, (softness, softness)))


def as_photographed(rng: Generator, picture: np.ndarray) -> np.ndarray:
    """The picture in uint8, as some camera records it in uneven, coloured light."""
    picture = cv2.transform(picture, _colour_mixing(rng))
    uneven_light = 1 + smooth_noise(rng, len(picture), cells=2, strongest=0.1)
    picture = _as_bytes(picture * uneven_light)

    gamma = np.exp(rng.normal(0, 0.15))
    tone_curve = 255 * np.linspace(0, 1, 256) ** gamma
    picture = cv2.LUT(picture, tone_curve.round().astype(np.uint8))

    if rng.random() < BLUR_CHANCE:
        picture = cv2.GaussianBlur(picture, (0, 0), sigmaX=rng.uniform(0.4, 1.1))
    if rng.random() < GRAIN_CHANCE:
        grain = rng.standard_normal(picture.shape, np.float32) * rng.uniform(1, 6)
        picture = _as_bytes(picture + grain)
    return picture


def with_random_gamma(rng: Generator, picture: np.ndarray) -> np.ndarray:
    """A uint8 picture of any shape, made lighter or darker and slightly tinted."""
    darkening = rng.normal(0, 0.25)
    tint = rng.normal(0, 0.06, 3)
    tone_curves = 255 * np.linspace(0, 1, 256)[:, None] ** np.exp(darkening + tint)
    return cv2.LUT(picture, tone_curves[None].astype(np.uint8))


def _colour_mixing(rng: Generator) -> np.ndarray:
    """A 3 by 3 matrix that changes white balance, exposure and saturation."""
    warmth = rng.normal(0, 0.09)
    white_balance = np.array([warmth, 0, -1.3 * warmth])
    tint = rng.normal(0, 0.025, 3)
    exposure = rng.normal(-0.04, 0.12)
    gains = np.exp(white_balance + tint + exposure)
    saturation = rng.uniform(0.65, 1.25)
    towards_grey = saturation * np.eye(3) + (1 - saturation) / 3
    return gains[:, None] * towards_grey


def _as_bytes(picture: np.ndarray) -> np.ndarray:
    return picture.clip(0, 255).astype(np.uint8)

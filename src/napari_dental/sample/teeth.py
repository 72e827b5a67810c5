"""Synthetic photos of occlusal surfaces: a random anatomy, decayed, coloured and lit.

Colours are shaped (3, height, width), so that a field applies to all three channels.
The numbers here only set how the tooth looks. Changing one, or the order of the random
draws, changes the sample's photos and their ids.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from napari_dental.imaging import Pixels
from napari_dental.sample.anatomy import Anatomy, random_anatomy, random_relief
from napari_dental.sample.fields import PIXEL_X, PIXEL_Y, Field, noise, ramp

# ICDAS codes.
FIRST_VISUAL_CHANGE = 1
DENTINE_SHADOW = 4
CAVITATED_CODES = (3, 5, 6)

REACH_BY_CODE = {
    0: (40, 4),
    1: (34, 4.5),
    2: (52, 8),
    3: (40, 17),
    4: (46, 27),
    5: (56, 38),
    6: (88, 70),
}
"""How far a lesion or stain reaches along the fissures and across them, in pixels."""
SHARE_OF_SOUND_STAINED = 0.45


def _colour(rgb: ArrayLike) -> Field:
    return np.array(rgb, np.float32).reshape(3, 1, 1)


ENAMEL_RGB = (232, 219, 190)
VALLEY = _colour((208, 178, 122))
FISSURE = _colour((128, 92, 52))
STAIN = _colour((112, 78, 42))
CHALKY_MARGIN = _colour((244, 240, 226))
BROWN_MARGIN = _colour((150, 102, 48))
LESION = _colour((74, 46, 24))
SHADOW = _colour((66, 60, 62))
CAVITY = _colour((30, 18, 12))
BACKGROUND = _colour((16, 17, 20))


@dataclass(frozen=True)
class SyntheticTooth:
    """A picture of a tooth, and the truth about it."""

    pixels: Pixels
    crown: NDArray[np.bool_]
    decay: Field
    """About 1 at the lesion's centre, 0 at its edge, and negative outside it. On a
    sound tooth it describes the stain instead."""
    grade: int
    stained: bool


def draw_tooth(rng: Generator, grade: int, molar: bool) -> SyntheticTooth:
    """A random molar or premolar with this ICDAS code, 448 pixels square."""
    anatomy = random_anatomy(rng, molar)
    decay = _random_decay(rng, anatomy, grade, molar)
    if grade in CAVITATED_CODES:
        cavity = ramp(decay, zero_at=0.02, one_at=0.2)
    else:
        cavity = np.zeros_like(decay)

    relief = random_relief(rng, anatomy)
    cavity_depth = 3 * grade + 0.8 * noise(rng, bumps=60)
    relief -= cavity * cavity_depth

    stained = grade > 0 or rng.random() < SHARE_OF_SOUND_STAINED
    colour = _enamel_colour(rng, anatomy, stained)
    if grade > 0:
        colour = _with_lesion(rng, colour, decay, cavity, grade)
    elif stained:
        colour = _blend(colour, STAIN, _lesion_cover(decay) * rng.uniform(0.2, 0.75))

    background = BACKGROUND + 1.5 * noise(rng, bumps=5)
    lit = _light(rng, colour, relief, gloss=1 - cavity)
    crown_cover = ramp(anatomy.radius, zero_at=1.008, one_at=0.992)
    picture = _blend(background, lit, crown_cover)
    return SyntheticTooth(
        pixels=_photograph(rng, picture),
        crown=anatomy.radius < 1,
        decay=decay,
        grade=grade,
        stained=stained,
    )


def _random_decay(rng: Generator, anatomy: Anatomy, grade: int, molar: bool) -> Field:
    """`SyntheticTooth.decay` for a lesion that spreads from a pit along fissures."""
    tooth_scale = 1 if molar else 0.85
    reach = np.array(REACH_BY_CODE[grade]) * rng.uniform(0.85, 1.15) * tooth_scale
    reach_along, reach_across = reach
    pit_x, pit_y = anatomy.pit
    to_pit = np.hypot(PIXEL_X - pit_x, PIXEL_Y - pit_y, dtype=np.float32)
    smooth = 1 - np.hypot(to_pit / reach_along, anatomy.to_fissure / reach_across)
    ragged = smooth + 0.09 * noise(rng, bumps=22) + 0.04 * noise(rng, bumps=70)
    short_of_rim = 6 * (0.9 - anatomy.radius)
    return np.minimum(ragged, short_of_rim).astype(np.float32)


def _lesion_cover(decay: Field) -> Field:
    """1 inside the lesion and 0 outside it, with a soft edge."""
    return ramp(decay, zero_at=-0.12, one_at=0.14)


def _enamel_colour(rng: Generator, anatomy: Anatomy, stained: bool) -> Field:
    """Mottled enamel, which is yellower in the valleys and brown in the fissures."""
    shade = _colour(np.array(ENAMEL_RGB) + rng.normal(0, 1.5, size=3))
    colour: Field = shade + 3 * noise(rng, bumps=9)
    in_valley = np.exp(-anatomy.to_fissure / 26)
    colour = _blend(colour, VALLEY, 0.65 * in_valley)
    in_fissure = np.exp(-((anatomy.to_fissure / 2.3) ** 2))
    darkness = 0.9 if stained else 0.45
    return _blend(colour, FISSURE, in_fissure * darkness)


def _with_lesion(
    rng: Generator, colour: Field, decay: Field, cavity: Field, grade: int
) -> Field:
    """Paint a lesion in layers, from its chalky margin inward to its cavity."""
    chalky = ramp(decay, zero_at=-0.9, one_at=-0.2)
    colour = _blend(colour, CHALKY_MARGIN, 0.55 * chalky)
    brown = ramp(decay, zero_at=-0.3, one_at=0.1)
    colour = _blend(colour, BROWN_MARGIN, 0.8 * brown)

    body = SHADOW if grade == DENTINE_SHADOW else LESION
    opacity = 0.62 if grade == FIRST_VISUAL_CHANGE else 0.92
    colour = _blend(colour, body, _lesion_cover(decay) * opacity)
    cavity_opacity = np.clip(0.7 + 0.16 * noise(rng, bumps=36), 0, 1)
    return _blend(colour, CAVITY, cavity * cavity_opacity)


def _light(rng: Generator, colour: Field, relief: Field, gloss: Field) -> Field:
    """Add diffuse light from near the camera, and its glare on wet enamel."""
    smooth_relief = cv2.GaussianBlur(relief, ksize=(0, 0), sigmaX=2.6)
    slope_y, slope_x = np.gradient(smooth_relief)
    lamp_offset = rng.uniform(0.3, 0.55, size=2) * rng.choice([-1, 1], size=2)
    lamp_x, lamp_y = lamp_offset.tolist()

    # The cosine between the normal (-slope_x, -slope_y, 1) and (lamp_x, lamp_y, 1).
    dot_product = 1 - lamp_x * slope_x - lamp_y * slope_y
    normal_squared = 1 + slope_x**2 + slope_y**2
    lamp_squared = 1 + lamp_x**2 + lamp_y**2
    cosine = dot_product / np.sqrt(normal_squared * lamp_squared)

    brightness = 0.56 + 0.44 * cosine.clip(min=0)
    glare = rng.uniform(50, 130) * cosine.clip(min=0.9) ** 260 * gloss
    return colour * brightness + glare


def _photograph(rng: Generator, colour: Field) -> Pixels:
    """The colours with a camera's noise, as 8-bit RGB shaped (height, width, 3)."""
    noisy = 1.8 * rng.standard_normal(colour.shape, np.float32)
    noisy += colour
    np.clip(noisy, 0, 255, out=noisy)
    red, green, blue = noisy.astype(np.uint8)
    return np.asarray(cv2.merge([red, green, blue]), np.uint8)


def _blend(colour: Field, other: Field, share_of_other: Field) -> Field:
    return colour + (other - colour) * share_of_other

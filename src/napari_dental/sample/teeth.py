"""Synthetic occlusal views: a relief of cusps and fissures, coloured, decayed and lit."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.interpolate import splev, splprep

from napari_dental.imaging import Pixels

SIDE = 448
Field = NDArray[np.floating[Any]]
Point = NDArray[np.float64]
_Y, _X = np.mgrid[:SIDE, :SIDE].astype(np.float32)

# For each ICDAS code, how far a lesion reaches along the fissures and across them, in pixels.
_REACH = {1: (34, 4.5), 2: (52, 8), 3: (40, 17), 4: (46, 27), 5: (56, 38), 6: (88, 70)}


@dataclass(frozen=True)
class SyntheticTooth:
    pixels: Pixels
    crown: NDArray[np.bool_]
    decay: Field
    """Above 0 inside the lesion, and falling away outside it. On a sound tooth it is the stain."""
    grade: int
    stained: bool


def noise(rng: Generator, cells: int) -> Field:
    """Smooth random values, of about unit size, with `cells` bumps across the picture."""
    coarse = rng.standard_normal((cells, cells), np.float32)
    return np.asarray(
        cv2.resize(coarse, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC), np.float32
    )


def draw_tooth(rng: Generator, grade: int, molar: bool) -> SyntheticTooth:
    centre = SIDE / 2 + rng.uniform(-14, 14, 2)
    turn, cusps = rng.uniform(0, np.pi), int(rng.integers(4, 6)) if molar else 2
    grooves = (
        turn + (np.arange(cusps) + rng.uniform(-0.13, 0.13, cusps)) * 2 * np.pi / cusps
    )
    size = rng.uniform(0.95, 1.05) * (
        np.array([172, 156]) if molar else np.array([122, 158])
    )
    radius = _radius(rng, centre, size, turn, grooves)
    to_fissure, pit = _fissures(rng, centre, size, turn, grooves)
    to_fissure += 22 * np.clip(
        radius - 0.62, 0, None
    )  # fissures fade out towards the rim

    along, across = (
        np.array(_REACH.get(grade, (40, 4)))
        * rng.uniform(0.85, 1.15)
        * (1 if molar else 0.85)
    )
    from_pit = np.hypot(_X - pit[0], _Y - pit[1], dtype=np.float32)
    decay = (
        1
        - np.hypot(from_pit / along, to_fissure / across)
        + 0.09 * noise(rng, 22)
        + 0.04 * noise(rng, 70)
    )
    decay = np.minimum(decay, 6 * (0.9 - radius)).astype(np.float32)
    lesion = _ramp(decay, -0.12, 0.14)
    hole = _ramp(decay, 0.02, 0.2) * (grade in (3, 5, 6))

    relief = (
        75 * np.sqrt(np.clip(1 - radius**3.6, 0, None))
        + 0.9 * noise(rng, 20)
        + 0.1 * noise(rng, 90)
    )
    relief -= 30 * np.exp(-to_fissure / 26) * _ramp(radius, 1.05, 0.6) + 16 * np.exp(
        -((radius / 0.5) ** 2)
    )
    relief -= hole * (3 * grade + 0.8 * noise(rng, 60))

    stained = grade > 0 or rng.random() < 0.45
    colour: Field = _planes(
        np.array([232, 219, 190]) + rng.normal(0, 1.5, 3)
    ) + 3 * noise(rng, 9)
    colour = _tint(colour, (208, 178, 122), 0.65 * np.exp(-to_fissure / 26))
    colour = _tint(
        colour,
        (128, 92, 52),
        np.exp(-((to_fissure / 2.3) ** 2)) * (0.9 if stained else 0.45),
    )
    if grade:
        colour = _tint(
            colour, (244, 240, 226), 0.55 * _ramp(decay, -0.9, -0.2)
        )  # a chalky margin
        colour = _tint(colour, (150, 102, 48), 0.8 * _ramp(decay, -0.3, 0.1))
        dark = (66, 60, 62) if grade == 4 else (74, 46, 24)
        colour = _tint(colour, dark, lesion * (0.62 if grade == 1 else 0.92))
        colour = _tint(
            colour, (30, 18, 12), hole * np.clip(0.7 + 0.16 * noise(rng, 36), 0, 1)
        )
    elif stained:
        colour = _tint(colour, (112, 78, 42), lesion * rng.uniform(0.2, 0.75))

    ground = _planes((16, 17, 20)) + 1.5 * noise(rng, 5)
    picture = _tint(
        ground, _light(rng, colour, relief, gloss=1 - hole), _ramp(radius, 1.008, 0.992)
    )
    picture += 1.8 * rng.standard_normal(picture.shape, np.float32)
    return SyntheticTooth(
        np.dstack(list(picture.clip(0, 255).astype(np.uint8))),
        radius < 1,
        decay,
        grade,
        stained,
    )


def _radius(
    rng: Generator, centre: Point, size: Point, turn: float, grooves: Point
) -> Field:
    """0 in the middle of the crown and 1 on its rim: a rounded box, pinched where grooves leave it."""
    place = (_X - centre[0] + 1j * (_Y - centre[1])) * np.exp(-1j * turn)
    place, bearing = (
        place.astype(np.complex64),
        np.angle(place).astype(np.float32) + turn,
    )
    power = rng.uniform(2.4, 2.9)
    box = (
        np.abs(place.real / size[0]) ** power + np.abs(place.imag / size[1]) ** power
    ) ** (1 / power)
    pinch = sum(
        np.exp(22 * (np.cos(bearing - groove) - 1)) for groove in grooves.tolist()
    )
    return (box * (1 + 0.06 * pinch) * (1 + 0.015 * noise(rng, 5))).astype(np.float32)


def _fissures(
    rng: Generator, centre: Point, size: Point, turn: float, grooves: Point
) -> tuple[Field, Point]:
    """Each pixel's distance from the nearest fissure, and a pit where fissures meet."""
    lines = np.ones((SIDE, SIDE), np.uint8)

    def heading(angle: float) -> Point:
        return np.array([np.cos(angle), np.sin(angle)])

    def wander(start: Point, end: Point) -> None:
        knots = np.linspace(start, end, 5)
        knots[1:-1] += rng.normal(0, np.linalg.norm(end - start) / 26, (3, 2))
        path = np.column_stack(splev(np.linspace(0, 1, 30), splprep(knots.T, s=0)[0]))
        cv2.polylines(lines, [path.round().astype(np.int32)], False, (0,))

    pits = [
        centre + side * heading(turn + 0.3 * (len(grooves) > 2)) * size[0] * 0.27
        for side in (-1, 1)
    ]
    wander(*pits)
    for groove in grooves:
        end = centre + heading(groove) * size[0] * (0.95 if len(grooves) > 2 else 0.55)
        start = min(pits, key=lambda pit: float(np.linalg.norm(pit - end)))
        wander(start, end)
        fork = start + (end - start) * rng.uniform(0.4, 0.6)
        for side in (-1, 1) if len(grooves) == 2 else (rng.choice([-1, 1]),):
            wander(
                fork,
                fork
                + heading(groove + side * rng.uniform(0.7, 1.1)) * rng.uniform(24, 44),
            )
    distance = cv2.distanceTransform(lines, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return np.asarray(distance, np.float32), pits[rng.integers(2)]


def _light(rng: Generator, colour: Field, relief: Field, gloss: Field) -> Field:
    """Diffuse light from near the camera, and its glare on wet enamel."""
    down, across = np.gradient(cv2.GaussianBlur(relief, (0, 0), 2.6))
    x, y = (rng.uniform(0.3, 0.55, 2) * rng.choice([-1, 1], 2)).tolist()
    facing = (1 - x * across - y * down) / np.sqrt(
        (1 + across**2 + down**2) * (1 + x**2 + y**2)
    )
    glare = rng.uniform(50, 130) * facing.clip(0.9) ** 260 * gloss
    return colour * (0.56 + 0.44 * facing.clip(0)) + glare


def _ramp(values: Field, zero: float, one: float) -> Field:
    return np.clip((values - zero) / (one - zero), 0, 1)


def _tint(colour: Field, other: Field | tuple[int, int, int], strength: Field) -> Field:
    return (
        colour
        + ((_planes(other) if isinstance(other, tuple) else other) - colour) * strength
    )


def _planes(rgb: Point | tuple[int, int, int]) -> Field:
    """Colours are shaped (3, height, width), so that a field applies to all three planes."""
    return np.array(rgb, np.float32).reshape(3, 1, 1)

"""The shape of a synthetic tooth: its crown, fissures and cusps.

The numbers here only set how the tooth looks. Changing one, or the order of the random
draws, changes the sample's photos and their ids.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from scipy.interpolate import splev, splprep

from napari_dental.sample.fields import (
    PIXEL_X,
    PIXEL_Y,
    SIDE,
    Field,
    Point,
    noise,
    ramp,
)

# Half of a crown's length along its central fissure, and half of its width, in pixels.
MOLAR_RADII = (172, 156)
PREMOLAR_RADII = (122, 158)
FISSURES_FADE_FROM = 0.62  # of the way from the centre to the rim


@dataclass(frozen=True)
class Anatomy:
    """A tooth's occlusal surface, before it has any colour or decay."""

    radius: Field
    """0 in the middle of the crown, 1 on its rim, and more beyond."""
    to_fissure: Field
    """The distance to the nearest fissure, in pixels."""
    pit: Point
    """A place where fissures meet, and where decay begins."""


@dataclass(frozen=True)
class _CrownLayout:
    """Where a crown lies in the picture. Angles are in radians."""

    molar: bool
    centre: Point
    half_length: float
    half_width: float
    angle: float
    groove_angles: np.ndarray
    """The direction from the centre of each groove between two cusps."""


def random_anatomy(rng: Generator, molar: bool) -> Anatomy:
    """A molar with four or five cusps, or a premolar with two."""
    layout = _random_layout(rng, molar)
    radius = _radius(rng, layout)
    pits = _pits(layout)
    to_fissure = _distance_to_fissures(rng, layout, pits)
    # Counting the rim as far from any fissure makes the fissures fade out towards it.
    to_fissure += 22 * np.clip(radius - FISSURES_FADE_FROM, 0, None)
    return Anatomy(radius, to_fissure, pit=pits[rng.integers(len(pits))])


def random_relief(rng: Generator, anatomy: Anatomy) -> Field:
    """The height of the intact surface, in pixels."""
    radius = anatomy.radius
    dome = 75 * np.sqrt(np.clip(1 - radius**3.6, 0, None))
    undulation = 0.9 * noise(rng, bumps=20)
    grain = 0.1 * noise(rng, bumps=90)
    away_from_rim = ramp(radius, zero_at=1.05, one_at=0.6)
    valleys = 30 * np.exp(-anatomy.to_fissure / 26) * away_from_rim
    central_fossa = 16 * np.exp(-((radius / 0.5) ** 2))
    return dome + undulation + grain - (valleys + central_fossa)


def _random_layout(rng: Generator, molar: bool) -> _CrownLayout:
    centre = SIDE / 2 + rng.uniform(-14, 14, size=2)
    angle = rng.uniform(0, np.pi)
    cusps = int(rng.integers(4, 6)) if molar else 2
    uneven_steps = np.arange(cusps) + rng.uniform(-0.13, 0.13, size=cusps)
    groove_angles = angle + uneven_steps * 2 * np.pi / cusps
    radii = np.array(MOLAR_RADII if molar else PREMOLAR_RADII)
    half_length, half_width = rng.uniform(0.95, 1.05) * radii
    return _CrownLayout(
        molar=molar,
        centre=centre,
        half_length=half_length,
        half_width=half_width,
        angle=angle,
        groove_angles=groove_angles,
    )


def _radius(rng: Generator, layout: _CrownLayout) -> Field:
    """`Anatomy.radius` for a rounded box that is notched where grooves leave it."""
    # As complex numbers, pixels turn into the crown's own axes by one multiplication.
    centre_x, centre_y = layout.centre
    from_centre = PIXEL_X - centre_x + 1j * (PIXEL_Y - centre_y)
    in_crown = from_centre * np.exp(-1j * layout.angle)
    bearing = np.angle(in_crown).astype(np.float32) + layout.angle
    in_crown = in_crown.astype(np.complex64)

    along = np.abs(in_crown.real / layout.half_length)
    across = np.abs(in_crown.imag / layout.half_width)
    squareness = rng.uniform(2.4, 2.9)  # 2 would give an ellipse
    rounded_box = (along**squareness + across**squareness) ** (1 / squareness)

    notches = np.zeros_like(bearing)
    for groove_angle in layout.groove_angles.tolist():
        notches += np.exp(22 * (np.cos(bearing - groove_angle) - 1))
    unevenness = 1 + 0.015 * noise(rng, bumps=5)
    return (rounded_box * (1 + 0.06 * notches) * unevenness).astype(np.float32)


def _pits(layout: _CrownLayout) -> list[Point]:
    """The two ends of the central fissure."""
    skew = 0.3 if layout.molar else 0
    offset = _direction(layout.angle + skew) * layout.half_length * 0.27
    return [layout.centre - offset, layout.centre + offset]


def _distance_to_fissures(
    rng: Generator, layout: _CrownLayout, pits: list[Point]
) -> Field:
    """The distance to a central fissure, or to the forked one in each groove."""
    fissures = [_wandering_line(rng, pits[0], pits[1])]
    reach = 0.95 if layout.molar else 0.55
    for groove_angle in layout.groove_angles:
        end = layout.centre + _direction(groove_angle) * layout.half_length * reach
        distances = np.linalg.norm(np.array(pits) - end, axis=1)
        start = pits[distances.argmin()]
        fissures.append(_wandering_line(rng, start, end))

        fork = start + (end - start) * rng.uniform(0.4, 0.6)
        sides = [rng.choice([-1, 1])] if layout.molar else [-1, 1]
        for side in sides:
            branch_angle = groove_angle + side * rng.uniform(0.7, 1.1)
            tip = fork + _direction(branch_angle) * rng.uniform(24, 44)
            fissures.append(_wandering_line(rng, fork, tip))

    off_fissures = np.ones((SIDE, SIDE), np.uint8)
    cv2.polylines(off_fissures, fissures, isClosed=False, color=(0,))
    distance = cv2.distanceTransform(off_fissures, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return np.asarray(distance, np.float32)


def _wandering_line(rng: Generator, start: Point, end: Point) -> np.ndarray:
    """Pixels (x, y) along a smooth curve that strays a little from straight."""
    knots = np.linspace(start, end, 5)
    stray = np.linalg.norm(end - start) / 26
    knots[1:-1] += rng.normal(0, stray, size=(3, 2))
    spline, _ = splprep(knots.T, s=0)
    points = np.column_stack(splev(np.linspace(0, 1, 30), spline))
    return points.round().astype(np.int32)


def _direction(angle: float) -> Point:
    return np.array([np.cos(angle), np.sin(angle)])

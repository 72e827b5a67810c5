"""Random training views for the lesion network: one tooth, cut out onto a dark ground as in use."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from napari_dental.caries.maps import ALONE_FILL, alone
from napari_dental.networks.augmentation import grounds
from napari_dental.networks.augmentation.finder_views import fitted
from napari_dental.networks.augmentation.scenes import (
    CLASSES,
    UNGRADED,
    Scene,
    SceneTooth,
    teeth_of,
)

WIDEST = (
    240  # pixels: a little more than the largest view, so that warping needs no pyramid
)
SHARES = {"cut out": 0.45, "occlusal": 0.3, "other": 0.25}


@dataclass(frozen=True)
class Crown:
    """The part of a scene around one tooth."""

    photo: np.ndarray
    target: np.ndarray
    """From 0 to 255, how much of each pixel is the tooth, lesion, and cavitated."""
    grade: int
    kind: str

    @property
    def width(self) -> int:
        return max(self.photo.shape[:2])


def _crown(tooth: SceneTooth) -> Crown:
    scene, inside = tooth.scene, tooth.scene.teeth == tooth.number
    if tooth.grade:  # a tooth's polygon is sometimes drawn around its cavity
        _, lesions = cv2.connectedComponents(
            ((scene.lesions > 0) & (inside | (scene.teeth == 0))).view("u1")
        )
        inside |= (lesions > 0) & np.isin(lesions, np.unique(lesions[inside]))
    left, top, width, height = cv2.boundingRect(inside.view(np.uint8))
    margin, zoom = max(width, height) // 16 + 1, min(1, WIDEST / max(width, height))
    part = np.s_[
        max(top - margin, 0) : top + height + margin,
        max(left - margin, 0) : left + width + margin,
    ]
    grades = scene.lesions[part] * inside[part]
    photo, target = (
        cv2.resize(picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        for picture in (
            scene.photo[part],
            np.dstack([inside[part], grades > 0, grades == 2]) * np.uint8(255),
        )
    )
    kind = "cut out" if scene.cut_out else "occlusal" if scene.occlusal else "other"
    return Crown(photo, target, tooth.grade, kind)


class LesionViews:
    """Draws batches with the classes even, and within each the kinds of photo in their `SHARES`."""

    def __init__(self, scenes: Iterable[Scene]) -> None:
        self.crowns = [
            _crown(tooth)
            for scene in scenes
            for tooth in teeth_of(scene)
            if tooth.width
            >= (
                32 if tooth.grade or scene.occlusal else 110
            )  # sound front teeth abound
        ]
        worth = [min(1, crown.width / 135) ** 2 for crown in self.crowns]
        totals: dict[tuple[int, str], float] = Counter()  # type: ignore[assignment]
        for crown, value in zip(self.crowns, worth, strict=True):
            totals[crown.grade, crown.kind] += value
        chances = np.array(worth) * [
            SHARES[c.kind] / totals[c.grade, c.kind] for c in self.crowns
        ]
        self.chances = chances / chances.sum()

    def batch(
        self, rng: Generator, count: int, side: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Pictures; their lesion, cavitated and graded shares; and the classes that each tooth may have."""
        crowns = [
            self.crowns[n] for n in rng.choice(len(self.crowns), count, p=self.chances)
        ]
        photos, targets = zip(
            *(_view(rng, crown, side) for crown in crowns), strict=True
        )
        return (
            np.stack(photos),
            np.stack(targets),
            CLASSES[[crown.grade for crown in crowns]],
        )


def _view(rng: Generator, crown: Crown, side: int) -> tuple[np.ndarray, np.ndarray]:
    centre, width = (
        side * rng.normal(0.5, 0.015, 2),
        side * ALONE_FILL * rng.uniform(0.85, 1.08),
    )
    matrix = fitted(rng, crown.target[..., 0] > 127, (0, 0), centre, width)
    photo, target = (
        cv2.warpAffine(picture, matrix, (side, side))
        for picture in (crown.photo, crown.target)
    )
    tooth, lesion, cavitated = cv2.split(target / np.float32(255))
    photo = photo.astype(np.float32)
    if rng.random() < 0.15:
        photo = grounds.with_glare(rng, photo, tooth, width)
    if crown.kind == "cut out" and rng.random() < 0.3:
        photo = grounds.blend(rng.uniform(0, 255, 3).astype(np.float32), photo, tooth)
    if rng.random() < 0.5:  # the tooth finder's outline is a little off
        wobble = cv2.resize(
            rng.normal(0.5, 0.15, (5, 5)).clip(0.15, 0.85).astype(np.float32),
            (side, side),
        )
        tooth = (0.5 + 6 * (cv2.blur(tooth, (side // 20 | 1,) * 2) - wobble)).clip(0, 1)
    graded = lesion * (crown.grade != UNGRADED)
    return alone(grounds.photographed(rng, photo), tooth), np.dstack(
        [lesion, cavitated, graded]
    )

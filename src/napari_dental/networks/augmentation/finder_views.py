"""Random training views for the tooth finder: close-ups of one tooth, and whole frames.

A view is an RGB picture and its target, whose channels are tooth, core, lesion, cavitated, graded (where the
cavitated channel is known) and the tooth that a close-up is of.
"""

from collections import Counter
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from napari_dental.caries.maps import DARK, FILL
from napari_dental.networks.augmentation import grounds
from napari_dental.networks.augmentation.scenes import (
    CLASSES,
    UNGRADED,
    Scene,
    SceneTooth,
    teeth_of,
)


def warped(
    rng: Generator, scene: Scene, matrix: np.ndarray, side: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    teeth, lesions = (
        cv2.warpAffine(labels, matrix, (side, side), flags=cv2.INTER_NEAREST)
        for labels in (scene.teeth, scene.lesions)
    )
    photo, zoom = scene.photo, np.sqrt(abs(np.linalg.det(matrix[:, :2])))
    while zoom < rng.uniform(0.5, 0.75):  # warping alone would alias
        photo, zoom = (
            cv2.resize(photo, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA),
            2 * zoom,
        )
        matrix = matrix @ [[2, 0, 0.5], [0, 2, 0.5], [0, 0, 1]]
    photo = cv2.warpAffine(photo, matrix, (side, side), borderValue=[DARK] * 3)
    return photo.astype(np.float32), teeth, lesions


def random_turn(rng: Generator, angle: float) -> np.ndarray:
    stretch = np.diag([rng.choice([-1, 1]), np.exp(rng.normal(0, 0.1))])
    return (
        np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        @ stretch
    )


def fitted(
    rng: Generator,
    tooth: np.ndarray,
    corner: tuple[int, int],
    centre: np.ndarray,
    width: float,
) -> np.ndarray:
    """The matrix that turns a mask, whose (x, y) `corner` is given, at random to this centre and width."""
    contours, _ = cv2.findContours(
        tooth.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    turn = random_turn(rng, rng.uniform(0, 2 * np.pi))
    edge = (np.concatenate(contours)[:, 0] + corner) @ turn.T
    zoom = width / (np.ptp(edge, axis=0).max() + 1)
    return np.column_stack(
        [zoom * turn, centre - zoom * (edge.min(0) + edge.max(0)) / 2]
    )


def placed(
    rng: Generator, tooth: SceneTooth, side: int, centre: np.ndarray, width: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The tooth's scene, turned at random, with the tooth at this centre and width."""
    (rows, columns), pixels = tooth.box, tooth.scene.teeth[tooth.box] == tooth.number
    return warped(
        rng,
        tooth.scene,
        fitted(rng, pixels, (columns.start, rows.start), centre, width),
        side,
    )


def extracted(
    rng: Generator,
    photo: np.ndarray,
    tooth: np.ndarray,
    centre: np.ndarray,
    width: float,
) -> np.ndarray:
    """The tooth alone, laid on a new ground."""
    share: np.ndarray = tooth.astype(np.float32)
    if rng.random() < 0.35:
        ground = np.full_like(photo, DARK)
    else:
        ground = grounds.ground(rng, len(photo))
        if rng.random() < 0.4:
            ground = grounds.with_mount(rng, ground, centre, width)
        if rng.random() < 0.6:
            ground = grounds.with_shadow(rng, ground, share, width)
        if rng.random() < 0.4:
            photo = grounds.with_glare(rng, photo, share, width)
        if (
            width > 40 and rng.random() < 0.6
        ):  # else the dark rim of a cut-out would give the outline away
            share = cv2.erode(share, np.ones((3, 3), np.uint8))
    return grounds.blend(
        ground, photo, cv2.GaussianBlur(share, (3, 3), rng.uniform(0.3, 0.9))
    )


def _target(teeth: np.ndarray, lesions: np.ndarray, subject: np.ndarray) -> np.ndarray:
    core = np.zeros_like(subject)
    for number in np.flatnonzero(np.bincount(teeth.ravel())[1:]) + 1:
        depth = cv2.distanceTransform(
            (teeth == number).astype(np.uint8), cv2.DIST_L2, 3
        )
        core |= depth > max(1.0, 0.3 * depth.max())
    lesion = lesions > 0
    return np.stack(
        [
            (teeth > 0) | lesion,
            core,
            lesion,
            lesions == 2,
            lesion & (lesions != UNGRADED),
            subject,
        ],
        -1,
    )


class FinderViews:
    """Draws batches from scenes, with the classes about even and large occlusal views favoured."""

    def __init__(
        self, scenes: Sequence[Scene], toothless: Sequence[np.ndarray] = ()
    ) -> None:
        self.toothless = toothless
        self.scenes = [scene for scene in scenes if not scene.cut_out]
        self.teeth = [
            tooth for scene in scenes for tooth in teeth_of(scene) if tooth.width >= 32
        ]
        worth = [
            min(1, tooth.width / 110) ** 2
            * (1 if tooth.scene.cut_out else 0.7 if tooth.scene.occlusal else 0.3)
            * (1 if tooth.grade or tooth.scene.occlusal else 0.3)
            for tooth in self.teeth
        ]
        totals: dict[int, float] = Counter()  # type: ignore[assignment]
        for tooth, value in zip(self.teeth, worth, strict=True):
            totals[tooth.grade] += value
        chances = np.array(worth) / [totals[tooth.grade] for tooth in self.teeth]
        self.chances = chances / chances.sum()

    def _tooth(self, rng: Generator) -> SceneTooth:
        return self.teeth[rng.choice(len(self.teeth), p=self.chances)]

    def _close_up(
        self, rng: Generator, tooth: SceneTooth, side: int
    ) -> tuple[np.ndarray, np.ndarray]:
        centre, width = (
            side * rng.normal(0.5, 0.025, 2),
            side * FILL * rng.uniform(0.82, 1.12),
        )
        photo, teeth, lesions = placed(rng, tooth, side, centre, width)
        subject = teeth == tooth.number
        if tooth.scene.cut_out or rng.random() < 0.25:
            photo = extracted(rng, photo, subject, centre, width)
            teeth, lesions = teeth * subject, lesions * subject
        return grounds.photographed(rng, photo), _target(teeth, lesions, subject)

    def _frame(self, rng: Generator, side: int) -> tuple[np.ndarray, np.ndarray]:
        kind, nothing = rng.random(), np.zeros((side, side), np.uint8)
        centre = side * rng.uniform(0.2, 0.8, 2)
        width = side * np.exp(rng.uniform(np.log(0.09), np.log(1.1)))
        if kind < 0.66 and self.scenes:
            scene = self.scenes[rng.integers(len(self.scenes))]
            size = np.array(scene.teeth.shape[::-1])
            zoom = rng.uniform(170, 300) / size.max()
            turn = zoom * random_turn(
                rng, rng.normal(0, 0.15) + np.pi / 2 * rng.choice([0, 0, 0, 0, 1, 2, 3])
            )
            middle = size / 2 + rng.uniform(-0.5, 0.5, 2) * np.maximum(
                size - 0.85 * side / zoom, 0
            )
            photo, teeth, lesions = warped(
                rng, scene, np.column_stack([turn, side / 2 - turn @ middle]), side
            )
        elif kind < 0.93:
            tooth = self._tooth(rng)
            photo, teeth, lesions = placed(rng, tooth, side, centre, width)
            subject = teeth == tooth.number
            photo = extracted(rng, photo, subject, centre, width)
            teeth, lesions = teeth * subject, lesions * subject
        else:
            photo, teeth, lesions = grounds.ground(rng, side), nothing, nothing
            if rng.random() < 0.5:
                photo = grounds.with_mount(rng, photo, centre, width / 2)
        return grounds.photographed(rng, photo), _target(teeth, lesions, nothing > 0)

    def close_ups(
        self, rng: Generator, count: int, side: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Pictures, targets, and for each the merged classes that its tooth may have."""
        teeth = [self._tooth(rng) for _ in range(count)]
        photos, targets = zip(
            *(self._close_up(rng, tooth, side) for tooth in teeth), strict=True
        )
        return (
            np.stack(photos),
            np.stack(targets),
            CLASSES[[tooth.grade for tooth in teeth]],
        )

    def frames(
        self, rng: Generator, count: int, side: int, decoys: int
    ) -> tuple[np.ndarray, np.ndarray]:
        views = [self._frame(rng, side) for _ in range(count)]
        for _ in range(decoys):
            decoy = grounds.photographed(rng, grounds.decoy(rng, side, self.toothless))
            views.append((decoy, np.zeros_like(views[0][1])))
        photos, targets = zip(*views, strict=True)
        return np.stack(photos), np.stack(targets)

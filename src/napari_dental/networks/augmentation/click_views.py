"""Random training views for click-to-outline: a picture, the region that is wanted, and where to click."""

import cv2
import numpy as np
from numpy.random import Generator

from napari_dental.caries.clicks import SIDE
from napari_dental.networks.augmentation import grounds
from napari_dental.networks.augmentation.finder_views import (
    FinderViews,
    extracted,
    placed,
    random_turn,
    warped,
)
from napari_dental.networks.augmentation.scenes import SceneTooth

View = tuple[np.ndarray, np.ndarray, np.ndarray]


class ClickViews(FinderViews):
    def lesions(self, rng: Generator, count: int) -> tuple[np.ndarray, ...]:
        return _batch([self._lesion(rng, SIDE) for _ in range(count)])

    def whole_teeth(self, rng: Generator, count: int) -> tuple[np.ndarray, ...]:
        return _batch([self._whole_tooth(rng, SIDE) for _ in range(count)])

    def _lesion(self, rng: Generator, side: int) -> View:
        while True:
            tooth = self._tooth(rng)
            if tooth.grade:
                photo, wanted = _real_lesion(rng, tooth, side)
            elif rng.random() < 0.15:
                photo, wanted = _invented_lesion(rng, tooth, side)
            else:
                continue
            if wanted.sum() > 8:
                return grounds.photographed(rng, photo), wanted, _click_in(rng, wanted)

    def _whole_tooth(self, rng: Generator, side: int) -> View:
        tooth, centre = self._tooth(rng), side * rng.uniform(0.3, 0.7, 2)
        width = side * (
            rng.uniform(0.6, 1)
            if rng.random() < 0.4
            else np.exp(rng.uniform(-2.7, 0.3))
        )
        photo, teeth, lesions = placed(rng, tooth, side, centre, width)
        wanted = teeth == tooth.number
        if alone := tooth.scene.cut_out or rng.random() < 0.3:
            photo = extracted(rng, photo, wanted, centre, width)
        photo, ground = (
            grounds.photographed(rng, photo),
            cv2.dilate(wanted.view(np.uint8), np.ones((9, 9))) == 0,
        )
        if (
            alone and ground.any() and rng.random() < 0.15
        ):  # a click on the ground must propose nothing
            return (
                photo,
                np.zeros_like(wanted),
                np.asarray(rng.choice(np.argwhere(ground))),
            )
        lesion = wanted & (lesions > 0)
        return (
            photo,
            wanted,
            _click_in(rng, lesion if lesion.any() and rng.random() < 0.7 else wanted),
        )


def _real_lesion(
    rng: Generator, tooth: SceneTooth, side: int
) -> tuple[np.ndarray, np.ndarray]:
    """One of the tooth's lesions, in a view of the whole tooth or zoomed in as the second look is."""
    scene = tooth.scene
    _, regions = cv2.connectedComponents((scene.lesions[tooth.box] > 0).view(np.uint8))
    chosen = rng.choice(
        regions[(regions > 0) & (scene.teeth[tooth.box] == tooth.number)]
    )
    points = np.argwhere(regions == chosen)[:, ::-1] + [
        tooth.box[1].start,
        tooth.box[0].start,
    ]
    if rng.random() < 0.35:
        middle = np.array([(part.start + part.stop) / 2 for part in tooth.box[::-1]])
        span = tooth.width * rng.uniform(1, 1.35)
    else:
        middle = (points.min(0) + points.max(0)) / 2
        span = max(
            np.ptp(points, axis=0).max() * rng.uniform(1.3, 2.5),
            tooth.width * rng.uniform(0.35, 0.6),
        )
    turn = side / span * random_turn(rng, rng.uniform(0, 2 * np.pi))
    matrix = np.column_stack([turn, side * rng.normal(0.5, 0.05, 2) - turn @ middle])
    photo, teeth, _ = warped(rng, scene, matrix, side)
    if rng.random() < 0.2:
        photo = extracted(
            rng,
            photo,
            teeth == tooth.number,
            np.full(2, side / 2),
            side * tooth.width / span,
        )
    lesion = np.zeros(scene.teeth.shape, np.uint8)
    lesion[points[:, 1], points[:, 0]] = 255
    return photo, cv2.warpAffine(lesion, matrix, (side, side)) > 127


def _invented_lesion(
    rng: Generator, tooth: SceneTooth, side: int
) -> tuple[np.ndarray, np.ndarray]:
    """A pale or a dark patch on a sound tooth. The data has no white spots, but examiners will click them."""
    photo, teeth, _ = placed(
        rng, tooth, side, np.full(2, side / 2), side * rng.uniform(0.8, 2)
    )
    offsets = (np.indices((side, side)).T - side * rng.normal(0.5, 0.08, 2)) / (
        side * rng.uniform(0.07, 0.25, 2)
    )
    ragged = cv2.resize(
        rng.normal(0, 0.25, (9, 9)), (side, side), interpolation=cv2.INTER_CUBIC
    )
    wanted = (
        np.linalg.norm(offsets @ random_turn(rng, rng.uniform(0, np.pi)), axis=-1)
        + ragged
        < 1
    ) & (teeth > 0)
    colour = np.full_like(
        photo, (250, 250, 245) if rng.random() < 0.7 else (150, 110, 60)
    )
    cover = cv2.GaussianBlur(
        wanted.astype(np.float32), (0, 0), rng.uniform(0.7, 2)
    ) * rng.uniform(0.35, 0.8)
    return grounds.blend(photo, colour, cover), wanted


def _click_in(rng: Generator, region: np.ndarray) -> np.ndarray:
    """A (row, column) that is usually near the middle, as a person's click is."""
    depth = cv2.distanceTransform(region.astype(np.uint8), cv2.DIST_L2, 3)
    return np.asarray(
        rng.choice(np.argwhere(depth >= depth.max() * rng.choice([0.3, 0.7, 0.95])))
    )


def _batch(views: list[View]) -> tuple[np.ndarray, ...]:
    return tuple(np.stack(part).astype(np.float32) for part in zip(*views, strict=True))

"""Random training views for click to outline: a photo, a region and a click in it."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from napari_dental.caries.clicks import SIDE
from napari_dental.networks.augmentation.backgrounds import as_extracted
from napari_dental.networks.augmentation.lighting import as_photographed, blend
from napari_dental.networks.augmentation.scene import SOUND, Scene, SceneTooth
from napari_dental.networks.augmentation.tooth_sampler import ToothSampler
from napari_dental.networks.augmentation.warping import (
    affine_matrix,
    distorted_rotation,
    place_tooth,
    warp_scene,
)

VIEW_CENTRE = np.full(2, SIDE / 2)

# In a view of a lesion.
FEWEST_LESION_PIXELS = 9
WHOLE_TOOTH_SHOWN_CHANCE = 0.35
EXTRACTED_LESION_CHANCE = 0.2
INVENTED_LESION_CHANCE = 0.15
WHITE_SPOT_CHANCE = 0.7
WHITE_SPOT = (250, 250, 245)
BROWN_SPOT = (150, 110, 60)
# In a view of a whole tooth.
CLOSE_UP_CHANCE = 0.4
EXTRACTED_TOOTH_CHANCE = 0.3
CLICK_ON_BACKGROUND_CHANCE = 0.15
CLICK_ON_LESION_CHANCE = 0.7


class ClickView(NamedTuple):
    """One view. In a batch, each array is float32 and has a first axis for the view."""

    photo: np.ndarray
    """RGB from 0 to 255, shaped (SIDE, SIDE, 3)."""
    region: np.ndarray
    """The mask that the click should give, shaped (SIDE, SIDE)."""
    click: np.ndarray
    """Its (row, column)."""


class ClickViews:
    """Makes the click model's batches."""

    def __init__(self, scenes: Sequence[Scene]) -> None:
        self._sampler = ToothSampler(scenes)

    def lesions(self, rng: Generator, count: int) -> ClickView:
        return _batch([self._lesion(rng) for _ in range(count)])

    def whole_teeth(self, rng: Generator, count: int) -> ClickView:
        return _batch([self._whole_tooth(rng) for _ in range(count)])

    def _lesion(self, rng: Generator) -> ClickView:
        """Draw teeth until one gives a lesion that is large enough to click."""
        while True:
            tooth = self._sampler.draw(rng)
            if tooth.grade != SOUND:
                photo, lesion = _real_lesion(rng, tooth)
            elif rng.random() < INVENTED_LESION_CHANCE:
                photo, lesion = _invented_lesion(rng, tooth)
            else:
                continue
            if lesion.sum() >= FEWEST_LESION_PIXELS:
                photo = as_photographed(rng, photo)
                return ClickView(photo, lesion, _click_in(rng, lesion))

    def _whole_tooth(self, rng: Generator) -> ClickView:
        tooth = self._sampler.draw(rng)
        centre = SIDE * rng.uniform(0.3, 0.7, 2)
        if rng.random() < CLOSE_UP_CHANCE:
            width = SIDE * rng.uniform(0.6, 1)
        else:
            width = SIDE * np.exp(rng.uniform(-2.7, 0.3))  # 7% to 135% of the view
        view = place_tooth(rng, tooth, SIDE, centre, width)
        tooth_mask = view.teeth == tooth.number
        photo = view.photo
        is_extracted = tooth.scene.cut_out or rng.random() < EXTRACTED_TOOTH_CHANCE
        if is_extracted:
            photo = as_extracted(rng, photo, tooth_mask, centre, width)
        photo = as_photographed(rng, photo)

        near_tooth = cv2.dilate(tooth_mask.view(np.uint8), np.ones((9, 9)))
        background = near_tooth == 0
        has_background = is_extracted and background.any()
        if has_background and rng.random() < CLICK_ON_BACKGROUND_CHANCE:
            # Such a click must propose nothing.
            click = np.asarray(rng.choice(np.argwhere(background)))
            return ClickView(photo, np.zeros_like(tooth_mask), click)
        lesions = tooth_mask & (view.lesions > 0)
        if lesions.any() and rng.random() < CLICK_ON_LESION_CHANCE:
            return ClickView(photo, tooth_mask, _click_in(rng, lesions))
        return ClickView(photo, tooth_mask, _click_in(rng, tooth_mask))


def _real_lesion(rng: Generator, tooth: SceneTooth) -> tuple[np.ndarray, np.ndarray]:
    """A view of one of the tooth's lesions, and its mask.

    As when an examiner clicks, the view is of the whole tooth or closer in.
    """
    points = _points_of_one_lesion(rng, tooth)
    if rng.random() < WHOLE_TOOTH_SHOWN_CHANCE:
        rows, columns = tooth.box
        middle = np.array([columns.start + columns.stop, rows.start + rows.stop]) / 2
        span = tooth.width * rng.uniform(1, 1.35)
    else:
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        lesion_width = np.ptp(points, axis=0).max()
        span_for_lesion = lesion_width * rng.uniform(1.3, 2.5)
        least_span = tooth.width * rng.uniform(0.35, 0.6)
        span = max(span_for_lesion, least_span)
    rotation = distorted_rotation(rng, rng.uniform(0, 2 * np.pi))
    middle_in_view = SIDE * rng.normal(0.5, 0.05, 2)
    matrix = affine_matrix(SIDE / span * rotation, middle, middle_in_view)

    view = warp_scene(rng, tooth.scene, matrix, SIDE)
    photo = view.photo
    if rng.random() < EXTRACTED_LESION_CHANCE:
        tooth_mask = view.teeth == tooth.number
        width_in_view = SIDE * tooth.width / span
        photo = as_extracted(rng, photo, tooth_mask, VIEW_CENTRE, width_in_view)
    lesion = np.zeros(tooth.scene.teeth.shape, np.uint8)
    lesion[points[:, 1], points[:, 0]] = 255
    return photo, cv2.warpAffine(lesion, matrix, (SIDE, SIDE)) > 127


def _points_of_one_lesion(rng: Generator, tooth: SceneTooth) -> np.ndarray:
    """The (x, y) of each pixel of a lesion. Larger lesions are chosen more often."""
    lesions = tooth.scene.lesions[tooth.box] > 0
    _, lesion_numbers = cv2.connectedComponents(lesions.view(np.uint8))
    chosen = rng.choice(lesion_numbers[lesions & tooth.mask_in_box()])
    rows, columns = np.nonzero(lesion_numbers == chosen)
    return np.column_stack([columns, rows]) + tooth.corner


def _invented_lesion(
    rng: Generator, tooth: SceneTooth
) -> tuple[np.ndarray, np.ndarray]:
    """A view of a sound tooth with a pale or brown patch, and the patch's mask.

    The data has no white spots, but examiners will click them.
    """
    width = SIDE * rng.uniform(0.8, 2)
    view = place_tooth(rng, tooth, SIDE, VIEW_CENTRE, width)
    patch = _ragged_ellipse(rng) & (view.teeth > 0)
    colour = WHITE_SPOT if rng.random() < WHITE_SPOT_CHANCE else BROWN_SPOT
    softness = rng.uniform(0.7, 2)
    soft_patch = cv2.GaussianBlur(patch.astype(np.float32), (0, 0), sigmaX=softness)
    opacity = soft_patch * rng.uniform(0.35, 0.8)
    return blend(view.photo, np.array(colour, np.float32), opacity), patch


def _ragged_ellipse(rng: Generator) -> np.ndarray:
    """A mask of a patch near the middle of the view."""
    centre = SIDE * rng.normal(0.5, 0.08, 2)
    radii = SIDE * rng.uniform(0.07, 0.25, 2)
    points = np.indices((SIDE, SIDE)).T
    offsets = (points - centre) / radii
    coarse_noise = rng.normal(0, 0.25, (9, 9))
    raggedness = cv2.resize(coarse_noise, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
    rotation = distorted_rotation(rng, rng.uniform(0, np.pi))
    distances = np.linalg.norm(offsets @ rotation, axis=-1)
    return distances + raggedness < 1


def _click_in(rng: Generator, region: np.ndarray) -> np.ndarray:
    """A (row, column) that is usually near the middle, as a person's click is."""
    depth = cv2.distanceTransform(region.astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_3)
    least_depth = depth.max() * rng.choice([0.3, 0.7, 0.95])
    return np.asarray(rng.choice(np.argwhere(depth >= least_depth)))


def _batch(views: list[ClickView]) -> ClickView:
    return ClickView(
        photo=np.array([view.photo for view in views], np.float32),
        region=np.array([view.region for view in views], np.float32),
        click=np.array([view.click for view in views], np.float32),
    )

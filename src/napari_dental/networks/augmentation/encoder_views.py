"""Random training views for the grader's encoder: a tooth with its surroundings."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from napari_dental.networks.augmentation.lighting import as_photographed, with_glare
from napari_dental.networks.augmentation.scene import CAVITATED, POSSIBLE_CLASSES, Scene
from napari_dental.networks.augmentation.tooth_sampler import ToothSampler
from napari_dental.networks.augmentation.warping import place_tooth

TOOTH_SHARES = (0.78, 0.97)
"""The least and the most of a view's width that its tooth fills."""
GLARE_CHANCE = 0.15


class EncoderBatch(NamedTuple):
    photos: np.ndarray
    """RGB from 0 to 255, shaped (views, side, side, 3)."""
    targets: np.ndarray
    """At half the photos' size: the share of each pixel that is the tooth, that is
    lesion, and that is cavitated. The neighbours' lesions count too."""
    possible_classes: np.ndarray
    """Each tooth's class, shaped (views, 3)."""


class EncoderViews:
    """Makes the encoder's batches, with the grades even."""

    def __init__(self, scenes: Sequence[Scene]) -> None:
        self._sampler = ToothSampler(scenes)

    def batch(self, rng: Generator, count: int, side: int) -> EncoderBatch:
        views = [self._view(rng, side) for _ in range(count)]
        return EncoderBatch(*map(np.stack, zip(*views, strict=True)))

    def _view(
        self, rng: Generator, side: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        tooth = self._sampler.draw(rng)
        centre = side * rng.normal(0.5, 0.015, 2)
        width = side * rng.uniform(*TOOTH_SHARES)
        view = place_tooth(rng, tooth, side, centre, width)
        masks = [
            view.teeth == tooth.number,
            view.lesions > 0,
            view.lesions == CAVITATED,
        ]
        target = np.dstack(masks).astype(np.float32)

        photo = view.photo
        if rng.random() < GLARE_CHANCE:
            photo = with_glare(rng, photo, target[..., 0].copy(), width)
        halved = cv2.resize(target, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        return as_photographed(rng, photo), halved, POSSIBLE_CLASSES[tooth.grade]

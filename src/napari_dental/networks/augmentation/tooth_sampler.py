"""Choosing which tooth the next training view shows."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from napari_dental.networks.augmentation.scene import SOUND, Scene, SceneTooth, teeth_of

NARROWEST_TOOTH = 32  # pixels
FULL_DETAIL_WIDTH = 110  # pixels; narrower teeth are drawn less often


class ToothSampler:
    """Draws teeth with the grades even, and large occlusal views favoured."""

    def __init__(self, scenes: Sequence[Scene]) -> None:
        self._teeth: list[SceneTooth] = []
        for scene in scenes:
            for tooth in teeth_of(scene):
                if tooth.width >= NARROWEST_TOOTH:
                    self._teeth.append(tooth)

        weights = [_weight(tooth) for tooth in self._teeth]
        total_by_grade: dict[int, float] = defaultdict(float)
        for tooth, weight in zip(self._teeth, weights, strict=True):
            total_by_grade[tooth.grade] += weight
        grade_totals = [total_by_grade[tooth.grade] for tooth in self._teeth]
        chances = np.divide(weights, grade_totals)
        self._chances = chances / chances.sum()

    def draw(self, rng: Generator) -> SceneTooth:
        return self._teeth[rng.choice(len(self._teeth), p=self._chances)]


def _weight(tooth: SceneTooth) -> float:
    """How often a tooth is drawn beside others of its grade, from 0 to 1."""
    scene = tooth.scene
    weight = min(1, tooth.width / FULL_DETAIL_WIDTH) ** 2
    if not scene.cut_out:
        weight *= 0.7 if scene.occlusal else 0.3
    if tooth.grade == SOUND and not scene.occlusal:  # sound front teeth abound
        weight *= 0.3
    return weight

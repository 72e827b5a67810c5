"""Fitting a lesion network's class probabilities to patients that it did not train on."""

from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from napari_dental.caries.card import Calibration, Card
from napari_dental.caries.network import NetworkDetector
from napari_dental.caries.teeth import find_teeth
from napari_dental.core.outline import Box
from napari_dental.networks.augmentation.scenes import dentalai_scene, dentalai_table
from napari_dental.progress import in_threads, silent

LOYALTY = 10
"""The penalty on moving away from the network's own logits."""


def calibrate(model: Path, card: Card, dentalai: Path) -> Calibration:
    """On DentalAI's validation patients: their single teeth, and each tooth found in their whole photos."""
    detector = NetworkDetector(model, card)

    def examine(path: Path) -> list[tuple[np.ndarray, int, int]]:
        scene, rows = dentalai_scene(path), []
        for tooth in (teeth := find_teeth(scene.photo)):
            inside = (
                tooth.cover(Box(0, 0, *scene.lesions.shape), scene.lesions.shape) > 0.5
            )
            grade = scene.lesions[inside].max(initial=0)
            rows.append(
                (detector.examine(scene.photo, tooth).scores, len(teeth), grade)
            )
        return rows

    paths = [
        path
        for kind in ("teeth", "photos")
        for path in dentalai_table(dentalai / kind, "validation").path
    ]
    rows = [row for found in in_threads(examine, paths, silent, "") for row in found]
    scores, teeth, grades = map(np.array, zip(*rows, strict=True))
    own = np.array(Calibration().weights)

    def calibration(flat: np.ndarray) -> Calibration:
        return Calibration(
            weights=flat[1:].reshape(own.shape).tolist(), crowding=flat[0]
        )

    def cost(flat: np.ndarray) -> float:
        chances = calibration(flat).probabilities(scores, teeth)[
            np.arange(len(rows)), grades
        ]
        strayed = np.square(flat[1:].reshape(own.shape) - own)[:, :-1].sum()
        return float(
            LOYALTY * strayed - (np.log(chances) / teeth).sum()
        )  # each photo counts once

    return calibration(minimize(cost, np.r_[0, own.ravel()]).x.round(4))

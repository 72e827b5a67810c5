"""Fitting the detector's class probabilities to patients that it did not train on."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from napari_dental.caries.card import Calibration, Card
from napari_dental.caries.network import NetworkDetector
from napari_dental.caries.teeth import find_teeth
from napari_dental.core.outline import Box
from napari_dental.networks.recipes.training_data import dentalai_scene, dentalai_table
from napari_dental.progress import in_threads, silent

RIDGE_PENALTY = 10
"""On moving the weights away from those that keep the network's own logits."""
UNCALIBRATED_WEIGHTS = np.array(Calibration().weights)


class ValidationTooth(NamedTuple):
    scores: np.ndarray
    teeth_in_photo: int
    grade: int
    """By the data set's outlines."""


def calibrate(model: Path, card: Card, dentalai: Path) -> Calibration:
    """Fit to the teeth found in the photos of DentalAI's validation patients."""
    paths: list[Path] = []
    for folder in ("teeth", "photos"):
        paths.extend(dentalai_table(dentalai / folder, "validation").path)
    score_teeth = partial(_score_teeth, NetworkDetector(model, card))
    teeth = []
    for teeth_of_photo in in_threads(score_teeth, paths, silent, "Scoring teeth"):
        teeth.extend(teeth_of_photo)
    return _fit(teeth)


def _score_teeth(detector: NetworkDetector, path: Path) -> list[ValidationTooth]:
    scene = dentalai_scene(path)
    shape = scene.lesions.shape
    whole_photo = Box(0, 0, *shape)
    found = find_teeth(scene.photo)
    scored = []
    for tooth in found:
        inside = tooth.cover(whole_photo, shape) > 0.5
        grade = scene.lesions[inside].max(initial=0)
        scores = detector.examine(scene.photo, tooth).scores
        scored.append(ValidationTooth(scores, len(found), grade))
    return scored


def _fit(teeth: list[ValidationTooth]) -> Calibration:
    """A penalised multinomial regression, in which each photo counts once.

    scikit-learn's cannot fit it: that shrinks towards zero, not towards the network's
    own logits, and has no term that acts on one class alone, as crowding does.
    """
    scores = np.array([tooth.scores for tooth in teeth])
    teeth_in_photo = np.array([tooth.teeth_in_photo for tooth in teeth])
    grades = np.array([tooth.grade for tooth in teeth])

    def cost(parameters: np.ndarray) -> float:
        calibration = _as_calibration(parameters)
        chances = calibration.probabilities(scores, teeth_in_photo)
        chance_of_truth = chances[np.arange(len(teeth)), grades]
        log_likelihood = (np.log(chance_of_truth) / teeth_in_photo).sum()
        changes = np.array(calibration.weights) - UNCALIBRATED_WEIGHTS
        without_intercepts = changes[:, :-1]
        penalty = RIDGE_PENALTY * np.square(without_intercepts).sum()
        return float(penalty - log_likelihood)

    start = np.append(0, UNCALIBRATED_WEIGHTS)
    return _as_calibration(minimize(cost, start).x.round(4))


def _as_calibration(parameters: np.ndarray) -> Calibration:
    """From the crowding, followed by the weights row by row."""
    weights = parameters[1:].reshape(UNCALIBRATED_WEIGHTS.shape)
    return Calibration(weights=weights.tolist(), crowding=parameters[0])

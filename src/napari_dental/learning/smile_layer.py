"""Fitting the classifier's last layer to few photos.

With thousands of features and some hundred crops, many weights would fit. The penalty is therefore on what
changes between views of one crop, so that the layer leans on whatever framing and light leave alone.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve_triangular
from scipy.optimize import minimize

from napari_dental.imaging import Pixels
from napari_dental.progress import Progress, in_threads, silent, track
from napari_dental.smile.classifier import Layer
from napari_dental.smile.features import VIEWS, features, reduced

FURTHER_VIEWS = 32
SHRINKAGE = 0.005
SHIFTS, SHIFT_WEIGHT = 4, 0.6
"""More weight buys steadier answers with accuracy."""
RIDGE = 1.0
SHARPNESS = 3
"""From a score of about ±1 to a logit."""
EPOCHS = 30
ALWAYS_TRAINING = -1
"""The fold of a generated crop."""


class Fitted(NamedTuple):
    layer: Layer
    steps: np.ndarray
    """Every crop's logit after each epoch, whether it was learnt from or not."""


@dataclass(frozen=True)
class Examples:
    described: np.ndarray
    """A row for each crop, as the classifier will see it."""
    wobble: np.ndarray
    """Shaped (crops, views, features): how views of one crop differ."""
    labels: NDArray[np.intp]

    @classmethod
    def of(
        cls,
        crops: Sequence[Pixels],
        labels: Sequence[int],
        progress: Progress = silent,
        further: int = FURTHER_VIEWS,
        shifts: int = SHIFTS,
    ) -> "Examples":
        def look(number: int) -> tuple[np.ndarray, np.ndarray]:
            crop, rng = reduced(crops[number]), np.random.default_rng(number)
            views = np.vstack([features(crop), features(crop, further, number + 1)])
            moves = [
                (rng.normal(), (-1) ** turn * rng.uniform(0.5, 2.5))
                for turn in range(shifts)
            ]
            moved = [
                SHIFT_WEIGHT * (features(shifted(crop, *move), 6) - views[:6])
                for move in moves
            ]
            return views[:VIEWS].mean(0), np.vstack(
                [views - views.mean(0), *moved]
            ).astype(np.float16)

        seen = zip(
            *in_threads(look, range(len(crops)), progress, "Looking at the crops"),
            strict=True,
        )
        described, wobble = map(np.array, seen)
        return cls(described, wobble, np.array(labels, np.intp))

    def fit_folds(
        self, folds: NDArray[np.intp], progress: Progress = silent, ridge: float = RIDGE
    ) -> Iterator[Fitted]:
        """A fit without each of the folds in turn, and then one on everything."""
        whole = self._scatter(np.ones(len(folds), bool), progress)
        for fold in track(range(folds.max() + 2), progress, "Training"):
            yield self._fit(folds != fold, whole - self._scatter(folds == fold), ridge)

    def _scatter(
        self, among: NDArray[np.bool_], progress: Progress = silent
    ) -> np.ndarray:
        width, crops = self.described.shape[1], np.flatnonzero(among)
        scatter = np.zeros((width, width), np.float32)
        for first in track(range(0, len(crops), 100), progress, "Comparing views"):
            rows = (
                self.wobble[crops[first : first + 100]]
                .reshape(-1, width)
                .astype(np.float32)
            )
            scatter += rows.T @ rows
        return scatter

    def _fit(
        self, among: NDArray[np.bool_], scatter: np.ndarray, ridge: float
    ) -> Fitted:
        labels, usual = self.labels[among], self.described[among].mean(0)
        scatter /= len(labels) * self.wobble.shape[1]
        variance = scatter.diagonal() + self.described[among].var(0)
        scatter[np.diag_indices_from(scatter)] += SHRINKAGE * variance + 1e-8
        root = np.linalg.cholesky(scatter)  # SciPy's would hold the window up
        whitened = solve_triangular(root, (self.described - usual).T, lower=True).T
        size = np.sqrt(np.square(whitened[among]).sum(1).mean()) + 1e-8
        rows = np.column_stack([whitened / size, np.full(len(whitened), 0.3)])
        steps = SHARPNESS * _least_squares(rows[among], labels, ridge)
        weights = (
            solve_triangular(
                root, steps[-1, :-1].astype(np.float32), lower=True, trans="T"
            )
            / size
        )
        layer = Layer(
            weights=_short(weights), usual=_short(usual), bias=0.3 * steps[-1, -1]
        )
        return Fitted(layer, steps @ rows.T)


def shifted(crop: Pixels, right: float, down: float) -> Pixels:
    matrix = np.array([[1, 0, right], [0, 1, down]], float)
    moved = cv2.warpAffine(
        crop, matrix, crop.shape[1::-1], borderMode=cv2.BORDER_REPLICATE
    )
    return np.asarray(moved, np.uint8)


def _least_squares(
    rows: np.ndarray, labels: NDArray[np.intp], ridge: float
) -> np.ndarray:
    """The weights after each epoch. Both classes count alike, however rare one is."""
    signs, balance = 2 * labels - 1, len(labels) / (2 * np.bincount(labels)[labels])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        errors = rows @ weights - signs
        value = balance @ errors**2 + ridge * weights @ weights
        return value / 2, (balance * errors) @ rows + ridge * weights

    steps = [np.zeros(rows.shape[1])]
    minimize(
        loss,
        steps[0],
        method="L-BFGS-B",
        jac=True,
        callback=steps.append,
        options={"maxiter": EPOCHS},
    )
    return np.array(steps + steps[-1:] * EPOCHS)[1 : EPOCHS + 1]


def _short(values: np.ndarray) -> tuple[float, ...]:
    return tuple(float(f"{value:.5g}") for value in values)

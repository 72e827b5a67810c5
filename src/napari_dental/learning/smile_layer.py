"""Fitting the smile classifier's last layer to few photos.

With thousands of features and some hundred crops, many weights would fit. The penalty
is therefore on what changes between views of one crop, so that the layer leans on
whatever framing and light leave alone.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve_triangular
from scipy.optimize import minimize

from napari_dental.imaging import Pixels
from napari_dental.progress import Progress, in_threads, silent, track
from napari_dental.smile.classifier import LogisticLayer
from napari_dental.smile.features import VIEWS, features, reduce_to_paper_size

FURTHER_VIEWS = 32
"""Of each crop, beside those that the classifier averages."""
SHIFTS = 4
"""How many shifted copies of each crop are looked at, each in `SHIFTED_VIEWS` views."""
SHIFTED_VIEWS = 6
SHIFT_UP_OR_DOWN = (0.5, 2.5)
"""The least and the most, in pixels of the reduced crop."""
SHIFT_WEIGHT = 0.6
"""More weight buys steadier answers with accuracy."""
SHRINKAGE = 0.005
"""The share of each feature's variance that is added to the covariance of the views."""
RIDGE = 1.0
BIAS_INPUT = 0.3
"""The constant feature whose weight is the bias. The smaller, the more it is shrunk."""
LOGIT_PER_SCORE = 3
"""From a score of about ±1 to a logit."""
EPOCHS = 30
CROPS_AT_ONCE = 100
EPSILON = 1e-8
ALWAYS_TRAINING = -1
"""The fold of a generated crop."""


class FittedLayer(NamedTuple):
    layer: LogisticLayer
    logits_by_epoch: np.ndarray
    """Every crop's logit, learnt from or not, shaped (epochs, crops)."""


@dataclass(frozen=True)
class CropFeatures:
    """Labelled crops of smiles, as features."""

    described: np.ndarray
    """Each crop's features as the classifier will see them: (crops, features)."""
    view_differences: np.ndarray
    """How the views of each crop differ, shaped (crops, views, features)."""
    labels: NDArray[np.intp]

    @classmethod
    def of(
        cls,
        crops: Sequence[Pixels],
        labels: Sequence[int],
        progress: Progress = silent,
        further: int = FURTHER_VIEWS,
        shifts: int = SHIFTS,
    ) -> Self:
        """Describe each crop, with so many `further` views and shifted copies."""

        def describe(number: int) -> tuple[np.ndarray, np.ndarray]:
            return _describe_crop(crops[number], further, shifts, seed=number)

        described = []
        view_differences = []
        for mean_features, differences in in_threads(
            describe, range(len(crops)), progress, "Looking at the crops"
        ):
            described.append(mean_features)
            view_differences.append(differences)
        return cls(
            described=np.array(described),
            view_differences=np.array(view_differences),
            labels=np.array(labels, np.intp),
        )

    def fit_folds(
        self, folds: NDArray[np.intp], progress: Progress = silent, ridge: float = RIDGE
    ) -> Iterator[FittedLayer]:
        """A fit without each of the folds in turn, and then one on everything."""
        every_crop = np.ones(len(folds), bool)
        total_scatter = self._scatter(every_crop, progress)
        fold_count = folds.max() + 1
        # No crop is in the fold after the last, so that fit learns from them all.
        for fold in track(range(fold_count + 1), progress, "Training"):
            held_out = folds == fold
            training_scatter = total_scatter - self._scatter(held_out)
            yield self._fit(~held_out, training_scatter, ridge)

    def _scatter(
        self, included: NDArray[np.bool_], progress: Progress = silent
    ) -> np.ndarray:
        """The scatter matrix of some crops' view differences: (features, features)."""
        feature_count = self.described.shape[1]
        crops = np.flatnonzero(included)
        scatter = np.zeros((feature_count, feature_count), np.float32)
        starts = range(0, len(crops), CROPS_AT_ONCE)
        for start in track(starts, progress, "Comparing views"):
            batch = self.view_differences[crops[start : start + CROPS_AT_ONCE]]
            rows = batch.reshape(-1, feature_count).astype(np.float32)
            scatter += rows.T @ rows
        return scatter

    def _fit(
        self, training: NDArray[np.bool_], scatter: np.ndarray, ridge: float
    ) -> FittedLayer:
        """Ridge regression on features that are whitened by how much views differ."""
        mean_features = self.described[training].mean(axis=0)
        centred = self.described - mean_features
        root = self._covariance_root(training, scatter)
        whitened = solve_triangular(root, centred.T, lower=True).T
        squared_lengths = np.square(whitened[training]).sum(axis=1)
        typical_length = np.sqrt(squared_lengths.mean()) + EPSILON
        bias_column = np.full(len(whitened), BIAS_INPUT)
        inputs = np.column_stack([whitened / typical_length, bias_column])

        by_epoch = ridge_by_epoch(inputs[training], self.labels[training], ridge)
        by_epoch = LOGIT_PER_SCORE * by_epoch

        # The layer reads the features as they are, so undo the whitening.
        whitened_weights = by_epoch[-1, :-1].astype(np.float32)
        weights = solve_triangular(root, whitened_weights, lower=True, trans="T")
        layer = LogisticLayer(
            weights=_to_five_digits(weights / typical_length),
            usual=_to_five_digits(mean_features),
            bias=BIAS_INPUT * by_epoch[-1, -1],
        )
        return FittedLayer(layer, by_epoch @ inputs.T)

    def _covariance_root(
        self, training: NDArray[np.bool_], scatter: np.ndarray
    ) -> np.ndarray:
        """The Cholesky factor of the views' shrunk covariance. Overwrites `scatter`."""
        view_count = int(training.sum()) * self.view_differences.shape[1]
        covariance = np.divide(scatter, view_count, out=scatter)
        variance = covariance.diagonal() + self.described[training].var(axis=0)
        covariance[np.diag_indices_from(covariance)] += SHRINKAGE * variance + EPSILON
        return np.linalg.cholesky(covariance)  # SciPy's would hold the window up


def _describe_crop(
    crop: Pixels, further: int, shifts: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """One crop's mean features, and the differences between its views."""
    crop = reduce_to_paper_size(crop)
    views = np.vstack([features(crop), features(crop, further, seed + 1)])
    differences = [views - views.mean(axis=0)]
    rng = np.random.default_rng(seed)
    for shift in range(shifts):
        right = rng.normal()
        distance = rng.uniform(*SHIFT_UP_OR_DOWN)
        down = distance if shift % 2 == 0 else -distance
        shifted_views = features(shifted(crop, right, down), SHIFTED_VIEWS)
        differences.append(SHIFT_WEIGHT * (shifted_views - views[:SHIFTED_VIEWS]))
    return views[:VIEWS].mean(axis=0), np.vstack(differences).astype(np.float16)


def shifted(crop: Pixels, right: float, down: float) -> Pixels:
    """The crop moved by so many pixels, with its edge repeated into the gap."""
    height, width = crop.shape[:2]
    matrix = np.array([[1, 0, right], [0, 1, down]], float)
    moved = cv2.warpAffine(
        crop, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE
    )
    return np.asarray(moved, np.uint8)


def ridge_by_epoch(
    inputs: np.ndarray, labels: NDArray[np.intp], ridge: float
) -> np.ndarray:
    """The weights after each epoch of ridge regression, shaped (epochs, inputs).

    It converges on scikit-learn's `RidgeClassifier` with balanced classes. That gives
    only the last weights, and the learning curves need those on the way.
    """
    targets = 2 * labels - 1
    # Both classes count alike, however rare one is.
    sample_weights = len(labels) / (2 * np.bincount(labels)[labels])

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        errors = inputs @ weights - targets
        loss = (sample_weights @ errors**2 + ridge * weights @ weights) / 2
        gradient = (sample_weights * errors) @ inputs + ridge * weights
        return loss, gradient

    history = [np.zeros(inputs.shape[1])]
    minimize(
        loss_and_gradient,
        history[0],
        method="L-BFGS-B",
        jac=True,
        callback=history.append,
        options={"maxiter": EPOCHS},
    )
    while len(history) <= EPOCHS:  # it converged early
        history.append(history[-1])
    return np.array(history[1:])


def _to_five_digits(values: np.ndarray) -> tuple[float, ...]:
    """Keeps the stored classifier small."""
    return tuple(float(f"{value:.5g}") for value in values)

"""The experiment of Baidachna et al.

Does their CNN learn best from real crops, from generated ones, or from both?
"""

import tempfile
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from scipy import stats

from napari_dental.core.frozen import Frozen
from napari_dental.errors import UserError
from napari_dental.learning.smile_training import FOLDS, LabelledCrops
from napari_dental.metrics.predictions import Predictions
from napari_dental.networks.worker import run_job
from napari_dental.progress import Progress, silent
from napari_dental.smile.classifier import CLASSES
from napari_dental.study import Study
from napari_dental.study.storage.records import Records

TRIALS = 10
EPOCHS = 150
COPIES = 7
"""Of each training crop, by the paper's augmentation."""
NO_VARIANCE = 1e-12  # less than this is rounding error


class AccuracyDifference(NamedTuple):
    """The mean over the trials of one accuracy minus another."""

    between: str
    mean: float
    p: float | None
    """None where every trial gave the same difference."""


class SmileExperiment(Frozen):
    """The experiment's results. The defaults are those of one stored in format 1."""

    accuracies: dict[str, list[float]]
    """In each trial, by what the CNN was trained on."""
    grey: bool
    epochs: int
    copies: int = 1
    """How many copies of each training crop an epoch shows."""
    chance: list[float] = Field(default_factory=list)
    """In each trial, the accuracy of always answering the commonest real class."""
    curves: dict[str, dict[str, list[float]]] = Field(default_factory=dict)
    """By what the CNN was trained on, then by measure: the trials' mean by epoch."""
    predictions: dict[str, Predictions] = Field(default_factory=dict)
    """By what the CNN was trained on: the test crops of all the trials together."""

    def differences(self) -> list[AccuracyDifference]:
        """Between each two kinds of training crops."""
        return [
            _difference(
                f"{one} – {other}", self.accuracies[one], self.accuracies[other]
            )
            for one, other in combinations(reversed(self.accuracies), 2)
        ]

    def against_chance(self) -> list[AccuracyDifference]:
        if not self.chance:
            return []
        return [
            _difference(f"{source} – chance", accuracies, self.chance)
            for source, accuracies in self.accuracies.items()
        ]

    def as_json(self) -> dict[str, Any]:
        confusion = {
            source: predictions.matrix().tolist()
            for source, predictions in self.predictions.items()
        }
        return self.model_dump(exclude={"predictions"}) | {
            "differences": [each._asdict() for each in self.differences()],
            "against_chance": [each._asdict() for each in self.against_chance()],
            "classes": CLASSES,
            "confusion": confusion,
        }


class Trial(Frozen):
    """One training of the paper's CNN."""

    scores: list[tuple[float, float]]
    """The probabilities of normal and gummy, for each test crop."""
    curves: dict[str, list[float]]
    """By epoch: ``loss``, ``accuracy``, ``val_loss`` and ``val_accuracy``."""

    def accuracy(self, labels: NDArray[np.int64]) -> float:
        """Given the labels of its test crops."""
        return float(np.mean(np.argmax(self.scores, axis=1) == labels))


def _difference(
    between: str, first: list[float], second: list[float]
) -> AccuracyDifference:
    gains = np.subtract(first, second)
    return AccuracyDifference(between, float(gains.mean()), corrected_t_test(gains))


def corrected_t_test(differences: NDArray[np.float64]) -> float | None:
    """Nadeau and Bengio's two-sided p, or None if the differences do not vary.

    It allows for trials whose training crops overlap.
    """
    trials = len(differences)
    variance = differences.var(ddof=1)
    if variance < NO_VARIANCE:
        return None
    test_to_training_ratio = 1 / (FOLDS - 1)
    standard_error = np.sqrt(variance * (1 / trials + test_to_training_ratio))
    t = differences.mean() / standard_error
    return float(2 * stats.t.sf(abs(t), trials - 1))


def paper_cnn(
    labelled: LabelledCrops,
    trainings: Sequence[NDArray[np.bool_]],
    tests: Sequence[NDArray[np.bool_]],
    progress: Progress = silent,
    *,
    grey: bool = False,
    epochs: int = EPOCHS,
) -> list[Trial]:
    """Train the paper's CNN anew on each of `trainings`, and try it on its `tests`.

    Each training and each test has a boolean for every crop.
    """
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder) / "crops.npz"
        np.savez(
            data,
            crops=labelled.crops(progress),
            labels=labelled.labels,
            trainings=trainings,
            tests=tests,
        )
        arguments = {
            "data": data,
            "grey": grey,
            "epochs": epochs,
            "seed": labelled.study.protocol.seed,
        }
        trials = run_job(
            "napari_dental.networks.smile_experiment_job:train", arguments, progress
        )
    return [Trial(**trial) for trial in trials]


def stored_experiments(labelled: LabelledCrops) -> Records[SmileExperiment]:
    """The experiments that were run on the labels as they stand."""
    return labelled.result("smile experiment").records(SmileExperiment)


def run_experiment(
    study: Study,
    progress: Progress = silent,
    *,
    grey: bool = False,
    epochs: int = EPOCHS,
) -> SmileExperiment:
    """Train on real crops, generated ones and both, unless that is already stored.

    In each trial, all three are tested on the same fifth of the real crops.
    """
    labelled = LabelledCrops.of(study, progress)
    # The number keeps it from replacing an experiment of format 1, which had one copy.
    name = f"grey{COPIES}" if grey else f"colour{COPIES}"
    stored = stored_experiments(labelled).get(name)
    if stored and stored.epochs == epochs:
        return stored
    labels = np.array(labelled.labels)
    generated = labelled.generated
    if len(set(labels[generated])) < 2:
        raise UserError(
            f"{study.folder.name} needs labelled generated photos of both classes for "
            "this; add some, marked as generated."
        )
    seed = study.protocol.seed
    held_out = [labelled.folds(seed + trial) == 0 for trial in range(TRIALS)]
    tests = [fifth & ~generated for fifth in held_out]
    sources = {
        "real only": ~generated,
        "generated only": generated,
        "both": np.ones_like(generated),
    }
    trainings = []
    for in_source in sources.values():
        for fifth in held_out:
            trainings.append(in_source & ~fifth)
    every_trial = paper_cnn(
        labelled, trainings, tests * len(sources), progress, grey=grey, epochs=epochs
    )

    accuracies = {}
    curves = {}
    predictions = {}
    for number, source in enumerate(sources):
        trials = every_trial[number * TRIALS : (number + 1) * TRIALS]
        accuracies[source] = [
            trial.accuracy(labels[test])
            for trial, test in zip(trials, tests, strict=True)
        ]
        curves[source] = _mean_curves(trials)
        predictions[source] = _pooled(labelled, trials, tests)
    commonest = np.bincount(labels[~generated]).argmax()
    experiment = SmileExperiment(
        accuracies=accuracies,
        grey=grey,
        epochs=epochs,
        copies=COPIES,
        chance=[float(np.mean(labels[test] == commonest)) for test in tests],
        curves=curves,
        predictions=predictions,
    )
    stored_experiments(labelled).put(name, experiment)
    return experiment


def _mean_curves(trials: list[Trial]) -> dict[str, list[float]]:
    means = {}
    for measure in trials[0].curves:
        by_trial = [trial.curves[measure] for trial in trials]
        means[measure] = np.mean(by_trial, axis=0).round(4).tolist()
    return means


def _pooled(
    labelled: LabelledCrops, trials: list[Trial], tests: list[NDArray[np.bool_]]
) -> Predictions:
    """The trials' answers in one list, which holds a crop as often as it was tested."""
    rows = np.concatenate([np.flatnonzero(test) for test in tests])
    return Predictions.from_scores(
        CLASSES,
        [labelled.photos[row].id for row in rows],
        [labelled.labels[row] for row in rows],
        np.concatenate([trial.scores for trial in trials]),
    )

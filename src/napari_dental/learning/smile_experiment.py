"""The experiment of Baidachna et al.: does their CNN learn best from real crops, generated ones, or both?"""

import tempfile
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from napari_dental.errors import UserError
from napari_dental.frozen import Frozen
from napari_dental.learning.smile_training import FOLDS, Labelled
from napari_dental.learning.worker import run_job
from napari_dental.progress import Progress, silent
from napari_dental.study import Study
from napari_dental.study.files import Records

TRIALS, EPOCHS = 10, 150
PROMPTS = {
    "gummy": "frontal portrait of a person smiling, three millimeters between the teeth and the upper lip",
    "normal": "frontal portrait of a person smiling",
}


class Difference(NamedTuple):
    between: str
    mean: float
    p: float | None
    """None where every trial gave the same difference."""


class Experiment(Frozen):
    accuracies: dict[str, list[float]]
    """In each trial, by what the CNN was trained on."""
    grey: bool
    epochs: int

    def differences(self) -> list[Difference]:
        pairs = combinations(reversed(self.accuracies.items()), 2)
        return [
            Difference(
                f"{one} – {other}", float(np.mean(gains)), corrected_t_test(gains)
            )
            for (one, ours), (other, theirs) in pairs
            for gains in [np.subtract(ours, theirs)]
        ]


def corrected_t_test(differences: NDArray[np.float64]) -> float | None:
    """Nadeau and Bengio's two-sided p, which allows for trials whose training crops overlap."""
    trials, variance = len(differences), differences.var(ddof=1)
    if variance < 1e-12:
        return None
    t = differences.mean() / np.sqrt(variance * (1 / trials + 1 / (FOLDS - 1)))
    return float(2 * stats.t.sf(abs(t), trials - 1))


def paper_cnn(
    labelled: Labelled,
    trainings: Sequence[NDArray[np.bool_]],
    progress: Progress = silent,
    *,
    grey: bool = False,
    epochs: int = EPOCHS,
) -> NDArray[np.bool_]:
    """Train the paper's CNN anew on each choice of crops. Returns whether it is then right on each crop."""
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder) / "crops.npz"
        np.savez(
            data,
            crops=labelled.crops(progress),
            labels=labelled.labels,
            trainings=trainings,
        )
        job = {
            "data": data,
            "grey": grey,
            "epochs": epochs,
            "seed": labelled.study.protocol.seed,
        }
        return np.equal(
            run_job("napari_dental.learning.smile_job:fit", job, progress),
            labelled.labels,
        )


def stored_experiments(labelled: Labelled) -> Records[Experiment]:
    """Those on the labels as they stand, under "colour" and "grey"."""
    return labelled.result("smile experiment").records(Experiment)


def run_experiment(
    study: Study,
    progress: Progress = silent,
    *,
    grey: bool = False,
    epochs: int = EPOCHS,
) -> Experiment:
    """In each trial, all three are tested on the same fifth of the real crops."""
    labelled, name = Labelled.of(study, progress), "grey" if grey else "colour"
    if (stored := stored_experiments(labelled).get(name)) and stored.epochs == epochs:
        return stored
    generated = labelled.generated
    if len(set(np.compress(generated, labelled.labels))) < 2:
        raise UserError(
            f"{study.folder.name} needs labelled generated photos of both classes for this; add some, "
            "marked as generated."
        )
    held = [labelled.folds(study.protocol.seed + trial) == 0 for trial in range(TRIALS)]
    sources = {
        "real only": ~generated,
        "generated only": generated,
        "both": np.ones_like(generated),
    }
    trainings = [among & ~fifth for among in sources.values() for fifth in held]
    right = paper_cnn(labelled, trainings, progress, grey=grey, epochs=epochs)
    accuracies = right.reshape(len(sources), TRIALS, -1).mean(
        2, where=np.array(held) & ~generated
    )
    experiment = Experiment(
        accuracies=dict(zip(sources, accuracies.tolist(), strict=True)),
        grey=grey,
        epochs=epochs,
    )
    stored_experiments(labelled).put(name, experiment)
    return experiment

"""Cross-validation by patient, with all tuning kept inside the training folds."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from napari_dental.learning.classifiers import Classifier, Grades, Scorer, Table
from napari_dental.learning.descriptions import Teeth
from napari_dental.progress import Progress, track

BLOCKS = 4
SHUFFLES = 5


@dataclass(frozen=True)
class Validated:
    scores: Table
    """Each tooth's, from a model that never saw its patient."""
    promise: NDArray[np.float64]
    """For each tooth, that model's balanced accuracy as estimated within its own training folds."""
    importance: dict[str, float]
    """The balanced accuracy that is lost when a group of features is shuffled."""
    setting: float
    """The one to use when training on every tooth."""


def cross_validate(
    classifier: Classifier,
    teeth: Teeth,
    folds: NDArray[np.intp],
    seed: int,
    progress: Progress,
    doing: str,
) -> Validated:
    columns = classifier.columns(teeth.group_sizes)
    x, y, classes = (
        classifier.table(teeth.descriptions, columns),
        np.array(teeth.grades),
        len(teeth.classes),
    )

    def fit(rows: NDArray[np.bool_], setting: float) -> Scorer:
        return classifier.fit(x[rows], y[rows], columns, classes, setting, seed)

    # Folds are gathered into blocks. A model trained without two blocks is an inner fold of both, so that
    # tuning for ten folds takes six fits and not thirty, and never touches the block of the fold under test.
    blocks, number = folds % BLOCKS, min(int(folds.max()) + 1, BLOCKS)
    inner = np.zeros((len(classifier.settings), number, len(y)), int)
    for one, other in track(
        list(combinations(range(number), 2)), progress, f"{doing}, tuning"
    ):
        held = (blocks == one) | (blocks == other)
        for guesses, setting in zip(inner, classifier.settings, strict=True):
            said = fit(~held, setting)(x[held]).argmax(1)
            guesses[np.where(blocks[held] == one, other, one), held] = said
    promise = np.array(
        [
            [_balanced(y[blocks != b], guesses[b, blocks != b]) for b in range(number)]
            for guesses in inner
        ]
    )

    groups = list(dict.fromkeys(columns))
    copies = np.stack(
        [
            x,
            *(
                copy
                for group in groups
                for copy in _shuffled(x, np.equal(columns, group), seed)
            ),
        ]
    )
    scores = np.zeros((len(copies), len(y), classes))
    for fold in track(range(folds.max() + 1), progress, doing):
        held = folds == fold
        scorer = fit(~held, classifier.settings[promise[:, fold % BLOCKS].argmax()])
        scores[:, held] = scorer(copies[:, held].reshape(-1, x.shape[1])).reshape(
            len(copies), -1, classes
        )
    intact, *spoilt = (_balanced(y, each.argmax(1)) for each in scores)
    lost = intact - np.reshape(spoilt, (-1, SHUFFLES)).mean(1)
    return Validated(
        scores=scores[0],
        promise=promise.max(0)[blocks],
        importance=dict(zip(groups, lost.tolist(), strict=True)),
        setting=classifier.settings[promise.mean(1).argmax()],
    )


def _shuffled(x: Table, columns: NDArray[np.bool_], seed: int) -> list[Table]:
    """Copies in which the teeth that have a lesion have exchanged some columns."""
    rng, rows = np.random.default_rng(seed), np.flatnonzero(~np.isnan(x[:, 0]))
    copies = [x.copy() for _ in range(SHUFFLES)]
    for copy in copies:
        copy[rows[:, None], columns] = x[rng.permutation(rows)[:, None], columns]
    return copies


def _balanced(truth: Grades, predicted: Grades) -> float:
    return float(
        np.mean(
            [np.mean(predicted[truth == grade] == grade) for grade in np.unique(truth)]
        )
    )

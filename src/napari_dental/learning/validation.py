"""Cross-validation by patient, with all tuning kept inside the training folds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.inspection import permutation_importance
from sklearn.model_selection import GridSearchCV, PredefinedSplit

from napari_dental.learning.classifiers import (
    METHODS,
    Grades,
    Table,
    ToothClassifier,
    balancing_weights,
    has_lesion,
)
from napari_dental.learning.descriptions import Description, Teeth
from napari_dental.metrics.folds import assign_folds, patients_by_grade
from napari_dental.progress import Progress, track

BLOCKS = 3
"""The folds are gathered into blocks, and those of a block share one search, on the
teeth outside it. A search for each of ten folds would take three times as long."""
INNER_FOLDS = 2
SHUFFLES = 5

Rows = NDArray[np.intp]


class InnerFolds(NamedTuple):
    """The teeth that one search may use, and the inner fold of each."""

    rows: Rows
    folds: NDArray[np.intp]


@dataclass(frozen=True)
class Splits:
    """How the teeth are divided, which is the same for every classifier."""

    folds: NDArray[np.intp]
    """The fold in which each tooth is tested."""
    training: list[Rows]
    """For each fold, the teeth that its model learns from."""
    inner: list[InnerFolds]
    """For each block. Empty where there are too few patients to tune on."""

    @classmethod
    def of(cls, teeth: Teeth, count: int, seed: int, *, undersample: bool) -> Self:
        """With `undersample`, each fold learns from its own draw of equal classes."""
        grades = np.array(teeth.grades)
        folds = assign_folds(teeth.grades, teeth.units, count, seed)
        training = [np.flatnonzero(folds != fold) for fold in range(count)]
        if undersample:
            rng = np.random.default_rng(seed)
            training = [rows[undersampled(grades[rows], rng)] for rows in training]
        return cls(folds, training, _inner_folds(teeth, folds, seed))


def undersampled(grades: Grades, rng: np.random.Generator) -> Rows:
    """The teeth left when each class is cut at random to the smallest's size."""
    classes = [np.flatnonzero(grades == grade) for grade in np.unique(grades)]
    size = min(len(rows) for rows in classes)
    kept = [rng.choice(rows, size, replace=False) for rows in classes]
    return np.sort(np.concatenate(kept))


def _inner_folds(teeth: Teeth, folds: NDArray[np.intp], seed: int) -> list[InnerFolds]:
    blocks = folds % BLOCKS
    inner = []
    for block in np.unique(blocks):
        rows = np.flatnonzero(blocks != block)
        grades = [teeth.grades[row] for row in rows]
        units = [teeth.units[row] for row in rows]
        patients = patients_by_grade(grades, units)
        if any(patients[grade] < INNER_FOLDS for grade in set(teeth.grades)):
            return []
        inner.append(InnerFolds(rows, assign_folds(grades, units, INNER_FOLDS, seed)))
    return inner


@dataclass(frozen=True)
class Validated:
    """A model for each fold, which has seen none of that fold's patients."""

    models: list[ToothClassifier]
    inner_accuracies: list[float]
    """Each model's balanced accuracy within its own training folds; 0 if not tuned."""
    setting: float
    """The one to use when training on every tooth."""

    def scores(
        self, descriptions: Sequence[Description], folds: NDArray[np.intp]
    ) -> Table:
        """Each tooth's scores, from the model of its fold."""
        scores = np.zeros((len(folds), self.models[0].class_count))
        for fold, model in enumerate(self.models):
            rows = np.flatnonzero(folds == fold).tolist()
            table = model.table([descriptions[row] for row in rows])
            scores[rows] = model.predict_proba(table)
        return scores


def cross_validate(
    method: str, teeth: Teeth, splits: Splits, seed: int, progress: Progress, doing: str
) -> Validated:
    """Tune and fit one of `METHODS` for each fold."""
    settings = METHODS[method].settings
    classifier = ToothClassifier(
        method, settings[0], teeth.group_sizes, len(teeth.classes), seed
    )
    table = classifier.table(teeth.descriptions)
    grades = np.array(teeth.grades)

    accuracies = np.zeros((len(splits.inner) or BLOCKS, len(settings)))
    for block, inner in enumerate(track(splits.inner, progress, f"{doing}, tuning")):
        search = GridSearchCV(
            classifier,
            {"setting": METHODS[method].quicker_settings or settings},
            cv=PredefinedSplit(inner.folds),
            refit=False,
            error_score="raise",
        )
        search.fit(table[inner.rows], grades[inner.rows])
        accuracies[block] = search.cv_results_["mean_test_score"]

    models = []
    inner_accuracies = []
    for fold, rows in enumerate(track(splits.training, progress, doing)):
        by_setting = accuracies[fold % BLOCKS]
        model = clone(classifier).set_params(setting=settings[by_setting.argmax()])
        models.append(model.fit(table[rows], grades[rows]))
        inner_accuracies.append(float(by_setting.max()))
    overall = settings[accuracies.mean(axis=0).argmax()]
    return Validated(models, inner_accuracies, overall)


def choose_in_each_fold(candidates: Mapping[str, Validated]) -> Validated:
    """In each fold, the model that did best within the training folds."""
    runs = list(candidates.values())
    accuracies = np.array([run.inner_accuracies for run in runs])
    winners = accuracies.argmax(axis=0)
    return Validated(
        models=[runs[winner].models[fold] for fold, winner in enumerate(winners)],
        inner_accuracies=accuracies.max(axis=0).tolist(),
        setting=candidates[best_overall(candidates)].setting,
    )


def best_overall(candidates: Mapping[str, Validated]) -> str:
    """The one that did best within the training folds, on average."""
    return max(candidates, key=lambda name: np.mean(candidates[name].inner_accuracies))


def importance(
    run: Validated, teeth: Teeth, folds: NDArray[np.intp], seed: int
) -> dict[str, float]:
    """The out-of-fold balanced accuracy that is lost when a group is shuffled."""
    classifier = run.models[0]
    if not classifier.groups:
        return {}
    table = classifier.table(teeth.descriptions)
    grades = np.array(teeth.grades)
    # scikit-learn shuffles single columns, and a call to predict costs far more than
    # its rows do. So it shuffles one column, once: for several copies of each tooth,
    # the donor from which a group of features is to be read.
    rows = np.tile(np.flatnonzero(has_lesion(table)), SHUFFLES)
    weights = balancing_weights(grades)[rows] / SHUFFLES
    intact = run.scores(teeth.descriptions, folds).argmax(axis=1)[rows]
    in_group = np.equal.outer(classifier.groups, classifier.columns)

    def accuracies(_: ToothClassifier, donors: Rows, truth: Grades) -> dict[str, float]:
        """For each group, the balanced accuracy that the teeth earn with it donated."""
        right = np.tile(intact == truth, (len(in_group), 1))
        changed = donors[:, 0] != rows
        for fold, model in enumerate(run.models):
            tested = changed & (folds[rows] == fold)
            own = table[rows[tested]]
            donated = table[donors[tested, 0]]
            mixed = np.vstack([np.where(group, donated, own) for group in in_group])
            predicted = model.predict(mixed).reshape(len(in_group), len(own))
            right[:, tested] = predicted == truth[tested]
        return dict(zip(classifier.groups, right @ weights, strict=True))

    by_group = permutation_importance(
        classifier,
        rows[:, None],
        grades[rows],
        scoring=accuracies,
        n_repeats=1,
        random_state=seed % 2**32,
    )
    return {name: float(lost.importances_mean[0]) for name, lost in by_group.items()}

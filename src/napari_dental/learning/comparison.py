"""Every classifier on the same teeth and the same folds."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from sklearn import config_context
from threadpoolctl import threadpool_limits

from napari_dental.caries.predictions import Metrics, Predictions
from napari_dental.errors import UserError
from napari_dental.estimate import Bootstrap
from napari_dental.frozen import Frozen
from napari_dental.learning.classifiers import CLASSIFIERS, PAPERS
from napari_dental.learning.descriptions import Teeth
from napari_dental.learning.folds import assign_folds, rarest_grade
from napari_dental.learning.validation import cross_validate
from napari_dental.progress import Progress
from napari_dental.study import Protocol
from napari_dental.wording import count

TITLES = {
    "svm": "SVM",
    "rf": "Random forest",
    "knn": "Nearest neighbours",
    "gbt": "Boosted trees",
    "lr": "Logistic regression",
    "rich": "Richer features",
    "chosen": "Best in training",
    "paper": "Paper's pipeline",
    "majority": "Majority class",
}


class TooFewTeeth(UserError):
    """The grades at hand cannot be cross-validated."""


class Model(Frozen):
    """How one classifier did on teeth that it had not seen."""

    predictions: Predictions
    metrics: Metrics
    importance: dict[str, float] = Field(default_factory=dict)

    @property
    def errors(self) -> int:
        return len(self.predictions.truth) - int(self.predictions.matrix().trace())


class Judge:
    """Turns scores for some teeth into a `Model`."""

    def __init__(self, teeth: Teeth, protocol: Protocol) -> None:
        self._teeth, self._bootstrap = teeth, Bootstrap(teeth.units, protocol.seed)
        present = {teeth.classes[grade]: grade for grade in teeth.grades}
        self.positive = present.get(protocol.positive_class, max(teeth.grades))

    def __call__(self, scores: NDArray[np.float64]) -> Model:
        said = Predictions.from_scores(
            self._teeth.classes, self._teeth.photos, self._teeth.grades, scores
        )
        return Model(
            predictions=said, metrics=Metrics.of(said, self.positive, self._bootstrap)
        )


class Comparison(Frozen):
    models: dict[str, Model]
    """In the order of `TITLES`."""
    folds: int
    positive: int
    best: tuple[str, float]
    """The classifier that the training folds favour overall, and its setting."""
    notes: list[str]

    @property
    def positive_class(self) -> str:
        return self.classes[self.positive]

    @property
    def classes(self) -> tuple[str, ...]:
        return self.models["majority"].predictions.classes

    @property
    def by_title(self) -> dict[str, Model]:
        return {TITLES[name]: model for name, model in self.models.items()}


def possible_folds(teeth: Teeth, wanted: int) -> tuple[int, list[str]]:
    """As many folds as have a patient of each class, with a note if those are fewer than `wanted`."""
    if len(set(teeth.grades)) < 2:
        only = (
            f"every tooth is graded {teeth.classes[teeth.grades[0]]}"
            if teeth.grades
            else "no tooth is graded"
        )
        raise TooFewTeeth(
            f"Classifiers need teeth of two classes, but {only}; add and read more photos."
        )
    grade, patients = rarest_grade(teeth.grades, teeth.units)
    reason = f"the class '{teeth.classes[grade]}' has only {count(patients, 'patient')}"
    if patients < 2:
        raise TooFewTeeth(
            f"Cross-validation needs two patients in each class, but {reason}; read more photos."
        )
    return min(wanted, patients), [
        f"{patients} folds instead of {wanted}, as {reason}."
    ] * (patients < wanted)


@threadpool_limits.wrap(1)  # on tables this small, threads only wait for one another
def compare(
    teeth: Teeth, protocol: Protocol, progress: Progress, paper: Teeth | None = None
) -> Comparison:
    """`paper` holds the same teeth as the threshold detector sees them."""
    number, notes = possible_folds(teeth, protocol.folds)
    folds, judge = (
        assign_folds(teeth.grades, teeth.units, number, protocol.seed),
        Judge(teeth, protocol),
    )
    runs = {name: (classifier, teeth) for name, classifier in CLASSIFIERS.items()}
    if paper:
        runs["paper"] = PAPERS, paper
    with config_context(
        assume_finite=True, skip_parameter_validation=True
    ):  # checks cost more than fits
        done = {
            name: cross_validate(
                classifier, table, folds, protocol.seed, progress, TITLES[name]
            )
            for name, (classifier, table) in runs.items()
        }
    models = {
        name: judge(run.scores).but(importance=run.importance)
        for name, run in done.items()
    }
    promise = np.array([done[name].promise for name in CLASSIFIERS])
    scores = np.array([done[name].scores for name in CLASSIFIERS])
    models["chosen"] = judge(scores[promise.argmax(0), np.arange(len(folds))])
    commonest = np.full(len(folds), np.bincount(teeth.grades).argmax())
    models["majority"] = judge(np.eye(len(teeth.classes))[commonest])
    best = list(CLASSIFIERS)[promise.mean(1).argmax()]
    return Comparison(
        models={name: models[name] for name in TITLES if name in models},
        folds=number,
        positive=judge.positive,
        best=(best, done[best].setting),
        notes=notes,
    )

"""Every classifier on the same teeth and the same folds."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from sklearn import config_context
from threadpoolctl import threadpool_limits

from napari_dental.caries.detection import Detection
from napari_dental.core.estimate import Bootstrap
from napari_dental.core.frozen import Frozen
from napari_dental.core.wording import count
from napari_dental.errors import UserError
from napari_dental.learning import validation
from napari_dental.learning.classifiers import CANDIDATES, Grades, Table
from napari_dental.learning.descriptions import Description, Teeth
from napari_dental.learning.disputes import accuracy_range
from napari_dental.metrics.folds import rarest_grade
from napari_dental.metrics.headline import Range
from napari_dental.metrics.predictions import Metrics, Predictions
from napari_dental.progress import Progress
from napari_dental.study import Protocol

TITLES = {
    "svm": "SVM",
    "rf": "Random forest",
    "knn": "Nearest neighbours",
    "gbt": "Boosted trees",
    "lr": "Logistic regression",
    "rich": "Richer features",
    "chosen": "Automatic choice",
    "detector": "Detector alone",
    "paper": "Paper's pipeline",
    "majority": "Majority class",
}
HEADLINE = ("chosen", "detector", "paper", "majority")
"""Those that the summary quotes."""
DRAWS = 101
"""Of equal classes, as published. An odd number has a middle one."""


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


class Answers(NamedTuple):
    """What one method says of some teeth."""

    scores: Table
    predicted: Grades
    """A class for each tooth, or the number of classes where no tooth was found."""


class Judge:
    """Turns scores for some teeth into a `Model`."""

    def __init__(self, teeth: Teeth, protocol: Protocol) -> None:
        self._teeth, self._bootstrap = teeth, Bootstrap(teeth.units, protocol.seed)
        present = {teeth.classes[grade]: grade for grade in teeth.grades}
        self.positive = present.get(protocol.positive_class, max(teeth.grades))

    def __call__(self, scores: Table, predicted: Grades | None = None) -> Model:
        """Unless it is given, the predicted class is that of the highest score."""
        if predicted is None:
            predicted = scores.argmax(axis=1)
        said = Predictions(
            classes=self._teeth.classes,
            photos=self._teeth.photos,
            truth=self._teeth.grades,
            predicted=predicted.tolist(),
            scores=scores.tolist(),
        )
        return Model(
            predictions=said, metrics=Metrics.of(said, self.positive, self._bootstrap)
        )


class Spread(Frozen):
    """A classifier's accuracy over the random draws of equal classes."""

    draws: int
    lowest: float
    median: float
    highest: float
    mean: float
    standard_deviation: float


class ClassifierComparison(Frozen):
    models: dict[str, Model]
    """In the order of `TITLES`."""
    folds: int
    positive: int
    best: tuple[str, float]
    """The classifier that the training folds favour overall, and its setting."""
    tuned: bool
    """False where the training folds had too few patients to tune or choose on."""
    notes: list[str]
    disputed: int = 0
    """End to end: the teeth that are in `ranges`, and not in `models`."""
    ranges: dict[str, Range] = Field(default_factory=dict)
    """End to end: the balanced accuracy of those in `HEADLINE`, disputes included."""
    spreads: dict[str, Spread] = Field(default_factory=dict)
    """As published. Each of `models` is that classifier's median draw."""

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


class Evidence(NamedTuple):
    """What the methods are given of some teeth."""

    descriptions: Sequence[Description]
    by_threshold: Sequence[Description] | None = None
    """As the threshold detector sees them, if the paper's pipeline takes part."""
    detections: Sequence[Detection] | None = None
    """If the detector's own grade takes part."""


class Disputed(NamedTuple):
    """Teeth whose grade the panel has yet to settle. Nothing learns from them."""

    units: list[str]
    possible_grades: list[list[int]]
    evidence: Evidence


def compare_end_to_end(
    teeth: Teeth,
    evidence: Evidence,
    disputed: Disputed,
    protocol: Protocol,
    progress: Progress,
) -> ClassifierComparison:
    """Score every method on all of `teeth`."""
    with _quick_on_small_tables():
        trained = _Trained(teeth, evidence, protocol, progress, undersample=False)
        answers = trained.answers(evidence, trained.splits.folds)
        on_disputed = trained.answers(
            disputed.evidence, trained.folds_of(disputed.units)
        )
        judge = Judge(teeth, protocol)
        comparison = trained.comparison(
            {name: judge(*said) for name, said in answers.items()}, judge.positive
        )
    possible_grades = [[grade] for grade in teeth.grades] + disputed.possible_grades
    bootstrap = Bootstrap(teeth.units + disputed.units, protocol.seed)
    ranges = {}
    for name in HEADLINE:
        if name in answers:
            predicted = [*answers[name].predicted, *on_disputed[name].predicted]
            ranges[name] = accuracy_range(possible_grades, predicted, bootstrap)
    return comparison.with_changes(ranges=ranges, disputed=len(disputed.units))


def compare_as_published(
    teeth: Teeth, evidence: Evidence, protocol: Protocol, progress: Progress
) -> ClassifierComparison:
    """Train and score on equal classes, to which the larger is cut at random.

    Each fold learns from a draw of its own, and the answers are scored on many draws.
    """
    with _quick_on_small_tables():
        trained = _Trained(teeth, evidence, protocol, progress, undersample=True)
        grades = np.array(teeth.grades)
        rng = np.random.default_rng(protocol.seed)
        already_equal = len(set(np.bincount(grades))) == 1
        draw_count = 1 if already_equal else DRAWS
        draws = np.array(
            [validation.undersampled(grades, rng) for _ in range(draw_count)]
        )
        models = {}
        spreads = {}
        for name, said in trained.answers(evidence, trained.splits.folds).items():
            accuracies = (said.predicted == grades)[draws].mean(axis=1)
            rows = draws[np.argsort(accuracies, kind="stable")[draw_count // 2]]
            judge = Judge(teeth.only(rows.tolist()), protocol)
            models[name] = judge(said.scores[rows], said.predicted[rows])
            spreads[name] = Spread(
                draws=draw_count,
                lowest=accuracies.min(),
                median=float(np.median(accuracies)),
                highest=accuracies.max(),
                mean=accuracies.mean(),
                standard_deviation=accuracies.std(),
            )
        return trained.comparison(models, judge.positive).with_changes(spreads=spreads)


@contextmanager
def _quick_on_small_tables() -> Iterator[None]:
    """Here threads only wait for one another, and checks cost more than fits."""
    with (
        threadpool_limits(1),
        config_context(assume_finite=True, skip_parameter_validation=True),
    ):
        yield


class _Trained:
    """Every method's models, one for each fold."""

    def __init__(
        self,
        teeth: Teeth,
        evidence: Evidence,
        protocol: Protocol,
        progress: Progress,
        *,
        undersample: bool,
    ) -> None:
        fold_count, self._notes = possible_folds(teeth, protocol.folds)
        seed = protocol.seed
        self.splits = validation.Splits.of(
            teeth, fold_count, seed, undersample=undersample
        )
        self._teeth = teeth
        self._commonest = 0 if undersample else np.bincount(teeth.grades).argmax()
        tables = dict.fromkeys(CANDIDATES, teeth)
        if evidence.by_threshold is not None:
            tables["paper"] = teeth.with_changes(descriptions=evidence.by_threshold)
        self._runs = {}
        self._importances = {}
        for name, table in tables.items():
            run = validation.cross_validate(
                name, table, self.splits, seed, progress, TITLES[name]
            )
            self._runs[name] = run
            self._importances[name] = validation.importance(
                run, table, self.splits.folds, seed
            )
        candidates = {name: self._runs[name] for name in CANDIDATES}
        self._best = validation.best_overall(candidates)
        self._runs["chosen"] = validation.choose_in_each_fold(candidates)

    def folds_of(self, units: list[str]) -> NDArray[np.intp]:
        """For further teeth, folds whose models have never seen their patients."""
        fold_of = dict(zip(self._teeth.units, self.splits.folds, strict=True))
        fold_count = len(self.splits.training)
        folds = [fold_of.get(unit, row % fold_count) for row, unit in enumerate(units)]
        return np.array(folds, np.intp)

    def answers(
        self, evidence: Evidence, folds: NDArray[np.intp]
    ) -> dict[str, Answers]:
        """By method, in the order of `TITLES`."""
        class_count = len(self._teeth.classes)
        said = {}
        for name, run in self._runs.items():
            descriptions = evidence.descriptions
            if name == "paper" and evidence.by_threshold is not None:
                descriptions = evidence.by_threshold
            scores = run.scores(descriptions, folds)
            answered = np.array([each.answered for each in descriptions], bool)
            scores[~answered] = 0
            predicted = np.where(answered, scores.argmax(axis=1), class_count)
            said[name] = Answers(scores, predicted)
        if evidence.detections is not None:
            said["detector"] = _own_grades(evidence.detections, self._teeth.classes)
        commonest = np.full(len(folds), self._commonest)
        said["majority"] = Answers(np.eye(class_count)[commonest], commonest)
        return {name: said[name] for name in TITLES if name in said}

    def comparison(
        self, models: dict[str, Model], positive: int
    ) -> ClassifierComparison:
        notes = list(self._notes)
        if not self.splits.inner:
            notes.append(
                "Nothing was tuned, as the training folds hold too few patients of "
                "some class: each classifier has its default setting, and the "
                f"automatic choice is always '{TITLES[self._best]}'."
            )
        return ClassifierComparison(
            models={
                name: model.with_changes(importance=self._importances.get(name, {}))
                for name, model in models.items()
            },
            folds=len(self.splits.training),
            positive=positive,
            best=(self._best, self._runs[self._best].setting),
            tuned=bool(self.splits.inner),
            notes=notes,
        )


_CLASS_OF_DETECTORS_GRADE = {
    ("sound", "non-cavitated", "cavitated"): (0, 1, 2),
    ("sound", "caries"): (0, 1, 1),
    # As published, every tooth has a lesion.
    ("non-cavitated", "cavitated"): (0, 0, 1),
}


def _own_grades(detections: Sequence[Detection], classes: tuple[str, ...]) -> Answers:
    """The grades that the detector gives by itself, with no classifier."""
    class_of = _CLASS_OF_DETECTORS_GRADE[classes]
    scores = np.zeros((len(detections), len(classes)))
    predicted = np.full(len(detections), len(classes))
    for row, detection in enumerate(detections):
        if detection.grade is None:
            continue
        predicted[row] = class_of[detection.grade]
        if detection.probabilities:
            scores[row] = np.bincount(class_of, detection.probabilities)
        else:
            scores[row, predicted[row]] = 1
    return Answers(scores, predicted)

"""A method's predictions beside the reference, and the metrics that follow."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from napari_dental.core.estimate import Bootstrap, Estimate, Weights
from napari_dental.core.frozen import Frozen
from napari_dental.core.intervals import auc_score_interval

MOST_LONG_HEADINGS = 4


class Predictions(Frozen):
    """The cases of one confusion matrix. A class is a position in `classes`."""

    classes: tuple[str, ...]
    photos: list[str]
    truth: list[int]
    predicted: list[int]
    """A class, or `no_answer`."""
    scores: list[list[float]]
    """How strongly each photo was held to be of each class, from 0 to 1."""

    @classmethod
    def from_scores(
        cls,
        classes: tuple[str, ...],
        photos: list[str],
        truth: list[int],
        scores: NDArray[np.float64],
    ) -> Self:
        """Predict the class with the highest of `scores`, shaped (photos, classes)."""
        predicted = scores.argmax(axis=1).tolist()
        return cls(
            classes=classes,
            photos=photos,
            truth=truth,
            predicted=predicted,
            scores=scores.tolist(),
        )

    @property
    def no_answer(self) -> int:
        """What stands in `predicted` where the method failed to answer."""
        return len(self.classes)

    @property
    def unanswered(self) -> int:
        """On how many photos the method failed to answer."""
        return self.predicted.count(self.no_answer)

    @property
    def columns(self) -> list[str]:
        """The heading of each of the matrix's columns."""
        called = [f"Called {name}" for name in self.classes]
        if self.no_answer in self.predicted:
            return [*called, "No answer"]
        return called

    @property
    def short_columns(self) -> list[str]:
        """The same, without "Called" where there are too many for it to fit."""
        if len(self.classes) <= MOST_LONG_HEADINGS:
            return self.columns
        return [*self.classes, *self.columns[len(self.classes) :]]

    def none_in_column(self, predicted: int) -> str:
        """Why a figure on the photos of this class's column is undefined."""
        return f"none was called {self.classes[predicted]}"

    def is_right(self, truth: int, predicted: int) -> bool:
        """Whether this cell of the matrix holds correct answers."""
        return truth == predicted

    def matrix(self) -> NDArray[np.int64]:
        """Counts, with a row for each true class and a column for each of `columns`."""
        counts = np.zeros((len(self.classes), len(self.columns)), np.int64)
        np.add.at(counts, (np.array(self.truth, int), np.array(self.predicted, int)), 1)
        return counts

    def cell(self, truth: int, predicted: int) -> list[str]:
        """The photos of one cell, the most confident first."""
        confidence = {}
        for case, photo in enumerate(self.photos):
            if self.truth[case] == truth and self.predicted[case] == predicted:
                scores = self.scores[case]
                has_a_score = predicted < len(scores)  # `no_answer` has none
                confidence[photo] = scores[predicted] if has_a_score else 0
        return sorted(confidence, key=lambda photo: (-confidence[photo], photo))

    def score_of(self, grade: int) -> NDArray[np.float64]:
        """Each photo's score for one class."""
        return np.array([scores[grade] for scores in self.scores])

    def ranking_for(self, grade: int) -> NDArray[np.float64]:
        """Like `score_of`, but a failure to answer is as wrong as a score can be."""
        failed = np.array(self.predicted, int) == self.no_answer
        worst = np.where(np.array(self.truth, int) == grade, -1.0, 2.0)
        return np.where(failed, worst, self.score_of(grade))


class Metrics(Frozen):
    """How good some predictions are.

    All but the first two set one positive class against the rest.
    """

    accuracy: Estimate
    balanced_accuracy: Estimate
    recall: Estimate
    precision: Estimate
    """The positive predictive value."""
    f1: Estimate
    sensitivity: Estimate
    """Another name for recall. Duong et al. report both."""
    specificity: Estimate
    auc: Estimate

    @classmethod
    def of(cls, predictions: Predictions, positive: int, bootstrap: Bootstrap) -> Self:
        """`positive` is the position of the positive class in `predictions.classes`."""
        truth = np.array(predictions.truth, int)
        predicted = np.array(predictions.predicted, int)
        is_positive = truth == positive
        called = predicted == positive
        scores = predictions.ranking_for(positive)
        failed = predicted == predictions.no_answer
        called[failed] = ~is_positive[failed]

        name = predictions.classes[positive]
        no_positive = f"none has the reference “{name}”"
        none_called = predictions.none_in_column(positive)
        every_case = np.ones(len(truth), bool)
        proportion = bootstrap.proportion
        recall = proportion(called, is_positive, no_positive)
        jaccard = proportion(is_positive & called, is_positive | called, no_positive)
        return cls(
            accuracy=proportion(truth == predicted, every_case, "none was scored"),
            balanced_accuracy=bootstrap.balanced_accuracy(truth, predicted),
            recall=recall,
            precision=proportion(is_positive, called, none_called),
            f1=_f1(jaccard),
            sensitivity=recall,
            specificity=proportion(~called, ~is_positive, "none is of another class"),
            auc=_auc(is_positive, scores, bootstrap),
        )


def _f1(jaccard: Estimate) -> Estimate:
    """F1 from the Jaccard index, TP / (TP + FP + FN).

    That is a proportion, and F1 rises with it, so F1 takes over its interval.
    """

    def to_f1(index: float | None) -> float | None:
        return None if index is None else 2 * index / (1 + index)

    return jaccard.with_changes(
        value=to_f1(jaccard.value), low=to_f1(jaccard.low), high=to_f1(jaccard.high)
    )


def _auc(
    is_positive: NDArray[np.bool_], scores: NDArray[np.float64], bootstrap: Bootstrap
) -> Estimate:
    """The chance that a positive case outscores a negative one. A tie counts half."""
    positive_count = int(is_positive.sum())
    negative_count = len(scores) - positive_count
    if not positive_count or not negative_count:
        why = "it needs cases of the positive class and of another"
        return Estimate.undefined(why, len(scores))
    negatives = np.flatnonzero(~is_positive)
    negatives = negatives[np.argsort(scores[negatives])]
    # For each positive case, how many negative ones score less, and how many no more.
    lower = np.searchsorted(scores[negatives], scores[is_positive], "left")
    lower_or_tied = np.searchsorted(scores[negatives], scores[is_positive], "right")

    def statistic(weights: Weights) -> NDArray[np.float64]:
        # Column k is the weight of the k lowest negative cases, from k = 0.
        cumulative = np.pad(weights[:, negatives].cumsum(axis=1), ((0, 0), (1, 0)))
        outscored = (cumulative[:, lower] + cumulative[:, lower_or_tied]) / 2
        positive_weights = weights[:, is_positive]
        pairs = positive_weights.sum(axis=1) * cumulative[:, -1]
        return (positive_weights * outscored).sum(axis=1) / pairs

    auc = bootstrap.estimate(statistic, len(scores), "")
    if auc.value is None or auc.low is None or auc.high is None:
        return auc
    # Near 0 and 1 the resamples all agree, and their interval is too narrow.
    low, high = auc_score_interval(auc.value, positive_count, negative_count)
    return auc.with_changes(low=min(low, auc.low), high=max(high, auc.high))

"""What a method said of some teeth, beside the reference, and how good that is."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from napari_dental.core.estimate import Bootstrap, Estimate, Weights
from napari_dental.core.frozen import Frozen
from napari_dental.core.intervals import auc_score_interval


class Predictions(Frozen):
    """The cases of one confusion matrix. A class is a position in `classes`."""

    classes: tuple[str, ...]
    photos: list[str]
    truth: list[int]
    predicted: list[int]
    """A class, or `no_answer`."""
    scores: list[list[float]]
    """How strongly each tooth was held to be of each class, from 0 to 1."""

    @classmethod
    def from_scores(
        cls,
        classes: tuple[str, ...],
        photos: list[str],
        truth: list[int],
        scores: NDArray[np.float64],
    ) -> Self:
        predicted = scores.argmax(1).tolist()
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
    def columns(self) -> list[str]:
        """The heading of each of the matrix's columns."""
        called = [f"Called {name}" for name in self.classes]
        return [*called, "No answer"] if self.no_answer in self.predicted else called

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
        cases = zip(self.photos, self.truth, self.predicted, self.scores, strict=True)
        inside = [
            (-scores[said] if said < len(scores) else 0, id)
            for id, true, said, scores in cases
            if (true, said) == (truth, predicted)
        ]
        return [id for _, id in sorted(inside)]

    def score_of(self, grade: int) -> NDArray[np.float64]:
        return np.array([scores[grade] for scores in self.scores])


class Metrics(Frozen):
    """All but the first two set one positive class against the rest."""

    accuracy: Estimate
    balanced_accuracy: Estimate
    recall: Estimate
    precision: Estimate
    f1: Estimate
    sensitivity: Estimate
    """Another name for recall. Duong et al. report both."""
    specificity: Estimate
    auc: Estimate

    @classmethod
    def of(cls, predictions: Predictions, positive: int, bootstrap: Bootstrap) -> Self:
        truth, predicted = (
            np.array(predictions.truth, int),
            np.array(predictions.predicted, int),
        )
        name = predictions.classes[positive]
        has = truth == positive
        # A failure to answer counts as the wrong answer, given with certainty.
        failed = predicted == predictions.no_answer
        called = np.where(failed, ~has, predicted == positive)
        score = np.where(
            failed, np.where(has, -np.inf, np.inf), predictions.score_of(positive)
        )
        none_has = f"none is {name}" if name != "caries" else "none has caries"
        recall = bootstrap.proportion(called, has, none_has)
        return cls(
            accuracy=bootstrap.proportion(
                truth == predicted, np.ones_like(has), "none was scored"
            ),
            balanced_accuracy=bootstrap.balanced_accuracy(truth, predicted),
            recall=recall,
            precision=bootstrap.proportion(has, called, f"none was called {name}"),
            f1=_f1(bootstrap.proportion(has & called, has | called, none_has)),
            sensitivity=recall,
            specificity=bootstrap.proportion(~called, ~has, "none is of another class"),
            auc=_auc(has, score, bootstrap),
        )


def _f1(jaccard: Estimate) -> Estimate:
    """F1 rises with TP / (TP + FP + FN), which is a proportion, so it takes over that one's interval."""
    ends = {key: getattr(jaccard, key) for key in ("value", "low", "high")}
    return jaccard.with_changes(
        **{key: 2 * end / (1 + end) for key, end in ends.items() if end is not None}
    )


def _auc(
    positive: NDArray[np.bool_], score: NDArray[np.float64], bootstrap: Bootstrap
) -> Estimate:
    """The chance that a positive tooth outscores a negative one, with ties counting half."""
    if positive.all() or not positive.any():
        return Estimate.undefined(
            "it needs cases of the positive class and of another", len(score)
        )
    order = np.flatnonzero(~positive)[np.argsort(score[~positive])]
    below, up_to = (
        np.searchsorted(score[order], score[positive], side)
        for side in ("left", "right")
    )

    def statistic(weights: Weights) -> NDArray[np.float64]:
        negatives, positives = (
            np.pad(weights[:, order].cumsum(1), ((0, 0), (1, 0))),
            weights[:, positive],
        )
        beaten = (negatives[:, below] + negatives[:, up_to]) / 2
        return (positives * beaten).sum(1) / (positives.sum(1) * negatives[:, -1])

    auc = bootstrap.estimate(statistic, len(score), "")
    if auc.value is None or auc.low is None or auc.high is None:
        return auc
    # Near 0 and 1 the resamples all agree, and their interval is too narrow.
    low, high = auc_score_interval(
        auc.value, int(positive.sum()), int((~positive).sum())
    )
    return auc.with_changes(low=min(low, auc.low), high=max(high, auc.high))

"""What a method said of some teeth, beside the reference, and how good that is."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from napari_dental.estimate import Bootstrap, Estimate, Weights, wilson
from napari_dental.frozen import Frozen


class Predictions(Frozen):
    """The cases of one confusion matrix. A class is a position in `classes`."""

    classes: tuple[str, ...]
    photos: list[str]
    truth: list[int]
    predicted: list[int]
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

    def matrix(self) -> NDArray[np.int64]:
        """Counts, with a row for each true class and a column for each predicted one."""
        counts = np.zeros((len(self.classes),) * 2, np.int64)
        np.add.at(counts, (np.array(self.truth, int), np.array(self.predicted, int)), 1)
        return counts

    def cell(self, truth: int, predicted: int) -> list[str]:
        """The photos of one cell, the most confident first."""
        cases = zip(self.photos, self.truth, self.predicted, self.scores, strict=True)
        inside = [
            (-scores[said], id)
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
        name, has, called = (
            predictions.classes[positive],
            truth == positive,
            predicted == positive,
        )
        none_has = f"none is {name}" if name != "caries" else "none has caries"
        recall = bootstrap.proportion(called, has, none_has)
        return cls(
            accuracy=bootstrap.proportion(
                truth == predicted, np.ones_like(has), "none was scored"
            ),
            balanced_accuracy=_balanced_accuracy(truth, predicted, bootstrap),
            recall=recall,
            precision=bootstrap.proportion(has, called, f"none was called {name}"),
            f1=_f1(bootstrap.proportion(has & called, has | called, none_has)),
            sensitivity=recall,
            specificity=bootstrap.proportion(~called, ~has, "none is of another class"),
            auc=_auc(has, predictions.score_of(positive), bootstrap),
        )


def _balanced_accuracy(
    truth: NDArray[np.int64], predicted: NDArray[np.int64], bootstrap: Bootstrap
) -> Estimate:
    """The mean recall of the classes that occur."""
    members = (truth[:, None] == np.unique(truth)).astype(float)
    right = truth == predicted
    if members.shape[1] < 2:
        return Estimate.undefined("it needs cases of two classes", len(truth))
    if (
        right.all() or not right.any()
    ):  # every resample would agree, and the interval would have no width
        each = [wilson(int(size) * int(right[0]), int(size)) for size in members.sum(0)]
        low, high = np.array([(recall.low, recall.high) for recall in each]).mean(0)
        return Estimate(value=float(right[0]), low=low, high=high, n=len(truth))
    hits = members * right[:, None]
    return bootstrap.estimate(
        lambda weights: (weights @ hits / (weights @ members)).mean(1), len(truth), ""
    )


def _f1(jaccard: Estimate) -> Estimate:
    """F1 rises with TP / (TP + FP + FN), which is a proportion, so it takes over that one's interval."""
    ends = {key: getattr(jaccard, key) for key in ("value", "low", "high")}
    return jaccard.but(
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
    if auc.value in (0, 1):
        fewer = int(min(positive.sum(), (~positive).sum()))
        return wilson(fewer * int(auc.value or 0), fewer).but(n=auc.n)
    return auc

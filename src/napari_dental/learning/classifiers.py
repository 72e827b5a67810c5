"""The classifiers: the five of Duong et al., and one on richer features."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from napari_dental.caries.features import FIVE
from napari_dental.learning.descriptions import Description

Table = NDArray[np.float64]
"""A row for each tooth. That of a tooth on which no lesion was found is all NaN."""
Grades = NDArray[np.int64]
Scorer = Callable[[Table], Table]
"""Gives each row a score from 0 to 1 for each class."""


def _svm(x: Table, y: Grades, weights: Table, setting: float, seed: int) -> Scorer:
    model = SVC(C=setting, gamma=1 / x.shape[1]).fit(x, y, sample_weight=weights)

    def scores(new: Table) -> Table:
        margins = model.decision_function(new)
        return (
            softmax(margins, axis=1)
            if margins.ndim == 2
            else expit(np.outer(margins, [-2, 2]))
        )

    return scores


def _forest(x: Table, y: Grades, weights: Table, setting: float, seed: int) -> Scorer:
    model = RandomForestClassifier(
        40, min_samples_leaf=min(int(setting), len(y) // 20 + 1), random_state=seed
    )
    return model.fit(x, y, sample_weight=weights).predict_proba


def _neighbours(
    x: Table, y: Grades, weights: Table, setting: float, seed: int
) -> Scorer:
    model = KNeighborsClassifier(
        min(int(setting), (len(y) + 1) // 2), algorithm="kd_tree"
    ).fit(x, y)
    worth = weights[
        np.unique(y, return_index=True)[1]
    ]  # it takes no weights, so its votes are weighted

    def scores(new: Table) -> Table:
        votes = model.predict_proba(new) * worth
        return votes / votes.sum(1, keepdims=True)

    return scores


def _boosting(x: Table, y: Grades, weights: Table, setting: float, seed: int) -> Scorer:
    model = HistGradientBoostingClassifier(
        max_iter=20,
        learning_rate=0.2,
        max_depth=int(setting),
        min_samples_leaf=min(10, len(y) // 10 + 1),
        early_stopping=False,
        random_state=seed,
    )
    # Bins of a tenth of a standard deviation spare it the weighted quantiles that take most of its time.
    return model.fit(x.round(1), y, sample_weight=weights).predict_proba


def _logistic(x: Table, y: Grades, weights: Table, setting: float, seed: int) -> Scorer:
    # Scaling the weights is the same as setting C, which scikit-learn 1.10 deprecates.
    return (
        LogisticRegression(max_iter=1000)
        .fit(x, y, sample_weight=setting * weights)
        .predict_proba
    )


@dataclass(frozen=True)
class Classifier:
    learn: Callable[[Table, Grades, Table, float, int], Scorer]
    settings: tuple[float, ...]
    """The values of its one setting among which tuning chooses. The first wins a tie."""
    emphasis: Mapping[str, float]
    """The groups of features that it reads, each with the spread that its columns are scaled to."""
    overrules: bool = True
    """Whether it may call a tooth sound on which a lesion was found."""

    def columns(self, sizes: Mapping[str, int]) -> list[str]:
        """The group of each column, given the size of each group on offer."""
        return [group for group in self.emphasis for _ in range(sizes.get(group, 0))]

    def table(self, descriptions: Sequence[Description], columns: list[str]) -> Table:
        table = np.full((len(descriptions), max(len(columns), 1)), np.nan)
        for row, description in zip(table, descriptions, strict=True):
            if description.groups and columns:
                row[:] = [
                    value
                    for group in dict.fromkeys(columns)
                    for value in description.groups[group]
                ]
        return table

    def fit(
        self,
        x: Table,
        y: Grades,
        columns: list[str],
        classes: int,
        setting: float,
        seed: int,
    ) -> Scorer:
        """Scale, balance and learn, from these teeth alone. A tooth with no lesion found is called sound."""
        found = ~np.isnan(x[:, 0]) & (self.overrules | (y > 0))
        # Each class weighs the same in all, counting the teeth that are called sound without being shown.
        weights = 1 / np.bincount(y)[y[found]]
        x, y = x[found], y[found]
        present = np.unique(y)
        if len(present) > 1:
            centre, spread = x.mean(0), np.where(x.std(0) > 1e-9, x.std(0), np.inf)
            gain = np.array([self.emphasis[group] for group in columns]) / spread
            scorer = self.learn(
                (x - centre) * gain, y, weights / weights.mean(), setting, seed
            )

        def scores(new: Table) -> Table:
            answer, shown = (
                np.zeros((len(new), classes)),
                ~np.isnan(new[:, 0]) & (len(present) > 0),
            )
            answer[~shown, 0] = 1
            if shown.any():
                answer[np.flatnonzero(shown)[:, None], present] = (
                    scorer((new[shown] - centre) * gain) if len(present) > 1 else 1
                )
            return answer

        return scores


_FIVE = dict.fromkeys(FIVE, 1.0)
# A wider spread is a weaker penalty. Chosen on DentalAI training patients that the detector never saw.
_RICH = {
    "shape": 0.3,
    "colour": 0.15,
    "texture": 0.4,
    "detector's grade": 2.0,
    "detector's embedding": 0.07,
}

CLASSIFIERS = {
    "rich": Classifier(_logistic, (0.3,), _RICH),
    "svm": Classifier(_svm, (1, 0.3, 10), _FIVE),
    "rf": Classifier(_forest, (5,), _FIVE),
    "knn": Classifier(_neighbours, (15, 5, 31), _FIVE),
    "gbt": Classifier(_boosting, (2,), _FIVE),
    "lr": Classifier(_logistic, (1, 0.1), _FIVE),
}
PAPERS = replace(CLASSIFIERS["svm"], overrules=False)
"""The SVM of Duong et al., which only tells non-cavitated from cavitated."""

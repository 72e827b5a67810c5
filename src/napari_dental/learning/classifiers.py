"""The classifiers: the five of Duong et al., and one on richer features."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from napari_dental.caries.features import FIVE
from napari_dental.learning.descriptions import Description

Table = NDArray[np.float64]
"""A row for each tooth. That of a tooth on which no lesion was found is all NaN."""
Grades = NDArray[np.int64]


class _Examples(NamedTuple):
    """The teeth that a pipeline learns from. A lesion was found on each."""

    table: Table
    grades: Grades
    weights: NDArray[np.float64]
    emphasis: NDArray[np.float64]
    """The spread that each column is scaled to."""

    def fit(self, model: BaseEstimator, *steps: tuple[str, BaseEstimator]) -> Pipeline:
        """Standardise the columns, pass them through any `steps`, and fit `model`."""
        pipeline = Pipeline([("scale", StandardScaler()), *steps, ("model", model)])
        return pipeline.fit(self.table, self.grades, model__sample_weight=self.weights)


class _ScoringSVC(SVC):
    """Squeezes its margins into scores. Probabilities would take five more fits."""

    def predict_proba(self, table: Table) -> Table:
        margins = self.decision_function(table)
        if margins.ndim == 2:
            return softmax(margins, axis=1)
        return expit(np.outer(margins, [-2, 2]))


class _WeightedNeighbours(KNeighborsClassifier):
    """Weighs each class's votes, as scikit-learn's takes no weights."""

    def fit(self, table: Table, grades: Grades, sample_weight: Table) -> Self:
        _, first_of_each_class = np.unique(grades, return_index=True)
        self.class_weights_ = sample_weight[first_of_each_class]
        return super().fit(table, grades)

    def predict_proba(self, table: Table) -> Table:
        votes = super().predict_proba(table) * self.class_weights_
        return votes / votes.sum(axis=1, keepdims=True)


def _svm(examples: _Examples, setting: float, seed: int) -> Pipeline:
    return examples.fit(_ScoringSVC(C=setting, gamma="auto"))


def _forest(examples: _Examples, setting: float, seed: int) -> Pipeline:
    leaf = min(5, len(examples.grades) // 20 + 1)
    return examples.fit(
        RandomForestClassifier(int(setting), min_samples_leaf=leaf, random_state=seed)
    )


def _neighbours(examples: _Examples, setting: float, seed: int) -> Pipeline:
    neighbours = min(int(setting), (len(examples.grades) + 1) // 2)
    return examples.fit(_WeightedNeighbours(neighbours, algorithm="kd_tree"))


def _boosting(examples: _Examples, setting: float, seed: int) -> Pipeline:
    model = HistGradientBoostingClassifier(
        max_iter=20,
        learning_rate=0.2,
        max_depth=int(setting),
        min_samples_leaf=min(10, len(examples.grades) // 10 + 1),
        early_stopping=False,
        random_state=seed,
    )
    # Bins of a tenth of a standard deviation spare it the weighted quantiles that take
    # most of its time.
    rounding = FunctionTransformer(lambda table: table.round(1))
    return examples.fit(model, ("round", rounding))


def _logistic(examples: _Examples, setting: float, seed: int) -> Pipeline:
    # Scaling the weights is the same as setting C, which scikit-learn 1.10 deprecates.
    weighted = examples._replace(weights=setting * examples.weights)
    emphasising = FunctionTransformer(lambda table: table * examples.emphasis)
    return weighted.fit(LogisticRegression(max_iter=1000), ("emphasise", emphasising))


class Method(NamedTuple):
    learn: Callable[[_Examples, float, int], Pipeline]
    settings: tuple[float, ...]
    """The values of its one setting that tuning tries. The first is the default."""
    emphasis: Mapping[str, float]
    """The groups of features that it reads, each with the spread it is scaled to."""
    overrules: bool = True
    """Whether it may call a tooth sound on which a lesion was found."""
    quicker_settings: tuple[float, ...] | None = None
    """What stands in for `settings` in the search, if they are slow to fit."""


_FIVE = dict.fromkeys(FIVE, 1.0)
# A wider spread is a weaker penalty. Chosen on DentalAI training patients that the
# detector never saw.
_RICH = {
    "shape": 0.3,
    "colour": 0.15,
    "texture": 0.4,
    "detector's grade": 2.0,
    "detector's embedding": 0.07,
}

METHODS = {
    "rich": Method(_logistic, (0.3,), _RICH),
    "svm": Method(_svm, (1, 0.3, 10), _FIVE),
    # The number of trees. The forest takes as long as all the others together.
    "rf": Method(_forest, (40,), _FIVE, quicker_settings=(10,)),
    "knn": Method(_neighbours, (15, 5, 31), _FIVE),
    "gbt": Method(_boosting, (2,), _FIVE),
    "lr": Method(_logistic, (1, 0.1), _FIVE),
    # The SVM of Duong et al. only tells non-cavitated from cavitated.
    "paper": Method(_svm, (1, 0.3, 10), _FIVE, overrules=False),
}
CANDIDATES = tuple(name for name in METHODS if name != "paper")
"""Those among which training chooses. The first wins a tie."""


class ToothClassifier(BaseEstimator):
    """One of `METHODS` as a scikit-learn estimator.

    It calls a tooth with no lesion found sound, and shows the others to its pipeline.
    `group_sizes` is the number of features in each group that the teeth have.
    """

    def __init__(
        self,
        method: str,
        setting: float,
        group_sizes: Mapping[str, int],
        class_count: int,
        seed: int,
    ) -> None:
        self.method = method
        self.setting = setting
        self.group_sizes = group_sizes
        self.class_count = class_count
        self.seed = seed

    @property
    def groups(self) -> list[str]:
        """The groups of features in its table."""
        wanted = METHODS[self.method].emphasis
        return [group for group in wanted if group in self.group_sizes]

    @property
    def columns(self) -> list[str]:
        """The group of each column of its table."""
        return [group for group in self.groups for _ in range(self.group_sizes[group])]

    def table(self, descriptions: Sequence[Description]) -> Table:
        groups = self.groups
        table = np.full((len(descriptions), max(len(self.columns), 1)), np.nan)
        for row, description in zip(table, descriptions, strict=True):
            if description.groups and groups:
                row[:] = np.concatenate([description.groups[name] for name in groups])
        return table

    def fit(self, table: Table, grades: Grades) -> Self:
        """Scale, balance and learn, from these teeth alone."""
        method = METHODS[self.method]
        shown = has_lesion(table)
        if not method.overrules:
            shown &= grades > 0
        self.grades_ = np.unique(grades[shown])
        if len(self.grades_) > 1:
            # Each class weighs the same in all, counting the teeth that are not shown.
            weights = 1 / np.bincount(grades)[grades[shown]]
            examples = _Examples(
                table[shown],
                grades[shown],
                weights / weights.mean(),
                np.array([method.emphasis[group] for group in self.columns]),
            )
            self.pipeline_ = method.learn(examples, self.setting, self.seed % 2**32)
        return self

    def predict_proba(self, table: Table) -> Table:
        """A score from 0 to 1 for each tooth and class. They are not calibrated."""
        scores = np.zeros((len(table), self.class_count))
        shown = has_lesion(table) & (len(self.grades_) > 0)
        scores[~shown, 0] = 1
        cells = (np.flatnonzero(shown)[:, None], self.grades_)
        if len(self.grades_) == 1:
            scores[cells] = 1
        elif shown.any():
            scores[cells] = self.pipeline_.predict_proba(table[shown])
        return scores

    def predict(self, table: Table) -> Grades:
        return self.predict_proba(table).argmax(axis=1)

    def score(self, table: Table, grades: Grades) -> float:
        """The balanced accuracy, by which scikit-learn's search compares settings."""
        return float(balancing_weights(grades) @ (self.predict(table) == grades))


def has_lesion(table: Table) -> NDArray[np.bool_]:
    return ~np.isnan(table[:, 0])


def balancing_weights(grades: Grades) -> NDArray[np.float64]:
    """What each tooth adds to the balanced accuracy if it is graded rightly."""
    sizes = np.bincount(grades)
    return 1 / (sizes[grades] * np.count_nonzero(sizes))

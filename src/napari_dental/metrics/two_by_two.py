"""The two-by-two table of answers against the reference, and its figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from napari_dental.core.estimate import Bootstrap, Estimate
from napari_dental.metrics.predictions import Metrics, Predictions
from napari_dental.metrics.scored_case import ScoredCase

NEGATIVE = 0
POSITIVE = 1
NO_ANSWER = 2  # `Predictions.no_answer`, where there are two classes


@dataclass(frozen=True)
class TwoByTwo:
    """Predictions of a negative and a positive class, and how good they are."""

    predictions: Predictions
    metrics: Metrics
    negative_predictive_value: Estimate

    @classmethod
    def of(
        cls, predictions: Predictions, cases: Sequence[ScoredCase], seed: int
    ) -> Self:
        """Work out the figures. `cases` are the predictions' own, in their order."""
        bootstrap = Bootstrap([case.photo.unit for case in cases], seed)
        is_negative = np.array(predictions.truth, int) == NEGATIVE
        predicted = np.array(predictions.predicted, int)
        is_missed = ~is_negative & (predicted == NO_ANSWER)
        counted_negative = (predicted == NEGATIVE) | is_missed
        why = predictions.none_in_column(NEGATIVE)
        return cls(
            predictions,
            Metrics.of(predictions, POSITIVE, bootstrap),
            bootstrap.proportion(is_negative, counted_negative, why),
        )

    @classmethod
    def by_presence(
        cls, cases: Sequence[ScoredCase], classes: tuple[str, ...], seed: int
    ) -> Self:
        """Count present against absent. `classes` names the negative class first."""
        predictions = Predictions(
            classes=classes,
            photos=[case.photo.id for case in cases],
            truth=[int(case.positive) for case in cases],
            predicted=[_column_by_presence(case) for case in cases],
            scores=[[1 - case.score, case.score] for case in cases],
        )
        return cls.of(predictions, cases, seed)

    def false_negatives(self) -> list[str]:
        """The ids of the positive photos that were called negative, or not answered."""
        cell = self.predictions.cell
        return cell(POSITIVE, NEGATIVE) + cell(POSITIVE, NO_ANSWER)

    def false_positives(self) -> list[str]:
        """The ids of the negative photos that were called positive, or not answered."""
        cell = self.predictions.cell
        return cell(NEGATIVE, POSITIVE) + cell(NEGATIVE, NO_ANSWER)

    def as_json(self) -> dict[str, Any]:
        """A failure to answer is among the false positives or the false negatives."""
        negatives, positives = self.predictions.matrix().tolist()
        confusion = {
            "tp": positives[POSITIVE],
            "fp": sum(negatives) - negatives[NEGATIVE],
            "fn": sum(positives) - positives[POSITIVE],
            "tn": negatives[NEGATIVE],
        }
        figures = {name: value for name, value in self.metrics if name != "auc"}
        predictive_values = {
            "positive_predictive_value": self.metrics.precision,
            "negative_predictive_value": self.negative_predictive_value,
        }
        return {"confusion": confusion} | figures | predictive_values


def _column_by_presence(case: ScoredCase) -> int:
    if not case.answered:
        return NO_ANSWER
    return POSITIVE if case.called_positive else NEGATIVE

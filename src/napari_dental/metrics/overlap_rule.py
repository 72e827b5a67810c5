"""The overlap rule: a lesion counts as found only if it is outlined in its place."""

from collections.abc import Sequence

from napari_dental.metrics.predictions import Predictions
from napari_dental.metrics.scored_case import ScoredCase
from napari_dental.metrics.two_by_two import NEGATIVE, POSITIVE, TwoByTwo

OVERLAP_NAMES = {"dice": "Dice", "iou": "IoU", "share": "share of the reference"}


class OverlapPredictions(Predictions):
    """The paper's two-by-two table, whose columns say how a tooth was counted.

    A tooth with the condition is counted negative even where it was found, if the
    outline is poor.
    """

    @property
    def columns(self) -> list[str]:
        return ["Counted negative", "Counted positive"]

    def none_in_column(self, predicted: int) -> str:
        side = "positive" if predicted == POSITIVE else "negative"
        return f"none counts as {side} by overlap"


def two_by_two_by_overlap(
    cases: Sequence[ScoredCase], classes: tuple[str, ...], seed: int
) -> TwoByTwo:
    """The table of those cases that have an outline to be scored on."""
    outlined = [case for case in cases if case.correct_by_overlap is not None]
    scores = [_score_by_overlap(case) for case in outlined]
    predictions = OverlapPredictions(
        classes=classes,
        photos=[case.photo.id for case in outlined],
        truth=[int(case.positive) for case in outlined],
        predicted=[_column_by_overlap(case) for case in outlined],
        scores=[[1 - score, score] for score in scores],
    )
    return TwoByTwo.of(predictions, outlined, seed)


def _score_by_overlap(case: ScoredCase) -> float:
    """On a positive photo, a lesion counts for as much as it overlaps the reference."""
    if case.positive:
        return case.score * (case.overlap or 0)
    return case.score


def _column_by_overlap(case: ScoredCase) -> int:
    if case.positive:
        return POSITIVE if case.correct_by_overlap else NEGATIVE
    return NEGATIVE if case.correct_by_overlap else POSITIVE

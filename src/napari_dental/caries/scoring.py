"""The overlap rule: a lesion counts as found only if it is outlined in its place."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from napari_dental.agreement.reference import Reference
from napari_dental.caries.detection import Detection
from napari_dental.core.marking import Marking
from napari_dental.core.outline import Outline
from napari_dental.core.overlap import Overlap
from napari_dental.metrics.predictions import Predictions
from napari_dental.metrics.scored_case import CaseResult, Rule, ScoredCase
from napari_dental.metrics.two_by_two import NEGATIVE, POSITIVE, TwoByTwo
from napari_dental.study import Photo, Protocol

CLASSES = ("sound", "caries")


@dataclass(frozen=True)
class ScoredTooth(ScoredCase):
    """A detector's or an examiner's answer on one tooth, against a reference."""

    answer: Marking
    overlap: float | None = None
    """From 0 to 1; None unless the reference outlines a lesion."""
    correct_by_overlap: bool | None = None
    """None where the reference has no outline to be scored on."""

    @classmethod
    def of(
        cls, photo: Photo, reference: Marking, answer: Marking, protocol: Protocol
    ) -> Self:
        """Score the answer by the protocol's measure of overlap and its cut-off."""
        if reference.lesions is None or answer.lesions is None:
            return cls(photo, reference, answer)
        if reference.grade == 0:
            return cls(photo, reference, answer, correct_by_overlap=answer.grade == 0)
        areas = Overlap.of(answer.lesions, reference.lesions)
        overlap = areas.by(protocol.overlap) or 0.0
        return cls(
            photo,
            reference,
            answer,
            overlap=overlap,
            correct_by_overlap=overlap > protocol.overlap_above,
        )

    @classmethod
    def without_clicked_outlines(
        cls, photo: Photo, reference: Reference, answer: Marking, protocol: Protocol
    ) -> Self:
        """Like `of`, but no clicked outline takes part in the overlap."""
        if not reference.by_origin:
            return cls.of(photo, reference, answer, protocol)
        if not reference.by_origin.unclicked:
            return cls(photo, reference, answer)
        unclicked = reference.with_changes(lesions=reference.by_origin.unclicked)
        return cls.of(photo, unclicked, answer, protocol)

    @property
    def outlined_tooth(self) -> Outline | None:
        """The tooth as the reference outlines it, or else as the answer does."""
        return self.reference.tooth or self.answer.tooth

    @property
    def answered(self) -> bool:
        """False where no tooth was found."""
        return self.answer.grade is not None

    @property
    def called_positive(self) -> bool:
        return bool(self.answer.grade)

    @property
    def score(self) -> float:
        """The probability of caries. Without one, a larger lesion is a surer one."""
        if isinstance(self.answer, Detection) and self.answer.probabilities:
            return 1 - self.answer.probabilities[0]
        lesions = self.answer.lesions
        tooth = self.answer.tooth
        if not (self.called_positive and lesions and tooth):
            return 0
        share_of_tooth = lesions.area / max(tooth.area, lesions.area)
        return 0.5 + 0.5 * share_of_tooth

    def possible_results(self, rule: Rule) -> set[CaseResult]:
        if rule == "presence":
            return super().possible_results(rule)
        if self.correct_by_overlap is not None:
            return {CaseResult(self.positive, self.correct_by_overlap)}
        results = super().possible_results(rule)
        if self.positive:
            # The outline is still to be drawn, and may lie anywhere.
            results.add(CaseResult(positive=True, correct=False))
        return results


class OverlapPredictions(Predictions):
    """The paper's two-by-two table, whose columns say how a tooth was counted.

    A carious tooth is counted negative even where a lesion was found in it, if the
    outline is poor.
    """

    @property
    def columns(self) -> list[str]:
        return ["Counted negative", "Counted positive"]


def two_by_two_by_overlap(cases: Sequence[ScoredTooth], seed: int) -> TwoByTwo:
    """The table of those cases that have an outline to be scored on."""
    outlined = [case for case in cases if case.correct_by_overlap is not None]
    scores = [_score_by_overlap(case) for case in outlined]
    predictions = OverlapPredictions(
        classes=CLASSES,
        photos=[case.photo.id for case in outlined],
        truth=[int(case.positive) for case in outlined],
        predicted=[_column_by_overlap(case) for case in outlined],
        scores=[[1 - score, score] for score in scores],
    )
    return TwoByTwo.of(predictions, outlined, seed)


def _score_by_overlap(case: ScoredTooth) -> float:
    """On a carious tooth, a lesion counts for as much as it overlaps the reference."""
    if case.positive:
        return case.score * (case.overlap or 0)
    return case.score


def _column_by_overlap(case: ScoredTooth) -> int:
    if case.positive:
        return POSITIVE if case.correct_by_overlap else NEGATIVE
    return NEGATIVE if case.correct_by_overlap else POSITIVE

"""One answer against its reference, and the two-by-two table of many."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from napari_dental.agreement.reference import Reference
from napari_dental.caries.detection import Detection
from napari_dental.core.estimate import Bootstrap
from napari_dental.core.marking import Marking
from napari_dental.core.overlap import Overlap
from napari_dental.metrics.predictions import Metrics, Predictions
from napari_dental.study import Photo, Protocol

NO_ANSWER = 2  # `Predictions.no_answer`, where there are two classes


@dataclass(frozen=True)
class Scored:
    """One answer on one tooth, held against a reference."""

    photo: Photo
    reference: Marking
    answer: Marking
    overlap: float | None
    """None unless the reference outlines a lesion."""
    correct: bool | None
    """By the overlap rule; None where the reference has no hand-drawn outline."""

    @classmethod
    def of(
        cls, photo: Photo, reference: Marking, answer: Marking, protocol: Protocol
    ) -> Self:
        if reference.lesions is None or answer.lesions is None:
            return cls(photo, reference, answer, None, None)
        if reference.grade == 0:
            return cls(photo, reference, answer, None, answer.grade == 0)
        overlap = (
            Overlap.of(answer.lesions, reference.lesions).by(protocol.overlap) or 0.0
        )
        return cls(photo, reference, answer, overlap, overlap > protocol.overlap_above)

    @classmethod
    def by_hand_drawn(
        cls, photo: Photo, reference: Reference, answer: Marking, protocol: Protocol
    ) -> Self:
        """Like `of`, but no clicked outline takes part in the overlap."""
        if not reference.by_origin:
            return cls.of(photo, reference, answer, protocol)
        if not reference.by_origin.hand_drawn:
            return cls(photo, reference, answer, None, None)
        hand_drawn = reference.with_changes(lesions=reference.by_origin.hand_drawn)
        return cls.of(photo, hand_drawn, answer, protocol)

    @property
    def answered(self) -> bool:
        """False where no tooth was found, which is wrong whatever the reference."""
        return self.answer.grade is not None

    @property
    def correct_by_presence(self) -> bool:
        """Whether it is correct by presence, wherever the lesion was put."""
        return self.answered and self.found == self.carious

    @property
    def carious(self) -> bool:
        return self.reference.grade != 0  # a tie on class has no grade, but has caries

    @property
    def found(self) -> bool:
        return bool(self.answer.grade)

    @property
    def belief(self) -> float:
        """How sure the answer is of caries; without a probability, a larger lesion is a surer one."""
        if isinstance(self.answer, Detection) and self.answer.probabilities:
            return 1 - self.answer.probabilities[0]
        lesions, tooth = self.answer.lesions, self.answer.tooth
        return (
            0.5 + 0.5 * lesions.area / max(tooth.area, lesions.area)
            if self.found and lesions and tooth
            else 0
        )


class OverlapPredictions(Predictions):
    """The paper's two-by-two table, whose columns say how a tooth was counted.

    A carious tooth is counted negative even where a lesion was found in it, if the
    outline is poor.
    """

    @property
    def columns(self) -> list[str]:
        return ["Counted negative", "Counted positive"]


@dataclass(frozen=True)
class Tally:
    """A two-by-two table of sound and carious teeth, with caries as the positive class."""

    predictions: Predictions
    metrics: Metrics

    @classmethod
    def of(
        cls,
        cases: Sequence[Scored],
        seed: int,
        *,
        by_overlap: bool,
        classes: tuple[str, ...] = ("sound", "caries"),
    ) -> Self:
        """With `by_overlap`, a lesion found in the wrong place is a false negative."""
        cases = [case for case in cases if not by_overlap or case.correct is not None]
        placed = [by_overlap and case.carious for case in cases]
        beliefs = [
            c.belief * (c.overlap or 0) if p else c.belief
            for c, p in zip(cases, placed, strict=True)
        ]
        kind = OverlapPredictions if by_overlap else Predictions
        column = _column_by_overlap if by_overlap else _column_by_presence
        predictions = kind(
            classes=classes,
            photos=[case.photo.id for case in cases],
            truth=[int(case.carious) for case in cases],
            predicted=[column(case) for case in cases],
            scores=[[1 - belief, belief] for belief in beliefs],
        )
        return cls(
            predictions,
            Metrics.of(predictions, 1, Bootstrap([c.photo.unit for c in cases], seed)),
        )

    def as_json(self) -> dict[str, Any]:
        """A failure to answer is among the false positives or the false negatives."""
        sound, carious = self.predictions.matrix().tolist()
        confusion = {
            "tp": carious[1],
            "fp": sum(sound) - sound[0],
            "fn": sum(carious) - carious[1],
            "tn": sound[0],
        }
        figures = {name: value for name, value in self.metrics if name != "auc"}
        return {"confusion": confusion} | figures


def _column_by_overlap(case: Scored) -> int:
    return int(case.carious if case.correct else not case.carious)


def _column_by_presence(case: Scored) -> int:
    return int(case.found) if case.answered else NO_ANSWER

"""One answer against its reference, and the two-by-two table of many."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from napari_dental.caries.detection import Detection
from napari_dental.caries.predictions import Metrics, Predictions
from napari_dental.estimate import Bootstrap
from napari_dental.marking import Marking
from napari_dental.overlap import Overlap
from napari_dental.study import Photo, Protocol


@dataclass(frozen=True)
class Scored:
    """One answer on one tooth, held against a reference."""

    photo: Photo
    reference: Marking
    answer: Marking
    overlap: float | None
    """None unless the reference outlines a lesion."""
    correct: bool | None
    """By the overlap rule; None where a grade was given without an outline."""

    @classmethod
    def of(
        cls, photo: Photo, reference: Marking, answer: Marking, protocol: Protocol
    ) -> Self:
        if reference.lesions is None or answer.lesions is None:
            return cls(photo, reference, answer, None, None)
        if reference.grade == 0:
            return cls(photo, reference, answer, None, not answer.grade)
        overlap = (
            Overlap.of(answer.lesions, reference.lesions).by(protocol.overlap) or 0.0
        )
        return cls(photo, reference, answer, overlap, overlap > protocol.overlap_above)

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
        predictions = Predictions(
            classes=classes,
            photos=[case.photo.id for case in cases],
            truth=[int(case.carious) for case in cases],
            predicted=[
                int(bool(c.correct) if p else c.found)
                for c, p in zip(cases, placed, strict=True)
            ],
            scores=[[1 - belief, belief] for belief in beliefs],
        )
        return cls(
            predictions,
            Metrics.of(predictions, 1, Bootstrap([c.photo.unit for c in cases], seed)),
        )

    def as_json(self) -> dict[str, Any]:
        (tn, fp), (fn, tp) = self.predictions.matrix().tolist()
        figures = {name: value for name, value in self.metrics if name != "auc"}
        return {"confusion": {"tp": tp, "fp": fp, "fn": fn, "tn": tn}} | figures

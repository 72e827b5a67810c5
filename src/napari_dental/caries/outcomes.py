"""What the detector did on each tooth: found, poorly outlined and missed, apart."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from typing import Self

from napari_dental.caries.scoring import CLASSES, ScoredTooth
from napari_dental.metrics.predictions import Predictions


class Outcome(StrEnum):
    """Each value is a column's heading, and they are in the matrix's order."""

    NO_LESION = "No lesion found"
    FOUND = "Lesion found"
    POORLY_OUTLINED = "Poorly outlined"
    UNCHECKED = "Found, place unchecked"
    NO_TOOTH = "No tooth found"


ALWAYS_SHOWN = (Outcome.NO_LESION, Outcome.FOUND, Outcome.POORLY_OUTLINED)

JSON_KEYS = {
    "caries": {
        Outcome.FOUND: "found",
        Outcome.POORLY_OUTLINED: "poorly_outlined",
        Outcome.UNCHECKED: "found_place_unchecked",
        Outcome.NO_LESION: "missed",
        Outcome.NO_TOOTH: "no_tooth_found",
    },
    "sound": {
        Outcome.NO_LESION: "no_lesion_found",
        Outcome.FOUND: "lesion_found",
        Outcome.NO_TOOTH: "no_tooth_found",
    },
}
"""The JSON key of each outcome that a carious or a sound tooth can have."""


def outcome_of(case: ScoredTooth) -> Outcome:
    if not case.answered:
        return Outcome.NO_TOOTH
    if not case.called_positive:
        return Outcome.NO_LESION
    if not case.positive or case.correct_by_overlap:
        return Outcome.FOUND
    if case.correct_by_overlap is None:
        return Outcome.UNCHECKED
    return Outcome.POORLY_OUTLINED


def count_outcomes(cases: Sequence[ScoredTooth]) -> dict[str, dict[str, int]]:
    """How many carious and how many sound teeth had each outcome, by `JSON_KEYS`."""
    counts = Counter((CLASSES[case.positive], outcome_of(case)) for case in cases)
    by_reference = {}
    for reference, keys in JSON_KEYS.items():
        by_reference[reference] = {
            key: counts[reference, outcome] for outcome, key in keys.items()
        }
    return by_reference


class OutcomeMatrix(Predictions):
    """Sound and carious teeth by outcome. `predicted` holds positions in `outcomes`."""

    outcomes: tuple[Outcome, ...]

    @classmethod
    def of(cls, cases: Sequence[ScoredTooth]) -> Self:
        by_case = [outcome_of(case) for case in cases]
        outcomes = tuple(
            outcome
            for outcome in Outcome
            if outcome in ALWAYS_SHOWN or outcome in by_case
        )
        return cls(
            classes=CLASSES,
            outcomes=outcomes,
            photos=[case.photo.id for case in cases],
            truth=[int(case.positive) for case in cases],
            predicted=[outcomes.index(outcome) for outcome in by_case],
            scores=[_confidences(case, outcomes) for case in cases],
        )

    @property
    def columns(self) -> list[str]:
        return [outcome.value for outcome in self.outcomes]

    def is_right(self, truth: int, predicted: int) -> bool:
        right = (Outcome.FOUND, Outcome.UNCHECKED) if truth else (Outcome.NO_LESION,)
        return self.outcomes[predicted] in right


def _confidences(case: ScoredTooth, outcomes: Sequence[Outcome]) -> list[float]:
    """How sure the detector is of each outcome, which orders the photos of a cell."""
    return [
        1 - case.score if outcome is Outcome.NO_LESION else case.score
        for outcome in outcomes
    ]

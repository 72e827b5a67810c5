"""The panel's queue, and what the panel can do about a photo."""

from collections import Counter
from collections.abc import Iterable
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from napari_dental.agreement.cases import Case, Cases
from napari_dental.agreement.consensus import shared_lesions
from napari_dental.core.marking import Marking
from napari_dental.core.overlap import Overlap
from napari_dental.core.wording import count, listing
from napari_dental.errors import UserError
from napari_dental.study import Study
from napari_dental.study.decisions import DecisionLog, PanelAction
from napari_dental.study.exposure import seen_by

WORST_FIRST = (
    "damaged decision",
    "conflicting decisions",
    "tie",
    "tie on presence",
    "no shared outline",
    "tie on class",
    "changed since decided",
    "referred",
    "outlines differ",
)


class Dispute(NamedTuple):
    case: Case
    reason: str
    """One of `WORST_FIRST`."""
    dice: float | None
    """The mean over the pairs of examiners who outlined a lesion."""


def queue(cases: Iterable[Case], dice_below: float = 0) -> list[Dispute]:
    """The photos that wait for the panel, with any whose outlines' Dice is below `dice_below`."""
    disputes = []
    for case in cases:
        if reason := _reason(case):
            disputes.append(Dispute(case, reason, _dice(case)))
        elif dice_below and case.consensus.grade and not case.decision:
            dice = _dice(case)
            if dice is not None and dice < dice_below:
                disputes.append(Dispute(case, "outlines differ", dice))
    return sorted(disputes, key=_rank)


def standing(case: Case) -> str:
    """Where a photo stands, in a few words."""
    return _reason(case) or ("decided" if case.decision else case.state)


def tally(cases: Cases) -> str:
    """How many photos stand where, as a sentence."""
    counts = listing(
        f"{n:,} {state}" for state, n in Counter(map(standing, cases.all)).most_common()
    )
    quorum = f"A consensus needs {count(cases.quorum, 'reading')}."
    return (
        f"Of {count(len(cases.all), 'photo')}: {counts}. {quorum}"
        if counts
        else "The study has no photos."
    )


def _reason(case: Case) -> str | None:
    if case.doubt:
        return case.doubt
    if case.consensus.disputed and not case.decision:
        return case.consensus.state
    return (
        "changed since decided"
        if case.changed
        else "referred"
        if case.referral
        else None
    )


def _dice(case: Case) -> float | None:
    outlines = [outline for outline in case.outlines if outline.area]
    pairs = [Overlap.of(*pair).by("dice") or 0 for pair in combinations(outlines, 2)]
    return fmean(pairs) if pairs else None


def _rank(dispute: Dispute) -> tuple[int, int, float]:
    grades = [reading.grade or 0 for reading in dispute.case.readings.values()] or [0]
    spread = 0 if dispute.reason == "outlines differ" else max(grades) - min(grades)
    return (
        WORST_FIRST.index(dispute.reason),
        -spread,
        1 if dispute.dice is None else dispute.dice,
    )


def computed(case: Case, study: Study, grade: int) -> Marking:
    """The outline that the study's rule makes of those who saw caries, as a tooth of the panel's `grade`."""
    lesions = shared_lesions(
        list(case.readings.values()), grade, study.protocol.consensus
    )
    return Marking(grade=grade, lesions=lesions)


def regraded(marking: Marking, grade: int) -> Marking:
    """The same outlines on a tooth of another grade: the worst lesions take it, and none exceeds it."""
    lesions = marking.lesions
    if lesions:
        lesions = lesions.relabel(
            {old: min(old, grade) for old in range(lesions.highest)}
            | {lesions.highest: grade}
        )
    return Marking(grade=grade, lesions=lesions, tooth=marking.tooth)


def decide(
    study: Study,
    case: Case,
    marking: Marking,
    who: str,
    why: str,
    *,
    clicked_outline: bool = False,
) -> None:
    """Record the panel's decision on the readings that `case` holds."""
    if marking.grade is None:
        raise UserError("Choose the grade that the panel has decided on.")
    if marking.grade and marking.lesions and not marking.lesions.area:
        raise UserError(
            "That outline is empty; take another examiner's, or edit it and draw the lesion."
        )
    _record(
        study,
        case.photo.id,
        "decided",
        who,
        why,
        marking=marking,
        readings=case.fingerprints,
        clicked_outline=clicked_outline,
    )


def withdraw(study: Study, photo: str, who: str, why: str) -> None:
    """Take back the decision in force, which stays in the minutes.

    An outside reference gives way to the decision that it had replaced. The panel's
    own gives way to an outside reference, or else to the consensus.
    """
    standing = DecisionLog(study).standing(photo)
    if standing and standing[-1].is_outside_reference:
        taken_back = standing[-1:]
    else:
        taken_back = [minute for minute in standing if not minute.is_outside_reference]
    numbers = [minute.number for minute in taken_back]
    _record(study, photo, "withdrawn", who, why, withdraws=numbers)


def refer(
    study: Study, photo: str, who: str, why: str, *, after_detector: bool
) -> None:
    """Put a photo in the panel's queue. Any later decision on it inherits `after_detector`."""
    DecisionLog(study).add(
        PanelAction(
            photo=photo, act="referred", who=who, why=why, after_detector=after_detector
        )
    )


def signature(who: str) -> str:
    if not who.strip():
        raise UserError("Say who is deciding, so that the minutes can record it.")
    return who.strip()


def _record(
    study: Study, photo: str, act: str, who: str, why: str, **decided: object
) -> None:
    seen = any(
        study.kind.model in seen_by(study, examiner, photo)
        for examiner in study.readings.examiners()
    )
    minute = {
        "photo": photo,
        "act": act,
        "who": signature(who),
        "why": why,
        "after_detector": seen,
    }
    DecisionLog(study).add(PanelAction.model_validate(minute | decided))

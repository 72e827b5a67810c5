"""The answer that detectors and classifiers are held to: the panel's decision, else the consensus."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from napari_dental.agreement.cases import Case, Cases, load_cases
from napari_dental.agreement.clicked import (
    OutlinesByOrigin,
    consensus_outline,
    decided_outline_by_origin,
    outlines_by_origin,
)
from napari_dental.agreement.consensus import merged
from napari_dental.core.marking import Marking
from napari_dental.core.outline import Outline
from napari_dental.core.wording import count, listing
from napari_dental.progress import Progress, silent
from napari_dental.study import Study

DETECTOR = "the detector"
"""As it is named in what an examiner has seen."""


class Reference(Marking):
    """On the merged scale. After a tie on class alone, `grade` is None and the lesions are labelled 1."""

    source: Literal["panel", "consensus", "examiner"]
    after_detector: bool = False
    """The panel ruled, or a reading behind the consensus was made, after seeing the detector's answer."""
    by_origin: OutlinesByOrigin | None = None
    """Its lesions with clicked and hand-drawn outlines apart, if any was clicked."""

    @property
    def carious(self) -> bool:
        return self.grade != 0


@dataclass(frozen=True)
class References:
    by_photo: dict[str, Reference] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    """Why each of the study's other photos has none, in a few words."""
    problems: list[str] = field(default_factory=list)
    """Sentences that a result must pass on."""
    settlements: dict[str, list[Reference]] = field(default_factory=dict)
    """For each photo in open dispute, the references that the panel could choose."""

    def omissions(self) -> str:
        """How many photos were left out, and why; empty if none was."""
        reasons = [
            f"{n:,} {why}" for why, n in Counter(self.left_out.values()).most_common()
        ]
        return (
            f"Left out {count(len(self.left_out), 'photo')}: {listing(reasons)}."
            if reasons
            else ""
        )


def references(
    study: Study, progress: Progress = silent, *, panel: bool = True
) -> References:
    """Each photo's reference; without the `panel`, its consensus."""
    cases = load_cases(study, progress)
    found = References(left_out=study.set_aside(), problems=list(cases.problems))
    for case in cases.all:
        if panel and case.doubt:
            found.left_out[case.photo.id] = case.doubt
            continue
        if reference := (panel and _decided(case, study)) or _undecided(case, cases):
            found.by_photo[case.photo.id] = reference
        elif case.consensus.disputed:
            found.left_out[case.photo.id] = f"disputed ({case.consensus.state})"
        else:
            found.left_out[case.photo.id] = case.state
        if case.consensus.disputed and not (panel and case.decision):
            found.settlements[case.photo.id] = _settlements(case, study)
    if panel and (changed := sum(bool(case.changed) for case in cases.all)):
        found.problems.append(
            f"Readings have changed under {count(changed, 'decision')} of the panel."
        )
    return found


def _decided(case: Case, study: Study) -> Reference | None:
    if not case.decision or not case.decision.marking:
        return None
    decided = merged(case.decision.marking, study.scale)
    lesions = (
        decided.lesions
        if decided.grade or not study.kind.has_outlines
        else Outline.empty(case.photo.shape)
    )
    readings = case.readings.values()
    if lesions is None:
        # An outside reference says what is there, and the examiners say where.
        lesions = consensus_outline(readings, decided.grade, study)
        by_origin = outlines_by_origin(readings, decided.grade, study)
    elif not decided.grade:
        by_origin = None
    elif case.decision.clicked_outline:
        by_origin = OutlinesByOrigin(hand_drawn=None, clicked=lesions)
    else:
        by_origin = decided_outline_by_origin(lesions, readings, study)
    return Reference(
        grade=decided.grade,
        lesions=lesions,
        tooth=decided.tooth or case.tooth,
        source="panel",
        after_detector=case.decision.after_detector,
        by_origin=by_origin,
    )


def _undecided(case: Case, cases: Cases) -> Reference | None:
    marking: Marking = case.consensus
    if alone := len(cases.examiners) == len(case.readings) == 1:
        marking = merged(case.readings[cases.examiners[0]], cases.study.scale)
    elif case.consensus.state not in ("agreed", "tie on class"):
        return None
    return Reference(
        grade=marking.grade,
        lesions=marking.lesions,
        tooth=case.tooth,
        source="examiner" if alone else "consensus",
        by_origin=outlines_by_origin(
            case.readings.values(), marking.grade, cases.study
        ),
        after_detector=any(
            cases.study.kind.model in reading.saw for reading in case.readings.values()
        )
        or bool(
            case.ruling
            and case.ruling.act == "withdrawn"
            and case.ruling.after_detector
        ),
    )


def _settlements(case: Case, study: Study) -> list[Reference]:
    """Each examiner's reading, and the outline of all those who saw caries."""
    readings = list(case.readings.values())
    groups = [[reading] for reading in readings]
    carious = [reading for reading in readings if reading.grade]
    if len(carious) > 1:
        groups.append(carious)
    settlements = []
    for group in groups:
        grade = max(study.scale.merging[reading.grade or 0] for reading in group)
        no_lesion = Outline.empty(case.photo.shape)
        lesions = consensus_outline(group, grade, study) if grade else no_lesion
        if lesions is None and len(group) > 1:
            continue
        settlements.append(
            Reference(
                grade=grade,
                lesions=lesions,
                tooth=case.tooth,
                source="panel",
                by_origin=outlines_by_origin(group, grade, study),
            )
        )
    return settlements

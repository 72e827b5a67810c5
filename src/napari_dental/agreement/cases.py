"""All that a study holds on each photo, loaded once for agreement, the panel and the reference."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from napari_dental.agreement.consensus import (
    Consensus,
    consensus_of,
    default_quorum,
    majority,
)
from napari_dental.core.outline import Outline
from napari_dental.errors import UserError
from napari_dental.progress import Progress, silent, track
from napari_dental.study import Photo, Reading, Study
from napari_dental.study.damage import photo_record_problems
from napari_dental.study.decisions import (
    DecisionLog,
    Doubt,
    PanelAction,
    describe_doubt,
)
from napari_dental.study.examiners import name_key
from napari_dental.study.protocol import FILE
from napari_dental.study.results import fingerprint


@dataclass(frozen=True)
class Case:
    photo: Photo
    readings: dict[str, Reading]
    """The latest finished ones of round 1, by examiner."""
    consensus: Consensus
    ruling: PanelAction | None
    referral: PanelAction | None
    unassessable: bool = False
    """So many examiners could not assess the photo that the rest cannot make a quorum."""
    blind: dict[str, Reading] = field(default_factory=dict)
    """The readings as they were before any other answer was shown, for agreement."""
    doubt: Doubt | None = None
    """Why the panel's minutes cannot tell what it decided."""

    @property
    def state(self) -> str:
        """That of its consensus, unless it can never have one or a decision is lost."""
        if self.doubt:
            return self.doubt
        return "not assessable" if self.unassessable else self.consensus.state

    @property
    def outlines(self) -> list[Outline]:
        return [
            reading.lesions for reading in self.readings.values() if reading.lesions
        ]

    @property
    def tooth(self) -> Outline | None:
        """What at least half of those who outlined the tooth marked."""
        teeth = tuple(
            reading.tooth for reading in self.readings.values() if reading.tooth
        )
        return majority(teeth) if teeth else None

    @property
    def decision(self) -> PanelAction | None:
        """The panel's decision, unless it was withdrawn or is in doubt."""
        if self.doubt:
            return None
        return self.ruling if self.ruling and self.ruling.act == "decided" else None

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        return {
            who: fingerprint(r.grade, r.lesions) for who, r in self.readings.items()
        }

    @property
    def changed(self) -> list[str]:
        """The examiners whose readings are no longer those that the panel decided on."""
        if not self.decision or self.decision.readings is None:
            return []
        # By `name_key`, as a sync tool may have respelt an examiner's folder since.
        then = {name_key(who): each for who, each in self.decision.readings.items()}
        now = {name_key(who): each for who, each in self.fingerprints.items()}
        names = {
            name_key(who): who for who in self.decision.readings | self.fingerprints
        }
        return [who for key, who in names.items() if then.get(key) != now.get(key)]


@dataclass(frozen=True)
class Cases:
    study: Study
    examiners: list[str]
    """Those who have finished a reading in round 1."""
    quorum: int
    all: list[Case]
    """The photos of the study proper, by name."""
    file_problems: list[str]

    @property
    def problems(self) -> list[str]:
        """A sentence for each damaged or conflicting file, which results pass on."""
        doubts = [
            describe_doubt(case.doubt, case.photo.name)
            for case in self.all
            if case.doubt
        ]
        return self.file_problems + doubts

    def with_latest_decisions(self) -> "Cases":
        """After the panel has acted. Loading every reading again would take far longer."""
        minutes = DecisionLog(self.study)
        cases = [
            replace(
                c,
                ruling=minutes.ruling(c.photo.id),
                referral=minutes.referral(c.photo.id),
                doubt=minutes.doubt(c.photo.id),
            )
            for c in self.all
        ]
        return replace(self, all=cases)


def load_cases(study: Study, progress: Progress = silent) -> Cases:
    answers, minutes, rules = (
        study.readings.answers(1, progress),
        DecisionLog(study),
        study.protocol,
    )
    voters = answers.voters()
    quorum = rules.quorum or default_quorum(len(voters))
    cases = []
    for photo in track(study.cases(), progress, "Finding the consensus"):
        done = answers.done(photo.id)
        blind = answers.blind(photo.id)
        _check(study, photo, done)
        _check(study, photo, blind)
        consensus = consensus_of(done.values(), study.scale, rules.consensus, quorum)
        unable = sum(
            r.status == "cannot assess"
            for r in answers.by_photo.get(photo.id, {}).values()
        )
        hopeless = unable > 0 and len(voters) - unable < quorum
        cases.append(
            Case(
                photo,
                done,
                consensus,
                minutes.ruling(photo.id),
                minutes.referral(photo.id),
                hopeless,
                blind,
                minutes.doubt(photo.id),
            )
        )
    problems = study.problems() + answers.problems + photo_record_problems(study)
    return Cases(study, voters, quorum, cases, problems)


def _check(study: Study, photo: Photo, readings: dict[str, Reading]) -> None:
    for who, reading in readings.items():
        if (reading.grade or 0) >= len(study.scale.grades):
            raise UserError(
                f"{who}'s reading of {photo.name} is not on the {study.scale.name} scale; put the scale "
                f"in {study.folder / FILE} back to the one that the photos were read on."
            )
        if any(
            each and each.shape != photo.shape
            for each in (reading.lesions, reading.tooth)
        ):
            raise UserError(
                f"{who}'s outline on {photo.name} is not the photo's size; import it again."
            )

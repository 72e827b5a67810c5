"""The detector against the reference."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from napari_dental.agreement.reference import References, references
from napari_dental.caries.batch import TRAINED_ON, detect_study, study_detector
from napari_dental.caries.description import DetectorDescription, describe
from napari_dental.caries.detection import Detection, Detector
from napari_dental.caries.outcomes import OutcomeMatrix, count_outcomes
from napari_dental.caries.scoring import Scored, Tally
from napari_dental.core.estimate import Bootstrap, Estimate
from napari_dental.core.wording import count
from napari_dental.errors import UserError
from napari_dental.metrics.headline import Headline, OpenDispute, Rule
from napari_dental.metrics.predictions import Predictions
from napari_dental.progress import Progress, silent
from napari_dental.study import Photo, Protocol, Study

MEASURES = {"dice": "Dice", "iou": "IoU", "share": "share of the reference"}
OUTCOMES = "What the detector found"
NO_OUTLINE = "no lesion was outlined by hand"


class AgainstClicked(NamedTuple):
    """The carious teeth that have a clicked outline, scored against that outline."""

    cases: list[Scored]
    sensitivity: Estimate
    mean_overlap: Estimate


@dataclass(frozen=True)
class Evaluation:
    """`headline` counts the open disputes too. All else is of the settled photos."""

    study: Study
    protocol: Protocol
    """As it stood when the teeth were scored."""
    detector: Detector
    references: References
    """Its `left_out` also has the photos that the detector could not be scored on."""
    detections: dict[str, Detection]
    cases: list[Scored]
    unreadable: list[str]
    """These sentences hold paths, so they are for the user's eyes and not for the report."""
    disputes: list[OpenDispute]
    """These photos have no reference yet, and so are not among `cases`."""

    @cached_property
    def description(self) -> DetectorDescription:
        return describe(self.detector)

    @property
    def leading_rule(self) -> Rule:
        """Presence, unless every reference has an outline drawn by hand.

        The lesions that nobody outlined tend to be the hard ones, so the overlap
        figures on the rest would flatter.
        """
        complete = all(case.correct is not None for case in self.cases)
        return "overlap" if complete else "presence"

    @cached_property
    def headline(self) -> Headline:
        return Headline.of(
            self.cases, self.disputes, self.leading_rule, self.protocol.seed
        )

    @property
    def leading(self) -> Tally:
        """The settled photos, by the headline's rule."""
        return self.by_overlap if self.leading_rule == "overlap" else self.by_presence

    @cached_property
    def clicked(self) -> AgainstClicked | None:
        """None where no reference has a clicked outline."""
        cases = []
        for case in self.cases:
            reference = self.references.by_photo[case.photo.id]
            if reference.by_origin and reference.by_origin.clicked:
                clicked = reference.with_changes(lesions=reference.by_origin.clicked)
                cases.append(Scored.of(case.photo, clicked, case.answer, self.protocol))
        if not cases:
            return None
        bootstrap = Bootstrap([case.photo.unit for case in cases], self.protocol.seed)
        correct = [bool(case.correct) for case in cases]
        overlaps = np.array([case.overlap for case in cases], float)
        return AgainstClicked(
            cases=cases,
            sensitivity=bootstrap.proportion(correct, [True] * len(cases), ""),
            mean_overlap=bootstrap.mean(overlaps, ""),
        )

    @cached_property
    def outcomes(self) -> dict[str, dict[str, int]]:
        """How many carious and sound teeth were found, poorly outlined and so on."""
        return count_outcomes(self.cases)

    @cached_property
    def by_overlap(self) -> Tally:
        return Tally.of(self.cases, self.protocol.seed, by_overlap=True)

    @cached_property
    def by_presence(self) -> Tally:
        return Tally.of(self.cases, self.protocol.seed, by_overlap=False)

    @cached_property
    def matrices(self) -> dict[str, Predictions]:
        """By title. The first is the one to lead with."""
        return {OUTCOMES: OutcomeMatrix.of(self.cases)} | self.two_by_two

    @property
    def two_by_two(self) -> dict[str, Predictions]:
        return {
            "Detector, by overlap": self.by_overlap.predictions,
            "Detector, by presence": self.by_presence.predictions,
        }

    @cached_property
    def mean_overlap(self) -> Estimate:
        overlaps = np.array([case.overlap for case in self.cases], float)
        return self._bootstrap.mean(overlaps, NO_OUTLINE)

    @cached_property
    def by_grade(self) -> dict[str, tuple[Estimate, Estimate]]:
        """For each class of caries, the sensitivity by the overlap rule and by presence."""
        grades, correct, outlined, found = zip(
            *(
                (
                    c.reference.grade or 0,
                    bool(c.correct),
                    c.correct is not None,
                    c.found,
                )
                for c in self.cases
            ),
            strict=True,
        )
        return {
            name: (
                self._bootstrap.proportion(
                    correct, among & outlined, "none was outlined by hand"
                ),
                self._bootstrap.proportion(found, among, "there is no such tooth"),
            )
            for grade, name in enumerate(self.study.scale.merged.names[1:], 1)
            for among in [np.equal(grades, grade)]
        }

    @cached_property
    def by_cut_off(self) -> dict[float, Estimate]:
        """The sensitivity if the overlap had to exceed something else. The specificity would not change."""
        overlaps = np.array([case.overlap for case in self.cases], float)
        return {
            cut: self._bootstrap.proportion(overlaps > cut, overlaps >= 0, NO_OUTLINE)
            for cut in sorted(
                {*(tenths / 10 for tenths in range(10)), self.protocol.overlap_above}
            )
        }

    @property
    def rule(self) -> str:
        return f"overlap ({MEASURES[self.protocol.overlap]}) above {100 * self.protocol.overlap_above:g}%"

    @property
    def left_out(self) -> Counter[str]:
        """How many photos were left out for each reason."""
        return Counter(self.references.left_out.values())

    @property
    def after_detector(self) -> int:
        return sum(
            self.references.by_photo[case.photo.id].after_detector
            for case in self.cases
        )

    @property
    def omissions(self) -> list[str]:
        """Sentences on the photos that all figures, or all but the headline, lack."""
        in_headline = {dispute.photo.id for dispute in self.disputes}
        left_out = {
            photo: why
            for photo, why in self.references.left_out.items()
            if photo not in in_headline
        }
        said = [References(left_out=left_out).omissions()]
        if in_headline:
            said.append(
                "Still disputed, so counted in the range but not in the matrices: "
                f"{count(len(in_headline), 'photo')}."
            )
        return [sentence for sentence in said if sentence]

    @property
    def notes(self) -> list[str]:
        """What a reader of these figures must be told."""
        cases = self.cases
        found = [self.detections[case.photo.id] for case in cases]
        found += [dispute.answer for dispute in self.disputes]
        counts = {
            "With no hand-drawn outline, so left out of the overlap rule": sum(
                c.correct is None for c in cases
            ),
            "No tooth found, which counts as a wrong answer": sum(
                each.grade is None for each in found
            ),
            "Several teeth found, and scored as one": sum(
                each.teeth > 1 for each in found
            ),
            "Reference made or changed after the detector's answer was seen": self.after_detector,
            "No patient given, so each counts as a patient of its own": sum(
                not c.photo.patient for c in cases
            ),
        }
        said = [
            f"{what}: {count(number, 'photo')}."
            for what, number in counts.items()
            if number
        ]
        return [
            note for note in (*self.omissions, *said, *self.references.problems) if note
        ]

    def as_json(self) -> dict[str, Any]:
        clicked = self.clicked and {
            "sensitivity": self.clicked.sensitivity,
            "mean_overlap": self.clicked.mean_overlap,
        }
        return self.by_overlap.as_json() | {
            "headline": self.headline,
            "outcomes": self.outcomes,
            "clicked": clicked,
            "synthetic": self.protocol.synthetic,
            "detector": self.description.name,
            "rule": self.rule,
            "positive_class": "caries",
            "presence": self.by_presence.as_json(),
            "mean_overlap": self.mean_overlap,
            "sensitivity_by_grade": {
                name: {"overlap": a, "presence": b}
                for name, (a, b) in self.by_grade.items()
            },
            "sensitivity_by_cut_off": self.by_cut_off,
            "left_out": self.left_out,
            "references_after_detector": self.after_detector,
            "notes": self.notes,
        }

    @cached_property
    def _bootstrap(self) -> Bootstrap:
        return Bootstrap([case.photo.unit for case in self.cases], self.protocol.seed)


class NothingToScore(UserError):
    """No photo has both a reference and a detection."""

    def __init__(self, study: Study, reference: References) -> None:
        problem = f"{study.folder.name} has no reference to score {study.kind.model} on"
        super().__init__(
            f"{problem}; annotate photos or import readings. {reference.omissions()}".strip()
        )
        self.left_out = Counter(reference.left_out.values())


def evaluate(
    study: Study,
    detector: Detector | None = None,
    photos: Sequence[Photo] | None = None,
    progress: Progress = silent,
) -> Evaluation:
    """Score the study's own detector on all its cases, detecting where that is not yet done."""
    protocol, detector = study.protocol, detector or study_detector(study)
    reference = references(study, progress)
    photos = [
        photo
        for photo in (study.cases() if photos is None else photos)
        if photo.id in reference.by_photo or photo.id in reference.settlements
    ]
    found = detect_study(study, detector, photos, progress)
    reference.left_out.update(dict.fromkeys(found.unreadable, "unreadable"))
    reference.left_out.update(dict.fromkeys(found.trained_on, TRAINED_ON))
    cases = [
        Scored.by_hand_drawn(
            photo, reference.by_photo[photo.id], found.by_photo[photo.id], protocol
        )
        for photo in photos
        if photo.id in found.by_photo and photo.id in reference.by_photo
    ]
    if not cases:
        raise NothingToScore(study, reference)
    return Evaluation(
        study,
        protocol,
        detector,
        reference,
        found.by_photo,
        cases,
        list(found.unreadable.values()),
        open_disputes(photos, reference, found.by_photo, protocol),
    )


def open_disputes(
    photos: Sequence[Photo],
    reference: References,
    detections: Mapping[str, Detection],
    protocol: Protocol,
) -> list[OpenDispute]:
    """Those of the photos that have a detection, and no reference until settled."""
    disputes = []
    for photo in photos:
        if photo.id in reference.by_photo or photo.id not in detections:
            continue
        answer = detections[photo.id]
        settlements = [
            Scored.by_hand_drawn(photo, settlement, answer, protocol)
            for settlement in reference.settlements[photo.id]
        ]
        disputes.append(OpenDispute(photo, answer, settlements))
    return disputes

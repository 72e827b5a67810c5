"""The detector against the reference."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from napari_dental.agreement.reference import References, references
from napari_dental.caries.batch import TRAINED_ON, detect_study, study_detector
from napari_dental.caries.detection import Detection, Detector
from napari_dental.caries.predictions import Predictions
from napari_dental.caries.scoring import Scored, Tally
from napari_dental.errors import UserError
from napari_dental.estimate import Bootstrap, Estimate
from napari_dental.progress import Progress, silent
from napari_dental.study import Photo, Protocol, Study
from napari_dental.wording import count

MEASURES = {"dice": "Dice", "iou": "IoU", "share": "share of the reference"}


@dataclass(frozen=True)
class Evaluation:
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

    @cached_property
    def by_overlap(self) -> Tally:
        return Tally.of(self.cases, self.protocol.seed, by_overlap=True)

    @cached_property
    def by_presence(self) -> Tally:
        return Tally.of(self.cases, self.protocol.seed, by_overlap=False)

    @property
    def matrices(self) -> dict[str, Predictions]:
        return {
            "Detector, by overlap": self.by_overlap.predictions,
            "Detector, by presence": self.by_presence.predictions,
        }

    @cached_property
    def mean_overlap(self) -> Estimate:
        overlaps = np.array([case.overlap for case in self.cases], float)
        return self._bootstrap.mean(overlaps, "the reference outlines no lesion")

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
                    correct, among & outlined, "no such tooth has an outline"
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
            cut: self._bootstrap.proportion(
                overlaps > cut, overlaps >= 0, "the reference outlines no lesion"
            )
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
    def notes(self) -> list[str]:
        """What a reader of these figures must be told."""
        cases, found = self.cases, self.detections.values()
        counts = {
            "Graded without an outline, so left out of the overlap rule": sum(
                c.correct is None for c in cases
            ),
            "No tooth found, which counts as no lesion found": sum(
                not each.tooth for each in found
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
            note
            for note in (self.references.omissions(), *said, *self.references.problems)
            if note
        ]

    def as_json(self) -> dict[str, Any]:
        return self.by_overlap.as_json() | {
            "synthetic": self.protocol.synthetic,
            "detector": self.protocol.detector,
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
        problem = (
            f"{study.folder.name} has no reference to score {study.scale.model} on"
        )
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
        if photo.id in reference.by_photo
    ]
    found = detect_study(study, detector, photos, progress)
    reference.left_out.update(dict.fromkeys(found.unreadable, "unreadable"))
    reference.left_out.update(dict.fromkeys(found.trained_on, TRAINED_ON))
    cases = [
        Scored.of(
            photo, reference.by_photo[photo.id], found.by_photo[photo.id], protocol
        )
        for photo in photos
        if photo.id in found.by_photo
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
    )

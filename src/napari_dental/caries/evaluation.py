"""The detector against the reference."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from napari_dental.agreement.reference import references
from napari_dental.caries.batch import TRAINED_ON, detect_study, study_detector
from napari_dental.caries.description import DetectorDescription, describe
from napari_dental.caries.detection import Detection, Detector
from napari_dental.caries.outcomes import OutcomeMatrix, count_outcomes
from napari_dental.caries.scoring import CLASSES, ScoredTooth, two_by_two_by_overlap
from napari_dental.core.estimate import Bootstrap, Estimate
from napari_dental.metrics.evaluation import (
    ModelEvaluation,
    NothingToScore,
    can_be_scored,
    score_answers,
)
from napari_dental.metrics.predictions import Predictions
from napari_dental.metrics.scored_case import Rule
from napari_dental.metrics.two_by_two import TwoByTwo
from napari_dental.progress import Progress, silent
from napari_dental.study import Photo, Study

OVERLAP_NAMES = {"dice": "Dice", "iou": "IoU", "share": "share of the reference"}
OUTCOMES_TITLE = "What the detector found"
BY_OVERLAP_TITLE = "Detector, by overlap"
BY_PRESENCE_TITLE = "Detector, by presence"
CUT_OFFS = tuple(tenths / 10 for tenths in range(10))


class AgainstClicked(NamedTuple):
    """The carious teeth that have a clicked outline, scored against that outline."""

    cases: list[ScoredTooth]
    sensitivity: Estimate
    mean_overlap: Estimate


class GradeSensitivity(NamedTuple):
    """The sensitivity on the teeth of one class of caries, by each rule."""

    overlap: Estimate
    presence: Estimate


@dataclass(frozen=True, kw_only=True)
class DetectorEvaluation(ModelEvaluation[ScoredTooth]):
    """A caries detector, scored by presence and by overlap."""

    detector: Detector
    detections: dict[str, Detection]
    """By photo id."""

    @property
    def classes(self) -> tuple[str, ...]:
        return CLASSES

    @property
    def model_identity(self) -> object:
        return self.detector.identity

    @cached_property
    def description(self) -> DetectorDescription:
        return describe(self.detector)

    @property
    def overlap_rule(self) -> str:
        """The rule in words, such as "overlap (Dice) above 60%"."""
        measure = OVERLAP_NAMES[self.protocol.overlap]
        return f"overlap ({measure}) above {100 * self.protocol.overlap_above:g}%"

    @property
    def outline_name(self) -> str:
        """What the overlap is measured against, to follow "an" or "no".

        Never "hand-drawn": nobody knows how an imported outline was made.
        """
        return "outline other than a clicked one" if self.clicked else "outline"

    @property
    def _why_no_overlap(self) -> str:
        return f"no lesion has an {self.outline_name}"

    @property
    def without_outline(self) -> int:
        """How many of the cases cannot be scored by overlap."""
        return sum(case.correct_by_overlap is None for case in self.cases)

    @property
    def leading_rule(self) -> Rule:
        """Presence, unless every reference has an outline that was not clicked.

        The lesions that nobody outlined tend to be the hard ones, so the overlap
        figures on the rest would flatter.
        """
        return "presence" if self.without_outline else "overlap"

    @property
    def leading(self) -> TwoByTwo:
        return self.by_overlap if self.leading_rule == "overlap" else self.by_presence

    @cached_property
    def by_overlap(self) -> TwoByTwo:
        return two_by_two_by_overlap(self.cases, self.protocol.seed)

    @cached_property
    def clicked(self) -> AgainstClicked | None:
        """The figures against clicked outlines; None where no reference has one."""
        cases = []
        for case in self.cases:
            reference = self.references.by_photo[case.photo.id]
            if reference.by_origin and reference.by_origin.clicked:
                clicked = reference.with_changes(lesions=reference.by_origin.clicked)
                cases.append(
                    ScoredTooth.of(case.photo, clicked, case.answer, self.protocol)
                )
        if not cases:
            return None
        bootstrap = Bootstrap([case.photo.unit for case in cases], self.protocol.seed)
        correct = [bool(case.correct_by_overlap) for case in cases]
        every_case = np.ones(len(cases), bool)
        return AgainstClicked(
            cases=cases,
            sensitivity=bootstrap.proportion(correct, every_case, ""),
            mean_overlap=bootstrap.mean(_overlaps(cases), ""),
        )

    def compute_main_figures(self) -> list[object]:
        return [*super().compute_main_figures(), self.by_overlap, self.clicked]

    @cached_property
    def outcomes(self) -> dict[str, dict[str, int]]:
        """How many carious and sound teeth were found, poorly outlined and so on."""
        return count_outcomes(self.cases)

    @cached_property
    def matrices(self) -> dict[str, Predictions]:
        return {OUTCOMES_TITLE: OutcomeMatrix.of(self.cases)} | self.two_by_two

    @property
    def two_by_two(self) -> dict[str, Predictions]:
        """The matrix of each rule, by title."""
        return {
            BY_OVERLAP_TITLE: self.by_overlap.predictions,
            BY_PRESENCE_TITLE: self.by_presence.predictions,
        }

    @cached_property
    def mean_overlap(self) -> Estimate:
        return self._bootstrap.mean(_overlaps(self.cases), self._why_no_overlap)

    @cached_property
    def by_grade(self) -> dict[str, GradeSensitivity]:
        """The sensitivity for each class of caries, by its name."""
        by_name = {}
        caries_classes = self.study.scale.merged.names[1:]
        for grade, name in enumerate(caries_classes, start=1):
            by_name[name] = self._sensitivity_for(grade)
        return by_name

    @cached_property
    def with_class_tied(self) -> GradeSensitivity | None:
        """The same for the carious teeth that have no agreed class, if any."""
        sensitivity = self._sensitivity_for(None)
        return sensitivity if sensitivity.presence.n else None

    def _sensitivity_for(self, grade: int | None) -> GradeSensitivity:
        cases = self.cases
        of_grade = np.array([case.reference.grade == grade for case in cases])
        outlined = np.array([case.correct_by_overlap is not None for case in cases])
        correct = [bool(case.correct_by_overlap) for case in cases]
        found = [case.called_positive for case in cases]
        proportion = self._bootstrap.proportion
        return GradeSensitivity(
            overlap=proportion(
                correct, of_grade & outlined, f"none has an {self.outline_name}"
            ),
            presence=proportion(found, of_grade, "there is no such tooth"),
        )

    @cached_property
    def by_cut_off(self) -> dict[float, Estimate]:
        """The sensitivity at other cut-offs, which leave the specificity as it is."""
        overlaps = _overlaps(self.cases)
        outlined = ~np.isnan(overlaps)
        cut_offs = sorted({*CUT_OFFS, self.protocol.overlap_above})
        return {
            cut: self._bootstrap.proportion(
                overlaps > cut, outlined, self._why_no_overlap
            )
            for cut in cut_offs
        }

    @property
    def notes(self) -> list[str]:
        detections = [self.detections[case.photo.id] for case in self.headline_cases]
        no_tooth = sum(detection.grade is None for detection in detections)
        several_teeth = sum(detection.teeth > 1 for detection in detections)
        no_outline = f"With no {self.outline_name}, so left out of the overlap rule"
        return self._notes(
            {
                no_outline: self.without_outline,
                "No tooth found, which counts as a wrong answer": no_tooth,
                "Several teeth found, and scored as one": several_teeth,
            }
        )

    def as_json(self) -> dict[str, Any]:
        clicked = None
        if self.clicked:
            clicked = {
                "sensitivity": self.clicked.sensitivity,
                "mean_overlap": self.clicked.mean_overlap,
            }
        by_grade = {name: each._asdict() for name, each in self.by_grade.items()}
        tied = self.with_class_tied
        return self.by_overlap.as_json() | {
            "headline": self.headline,
            "outcomes": self.outcomes,
            "clicked": clicked,
            "synthetic": self.protocol.synthetic,
            "detector": self.description.name,
            "rule": self.overlap_rule,
            "positive_class": "caries",
            "presence": self.by_presence.as_json(),
            "mean_overlap": self.mean_overlap,
            "sensitivity_by_grade": by_grade,
            "sensitivity_with_class_tied": tied._asdict() if tied else None,
            "sensitivity_by_cut_off": self.by_cut_off,
            "left_out": self.left_out,
            "references_after_detector": self.after_detector,
            "notes": self.notes,
        }

    @cached_property
    def _bootstrap(self) -> Bootstrap:
        return Bootstrap([case.photo.unit for case in self.cases], self.protocol.seed)


def _overlaps(cases: Sequence[ScoredTooth]) -> NDArray[np.float64]:
    """Each case's overlap, or NaN where its reference outlines no lesion."""
    return np.array([case.overlap for case in cases], float)


def evaluate(
    study: Study,
    detector: Detector | None = None,
    photos: Sequence[Photo] | None = None,
    progress: Progress = silent,
) -> DetectorEvaluation:
    """Score a detector against the reference, detecting where that is not yet done.

    By default it is the study's own detector, on all the study's cases.
    Raises `NothingToScore` if no photo has both a reference and a detection.
    """
    protocol = study.protocol
    if detector is None:
        detector = study_detector(study)
    study_references = references(study, progress)
    if photos is None:
        photos = study.cases()
    photos = [photo for photo in photos if can_be_scored(photo, study_references)]

    detections = detect_study(study, detector, photos, progress)
    study_references.left_out.update(dict.fromkeys(detections.unreadable, "unreadable"))
    study_references.left_out.update(dict.fromkeys(detections.trained_on, TRAINED_ON))
    score = partial(ScoredTooth.without_clicked_outlines, protocol=protocol)
    cases, disputes = score_answers(
        photos, study_references, detections.by_photo, score
    )
    if not cases:
        raise NothingToScore(study, study_references)
    return DetectorEvaluation(
        study=study,
        protocol=protocol,
        references=study_references,
        cases=cases,
        disputes=disputes,
        unreadable=list(detections.unreadable.values()),
        detector=detector,
        detections=detections.by_photo,
    )

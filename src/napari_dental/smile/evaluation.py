"""The classifier on a study's crops, and against its reference."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from napari_dental.agreement.reference import references
from napari_dental.caries.batch import Detections, detect_study
from napari_dental.caries.detection import Detection
from napari_dental.caries.evaluation import (
    Evaluation,
    NothingToScore,
    evaluate,
    open_disputes,
)
from napari_dental.caries.scoring import Scored, Tally
from napari_dental.core.outline import Outline, Shape
from napari_dental.core.wording import count
from napari_dental.imaging import read_photo
from napari_dental.metrics.headline import Rule
from napari_dental.metrics.predictions import Predictions
from napari_dental.progress import Progress, silent
from napari_dental.smile.classifier import (
    CLASSES,
    NO_TEETH,
    Smile,
    SmileClassifier,
    study_classifier,
)
from napari_dental.study import Photo, Study

MATRIX = "CNN"


@dataclass(frozen=True)
class SmileDetector:
    """A classifier as a `Detector`, so that its answers are kept, scored and reviewed like a detector's."""

    classifier: SmileClassifier
    name = MATRIX

    @property
    def identity(self) -> object:
        return "smile", self.classifier.identity

    def trained_on(self, photo: Photo) -> bool:
        """Never so as to matter: `classify_study` does not ask it about such crops."""
        return False

    def detect(self, path: Path) -> Detection:
        crop = read_photo(path)
        return _as_detection(self.classifier.classify(crop).probability, crop.shape[:2])


def _as_detection(gummy: float | None, shape: Shape) -> Detection:
    """From the probability of gummy, which is None where no smile was found."""
    nothing = Outline.empty(shape)
    if gummy is None:
        return Detection(lesions=nothing)
    return Detection(
        grade=int(gummy > 0.5), lesions=nothing, probabilities=(1 - gummy, gummy, 0)
    )


def smile_of(detection: Detection) -> Smile:
    return (
        Smile.of(detection.probabilities[1])
        if detection.probabilities
        else Smile(why=NO_TEETH)
    )


def classify_study(
    study: Study,
    classifier: SmileClassifier,
    photos: Sequence[Photo] | None = None,
    progress: Progress = silent,
) -> Detections:
    """Each answer is computed once and kept.

    A crop that the classifier learnt from gets its answer from cross-validation. That
    is never stored here, as it depends on the folds and not on the final weights.
    """
    photos = study.cases() if photos is None else photos
    held_out = classifier.held_out
    unseen = [photo for photo in photos if held_out.get(photo.id) is None]
    found = detect_study(study, SmileDetector(classifier), unseen, progress)
    for photo in photos:
        if held_out.get(photo.id) is not None:
            found.by_photo[photo.id] = _as_detection(held_out[photo.id], photo.shape)
    return found


@dataclass(frozen=True)
class SmileEvaluation(Evaluation):
    classifier: SmileClassifier

    @property
    def leading_rule(self) -> Rule:
        return "presence"

    @cached_property
    def by_presence(self) -> Tally:
        return Tally.of(
            self.cases, self.protocol.seed, by_overlap=False, classes=CLASSES
        )

    @cached_property
    def matrices(self) -> dict[str, Predictions]:
        return {MATRIX: self.by_presence.predictions}

    @property
    def notes(self) -> list[str]:
        answers = [case.answer for case in self.cases]
        answers += [dispute.answer for dispute in self.disputes]
        counts = {
            f"The CNN found {NO_TEETH}, which counts as a wrong answer": sum(
                answer.grade is None for answer in answers
            ),
            "Among the CNN's training crops, so scored by cross-validation": sum(
                case.photo.id in self.classifier.held_out for case in self.cases
            ),
            "Reference made or changed after the CNN's answer was seen": self.after_detector,
            "No patient given, so each counts as a patient of its own": sum(
                not case.photo.patient for case in self.cases
            ),
        }
        said = [
            f"{what}: {count(number, 'photo')}."
            for what, number in counts.items()
            if number
        ]
        caveat = self.classifier.caveat
        return list(
            filter(
                None,
                [*self.omissions, *said, *self.references.problems, caveat],
            )
        )

    def as_json(self) -> dict[str, Any]:
        return self.by_presence.as_json() | {
            "headline": self.headline,
            "no_answer": sum(not case.answered for case in self.cases),
            "auc": self.by_presence.metrics.auc,
            "positive_class": CLASSES[1],
            "left_out": self.left_out,
            "references_after_detector": self.after_detector,
            "notes": self.notes,
        }


def evaluate_study(study: Study, progress: Progress = silent) -> Evaluation:
    """A study of either kind, with its own detector or classifier."""
    return (evaluate if study.kind.has_outlines else evaluate_smiles)(
        study, progress=progress
    )


def evaluate_smiles(
    study: Study, classifier: SmileClassifier | None = None, progress: Progress = silent
) -> SmileEvaluation:
    """Score a classifier, by default the study's, on the real crops that have a reference."""
    classifier, reference = (
        classifier or study_classifier(study),
        references(study, progress),
    )
    photos, patients = [], set(classifier.units)
    for photo in study.cases():
        if photo.generated:
            reference.left_out[photo.id] = "generated, and so for training only"
        elif photo.unit in patients and classifier.held_out.get(photo.id) is None:
            reference.left_out[photo.id] = "of patients that the CNN was trained on"
        elif photo.id in reference.by_photo or photo.id in reference.settlements:
            photos.append(photo)
    found = classify_study(study, classifier, photos, progress)
    reference.left_out.update(dict.fromkeys(found.unreadable, "unreadable"))
    cases = [
        Scored(
            photo, reference.by_photo[photo.id], found.by_photo[photo.id], None, None
        )
        for photo in photos
        if photo.id in found.by_photo and photo.id in reference.by_photo
    ]
    if not cases:
        raise NothingToScore(study, reference)
    detector, unreadable = SmileDetector(classifier), list(found.unreadable.values())
    return SmileEvaluation(
        study,
        study.protocol,
        detector,
        reference,
        found.by_photo,
        cases,
        unreadable,
        open_disputes(photos, reference, found.by_photo, study.protocol),
        classifier,
    )

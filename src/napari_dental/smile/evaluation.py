"""The classifier on a study's crops, and against its reference."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from napari_dental.agreement.reference import references
from napari_dental.imaging import read_photo
from napari_dental.metrics.evaluation import (
    ModelEvaluation,
    NothingToScore,
    can_be_scored,
    score_answers,
)
from napari_dental.metrics.model_answers import ModelAnswers, answer_photos
from napari_dental.metrics.predictions import Predictions
from napari_dental.metrics.scored_case import ScoredCase
from napari_dental.metrics.two_by_two import POSITIVE
from napari_dental.progress import Progress, silent
from napari_dental.smile.classifier import (
    CLASSES,
    NO_TEETH,
    Smile,
    SmileClassifier,
    study_classifier,
)
from napari_dental.study import Photo, Study

MATRIX_TITLE = "CNN"


def classify_study(
    study: Study,
    classifier: SmileClassifier,
    photos: Sequence[Photo] | None = None,
    progress: Progress = silent,
) -> ModelAnswers[Smile]:
    """The classifier's answers on a study's crops. Each is computed once and kept.

    A crop that the classifier learnt from gets its answer from cross-validation. That
    is never stored here, as it depends on the folds and not on the final weights.
    """

    def classify(path: Path) -> Smile:
        return classifier.classify(read_photo(path))

    if photos is None:
        photos = study.cases()
    unseen = [photo for photo in photos if classifier.held_out.get(photo.id) is None]
    stored = study.result("smiles", classifier.identity).records(Smile)
    answers = answer_photos(study, unseen, classify, stored, progress, "Detecting")
    for photo in photos:
        cross_validated = classifier.held_out.get(photo.id)
        if cross_validated is not None:
            answers.by_photo[photo.id] = Smile.of(cross_validated)
    return answers


@dataclass(frozen=True)
class ScoredSmile(ScoredCase):
    """The classifier's answer on one crop, against a reference."""

    answer: Smile

    @property
    def answered(self) -> bool:
        """False where no smile with teeth was found."""
        return self.answer.label is not None

    @property
    def called_positive(self) -> bool:
        return self.answer.label == CLASSES[POSITIVE]

    @property
    def score(self) -> float:
        """The probability of gummy, or 0 where there is no answer."""
        return self.answer.probability or 0.0


@dataclass(frozen=True, kw_only=True)
class SmileEvaluation(ModelEvaluation[ScoredSmile]):
    """A smile classifier, scored on real crops with gummy as the positive class."""

    classifier: SmileClassifier

    @property
    def classes(self) -> tuple[str, ...]:
        return CLASSES

    @property
    def model_identity(self) -> object:
        # Format 1 filed its review tags under exactly this.
        return "smile", self.classifier.identity

    @property
    def matrices(self) -> dict[str, Predictions]:
        return {MATRIX_TITLE: self.by_presence.predictions}

    @property
    def notes(self) -> list[str]:
        unanswered = sum(not case.answered for case in self.headline_cases)
        held_out = self.classifier.held_out
        learnt = sum(case.photo.id in held_out for case in self.headline_cases)
        notes = self._notes(
            {
                f"The CNN found {NO_TEETH}, which counts as a wrong answer": unanswered,
                "Among the CNN's training crops, so scored by cross-validation": learnt,
            }
        )
        if self.classifier.caveat:
            notes.append(self.classifier.caveat)
        return notes

    def as_json(self) -> dict[str, Any]:
        return self.by_presence.as_json() | {
            "headline": self.headline,
            "no_answer": sum(not case.answered for case in self.cases),
            "auc": self.by_presence.metrics.auc,
            "positive_class": CLASSES[POSITIVE],
            "left_out": self.left_out,
            "references_after_detector": self.after_detector,
            "notes": self.notes,
        }


def _training_patients(
    study: Study, classifier: SmileClassifier
) -> dict[str, set[str]]:
    """Each unit that it learnt from, with the units that its photos had at the time."""
    former_units: dict[str, set[str]] = {unit: set() for unit in classifier.units}
    if not classifier.units:
        return former_units
    unit_in_training = {}
    if len(classifier.units) == len(classifier.held_out):
        unit_in_training = dict(zip(classifier.held_out, classifier.units, strict=True))
    for photo in study.photos.all():
        if photo.id in classifier.held_out:
            former_unit = unit_in_training.get(photo.id, photo.unit)
            former_units.setdefault(photo.unit, set()).add(former_unit)
    return former_units


def evaluate_smiles(
    study: Study, classifier: SmileClassifier | None = None, progress: Progress = silent
) -> SmileEvaluation:
    """Score a classifier, by default the study's, on the real crops with a reference.

    Raises `NothingToScore` if there is no such crop.
    """
    if classifier is None:
        classifier = study_classifier(study)
    study_references = references(study, progress)
    left_out = study_references.left_out
    training_patients = _training_patients(study, classifier)
    photos = []
    for photo in study.cases():
        # Two patients who have since proved to be one may have been in two folds.
        was_one_patient = len(training_patients.get(photo.unit, ())) <= 1
        was_held_out = classifier.held_out.get(photo.id) is not None
        cross_validated = was_held_out and was_one_patient
        if photo.generated:
            left_out[photo.id] = "generated, and so for training only"
        elif photo.unit in training_patients and not cross_validated:
            left_out[photo.id] = "of patients that the CNN was trained on"
        elif can_be_scored(photo, study_references):
            photos.append(photo)

    answers = classify_study(study, classifier, photos, progress)
    left_out.update(dict.fromkeys(answers.unreadable, "unreadable"))
    cases, disputes = score_answers(
        photos, study_references, answers.by_photo, ScoredSmile
    )
    if not cases:
        raise NothingToScore(study, study_references)
    return SmileEvaluation(
        study=study,
        protocol=study.protocol,
        references=study_references,
        cases=cases,
        disputes=disputes,
        unreadable=list(answers.unreadable.values()),
        classifier=classifier,
    )

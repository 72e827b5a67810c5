"""The smile classifier as one of a study's models, and against its reference."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from napari_dental.core.answer import Answer
from napari_dental.imaging import read_photo
from napari_dental.metrics.evaluation import ModelEvaluation
from napari_dental.metrics.model import Model
from napari_dental.metrics.model_answers import ModelAnswers, answer_photos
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
CROSS_VALIDATED = "Among the CNN's training crops, so scored by cross-validation"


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


class CnnModel(Model):
    """The shipped classifier, or one that the study has trained."""

    name = MATRIX_TITLE
    title = "the CNN"
    heading = "The smile network (CNN)"
    short_heading = "Smile network"

    def __init__(self, study: Study, classifier: SmileClassifier) -> None:
        super().__init__(study)
        self.classifier = classifier
        self.about = classifier.caveat

    @property
    def identity(self) -> object:
        # Format 1 filed its review tags under exactly this.
        return "smile", self.classifier.identity

    def answers(
        self, photos: Sequence[Photo], progress: Progress = silent
    ) -> ModelAnswers[Answer]:
        held_out = self.classifier.held_out
        training_patients = _training_patients(self.study, self.classifier)
        fair = []
        left_out = {}
        for photo in photos:
            # Two patients who have since proved to be one may have been in two folds.
            was_one_patient = len(training_patients.get(photo.unit, ())) <= 1
            cross_validated = held_out.get(photo.id) is not None and was_one_patient
            if photo.unit in training_patients and not cross_validated:
                left_out[photo.id] = "of patients that the CNN was trained on"
            else:
                fair.append(photo)
        smiles = classify_study(self.study, self.classifier, fair, progress)
        return ModelAnswers(
            by_photo={
                photo_id: _as_answer(smile)
                for photo_id, smile in smiles.by_photo.items()
            },
            unreadable=smiles.unreadable,
            left_out=left_out,
            remarks=dict.fromkeys(held_out, CROSS_VALIDATED),
        )


def _as_answer(smile: Smile) -> Answer:
    if smile.label is None:
        return Answer(why=f"found {NO_TEETH}")
    return Answer.of_grade(CLASSES.index(smile.label), probability=smile.probability)


@dataclass(frozen=True, kw_only=True)
class SmileEvaluation(ModelEvaluation):
    """The evaluation of a smile classifier, which knows how that was trained."""

    model: CnnModel

    @property
    def classifier(self) -> SmileClassifier:
        return self.model.classifier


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

    One that the study has trained is cross-validated on all its labels, even those
    given with the CNN's help. Raises `NothingToScore` if there is no such crop.
    """
    if classifier is None:
        classifier = study_classifier(study)
    model = CnnModel(study, classifier)
    is_trained_here = bool(classifier.held_out)
    return SmileEvaluation.of(model, progress=progress, on_own_drafts=is_trained_here)

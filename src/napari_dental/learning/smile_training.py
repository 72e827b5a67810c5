"""Training the smile classifier on a study's labels, with cross-validation."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from napari_dental.agreement.reference import references
from napari_dental.core.study_kind import SMILE
from napari_dental.core.wording import count
from napari_dental.errors import UserError
from napari_dental.imaging import Pixels
from napari_dental.learning.smile_layer import ALWAYS_TRAINING, CropFeatures
from napari_dental.metrics.folds import assign_folds, patients_by_grade
from napari_dental.progress import Progress, in_threads, silent
from napari_dental.smile.classifier import (
    CLASSES,
    LogisticLayer,
    SmileClassifier,
    encoder_identity,
    shipped_classifier,
    stored_classifier,
)
from napari_dental.smile.features import evidence, reduce_to_paper_size
from napari_dental.study import Photo, Study
from napari_dental.study.results import ResultFolder

FOLDS = 5


@dataclass(frozen=True)
class LabelledCrops:
    """A study's crops that have a reference."""

    study: Study
    photos: list[Photo]
    labels: list[int]
    """0 for normal and 1 for gummy."""

    @classmethod
    def of(cls, study: Study, progress: Progress = silent) -> Self:
        if study.kind is not SMILE:
            raise UserError(
                f"{study.folder.name} is a caries study; choose one on the smile scale."
            )
        by_photo = references(study, progress).by_photo
        photos = [photo for photo in study.cases() if photo.id in by_photo]
        labels = [by_photo[photo.id].grade or 0 for photo in photos]
        return cls(study, photos, labels)

    @property
    def generated(self) -> NDArray[np.bool_]:
        return np.array([photo.generated for photo in self.photos], bool)

    def result(self, *settings: object) -> ResultFolder:
        """Where what was learnt from exactly these labels is kept."""
        crops = [(photo.id, photo.unit, photo.generated) for photo in self.photos]
        return self.study.result(
            *settings, self.study.protocol.seed, crops, self.labels
        )

    def folds(self, seed: int) -> NDArray[np.intp]:
        """Each crop's fold, or `ALWAYS_TRAINING` for a generated crop.

        A crop that was generated from a real patient's stays with that patient.
        """
        real = np.flatnonzero(~self.generated)
        units = [self.photos[crop].unit for crop in real]
        labels = [self.labels[crop] for crop in real]
        patients = patients_by_grade(labels, units)
        for label, name in enumerate(CLASSES):
            if patients[label] < FOLDS:
                raise UserError(
                    f"{self.study.folder.name} has real, labelled {name} smiles of "
                    f"{count(patients[label], 'patient')}, and training needs {FOLDS} "
                    "of each class; label more."
                )
        real_folds = assign_folds(labels, units, FOLDS, seed)
        fold_of_unit = dict(zip(units, real_folds, strict=True))
        folds = [fold_of_unit.get(photo.unit, ALWAYS_TRAINING) for photo in self.photos]
        return np.array(folds, np.intp)

    def crops(self, progress: Progress = silent) -> list[Pixels]:
        """Each crop's pixels, reduced to the paper's size."""

        def load(photo: Photo) -> Pixels:
            return reduce_to_paper_size(self.study.photos.pixels(photo))

        return list(in_threads(load, self.photos, progress, "Loading"))


def stored_training(labelled: LabelledCrops) -> tuple[str, SmileClassifier | None]:
    """The key of the classifier for these labels, and it too if it has been trained."""
    key = labelled.result("smile classifier", *encoder_identity()).key
    return key, stored_classifier(labelled.study, key).get("classifier")


def retrain(study: Study, progress: Progress = silent) -> tuple[str, SmileClassifier]:
    """Train on the study's references alone, and keep the classifier.

    The key that comes with it is for `Protocol.tuned_model`.
    """
    labelled = LabelledCrops.of(study, progress)
    key, classifier = stored_training(labelled)
    if not classifier:
        classifier = fit_classifier(labelled, shipped_classifier().teeth, progress)
        stored_classifier(study, key).put("classifier", classifier)
    return key, classifier


def fit_classifier(
    labelled: LabelledCrops, teeth: LogisticLayer, progress: Progress = silent
) -> SmileClassifier:
    """Fit the last layer for gummy, and cross-validate it. `teeth` is kept as it is."""
    folds = labelled.folds(labelled.study.protocol.seed)
    crops = labelled.crops(progress)
    examples = CropFeatures.of(crops, labelled.labels, progress)
    *by_fold, final = examples.fit_folds(folds, progress)
    logits = np.array([fitted.logits_by_epoch for fitted in by_fold])
    evidence_maps = [evidence(crop, final.layer.weights) for crop in crops]
    return SmileClassifier(
        made=datetime.now(UTC),
        gummy=final.layer,
        teeth=teeth,
        usual_evidence=np.mean(evidence_maps, axis=0).round(6).tolist(),
        held_out=_held_out_probabilities(labelled, folds, logits),
        units=tuple(photo.unit for photo in labelled.photos),
        curves=_learning_curves(labelled, folds, logits),
    )


def _held_out_probabilities(
    labelled: LabelledCrops, folds: NDArray[np.intp], logits: np.ndarray
) -> dict[str, float | None]:
    """Each real crop's probability of gummy, from the fit that left its fold out.

    `logits` is shaped (folds, epochs, crops). A generated crop gets None.
    """
    after_last_epoch = logits[:, -1]
    held_out_logits = after_last_epoch[folds, np.arange(len(folds))]
    probabilities = expit(held_out_logits).round(5).tolist()
    return {
        photo.id: None if photo.generated else probability
        for photo, probability in zip(labelled.photos, probabilities, strict=True)
    }


def _learning_curves(
    labelled: LabelledCrops, folds: NDArray[np.intp], logits: np.ndarray
) -> dict[str, list[float]]:
    """Loss and accuracy by epoch, from `logits` shaped (folds, epochs, crops)."""
    signs = 2 * np.array(labelled.labels, np.intp) - 1
    margins = logits * signs  # positive where the answer is right
    loss = np.logaddexp(0, -margins)
    correct = margins > 0
    # Both are shaped (folds, crops).
    training = folds != np.arange(FOLDS)[:, None]
    validation = ~training & ~labelled.generated

    def mean_by_epoch(values: np.ndarray, included: np.ndarray) -> list[float]:
        means = values.mean(axis=(0, 2), where=included[:, None])
        return list(means.round(4).tolist())

    return {
        "loss": mean_by_epoch(loss, training),
        "accuracy": mean_by_epoch(correct, training),
        "val_loss": mean_by_epoch(loss, validation),
        "val_accuracy": mean_by_epoch(correct, validation),
    }

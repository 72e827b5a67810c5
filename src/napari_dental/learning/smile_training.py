"""Training the smile classifier on a study's own labels, judged by cross-validation over its real crops."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from napari_dental.agreement.reference import references
from napari_dental.core.wording import count
from napari_dental.errors import UserError
from napari_dental.imaging import Pixels
from napari_dental.learning.smile_layer import ALWAYS_TRAINING, Examples
from napari_dental.metrics.folds import assign_folds
from napari_dental.progress import Progress, in_threads, silent
from napari_dental.smile.classifier import (
    CLASSES,
    Layer,
    SmileClassifier,
    encoder_identity,
    shipped_classifier,
    stored_classifier,
)
from napari_dental.smile.features import evidence, reduced
from napari_dental.study import Photo, Study
from napari_dental.study.results import Result

FOLDS = 5


@dataclass(frozen=True)
class Labelled:
    """A study's crops that have a reference."""

    study: Study
    photos: list[Photo]
    labels: list[int]

    @classmethod
    def of(cls, study: Study, progress: Progress = silent) -> Self:
        if study.kind.has_outlines:
            raise UserError(
                f"{study.folder.name} is a caries study; choose one on the smile scale."
            )
        known = references(study, progress).by_photo
        photos = [photo for photo in study.cases() if photo.id in known]
        return cls(study, photos, [known[photo.id].grade or 0 for photo in photos])

    @property
    def generated(self) -> NDArray[np.bool_]:
        return np.array([photo.generated for photo in self.photos], bool)

    def result(self, *settings: object) -> Result:
        """Where what was learnt from exactly these labels is kept."""
        crops = [(photo.id, photo.unit, photo.generated) for photo in self.photos]
        return self.study.result(
            *settings, self.study.protocol.seed, crops, self.labels
        )

    def folds(self, seed: int) -> NDArray[np.intp]:
        """Each crop's fold. A crop that was generated from a real patient's stays with that patient."""
        real = [
            (p.unit, label)
            for p, label in zip(self.photos, self.labels, strict=True)
            if not p.generated
        ]
        for label, name in enumerate(CLASSES):
            if (patients := sum(given == label for _, given in set(real))) < FOLDS:
                raise UserError(
                    f"{self.study.folder.name} has real, labelled {name} smiles of "
                    f"{count(patients, 'patient')}, and training needs {FOLDS} of each class; label more."
                )
        units, labels = zip(*real, strict=True)
        fold_of = dict(
            zip(units, assign_folds(labels, units, FOLDS, seed), strict=True)
        )
        return np.array(
            [fold_of.get(photo.unit, ALWAYS_TRAINING) for photo in self.photos], np.intp
        )

    def crops(self, progress: Progress = silent) -> list[Pixels]:
        """At the paper's size."""
        photos = self.study.photos
        return list(
            in_threads(
                lambda photo: reduced(photos.pixels(photo)),
                self.photos,
                progress,
                "Loading",
            )
        )


def stored_training(labelled: Labelled) -> tuple[str, SmileClassifier | None]:
    """The key of the classifier that these labels give, and the classifier if it has been trained."""
    key = labelled.result("smile classifier", *encoder_identity()).key
    return key, stored_classifier(labelled.study, key).get("classifier")


def retrain(study: Study, progress: Progress = silent) -> tuple[str, SmileClassifier]:
    """Train on the study's references alone, and keep the result. Its key is for `Protocol.tuned_model`."""
    key, classifier = stored_training(labelled := Labelled.of(study, progress))
    if not classifier:
        classifier = fit_classifier(labelled, shipped_classifier().teeth, progress)
        stored_classifier(study, key).put("classifier", classifier)
    return key, classifier


def fit_classifier(
    labelled: Labelled, teeth: Layer, progress: Progress = silent
) -> SmileClassifier:
    folds, real = labelled.folds(labelled.study.protocol.seed), ~labelled.generated
    examples = Examples.of(crops := labelled.crops(progress), labelled.labels, progress)
    *by_fold, final = examples.fit_folds(folds, progress)
    steps = np.array([fitted.steps for fitted in by_fold])  # fold, epoch, crop
    margins, held = (
        steps * (2 * examples.labels - 1),
        folds == np.arange(FOLDS)[:, None],
    )
    curves = {
        prefix + name: values.mean((0, 2), where=among[:, None]).round(4).tolist()
        for prefix, among in (("", ~held), ("val_", held & real))
        for name, values in (
            ("loss", np.logaddexp(0, -margins)),
            ("accuracy", margins > 0),
        )
    }
    unseen = expit(steps[folds, -1, np.arange(len(folds))]).round(5).tolist()
    return SmileClassifier(
        made=datetime.now(UTC),
        gummy=final.layer,
        teeth=teeth,
        usual_evidence=np.mean(
            [evidence(crop, final.layer.weights) for crop in crops], 0
        )
        .round(6)
        .tolist(),
        held_out={
            p.id: None if p.generated else said
            for p, said in zip(labelled.photos, unseen, strict=True)
        },
        units=tuple(sorted({photo.unit for photo in labelled.photos})),
        curves=curves,
    )

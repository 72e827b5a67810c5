"""Gummy or normal: the shipped classifier, or one that a study has trained."""

from datetime import datetime
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import expit

from napari_dental.core.frozen import Frozen
from napari_dental.core.scale import SCALES
from napari_dental.errors import UserError
from napari_dental.imaging import Pixels, read_photo
from napari_dental.models.identity import changes_since_format_1, file_digest
from napari_dental.smile.encoder import ENCODER_FILE, MODELS
from napari_dental.smile.faces import NoMouth, find_face
from napari_dental.smile.features import VIEWS, evidence, features
from napari_dental.smile.mouth import Mouth
from napari_dental.study import Study
from napari_dental.study.files import Records
from napari_dental.study.results import Result, fingerprint

CLASSES = SCALES["smile"].names
NO_TEETH = "no smile with teeth showing"
CAVEAT = "The shipped CNN's training labels were not measured in millimetres."
NO_DIAGNOSIS = "This is not a diagnosis."
TEETH_ABOVE = 0.5
FORMAT_1 = {
    "smile.onnx": "20c432d6d67ca6201ca439c67772ee2d8ed0fa4c08a616e2507d165857dbc80d",
    "views": 24,
    "teeth above": 0.5,
}
"""What a classifier depended on when format 1 was written. Never update it."""


def encoder_identity() -> tuple[object, ...]:
    """What answers depend on besides the last layers, for the key of any result."""
    now = {
        "smile.onnx": file_digest(ENCODER_FILE),
        "views": VIEWS,
        "teeth above": TEETH_ABOVE,
    }
    return changes_since_format_1(now, FORMAT_1)


class Layer(Frozen):
    """From a crop's `features` to a probability: linear, then a sigmoid."""

    weights: tuple[float, ...]
    usual: tuple[float, ...]
    """The mean of the features that it learnt from."""
    bias: float

    def probability(self, described: np.ndarray) -> np.ndarray:
        return expit(
            (described - np.array(self.usual)) @ np.array(self.weights) + self.bias
        )


class Smile(Frozen):
    """What is said of one photo."""

    label: str | None = None
    probability: float | None = None
    """Of gummy."""
    why: str | None = None
    mouth: dict[str, list[float]] | None = None

    @classmethod
    def of(cls, probability: float) -> "Smile":
        return cls(label=CLASSES[probability > 0.5], probability=round(probability, 5))

    def __str__(self) -> str:
        if self.probability is None:
            return f"{self.why}.".capitalize()
        # A few hundred crops cannot calibrate anything finer, and a photo never gives certainty.
        chance = min(max(self.probability, 0.01), 0.99)
        return f"{self.label}.".capitalize() + f" Probability of gummy: {chance:.0%}."


class SmileClassifier(Frozen):
    made: datetime
    gummy: Layer
    teeth: Layer
    """Tells a smile with teeth from closed or merely parted lips."""
    usual_evidence: list[list[float]]
    """The mean over the crops that it learnt from, which says nothing about any one of them."""
    held_out: dict[str, float | None]
    """By the id of each photo that it learnt from: its cross-validated probability, or None if generated."""
    units: tuple[str, ...] = ()
    """The patients of those photos, as `Photo.unit`. The shipped classifier has none."""
    curves: dict[str, list[float]]
    """By epoch, as the mean of the folds: ``loss``, ``accuracy``, ``val_loss`` and ``val_accuracy``."""

    @property
    def identity(self) -> str:
        return fingerprint(self.gummy, self.teeth, *encoder_identity())

    @property
    def caveat(self) -> str:
        return "" if self.units else CAVEAT

    def classify(self, crop: Pixels) -> Smile:
        described = features(crop).mean(0)
        if self.teeth.probability(described) < TEETH_ABOVE:
            return Smile(why=NO_TEETH)
        return Smile.of(float(self.gummy.probability(described)))

    def classify_photo(self, path: Path, *, cropped: bool = False) -> Smile:
        pixels = read_photo(path)
        try:
            mouth = Mouth.filling(pixels) if cropped else find_face(pixels).mouth
        except NoMouth as nobody:
            return Smile(why=str(nobody))
        return self.classify(pixels if cropped else mouth.crop(pixels)).with_changes(
            mouth=mouth.corners()
        )

    def heat_map(self, crop: Pixels, label: str) -> np.ndarray:
        """From 0 to 1, how strongly each place speaks for `label`: a square that is as wide as the crop."""
        towards_gummy = evidence(crop, self.gummy.weights) - self.usual_evidence
        heat = (towards_gummy if label == CLASSES[1] else -towards_gummy).clip(0)
        return heat / max(heat.max(), 1e-12)


@cache
def shipped_classifier() -> SmileClassifier:
    return SmileClassifier.model_validate_json((MODELS / "smile.json").read_bytes())


def stored_classifier(study: Study, key: str) -> Records[SmileClassifier]:
    """Where a study keeps one that it has trained, under the name "classifier"."""
    return Result(study.folder, key).records(SmileClassifier)


def study_classifier(study: Study) -> SmileClassifier:
    """The one that the study's protocol names."""
    if study.kind.has_outlines or not (key := study.protocol.tuned_model):
        return shipped_classifier()
    if classifier := stored_classifier(study, key).get("classifier"):
        return classifier
    raise UserError(
        f"The CNN that {study.folder.name} trained is missing or damaged; wait for the shared folder to "
        "catch up, or train it again."
    )

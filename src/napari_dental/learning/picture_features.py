"""What the grader reads from a photo. It depends on no reading, so it is kept."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from napari_dental.caries.cutout import Cutout
from napari_dental.caries.detection import Detection
from napari_dental.caries.network import NetworkDetector
from napari_dental.core.frozen import Frozen
from napari_dental.core.outline import Outline
from napari_dental.core.scale import Scale
from napari_dental.core.study_kind import CARIES, SMILE
from napari_dental.imaging import photo_shape
from napari_dental.learning import encoder
from napari_dental.learning.arrays import StoredArray
from napari_dental.learning.grader_settings import (
    BLOCK_WEIGHTS,
    DETECTORS_EMBEDDING,
    DETECTORS_SCORES,
    ENCODERS_SCORES,
)
from napari_dental.metrics.model_answers import ModelAnswers, answer_photos
from napari_dental.models.identity import file_digest
from napari_dental.progress import Progress
from napari_dental.study import Photo, Study
from napari_dental.study.storage.records import Records

MARGIN = 0.06
"""The room left around the subject, as a share of its length. It is not darkened,
which on teeth in the mouth cost three points of balanced accuracy."""
SMALLEST_PROBABILITY = 1e-5  # keeps a logarithm finite


class PictureFeatures(Frozen):
    """One photo's features."""

    blocks: dict[str, StoredArray]
    """By where they come from."""
    teeth: int | None
    """How many the detector answered for. None where it did not look for any."""

    def row(self) -> NDArray[np.float32]:
        return np.concatenate(list(self.blocks.values()), dtype=np.float32)

    def emphasis(self) -> NDArray[np.float64]:
        """How much each feature of `row` counts: its share of its block's weight."""
        sizes = [len(block) for block in self.blocks.values()]
        weights = [BLOCK_WEIGHTS.get(name, 1) for name in self.blocks]
        return np.repeat(np.divide(weights, sizes), sizes)


@cache
def _detector() -> NetworkDetector:
    # Never a tuned one, which has learnt from the outlines of the photos to be scored.
    return NetworkDetector()


def _is_of_caries(scale: Scale) -> bool:
    """Only then does the grader look for the subject and its lesions.

    Another condition may be graded on the gum, or on all the teeth in view.
    """
    return scale.condition.casefold() == CARIES.name


def features_identity(scale: Scale) -> object:
    """All that the features depend on, but for the photo."""
    return (
        file_digest(encoder.ENCODER_FILE),
        encoder.SIDE,
        MARGIN,
        encoder.LEAST_WEIGHT,
        _is_of_caries(scale),
        None if scale.kind is SMILE else _detector().identity,
    )


def picture_features(
    path: Path, scale: Scale, subject: Outline | None = None
) -> PictureFeatures:
    """The features of a photo's subject, or else of the whole picture.

    `subject` is its outline, where that is known already.
    """
    detection = None
    teeth = None
    if subject is None and _is_of_caries(scale):
        detection = _detector().detect(path)
        subject = detection.tooth
        teeth = detection.teeth if subject else 0
    if subject is None or not subject.area:
        shape = photo_shape(path)
        subject = Outline.from_runs(shape, labels=[1], lengths=[shape[0] * shape[1]])
        detection = None

    cutout = Cutout.of(path, [subject], encoder.SIDE, MARGIN)
    encoding = encoder.encode(cutout.pixels, cutout.masks[0])
    blocks = dict(encoding.overall)
    if scale.kind is not SMILE:
        detection = detection or _detector().detect_tooth(path, subject)
        blocks[DETECTORS_EMBEDDING] = np.array(detection.embedding, np.float32)
        if _is_of_caries(scale):
            blocks |= encoding.at_spots
            blocks |= _caries_scores(detection, encoding)
    compact = {name: block.astype(np.float16) for name, block in blocks.items()}
    return PictureFeatures(blocks=compact, teeth=teeth)


def _caries_scores(
    detection: Detection, encoding: encoder.Encoding
) -> dict[str, encoder.Vector]:
    assert detection.probabilities
    assert detection.tooth
    lesion_share = detection.lesions.area / detection.tooth.area
    return {
        DETECTORS_SCORES: _scores(detection.probabilities, lesion_share),
        ENCODERS_SCORES: _scores(encoding.probabilities, encoding.lesion_share),
    }


def _scores(probabilities: ArrayLike, lesion_share: float) -> encoder.Vector:
    logarithms = np.log(np.maximum(probabilities, SMALLEST_PROBABILITY))
    sound, dark_spot, open_cavity = logarithms
    # The log odds still tell teeth apart where the probabilities are all near 0 or 1.
    log_odds = [
        np.logaddexp(dark_spot, open_cavity) - sound,
        open_cavity - np.logaddexp(sound, dark_spot),
        open_cavity - dark_spot,
    ]
    scores = np.hstack([probabilities, log_odds, np.sqrt(lesion_share)])
    return scores.astype(np.float32)


def stored_features(study: Study) -> Records[PictureFeatures]:
    result = study.result("picture features", features_identity(study.scale))
    return result.records(PictureFeatures)


def study_features(
    study: Study, photos: Sequence[Photo], progress: Progress
) -> ModelAnswers[PictureFeatures]:
    """These photos' features. Each photo's are computed once and kept."""
    known_subjects = {
        study.photos.path(photo): photo.place.outline for photo in photos if photo.place
    }

    def features(path: Path) -> PictureFeatures:
        return picture_features(path, study.scale, known_subjects.get(path))

    stored = stored_features(study)
    return answer_photos(study, photos, features, stored, progress, "Looking at photos")

"""The trained detector: finds each tooth, decides its class, outlines its lesions."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from napari_dental.caries.card import SHIPPED_DETECTOR, Card, read_card
from napari_dental.caries.detection import Detection
from napari_dental.caries.inference import (
    ORIENTATIONS,
    NetworkOutput,
    SegmentationNetwork,
)
from napari_dental.caries.regions import nearest_region
from napari_dental.caries.teeth import (
    CLOSE_UP_SIDE,
    FINDER_FILE,
    FoundTooth,
    find_teeth,
    tooth_finder,
)
from napari_dental.caries.views import (
    TOOTH_SHARE_OF_LESION_VIEW,
    box_around,
    clip_to_photo,
    cut_view,
    darken_surroundings,
    longer_side,
)
from napari_dental.core.outline import Box, Outline, Shape
from napari_dental.core.union import union
from napari_dental.imaging import Pixels, photo_shape, read_photo
from napari_dental.models.identity import changes_since_format_1, file_digest
from napari_dental.study import Photo
from napari_dental.study.storage.records import DamagedFile

SOUND = 0
NON_CAVITATED = 1

DECODED_SIDE = 1200
"""A photo is decoded to at least this many pixels, so that a tooth that is a tenth as
wide as the photo still fills a close-up."""
CARIES_ABOVE = 0.35
"""The probability above which a tooth is carious. It is under a half, as a missed
lesion costs more than a second look at a sound tooth."""
LESION_ABOVE = 0.45
"""The probability above which a pixel of a carious tooth is part of a lesion."""
FAINT_LESION_ABOVE = 0.6
"""The same as a share of the tooth's highest probability. The lower of the two is used,
so that a carious tooth always has an outline."""
LEAST_LESION_SHARE = 1e-4  # keeps the logarithm finite on a spotless tooth

FORMAT_1 = {
    "class": "NetworkDetector",
    "teeth.onnx": "b6e2b23a21f3e33b6e38d7d2e571d8b761aafdc60b257df8e07bd0f6763d9c38",
    "side": 208,
    "decoded": 1200,
    "lesion above": 0.45,
    "caries above": 0.35,
}
"""What the network depended on when format 1 was written. Never update it."""


class ExaminedTooth(NamedTuple):
    """The networks' answer for one tooth, with maps of a square `window`."""

    window: Box
    cover: np.ndarray
    """Above 0.5 within the tooth."""
    lesion: np.ndarray
    """The probability that each pixel is part of a lesion."""
    cavitated: np.ndarray
    """The probability that each pixel of a lesion is cavitated."""
    scores: np.ndarray
    """What `Calibration` takes: the three class logits, then the logarithm of the share
    of the tooth that looks like a lesion."""
    embedding: np.ndarray


class NetworkDetector:
    """The shipped lesion network, or a fine-tuned one, behind the tooth finder.

    `path` is an ONNX file. Unless a `card` is given, it is read from beside that file.
    """

    def __init__(self, path: Path = SHIPPED_DETECTOR, card: Card | None = None) -> None:
        self.card = read_card(path) if card is None else card
        self.file_name = path.name
        model = path.read_bytes()
        if hashlib.sha256(model).hexdigest() != self.card.sha256:
            raise DamagedFile(path)
        self._network = SegmentationNetwork(model)

    @property
    def identity(self) -> object:
        """Everything that the answers depend on. Stored answers are filed by it."""
        now = {
            "class": type(self).__qualname__,
            "teeth.onnx": file_digest(FINDER_FILE),
            "side": self.card.side,
            "decoded": DECODED_SIDE,
            "lesion above": LESION_ABOVE,
            "caries above": CARIES_ABOVE,
            "with finder": self.card.with_finder,
        }
        format_1 = FORMAT_1 | {"with finder": self.card.tuning is None}
        changes = changes_since_format_1(now, format_1)
        return "network", self.card.sha256, self.card.calibration, *changes

    def trained_on(self, photo: Photo) -> bool:
        """Whether the model was fine-tuned on this photo or on its patient."""
        tuning = self.card.tuning
        if tuning is None:
            return False
        return photo.id in tuning.photos or photo.unit in tuning.units

    def detect(self, path: Path) -> Detection:
        """One detection for a whole photo, which has the grade of its worst tooth."""
        shape = photo_shape(path)
        teeth = self._detect_each_tooth(read_photo(path, DECODED_SIDE), shape)
        return _merge_teeth(teeth, shape)

    def detect_pixels(self, pixels: Pixels) -> Detection:
        """As `detect`, for 8-bit RGB pixels shaped (height, width, 3)."""
        shape = pixels.shape[:2]
        teeth = self._detect_each_tooth(pixels, shape)
        return _merge_teeth(teeth, shape)

    def detect_teeth(self, path: Path) -> list[Detection]:
        """One detection for each tooth in the photo."""
        pixels = read_photo(path, DECODED_SIDE)
        return self._detect_each_tooth(pixels, photo_shape(path))

    def examine(self, pixels: Pixels, tooth: FoundTooth) -> ExaminedTooth:
        """The lesion maps and uncalibrated scores of a tooth found in `pixels`."""
        shape = (self.card.side, self.card.side)
        span = longer_side(tooth.box) / TOOTH_SHARE_OF_LESION_VIEW
        window = box_around(tooth.box, span, span)
        cover = tooth.cover(window, shape)
        first, second = self._predict_twice(pixels, window, cover)

        on_tooth = cover > 0.5
        lesion = (first.lesion + cv2.resize(second.lesion, shape)) / 2
        lesion[~on_tooth] = 0
        cavitated = (first.cavitated + cv2.resize(second.cavitated, shape)) / 2
        # Squaring keeps a faint haze over the whole tooth from counting as a lesion.
        lesion_share = np.square(lesion).sum() / max(np.count_nonzero(on_tooth), 1)

        first_logits, embedding = first.logits_and_features(cover)
        second_logits, _ = second.logits_and_features(cover)
        logits = (first_logits + second_logits) / 2
        lesion_score = np.log(lesion_share + LEAST_LESION_SHARE)
        return ExaminedTooth(
            window=window,
            cover=cover,
            lesion=lesion,
            cavitated=cavitated,
            scores=np.append(logits - logits.mean(), lesion_score),
            embedding=embedding,
        )

    def _predict_twice(
        self, pixels: Pixels, window: Box, cover: np.ndarray
    ) -> tuple[NetworkOutput, NetworkOutput]:
        """The lesion network's answer for the tooth alone, and a second one to average.

        The second is the tooth finder's, which sees the tooth among its surroundings,
        if the card asks for it. Otherwise it is the lesion network's on a turned view.
        """
        sharp_cover = (4 * cover - 1.5).clip(0, 1)  # four times as steep about 0.5
        view = darken_surroundings(cut_view(pixels, window, cover.shape), sharp_cover)
        first = self._network.submit(view, ORIENTATIONS[0])
        if self.card.with_finder:
            close_up = cut_view(pixels, window, (CLOSE_UP_SIDE, CLOSE_UP_SIDE))
            second = tooth_finder().submit(close_up, ORIENTATIONS[1])
        else:
            second = self._network.submit(view, ORIENTATIONS[1])
        return first.result(), second.result()

    def _detect_each_tooth(self, pixels: Pixels, shape: Shape) -> list[Detection]:
        """Detections on a photo of `shape`, of which `pixels` may be a reduced copy."""
        row_zoom, column_zoom = np.divide(shape, pixels.shape[:2])
        zoom = (row_zoom, column_zoom, row_zoom, column_zoom)
        teeth = find_teeth(pixels)
        detections = []
        for tooth in teeth:
            examined = self.examine(pixels, tooth)
            edges = np.multiply(examined.window, zoom).round().astype(int)
            at_full_size = examined._replace(window=Box(*edges.tolist()))
            probabilities = self.card.calibration.probabilities(
                examined.scores, len(teeth)
            )
            detections.append(_detection_of(at_full_size, probabilities, shape))
        return detections


def _detection_of(
    examined: ExaminedTooth, probabilities: np.ndarray, shape: Shape
) -> Detection:
    """Turn one tooth's maps and class probabilities into a grade and outlines."""
    window = examined.window
    box = clip_to_photo(window, shape)
    tooth_mask = _enlarge_map(255 * examined.cover, window, box) > 127

    lesions = Outline.empty(shape)
    grade = _grade_of(probabilities)
    if grade != SOUND:
        threshold = min(LESION_ABOVE, FAINT_LESION_ABOVE * examined.lesion.max())
        excess = examined.lesion - threshold
        lesion_mask = _enlarge_map(128 + 255 * excess, window, box) > 127
        grades = _grade_of_nearest_lesion(excess > 0, examined.cavitated, grade)
        grades = _enlarge_map(grades, window, box, cv2.INTER_NEAREST)
        labels = grades * (tooth_mask & lesion_mask)
        lesions = Outline.from_patch(labels, box.top, box.left, shape)

    return Detection(
        grade=lesions.highest,
        lesions=lesions,
        tooth=Outline.from_patch(tooth_mask, box.top, box.left, shape),
        probabilities=probabilities.round(5).tolist(),
        embedding=examined.embedding.astype(float).round(3).tolist(),
    )


def _grade_of(probabilities: np.ndarray) -> int:
    """Sound, or else the likelier of non-cavitated and cavitated."""
    carious = probabilities[NON_CAVITATED:]
    if carious.sum() > CARIES_ABOVE:
        return NON_CAVITATED + int(carious.argmax())
    return SOUND


def _grade_of_nearest_lesion(
    is_lesion: np.ndarray, cavitated: np.ndarray, tooth_grade: int
) -> np.ndarray:
    """For every pixel, the grade of the nearest lesion.

    The lesion that looks most cavitated has the tooth's grade, as has any other that is
    probably cavitated. The rest are non-cavitated.
    """
    nearest = nearest_region(is_lesion)
    numbers = nearest[is_lesion]
    bins = nearest.max() + 1
    areas = np.bincount(numbers, minlength=bins).clip(min=1)
    total_cavitated = np.bincount(numbers, weights=cavitated[is_lesion], minlength=bins)
    mean_cavitated = total_cavitated / areas
    is_worst = mean_cavitated >= min(0.5, mean_cavitated.max())
    grades = np.where(is_worst, tooth_grade, NON_CAVITATED)
    return grades[nearest]


def _enlarge_map(
    values: np.ndarray, window: Box, box: Box, interpolation: int = cv2.INTER_LINEAR
) -> np.ndarray:
    """The part in `box` of a map of `window`, at the photo's resolution.

    The values are clipped to bytes, because a photo may have 48 megapixels.
    """
    height, width = window.shape
    as_bytes = values.clip(0, 255).astype(np.uint8)
    enlarged = cv2.resize(as_bytes, (width, height), interpolation=interpolation)
    rows = slice(box.top - window.top, box.bottom - window.top)
    columns = slice(box.left - window.left, box.right - window.left)
    return enlarged[rows, columns]


def _merge_teeth(teeth: list[Detection], shape: Shape) -> Detection:
    """All the teeth's outlines, with the worst tooth's grade and probabilities."""
    if not teeth:
        return Detection(lesions=Outline.empty(shape))
    if len(teeth) == 1:
        return teeth[0]
    worst = max(teeth, key=_severity)
    return worst.with_changes(
        lesions=union([tooth.lesions for tooth in teeth], shape),
        tooth=union([tooth.tooth for tooth in teeth if tooth.tooth], shape),
        teeth=len(teeth),
    )


def _severity(tooth: Detection) -> tuple[int | None, float]:
    """A key that orders teeth by grade, then by how unlikely they are to be sound."""
    probability_of_sound = tooth.probabilities[SOUND] if tooth.probabilities else 0
    return tooth.grade, -probability_of_sound

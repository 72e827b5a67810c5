"""The trained detector: finds each tooth, decides its class, and outlines its lesions."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from napari_dental.caries.card import SHIPPED, Card, read_card
from napari_dental.caries.detection import Detection
from napari_dental.caries.maps import (
    ALONE_FILL,
    Network,
    alone,
    around,
    cut,
    longer_side,
    within,
)
from napari_dental.caries.regions import nearest_region
from napari_dental.caries.teeth import (
    FINDER_FILE,
    SIDE,
    TURNS,
    FoundTooth,
    find_teeth,
    finder,
)
from napari_dental.core.outline import Box, Outline, Shape, align
from napari_dental.imaging import Pixels, photo_shape, read_photo
from napari_dental.models.identity import changes_since_format_1, file_digest
from napari_dental.study import Photo
from napari_dental.study.files import Damaged

DECODED = 1200  # a tooth a tenth as wide as the frame still fills a close-up
LESION_ABOVE = 0.45
CARIES_ABOVE = 0.35  # a missed lesion costs more than a second look at a sound tooth
FORMAT_1 = {
    "class": "NetworkDetector",
    "teeth.onnx": "b6e2b23a21f3e33b6e38d7d2e571d8b761aafdc60b257df8e07bd0f6763d9c38",
    "side": 208,
    "decoded": 1200,
    "lesion above": 0.45,
    "caries above": 0.35,
}
"""What the network depended on when format 1 was written. Never update it."""


class Examined(NamedTuple):
    """What the networks say of one tooth, in a square `window` of the photo."""

    window: Box
    tooth: np.ndarray
    """Above a half within the tooth."""
    lesion: np.ndarray
    cavitated: np.ndarray
    scores: np.ndarray
    """The three class logits and the size of the likeliest lesion, before calibration."""
    embedding: np.ndarray


def _lesions(seen: Examined, grade: int) -> tuple[np.ndarray, np.ndarray]:
    """A map that is positive within a carious tooth's lesions, and a map of the nearest lesion's grade."""
    lesion = seen.lesion
    margin = lesion - min(
        LESION_ABOVE, 0.6 * lesion.max()
    )  # a carious tooth always has an outline
    nearest = nearest_region(margin > 0)
    numbers, regions = nearest[margin > 0], nearest.max() + 1
    areas = np.bincount(numbers, minlength=regions).clip(1)
    cavitated = np.bincount(numbers, seen.cavitated[margin > 0], regions) / areas
    grades = np.where(
        cavitated >= min(0.5, cavitated.max()), grade, 1
    )  # the worst has the tooth's grade
    return margin, grades[nearest]


def _enlarged(
    values: np.ndarray, window: Box, box: Box, method: int = cv2.INTER_LINEAR
) -> np.ndarray:
    """A window's map at the photo's resolution, within `box`. As bytes: it may be 48 megapixels."""
    enlarged = cv2.resize(
        values.clip(0, 255).astype(np.uint8), window.shape[::-1], interpolation=method
    )
    return enlarged[Box(*np.subtract(box, window[:2] * 2)).slices]


class NetworkDetector:
    """The shipped model, or a fine-tuned one. Without a `card`, it is read from beside the ONNX file."""

    def __init__(self, path: Path = SHIPPED, card: Card | None = None) -> None:
        self.card, model = card or read_card(path), path.read_bytes()
        if hashlib.sha256(model).hexdigest() != self.card.sha256:
            raise Damaged(path)
        self.network = Network(model)
        self.file_name = path.name

    @property
    def identity(self) -> object:
        now = {
            "class": type(self).__qualname__,
            "teeth.onnx": file_digest(FINDER_FILE),
            "side": self.card.side,
            "decoded": DECODED,
            "lesion above": LESION_ABOVE,
            "caries above": CARIES_ABOVE,
            "with finder": self.card.with_finder,
        }
        format_1 = FORMAT_1 | {"with finder": self.card.tuning is None}
        changes = changes_since_format_1(now, format_1)
        return "network", self.card.sha256, self.card.calibration, *changes

    def trained_on(self, photo: Photo) -> bool:
        tuning = self.card.tuning
        return tuning is not None and (
            photo.id in tuning.photos or photo.unit in tuning.units
        )

    def detect(self, path: Path) -> Detection:
        shape = photo_shape(path)
        return merged(self._teeth(read_photo(path, DECODED), shape), shape)

    def detect_pixels(self, pixels: Pixels) -> Detection:
        return merged(self._teeth(pixels, pixels.shape[:2]), pixels.shape[:2])

    def detect_teeth(self, path: Path) -> list[Detection]:
        """One detection for each tooth in the photo."""
        return self._teeth(read_photo(path, DECODED), photo_shape(path))

    def examine(self, pixels: Pixels, tooth: FoundTooth) -> Examined:
        """The lesion network sees the tooth alone, and the finder sees it among its surroundings."""
        side, span = self.card.side, longer_side(tooth.box) / ALONE_FILL
        cover = tooth.cover(window := around(tooth.box, span, span), (side, side))
        view = alone(cut(pixels, window, side, side), (4 * cover - 1.5).clip(0, 1))
        other, seen = (
            (finder(), cut(pixels, window, SIDE, SIDE))
            if self.card.with_finder
            else (self.network, view)
        )
        looks = self.network.begin(view, TURNS[0]), other.begin(seen, TURNS[1])
        own, second = (look.result() for look in looks)
        lesion, cavitated = (
            (own.chances[n] + cv2.resize(second.chances[n], (side, side))) / 2
            for n in (-2, -1)
        )
        lesion *= cover > 0.5
        share = np.square(lesion).sum() / max(np.count_nonzero(cover > 0.5), 1)
        pooled = own.pooled(cover)
        votes = (pooled[:3] + second.pooled(cover)[:3]) / 2
        scores = np.r_[votes - votes.mean(), np.log(share + 1e-4)]
        return Examined(window, cover, lesion, cavitated, scores, pooled[3:])

    def _teeth(self, pixels: Pixels, shape: Shape) -> list[Detection]:
        zoom, teeth = np.tile(np.divide(shape, pixels.shape[:2]), 2), find_teeth(pixels)
        return [
            self._read(self.examine(pixels, tooth), zoom, shape, len(teeth))
            for tooth in teeth
        ]

    def _read(
        self, seen: Examined, zoom: np.ndarray, shape: Shape, teeth: int
    ) -> Detection:
        """`zoom` leads from the decoded pixels to the photo, which has this `shape` and so many `teeth`."""
        window = Box(*np.round(zoom * seen.window).astype(int).tolist())
        sound, *carious = self.card.calibration.probabilities(seen.scores, teeth)
        grade = 1 + int(np.argmax(carious)) if sum(carious) > CARIES_ABOVE else 0
        box, lesions = within(window, shape), Outline.empty(shape)
        tooth = _enlarged(255 * seen.tooth, window, box) > 127
        if grade:
            margin, grades = _lesions(seen, grade)
            inside = tooth & (_enlarged(128 + 255 * margin, window, box) > 127)
            grades = _enlarged(grades, window, box, cv2.INTER_NEAREST) * inside
            lesions = Outline.from_patch(grades, box.top, box.left, shape)
        return Detection(
            grade=lesions.highest,
            lesions=lesions,
            tooth=Outline.from_patch(tooth, box.top, box.left, shape),
            probabilities=np.round([sound, *carious], 5).tolist(),
            embedding=seen.embedding.astype(float).round(3).tolist(),
        )


def merged(teeth: list[Detection], shape: Shape) -> Detection:
    """All the teeth's outlines, with the grade, probabilities and embedding of the worst tooth."""
    if not teeth:
        return Detection(lesions=Outline.empty(shape))
    worst = max(
        teeth, key=lambda tooth: (tooth.grade, -(tooth.probabilities or (0,))[0])
    )
    if len(teeth) == 1:
        return worst

    def union(outlines: list[Outline]) -> Outline:
        labels, lengths = align(outlines)
        return Outline.from_runs(shape, labels.max(0), lengths)

    return worst.with_changes(
        lesions=union([tooth.lesions for tooth in teeth]),
        tooth=union([tooth.tooth for tooth in teeth if tooth.tooth]),
        teeth=len(teeth),
    )

"""The trained detector: finds each tooth, decides its class, and outlines its lesions."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from napari_dental.caries.card import SHIPPED, Card, read_card
from napari_dental.caries.detection import Detection
from napari_dental.caries.maps import Network, within
from napari_dental.caries.regions import nearest_region
from napari_dental.caries.teeth import CloseUp, find_teeth
from napari_dental.imaging import Pixels, photo_shape, read_photo
from napari_dental.outline import Box, Outline, Shape, align
from napari_dental.study import Photo
from napari_dental.study.files import Damaged

DECODED = 1200  # a tooth a tenth as wide as the frame still fills a close-up
LESION_ABOVE = 0.5
SURE_SOMEWHERE = 0.9  # a region is a speck unless it comes this near to the tooth's highest probability
CARIES_ABOVE = 0.35  # a missed lesion costs more than a second look at a sound tooth


class Evidence(NamedTuple):
    """What one tooth's class is decided from."""

    scores: np.ndarray
    """The network's three class logits and the size of the likeliest lesion, before calibration."""
    embedding: np.ndarray


def evidence_of(close_up: CloseUp) -> Evidence:
    cells = close_up.maps.cells
    cover = cv2.resize(close_up.tooth.astype(np.float32), cells.shape[:0:-1], interpolation=cv2.INTER_AREA)
    pooled = np.tensordot(cells, cover / cover.sum())
    share = np.square(close_up.maps.lesion[close_up.tooth]).mean()
    return Evidence(np.r_[pooled[:3] - pooled[:3].mean(), np.log(share + 1e-4)], pooled[3:])


def _lesions(close_up: CloseUp, grade: int) -> tuple[np.ndarray, np.ndarray]:
    """A map that is positive within a carious tooth's lesions, and a map of the nearest lesion's grade."""
    lesion = close_up.maps.lesion * close_up.tooth
    margin = lesion - min(LESION_ABOVE, 0.6 * lesion.max())  # a carious tooth always has an outline
    nearest = nearest_region(margin > 0)
    margin[~np.isin(nearest, nearest[lesion >= SURE_SOMEWHERE * lesion.max()])] = -1
    numbers, regions = nearest[margin > 0], nearest.max() + 1
    areas = np.bincount(numbers, minlength=regions).clip(1)
    cavitated = np.bincount(numbers, close_up.maps.cavitated[margin > 0], regions) / areas
    grades = np.where(cavitated >= min(0.5, cavitated.max()), grade, 1)  # the worst has the tooth's grade
    return margin, grades[nearest]


def _enlarged(values: np.ndarray, window: Box, box: Box, method: int = cv2.INTER_LINEAR) -> np.ndarray:
    """A close-up's map at the photo's resolution, within `box`. As bytes: it may be 48 megapixels."""
    size = window.right - window.left, window.bottom - window.top
    enlarged = cv2.resize(values.clip(0, 255).astype(np.uint8), size, interpolation=method)
    return enlarged[Box(*np.subtract(box, window[:2] * 2)).slices]


class NetworkDetector:
    """The shipped model, or a fine-tuned one. Without a `card`, it is read from beside the ONNX file."""

    def __init__(self, path: Path = SHIPPED, card: Card | None = None) -> None:
        self.card, model = card or read_card(path), path.read_bytes()
        if hashlib.sha256(model).hexdigest() != self.card.sha256:
            raise Damaged(path)
        self.network = Network(model)

    @property
    def identity(self) -> object:
        return "network", self.card.sha256, self.card.calibration

    def trained_on(self, photo: Photo) -> bool:
        tuning = self.card.tuning
        return tuning is not None and (photo.id in tuning.photos or photo.unit in tuning.units)

    def detect(self, path: Path) -> Detection:
        shape = photo_shape(path)
        return merged(self._teeth(read_photo(path, DECODED), shape), shape)

    def detect_pixels(self, pixels: Pixels) -> Detection:
        return merged(self._teeth(pixels, pixels.shape[:2]), pixels.shape[:2])

    def detect_teeth(self, path: Path) -> list[Detection]:
        """One detection for each tooth in the photo, largest first."""
        return self._teeth(read_photo(path, DECODED), photo_shape(path))

    def _teeth(self, pixels: Pixels, shape: Shape) -> list[Detection]:
        zoom = np.tile(np.divide(shape, pixels.shape[:2]), 2)
        return [
            self._read(close_up, Box(*np.round(zoom * close_up.window).astype(int).tolist()), shape)
            for close_up in find_teeth(self.network, pixels)
        ]

    def _read(self, close_up: CloseUp, window: Box, shape: Shape) -> Detection:
        scores, embedding = evidence_of(close_up)
        sound, *carious = self.card.calibration.probabilities(scores)
        grade = 1 + int(np.argmax(carious)) if sum(carious) > CARIES_ABOVE else 0
        box, lesions = within(window, shape), Outline.empty(shape)
        tooth = _enlarged(cv2.blur(255.0 * close_up.tooth, (3, 3)), window, box) > 127
        if grade:
            margin, grades = _lesions(close_up, grade)
            inside = tooth & (_enlarged(128 + 255 * margin, window, box) > 127)
            grades = _enlarged(grades, window, box, cv2.INTER_NEAREST) * inside
            lesions = Outline.from_patch(grades, box.top, box.left, shape)
        return Detection(
            grade=lesions.highest,
            lesions=lesions,
            tooth=Outline.from_patch(tooth, box.top, box.left, shape),
            probabilities=np.round([sound, *carious], 5).tolist(),
            embedding=embedding.astype(float).round(3).tolist(),
        )


def merged(teeth: list[Detection], shape: Shape) -> Detection:
    """All the teeth's outlines, with the grade, probabilities and embedding of the worst tooth."""
    if not teeth:
        return Detection(lesions=Outline.empty(shape))
    worst = max(teeth, key=lambda tooth: (tooth.grade, -(tooth.probabilities or (0,))[0]))
    if len(teeth) == 1:
        return worst

    def union(outlines: list[Outline]) -> Outline:
        labels, lengths = align(outlines)
        return Outline.from_runs(shape, labels.max(0), lengths)

    return worst.but(
        lesions=union([tooth.lesions for tooth in teeth]),
        tooth=union([tooth.tooth for tooth in teeth if tooth.tooth]),
        teeth=len(teeth),
    )

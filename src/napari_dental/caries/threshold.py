"""The detector of Duong et al. (2021): a lesion is the largest dark hole in a bright tooth."""

from pathlib import Path

import cv2
import numpy as np
from pydantic import Field

from napari_dental.caries.detection import Detection
from napari_dental.caries.regions import largest_filled
from napari_dental.core.frozen import Frozen
from napari_dental.core.outline import Outline, Shape
from napari_dental.imaging import Pixels, photo_shape, read_photo
from napari_dental.models.identity import changes_since_format_1
from napari_dental.study import Photo


class ThresholdDetector(Frozen):
    """The paper gives none of these settings; they were chosen on the DentalAI training teeth."""

    contrast: float = Field(1.5, gt=0)
    threshold: int = Field(40, ge=0, le=255)
    smallest_lesion: float = Field(0.004, ge=0, le=1)
    """As a share of the tooth's area. Without one, no tooth is sound."""
    shorter_side: int = Field(750, gt=0)
    """A larger photo is reduced to this first."""

    @property
    def identity(self) -> object:
        changes = changes_since_format_1(
            {"class": type(self).__qualname__}, {"class": "ThresholdDetector"}
        )
        return "threshold", self, *changes

    def trained_on(self, photo: Photo) -> bool:
        return False

    def detect(self, path: Path) -> Detection:
        return self._detect(read_photo(path, self.shorter_side), photo_shape(path))

    def detect_pixels(self, pixels: Pixels) -> Detection:
        return self._detect(pixels, pixels.shape[:2])

    def _detect(self, pixels: np.ndarray, shape: Shape) -> Detection:
        if (zoom := self.shorter_side / min(pixels.shape[:2])) < 1:
            pixels = cv2.resize(
                pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA
            )
        # Stretching about the mean sends a dark ground to black, where equalising leaves it.
        mean = np.mean(cv2.mean(pixels)[:3])
        stretch = np.clip(
            mean + self.contrast * (np.arange(256) - mean), 0, 255
        ).astype(np.uint8)
        grey = cv2.cvtColor(cv2.LUT(pixels, stretch), cv2.COLOR_RGB2GRAY)
        bright = cv2.equalizeHist(grey) > self.threshold
        tooth = largest_filled(bright)
        if not tooth.any() or tooth.all():
            return Detection(lesions=Outline.empty(shape))
        lesion = largest_filled(tooth & ~bright)
        lesion &= np.count_nonzero(lesion) > self.smallest_lesion * np.count_nonzero(
            tooth
        )
        lesions = _at_full_size(lesion, shape)
        return Detection(
            grade=lesions.highest, lesions=lesions, tooth=_at_full_size(tooth, shape)
        )


def _at_full_size(mask: np.ndarray, shape: Shape) -> Outline:
    return Outline.from_array(cv2.resize(255 * mask.view(np.uint8), shape[::-1]) > 127)

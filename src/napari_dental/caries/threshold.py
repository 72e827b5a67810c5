"""The threshold detector of Duong et al. (2021).

The tooth is the largest bright region, and its lesion is the largest dark hole in it.
"""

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
    """Finds one tooth and at most one lesion, by brightness alone.

    The paper gives no settings. These were chosen on the DentalAI training teeth.
    """

    contrast: float = Field(1.5, gt=0)
    """The factor by which contrast is stretched."""
    threshold: int = Field(40, ge=0, le=255)
    """The grey level, after equalising, above which a pixel is bright."""
    smallest_lesion: float = Field(0.004, ge=0, le=1)
    """As a share of the tooth's area. Without such a limit, no tooth is sound."""
    shorter_side: int = Field(750, gt=0)
    """A larger photo is first reduced to this many pixels."""

    @property
    def identity(self) -> object:
        """Everything that the answers depend on. Stored answers are filed by it."""
        now = {"class": type(self).__qualname__}
        changes = changes_since_format_1(now, {"class": "ThresholdDetector"})
        return "threshold", self, *changes

    def trained_on(self, photo: Photo) -> bool:
        return False

    def detect(self, path: Path) -> Detection:
        return self._detect(read_photo(path, self.shorter_side), photo_shape(path))

    def detect_pixels(self, pixels: Pixels) -> Detection:
        """As `detect`, for 8-bit RGB pixels shaped (height, width, 3)."""
        return self._detect(pixels, pixels.shape[:2])

    def _detect(self, pixels: np.ndarray, shape: Shape) -> Detection:
        """Detect on a photo of `shape`, of which `pixels` may be a reduced copy."""
        zoom = self.shorter_side / min(pixels.shape[:2])
        if zoom < 1:
            pixels = cv2.resize(
                pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA
            )
        bright = self._bright_mask(pixels)
        tooth = largest_filled(bright)
        if not tooth.any() or tooth.all():
            return Detection(lesions=Outline.empty(shape))

        hole = largest_filled(tooth & ~bright)
        if np.count_nonzero(hole) > self.smallest_lesion * np.count_nonzero(tooth):
            lesions = _at_full_size(hole, shape)
        else:
            lesions = Outline.empty(shape)
        return Detection(
            grade=lesions.highest, lesions=lesions, tooth=_at_full_size(tooth, shape)
        )

    def _bright_mask(self, pixels: np.ndarray) -> np.ndarray:
        # Stretching about the mean turns a dark background black, and equalising then
        # leaves it black.
        mean = np.mean(cv2.mean(pixels)[:3])
        stretched_levels = mean + self.contrast * (np.arange(256) - mean)
        lookup_table = stretched_levels.clip(0, 255).astype(np.uint8)
        grey = cv2.cvtColor(cv2.LUT(pixels, lookup_table), cv2.COLOR_RGB2GRAY)
        return cv2.equalizeHist(grey) > self.threshold


def _at_full_size(mask: np.ndarray, shape: Shape) -> Outline:
    height, width = shape
    enlarged = cv2.resize(255 * mask.view(np.uint8), (width, height))
    return Outline.from_array(enlarged > 127)

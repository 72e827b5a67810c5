"""Where a mouth is in a photo, and the crop of Baidachna et al.: level, square and as wide as the mouth."""

from typing import NamedTuple

import cv2
import numpy as np

from napari_dental.imaging import Pixels


class Mouth(NamedTuple):
    """Points are complex numbers, x + yj, so that turning and scaling are one multiplication."""

    left: complex
    """The corner on the image's left."""
    right: complex
    drop: float = 0.12
    """How far the middle of the lips lies below the corners, in mouth widths. The default suits a smile."""

    @property
    def across(self) -> complex:
        return self.right - self.left

    @property
    def centre(self) -> complex:
        return (self.left + self.right) / 2 + self.across * self.drop * 1j

    def corners(self) -> dict[str, list[float]]:
        points = {"left": self.left, "right": self.right}
        return {
            side: [round(point.real, 1), round(point.imag, 1)]
            for side, point in points.items()
        }

    def crop(self, pixels: Pixels) -> Pixels:
        """At the photo's own resolution."""
        return view(pixels, self.centre, self.across, max(round(abs(self.across)), 1))

    @classmethod
    def filling(cls, crop: Pixels) -> "Mouth":
        """The mouth of a ready-made crop, which reaches from edge to edge."""
        middle = (len(crop) - 1) / 2
        return cls(complex(-0.5, middle), complex(crop.shape[1] - 0.5, middle), 0)


def view(pixels: Pixels, centre: complex, across: complex, side: int) -> Pixels:
    """The square about `centre` whose top edge is the vector `across`, `side` pixels wide."""
    finer = max(
        round(abs(across) / side), 1
    )  # warping alone would skip pixels instead of averaging them
    size = side * finer
    step = across / size
    origin = centre - step * (size - 1) / 2 * (1 + 1j)
    matrix = np.array(
        [[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]]
    )
    flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_CUBIC if finer == 1 else cv2.INTER_LINEAR)
    square = cv2.warpAffine(
        pixels, matrix, (size, size), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
    return np.asarray(
        cv2.resize(square, (side, side), interpolation=cv2.INTER_AREA), np.uint8
    )

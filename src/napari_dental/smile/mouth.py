"""Where a mouth is in a photo, and its crop as in Baidachna et al.

Points and vectors are complex numbers, x + yj in pixels with y pointing down, so that
turning and scaling are one multiplication. Multiplying by 1j turns rightward to down.
"""

from typing import NamedTuple

import cv2
import numpy as np

from napari_dental.imaging import Pixels


class Mouth(NamedTuple):
    """A mouth's two corners, and how far its lips curve down between them."""

    left: complex
    """The corner on the picture's left."""
    right: complex
    drop: float = 0.12
    """How far the middle of the lips lies below the corners, in mouth widths. The
    default suits a smile."""

    @classmethod
    def filling(cls, crop: Pixels) -> "Mouth":
        """The mouth of a ready-made crop, which reaches from edge to edge."""
        height, width = crop.shape[:2]
        middle_row = (height - 1) / 2
        left = complex(-0.5, middle_row)
        right = complex(width - 0.5, middle_row)
        return cls(left, right, drop=0)

    @property
    def across(self) -> complex:
        """The vector from the left corner to the right one."""
        return self.right - self.left

    @property
    def width(self) -> float:
        return abs(self.across)

    @property
    def centre(self) -> complex:
        """The middle of the lips."""
        between_corners = (self.left + self.right) / 2
        return between_corners + self.across * self.drop * 1j

    def corners(self) -> dict[str, list[float]]:
        """The corners for JSON, each as [x, y] to a tenth of a pixel."""
        points = {"left": self.left, "right": self.right}
        return {
            side: [round(point.real, 1), round(point.imag, 1)]
            for side, point in points.items()
        }

    def crop(self, pixels: Pixels) -> Pixels:
        """A level square as wide as the mouth, at the photo's own resolution."""
        side = max(round(self.width), 1)
        return square_view(pixels, self.centre, self.across, side)


def square_view(pixels: Pixels, centre: complex, across: complex, side: int) -> Pixels:
    """A square of the photo, turned level and resized to `side` pixels.

    In the photo, the square lies about `centre`, and its top edge is the vector
    `across`.
    """
    # Warping straight to a small size would skip pixels instead of averaging them.
    oversampling = max(round(abs(across) / side), 1)
    samples = side * oversampling
    step = across / samples
    right_and_down = 1 + 1j
    top_left = centre - step * (samples - 1) / 2 * right_and_down
    to_photo = np.array(
        [
            [step.real, -step.imag, top_left.real],
            [step.imag, step.real, top_left.imag],
        ]
    )
    interpolation = cv2.INTER_CUBIC if oversampling == 1 else cv2.INTER_LINEAR
    square = cv2.warpAffine(
        pixels,
        to_photo,
        (samples, samples),
        flags=cv2.WARP_INVERSE_MAP | interpolation,
        borderMode=cv2.BORDER_REPLICATE,
    )
    resized = cv2.resize(square, (side, side), interpolation=cv2.INTER_AREA)
    return np.asarray(resized, np.uint8)

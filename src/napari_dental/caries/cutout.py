"""A tooth cut out of its photo at a standard size."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from napari_dental.core.outline import Box, Outline
from napari_dental.imaging import Pixels, read_photo


class Cutout(NamedTuple):
    """Square pictures of the same part of a photo, padded with black where that part is not square."""

    pixels: Pixels
    masks: list[NDArray[np.bool_]]

    @classmethod
    def of(
        cls, path: Path, outlines: Sequence[Outline], side: int, margin: float = 0.06
    ) -> Self:
        """Around all that the `outlines` mark, or the whole photo where they mark nothing."""
        height, width = outlines[0].shape
        boxes = np.array(
            [box for outline in outlines if (box := outline.box)]
            or [Box(0, 0, height, width)]
        )
        first, last = boxes[:, :2].min(0), boxes[:, 2:].max(0)
        half = (last - first).max() * (0.5 + margin)
        corners = np.round([(first + last) / 2 - half, (first + last) / 2 + half]).clip(
            0, (height, width)
        )
        box = Box(*corners.astype(int).ravel().tolist())
        photo = read_photo(
            path, at_least=int(np.ceil(side * min(height, width) / (2 * half)))
        )
        reduced = corners * photo.shape[:2] / (height, width)
        (top, left), (bottom, right) = (
            np.floor(reduced[0]).astype(int),
            np.ceil(reduced[1]).astype(int),
        )
        size = np.ceil(
            side * (corners[1] - corners[0]) / (corners[1] - corners[0]).max()
        ).astype(int)

        def fit(picture: NDArray[Any]) -> NDArray[Any]:
            how = cv2.INTER_AREA if max(picture.shape[:2]) > side else cv2.INTER_LINEAR
            resized = cv2.resize(picture, size[::-1].tolist(), interpolation=how)
            (above, before), (below, after) = (side - size) // 2, (side - size + 1) // 2
            return cv2.copyMakeBorder(
                resized, above, below, before, after, cv2.BORDER_CONSTANT, value=(0,)
            )

        masks = [fit(outline.relabel(255).to_array(box)) > 127 for outline in outlines]
        return cls(fit(photo[top:bottom, left:right]), masks)

"""A tooth cut out of its photo at a standard size."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from napari_dental.core.outline import Box, Outline, Shape
from napari_dental.imaging import Pixels, read_photo


class Cutout(NamedTuple):
    """One part of a photo and of its outlines, as square pictures padded with black."""

    pixels: Pixels
    masks: list[NDArray[np.bool_]]
    """One for each outline."""

    @classmethod
    def of(
        cls,
        path: Path,
        outlines: Sequence[Outline],
        side: int,
        margin: float = 0.06,
        including: Box | None = None,
    ) -> Self:
        """Cut around all that the `outlines` mark, or take the whole photo if nothing.

        The pictures are `side` pixels square. `margin` is the room left at each end, as
        a share of the length of what is marked. The box `including` counts as marked.
        """
        shape = outlines[0].shape
        top_left, bottom_right = _corners_of_marked(outlines, including)
        centre = (top_left + bottom_right) / 2
        half_span = (bottom_right - top_left).max() * (0.5 + margin)
        corners = np.round([centre - half_span, centre + half_span]).clip(0, shape)
        box = Box(*corners.astype(int).ravel().tolist())

        # Decoding no more pixels than are needed is much quicker on a large photo.
        shorter_side_needed = int(np.ceil(side * min(shape) / (2 * half_span)))
        reduced = read_photo(path, at_least=shorter_side_needed)
        corners_in_reduced = corners * reduced.shape[:2] / shape
        top, left = np.floor(corners_in_reduced[0]).astype(int)
        bottom, right = np.ceil(corners_in_reduced[1]).astype(int)
        pixels = _fit_into_square(reduced[top:bottom, left:right], box.shape, side)

        masks = []
        for outline in outlines:
            marked = outline.relabel(255).to_array(box)
            masks.append(_fit_into_square(marked, box.shape, side) > 127)
        return cls(pixels, masks)


def _corners_of_marked(
    outlines: Sequence[Outline], including: Box | None
) -> tuple[np.ndarray, np.ndarray]:
    """The top left and bottom right of all that is marked, or else of the photo."""
    boxes = [outline.box for outline in outlines]
    marked = [box for box in (*boxes, including) if box is not None]
    if not marked:
        marked = [Box(0, 0, *outlines[0].shape)]
    edges = np.array(marked)
    return edges[:, :2].min(axis=0), edges[:, 2:].max(axis=0)


def _fit_into_square(
    picture: NDArray[Any], proportions: Shape, side: int
) -> NDArray[Any]:
    """Resize a picture to these proportions, and centre it on a black square."""
    size = np.multiply(side, proportions) / max(proportions)
    height, width = np.ceil(size).astype(int).tolist()
    is_reduced = max(picture.shape[:2]) > side
    interpolation = cv2.INTER_AREA if is_reduced else cv2.INTER_LINEAR
    resized = cv2.resize(picture, (width, height), interpolation=interpolation)

    above = (side - height) // 2
    below = side - height - above
    before = (side - width) // 2
    after = side - width - before
    return cv2.copyMakeBorder(
        resized, above, below, before, after, cv2.BORDER_CONSTANT, value=(0,)
    )

"""From the pixels of a mask file, in any mode, to runs of one value each."""

from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from napari_dental.errors import UserError
from napari_dental.formats.annotations.limits import MOST_RUNS

MOST_VALUES = 32
_HIGHEST_OWN_VALUE = 7  # ICDAS 6 in one of our masks
COLOURED = 1 << 40
"""Added to a colour, as 0xRRGGBB, to set it apart from any grey level."""


class MaskRuns(NamedTuple):
    values: NDArray[np.int64]
    """A grey level, a palette index, or `COLOURED` plus a colour."""
    lengths: NDArray[np.int64]


def value_of_colour(red: int, green: int, blue: int) -> int:
    """The value that an opaque pixel of this colour is given."""
    if red == green == blue:
        return red
    return COLOURED + (red << 16) + (green << 8) + blue


def label_of(value: int) -> str:
    """A value as the user gives it to --map."""
    return f"#{value - COLOURED:06x}" if value >= COLOURED else str(value)


def voc_colour(index: int) -> tuple[int, int, int]:
    """The colour of an index in Pascal VOC's palette, which LabelMe uses too.

    The index's bits are dealt to red, green and blue in turn, from their highest down.
    """
    channels = [0, 0, 0]
    for bit in range(8):
        if index >> bit & 1:
            channels[bit % 3] |= 128 >> (bit // 3)
    return channels[0], channels[1], channels[2]


def palette_kind(image: Image.Image) -> Literal["none", "voc", "other"]:
    """Whether a mask's values are the indices of a palette, and of which."""
    if image.mode != "P" or _is_packed_grey(image):
        return "none"
    palette = image.getpalette() or []
    voc = [*voc_colour(0), *voc_colour(1), *voc_colour(2)]
    return "voc" if palette[:9] == voc[: len(palette)] else "other"


def mask_runs(image: Image.Image, path: Path, *, by_colour: bool = False) -> MaskRuns:
    """The runs along a mask's rows. `by_colour` reads a palette's colours."""
    has_palette = image.mode == "P"
    if image.mode == "1" or (has_palette and _is_packed_grey(image)):
        values, lengths = _runs(np.asarray(image.convert("L")), path)
    elif len(image.getbands()) > 1 or (
        has_palette and (by_colour or _is_packed_colour(image))
    ):
        packed = np.asarray(image.convert("RGBA")).view(np.uint32)
        colours, lengths = _runs(packed, path)
        values = _values_of_colours(colours.view(np.uint8).reshape(-1, 4))
    else:
        values, lengths = _runs(np.asarray(image), path)
    distinct = np.unique(values)
    if len(distinct) > MOST_VALUES or (distinct % 1 != 0).any():
        raise UserError(
            f"{path} has {len(distinct):,} different values, like a photo or a mask "
            "with soft edges; save masks with one whole number for each class."
        )
    return MaskRuns(values.astype(np.int64), lengths)


def _runs(pixels: NDArray[Any], path: Path) -> tuple[NDArray[Any], NDArray[np.int64]]:
    flat = pixels.ravel()
    changes = flat[1:] != flat[:-1]
    if np.count_nonzero(changes) > MOST_RUNS:
        raise UserError(
            f"{path} has more than the limit of {MOST_RUNS:,} edge pixels, like a "
            "photo; save masks with one whole number for each class."
        )
    starts = np.r_[0, np.flatnonzero(changes) + 1]
    return flat[starts], np.diff(starts, append=flat.size)


def _values_of_colours(rgba: NDArray[np.uint8]) -> NDArray[np.int64]:
    red, green, blue, alpha = rgba.astype(np.int64).T
    is_coloured = (red != green) | (red != blue)
    if not alpha.all():  # on a clear ground, black is paint too
        is_coloured |= red == 0
    values = np.where(is_coloured, COLOURED + (red << 16) + (green << 8) + blue, red)
    return np.where(alpha == 0, 0, values)


def _is_packed_colour(image: Image.Image) -> bool:
    """Whether black has an index other than 0, so that indices are no mask values."""
    palette = image.getpalette() or []
    pixels = image.histogram()
    black = [
        index
        for index in range(len(palette) // 3)
        if not any(palette[3 * index : 3 * index + 3])
    ]
    return 0 not in black and any(pixels[index] for index in black)


def _is_packed_grey(image: Image.Image) -> bool:
    """Whether the palette only stands in for mask values, as optimisers leave it."""
    colours = np.reshape(image.getpalette() or [0, 0, 0], (-1, 3))
    levels = set(colours[:, 0].tolist())
    is_grey = (colours == colours[:, :1]).all()
    if not is_grey or len(levels) < len(colours):
        return False
    return levels <= {0, 255} or max(levels) <= _HIGHEST_OWN_VALUE

"""Mask files: 0 background, 1 tooth, 1 + grade for a lesion."""

import io
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from napari_dental.atomic import replacing
from napari_dental.errors import UserError
from napari_dental.formats.classes import mask_classes
from napari_dental.formats.drawing import Drawing, Entry, Exported, Files, Region
from napari_dental.imaging.decoding import open_image, orientation_of, upright
from napari_dental.outline import Outline, Shape
from napari_dental.scales import SCALES, Scale

SUFFIXES = (".png", ".tif", ".tiff", ".bmp")
MOST_VALUES = 32
_SCALE_KEY = "napari-dental scale"
_COLOURED = 1 << 40  # added to a colour, to set it apart from any grey level


def write_mask(
    path: Path,
    mask: Outline,
    scale: Scale | None,
    notes: Mapping[str, str] | None = None,
) -> None:
    """Write the values of `Marking.mask` as a PNG that records their scale, if known, and any `notes`."""
    with replacing(path) as file:
        file.write(_png(mask, scale, notes))


def write(photos: Iterable[Exported], scale: Scale) -> Files:
    for photo in photos:
        if mask := photo.marking.mask():
            yield f"{photo.stem}.png", _png(mask, scale)


def _png(
    mask: Outline, scale: Scale | None, notes: Mapping[str, str] | None = None
) -> bytes:
    if scale and mask.highest > len(scale.grades):
        raise UserError(
            f"A mask on the {scale.name} scale cannot hold the value {mask.highest}; erase it."
        )
    recorded = PngInfo()
    for key, note in {
        **(notes or {}),
        **({_SCALE_KEY: scale.name} if scale else {}),
    }.items():
        recorded.add_text(key, note)
    # Grey, as OpenCV and imageio would give a palette's colours instead of its values.
    Image.fromarray(mask.to_array()).save(
        content := io.BytesIO(), "PNG", pnginfo=recorded, compress_level=3
    )
    return content.getvalue()


def read(files: Sequence[Path], *, assumed: Sequence[str]) -> list[Entry]:
    """`assumed` names the values of a mask that records no scale, from 0 up."""
    return [
        Entry(str(file.with_suffix("")), file, partial(_read_mask, file, assumed))
        for file in files
    ]


def _read_mask(path: Path, assumed: Sequence[str]) -> Drawing:
    with open_image(path) as image:
        if getattr(image, "n_frames", 1) > 1:
            raise UserError(f"{path} has several pages; save one mask for each photo.")
        if len(image.getbands()) > 1 and ";16" in str(
            getattr(image, "tile", "")
        ):  # Pillow drops the low byte
            raise UserError(
                f"{path} is in 16-bit colour; save it in grey, or with 8 bits."
            )
        orientation = orientation_of(image)
        values = _values(image)
        scale = SCALES.get(image.info.get(_SCALE_KEY, ""))
    flat = values.ravel()
    starts = np.r_[0, np.flatnonzero(flat[1:] != flat[:-1]) + 1]
    runs, lengths = flat[starts], np.diff(starts, append=flat.size)
    if len(distinct := np.unique(runs)) > MOST_VALUES or (distinct % 1 != 0).any():
        raise UserError(
            f"{path} has {len(distinct):,} different values, like a photo or a mask with soft edges; "
            "save masks with one whole number for each class."
        )
    stored, names = (
        values.shape,
        dict(enumerate(mask_classes(scale) if scale else assumed)),
    )

    def draw(value: int, shape: Shape) -> Outline:
        outline = Outline.from_runs(stored, runs == value, lengths)
        return (
            outline
            if orientation == 1
            else Outline.from_array(upright(outline.to_array(), orientation))
        )

    regions = []
    for value in map(int, distinct):
        label = f"#{value - _COLOURED:06x}" if value >= _COLOURED else str(value)
        regions.append(Region(label, partial(draw, value), names.get(value, "")))
    return Drawing(
        stored[::-1] if orientation >= 5 else stored, regions, assumed=not scale
    )


def _values(image: Image.Image) -> NDArray[Any]:
    """A number for each pixel: its grey level, its palette index, or `_COLOURED` plus its colour."""
    if image.mode == "1" or (image.mode == "P" and _is_packed_grey(image)):
        return np.asarray(image.convert("L"))
    if len(image.getbands()) == 1 and not (
        image.mode == "P" and _is_packed_colour(image)
    ):
        return np.asarray(image)
    red, green, blue, alpha = np.moveaxis(np.asarray(image.convert("RGBA")), -1, 0)
    coloured = (red != green) | (red != blue)
    if not alpha.all():  # on a clear ground, black is paint too
        coloured |= (red == 0) & (alpha > 0)
    values = red.astype(np.int64)
    values[coloured] = (
        _COLOURED
        + (values[coloured] << 16)
        + green[coloured] * np.int64(256)
        + blue[coloured]
    )
    values[alpha == 0] = 0
    return values


def _is_packed_colour(image: Image.Image) -> bool:
    """Whether the black background has an index other than 0, so that the indices are no mask values."""
    palette, pixels = image.getpalette() or [], image.histogram()
    black = [
        index
        for index in range(len(palette) // 3)
        if not any(palette[3 * index : 3 * index + 3])
    ]
    return 0 not in black and any(pixels[index] for index in black)


def _is_packed_grey(image: Image.Image) -> bool:
    """Whether the palette only stands in for mask values, in any order, as PNG optimisers leave it."""
    colours = np.reshape(image.getpalette() or [0, 0, 0], (-1, 3))
    levels = set(colours[:, 0].tolist())
    distinct = len(levels) == len(colours)
    return (
        bool((colours == colours[:, :1]).all())
        and distinct
        and (levels <= {0, 255} or max(levels) <= 7)
    )

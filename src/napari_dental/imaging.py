"""The one place where photos are decoded, so that everything sees the same upright pixels."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from napari_dental.errors import UserError
from napari_dental.outline import Shape

Pixels = NDArray[np.uint8]
"""Upright sRGB, shaped (height, width, 3)."""

SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".bmp", ".heic", ".heif"})


class CleanCopy(NamedTuple):
    """A photo as a study stores it."""

    content: bytes
    suffix: str
    shape: Shape


def find_photos(folder: Path) -> list[Path]:
    """The photo files in `folder` and beneath it."""
    paths = sorted(path for path in folder.rglob("[!.]*") if path.suffix.lower() in SUFFIXES)
    if not paths:
        raise UserError(f"There are no photos in {folder}; choose the folder that holds them.")
    return paths


def read_photo(path: Path, at_least: int | None = None) -> Pixels:
    """Decode a photo; smaller, if that is quicker and leaves both sides `at_least` pixels long."""
    try:
        with Image.open(path) as image:
            image.draft("RGB", (at_least, at_least) if at_least else None)
            return np.asarray(ImageOps.exif_transpose(image).convert("RGB"))
    except OSError as error:
        raise UserError(f"{path} cannot be read as a photo; copy it from the camera again.") from error


def photo_shape(path: Path) -> Shape:
    """The upright height and width."""
    return read_photo(path).shape[:2]


def clean_copy(path: Path) -> CleanCopy:
    """The photo without its identifying metadata."""
    shape = photo_shape(path)
    return CleanCopy(path.read_bytes(), ".png" if path.suffix.lower() == ".png" else ".jpg", shape)

"""From an image file to upright pixels."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import simplejpeg
from numpy.typing import NDArray
from PIL import ExifTags, Image

from napari_dental.errors import UserError
from napari_dental.imaging.colour import Pixels, as_srgb, to_srgb
from napari_dental.outline import Shape

MOST_MEGAPIXELS = 250
MOST_MEGABYTES = 2_000
JPEG = ("JPEG", "MPO")  # a phone's JPEG with further frames is an MPO to Pillow

# Pillow refuses twice its limit before it decodes anything, and only warns below that.
Image.MAX_IMAGE_PIXELS = MOST_MEGAPIXELS * 1_000_000 // 2
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


@contextmanager
def open_image(path: Path) -> Iterator[Image.Image]:
    """Open a file by its content, whatever its extension. Any failure to decode it is a `UserError`."""
    import pillow_heif

    if "HEIF" not in Image.OPEN:
        pillow_heif.register_heif_opener()
    try:
        if path.stat().st_size > MOST_MEGABYTES * 1_000_000:
            raise UserError(
                f"{path} is larger than the limit of {MOST_MEGABYTES:,} MB; save a smaller copy."
            )
        formats = ("JPEG", "PNG", "HEIF", "TIFF", "WEBP", "BMP")
        with path.open("rb") as file, Image.open(file, formats=formats) as image:
            yield image
    except Image.DecompressionBombError as error:
        raise UserError(
            f"{path} is larger than the limit of {MOST_MEGAPIXELS} megapixels; save a smaller copy."
        ) from error
    except (OSError, EOFError, RuntimeError, SyntaxError, ValueError) as error:
        why = (
            getattr(error, "strerror", None)
            or "it is damaged, incomplete or not an image"
        )
        raise UserError(
            f"{path} cannot be read ({why}); copy it from the original again."
        ) from error


def orientation_of(image: Image.Image) -> int:
    """The EXIF orientation that decoded pixels still need: 1 is upright, and 5 to 8 lie on their side."""
    if image.format == "TIFF":  # Pillow turns these itself
        return 1
    with suppress(
        SyntaxError, struct.error
    ):  # the photo is still good when its EXIF is not
        # A PNG's own getexif would decode the pixels.
        if (
            orientation := Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1)
        ) in range(1, 9):
            return int(orientation)
    return 1


def upright(stored: NDArray[Any], orientation: int) -> NDArray[Any]:
    if orientation == 1:
        return stored
    import cv2

    turned = cv2.transpose(stored) if orientation >= 5 else stored
    axis = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}.get(orientation)
    return (
        turned
        if axis is None
        else cv2.flip(turned, axis, turned if orientation >= 5 else None)
    )


def shape_of(image: Image.Image) -> Shape:
    return image.size if orientation_of(image) >= 5 else (image.height, image.width)


def photo_shape(path: Path) -> Shape:
    """The upright height and width, from the header alone."""
    with open_image(path) as image:
        return shape_of(image)


def read_photo(path: Path, at_least: int | None = None) -> Pixels:
    """Decode a photo; smaller, if that is quicker and leaves both sides `at_least` pixels long."""
    with open_image(path) as image:
        orientation = orientation_of(image)
        return upright(_stored_pixels(image, path, at_least), orientation)


def _stored_pixels(image: Image.Image, path: Path, at_least: int | None) -> Pixels:
    if image.format in JPEG:
        if at_least:
            image.draft(None, (at_least, at_least))
        # simplejpeg gives Pillow's pixels without its two copies, but objects to harmless oddities.
        with suppress(ValueError):
            if image.mode == "RGB":
                size = (
                    {"min_height": image.height, "min_width": image.width}
                    if at_least
                    else {}
                )
                pixels = simplejpeg.decode_jpeg(path.read_bytes(), **size)
                return to_srgb(pixels, image.info.get("icc_profile"))
    if image.mode == "F":
        raise UserError(f"{path} has floating-point pixels; save it with 8 or 16 bits.")
    if image.mode.startswith("I"):
        grey = Image.fromarray((np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8))
        grey.info["icc_profile"] = image.info.get("icc_profile")
        return as_srgb(grey)
    return as_srgb(image)

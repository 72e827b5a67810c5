"""From an image file to upright pixels."""

import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import simplejpeg
from numpy.typing import NDArray
from PIL import ExifTags, Image

from napari_dental.core.outline import Shape
from napari_dental.errors import UserError
from napari_dental.imaging.colour import Pixels, as_srgb, to_srgb

MOST_MEGAPIXELS = 250
MOST_MEGABYTES = 2_000
LONGEST_SIDE = 32_000  # OpenCV cannot warp a picture with a side of 32,767
MOST_ELONGATION = 100
JPEG = ("JPEG", "MPO")  # a phone's JPEG with further frames is an MPO to Pillow

DECODING_ERRORS = (
    OSError,
    EOFError,
    RuntimeError,
    SyntaxError,
    ValueError,
    struct.error,
)

_changing_limit = threading.Lock()


class _OutsideLimits(UserError):
    """With the rest of a sentence that starts with the file's name."""


@contextmanager
def open_image(path: Path) -> Iterator[Image.Image]:
    """Open a file by its content, whatever its extension.

    Any failure to decode it is a `UserError`.
    """
    try:
        if path.stat().st_size > MOST_MEGABYTES * 1_000_000:
            raise _OutsideLimits(
                f"is larger than the limit of {MOST_MEGABYTES:,} MB; save a smaller copy"
            )
        with path.open("rb") as file, identify(file) as image:
            yield image
    except _OutsideLimits as error:
        raise UserError(f"{path} {error}.") from error
    except Image.DecompressionBombError as error:
        raise UserError(
            f"{path} has too many pixels for its format; save it as JPEG or PNG."
        ) from error
    except DECODING_ERRORS as error:
        why = (
            getattr(error, "strerror", None)
            or "it is damaged, incomplete or not an image"
        )
        raise UserError(
            f"{path} cannot be read ({why}); copy it from the original again."
        ) from error


def identify(file: BinaryIO) -> Image.Image:
    """An image within our limits, of which only the header has been read."""
    from pillow_heif import is_supported
    from pillow_heif.as_plugin import HeifImageFile

    image: Image.Image
    if is_supported(file):
        image = HeifImageFile(file)  # registering it would change Pillow for everybody
    else:
        with _without_pillows_limit():
            image = Image.open(file, formats=("JPEG", "PNG", "TIFF", "WEBP", "BMP"))
    _check_size(*image.size)
    return image


@contextmanager
def _without_pillows_limit() -> Iterator[None]:
    """Lift Pillow's pixel limit for just as long as a header takes to read.

    Pillow's is below a phone's 200 megapixels, and no single call can be exempted.
    """
    with _changing_limit:
        usual = Image.MAX_IMAGE_PIXELS
        Image.MAX_IMAGE_PIXELS = None
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = usual


def _check_size(width: int, height: int) -> None:
    if width * height > MOST_MEGAPIXELS * 1_000_000:
        raise _OutsideLimits(
            f"is larger than the limit of {MOST_MEGAPIXELS} megapixels; "
            "save a smaller copy"
        )
    longer = max(width, height)
    if longer > LONGEST_SIDE or longer > MOST_ELONGATION * min(width, height):
        raise _OutsideLimits(
            f"is {width:,} × {height:,} pixels, and a photo is at most "
            f"{LONGEST_SIDE:,} pixels long and {MOST_ELONGATION} times as long as "
            "it is wide; crop it or leave it out"
        )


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

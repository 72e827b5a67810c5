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
UPRIGHT = 1
"""The EXIF orientation of a photo that needs no turning. The others are 2 to 8."""

# For each orientation, cv2.flip's code: 1 left to right, 0 top to bottom, -1 both.
_FLIP_CODES = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}

DECODING_ERRORS = (
    OSError,
    EOFError,
    RuntimeError,
    SyntaxError,
    ValueError,
    struct.error,
)

_FULL_SIZE = (0, 0)  # to simplejpeg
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
                f"is larger than the limit of {MOST_MEGABYTES:,} MB; "
                "save a smaller copy"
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
        why = "it is damaged, incomplete or not an image"
        if isinstance(error, OSError) and error.strerror:
            why = error.strerror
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
    """The EXIF orientation that an image's decoded pixels still have."""
    if image.format == "TIFF":  # Pillow turns these itself
        return UPRIGHT
    try:
        exif = Image.Image.getexif(image)  # a PNG's own method would decode the pixels
        orientation = exif.get(ExifTags.Base.Orientation, UPRIGHT)
    except (SyntaxError, struct.error):  # the photo is still good when its EXIF is not
        return UPRIGHT
    return int(orientation) if orientation in range(1, 9) else UPRIGHT


def lies_on_side(orientation: int) -> bool:
    """Whether turning upright swaps the height with the width."""
    return orientation >= 5


def upright(stored: NDArray[Any], orientation: int) -> NDArray[Any]:
    """Pixels as the camera stored them, turned as their EXIF orientation says."""
    if orientation == UPRIGHT:
        return stored
    import cv2

    flip_code = _FLIP_CODES.get(orientation)
    if not lies_on_side(orientation):
        return stored if flip_code is None else cv2.flip(stored, flip_code)
    transposed = cv2.transpose(stored)
    if flip_code is None:
        return transposed
    return cv2.flip(transposed, flip_code, dst=transposed)


def shape_of(image: Image.Image) -> Shape:
    """The upright height and width."""
    if lies_on_side(orientation_of(image)):
        return image.width, image.height
    return image.height, image.width


def photo_shape(path: Path) -> Shape:
    """The upright height and width, from the header alone."""
    with open_image(path) as image:
        return shape_of(image)


def read_photo(path: Path, at_least: int | None = None) -> Pixels:
    """A photo's upright sRGB pixels, shaped (height, width, 3).

    With `at_least`, they may be scaled down where that is quicker, as long as both
    sides keep so many pixels.
    """
    with open_image(path) as image:
        orientation = orientation_of(image)
        return upright(_stored_pixels(image, path, at_least), orientation)


def _stored_pixels(image: Image.Image, path: Path, at_least: int | None) -> Pixels:
    if image.format in JPEG and at_least:
        image.draft(None, (at_least, at_least))
    if image.format in JPEG and image.mode == "RGB":
        # simplejpeg gives Pillow's pixels without its two copies, but objects to
        # harmless oddities.
        with suppress(ValueError):
            width, height = image.size if at_least else _FULL_SIZE
            pixels = simplejpeg.decode_jpeg(
                path.read_bytes(), min_height=height, min_width=width
            )
            return to_srgb(pixels, image.info.get("icc_profile"))
    if image.mode == "F":
        raise UserError(f"{path} has floating-point pixels; save it with 8 or 16 bits.")
    if image.mode.startswith("I"):
        high_bytes = np.asarray(image).clip(0, 0xFFFF) >> 8
        grey = Image.fromarray(high_bytes.astype(np.uint8))
        grey.info["icc_profile"] = image.info.get("icc_profile")
        return as_srgb(grey)
    return as_srgb(image)

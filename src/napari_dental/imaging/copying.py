"""A photo as a study stores it: the picture, and nothing about who, where or when."""

import io
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import simplejpeg

from napari_dental.core.outline import Shape
from napari_dental.errors import UserError
from napari_dental.imaging.colour import Pixels
from napari_dental.imaging.decoding import (
    DECODING_ERRORS,
    JPEG,
    identify,
    open_image,
    orientation_of,
    read_photo,
    shape_of,
)
from napari_dental.imaging.jpeg_segments import without_metadata
from napari_dental.imaging.likeness import PREVIEW_SIDE, Grey, fingerprint


class CleanCopy(NamedTuple):
    """The content of a photo's file, without its metadata."""

    content: bytes
    suffix: Literal[".jpg", ".png"]
    shape: Shape
    fingerprint: str = ""


def clean_copy(path: Path) -> CleanCopy:
    """A JPEG's compressed data, orientation and colour profile.

    Any other format becomes an upright PNG.
    """
    with open_image(path) as image:
        if image.format in JPEG:
            content = without_metadata(path.read_bytes(), orientation_of(image))
            preview = _preview(content)
            return CleanCopy(content, ".jpg", shape_of(image), fingerprint(preview))
    return png_copy(read_photo(path))


def png_copy(pixels: Pixels) -> CleanCopy:
    import cv2

    blue_first = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    _, encoded = cv2.imencode(".png", blue_first)  # quicker than Pillow's encoder
    return CleanCopy(
        encoded.tobytes(), ".png", pixels.shape[:2], _fingerprint_of(pixels)
    )


def stored_fingerprint(path: Path) -> str:
    """The fingerprint that a study's photo had as a `CleanCopy`."""
    with open_image(path) as image:
        if image.format in JPEG:
            return fingerprint(_preview(path.read_bytes()))
    return _fingerprint_of(read_photo(path))


def same_pixels(first: bytes, second: bytes) -> bool:
    """Whether two whole copies decode alike, whatever else they say of themselves."""
    import cv2

    if first == second:
        return True
    one = cv2.imdecode(np.frombuffer(first, np.uint8), cv2.IMREAD_COLOR)
    other = cv2.imdecode(np.frombuffer(second, np.uint8), cv2.IMREAD_COLOR)
    return one is not None and other is not None and np.array_equal(one, other)


def is_whole(content: bytes, shape: Shape) -> bool:
    """Whether `content` is all of a stored JPEG or PNG of this upright shape."""
    try:
        with identify(io.BytesIO(content)) as image:
            if shape_of(image) != shape:
                return False
            if image.format in JPEG:
                _preview(content)
            else:
                image.verify()
            return image.format in (*JPEG, "PNG")
    except (UserError, *DECODING_ERRORS):
        return False


def _preview(jpeg: bytes) -> Grey:
    """A small picture for which all the data is read.

    So a half-copied photo is found now, and not when an examiner reaches it.
    """
    if jpeg.endswith(bytes(16)):  # some tools make room for a file before they fill it
        raise ValueError("the picture ends in zeros")
    try:
        grey = simplejpeg.decode_jpeg(
            jpeg, "GRAY", min_height=PREVIEW_SIDE, min_width=PREVIEW_SIDE
        )
        return np.asarray(grey[..., 0], np.uint8)
    except ValueError as error:
        if "premature end" in str(error).lower() and jpeg.endswith(b"\xff\xd9"):
            raise  # Pillow would fill what is missing with grey
        with identify(io.BytesIO(jpeg)) as image:
            image.draft(None, (PREVIEW_SIDE, PREVIEW_SIDE))
            return np.asarray(image.convert("L"))


def _fingerprint_of(pixels: Pixels) -> str:
    import cv2

    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    return fingerprint(np.asarray(grey, np.uint8))

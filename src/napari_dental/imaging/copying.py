"""A photo as a study stores it: the picture, and nothing about who, where or when."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import simplejpeg
from PIL import ExifTags, Image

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
from napari_dental.imaging.likeness import PREVIEW_SIDE, Grey, fingerprint

_MARKER = re.compile(
    rb"\xff[^\x00\x01\xd0-\xd8\xff]"
)  # not a stuffed byte, a restart or padding
_START_OF_SCAN, _END_OF_IMAGE, _FIRST_APPLICATION = 0xDA, 0xD9, 0xE0


class CleanCopy(NamedTuple):
    content: bytes
    suffix: Literal[".jpg", ".png"]
    shape: Shape
    fingerprint: str = ""


def clean_copy(path: Path) -> CleanCopy:
    """A JPEG's compressed data, orientation and colour profile; any other format as an upright PNG."""
    with open_image(path) as image:
        if image.format in JPEG:
            content = b"".join(
                _picture_segments(path.read_bytes(), orientation_of(image))
            )
            preview = _preview(content)
            return CleanCopy(content, ".jpg", shape_of(image), fingerprint(preview))
    return png_copy(read_photo(path))


def png_copy(pixels: Pixels) -> CleanCopy:
    import cv2

    _, encoded = cv2.imencode(
        ".png", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    )  # quicker than Pillow's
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
    one, other = (
        cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR)
        for content in (first, second)
    )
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


def _picture_segments(jpeg: bytes, orientation: int) -> Iterator[bytes]:
    """The first frame's segments that decoding needs. Further frames and videos follow its end."""
    yield b"\xff\xd8"
    if orientation != 1:
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = orientation
        yield _segment(0xE1, exif.tobytes())
    marker = _MARKER.search(jpeg)
    while marker and (kind := marker[0][1]) != _END_OF_IMAGE:
        start = marker.start()
        end = marker.end() + int.from_bytes(jpeg[start + 2 : start + 4])
        body, marker = jpeg[start + 4 : end], _MARKER.search(jpeg, end)
        if kind == _START_OF_SCAN:
            yield jpeg[start : marker.start() if marker else None]
        elif kind < _FIRST_APPLICATION or (
            kind == 0xE2 and body.startswith(b"ICC_PROFILE\0")
        ):
            yield jpeg[start:end]
        # These two say how the colours are coded. What follows their fixed part may be a thumbnail.
        elif kind == 0xE0 and body.startswith(b"JFIF\0"):
            yield _segment(kind, body[:12] + b"\0\0")
        elif kind == 0xEE and body.startswith(b"Adobe"):
            yield _segment(kind, body[:12])
    if marker:
        yield marker[0]


def _segment(kind: int, body: bytes) -> bytes:
    return bytes([0xFF, kind]) + (len(body) + 2).to_bytes(2) + body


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

"""Dropping a JPEG's metadata, without compressing its picture again."""

import re
from collections.abc import Iterator

from PIL import ExifTags, Image

from napari_dental.imaging.decoding import UPRIGHT

# Each segment starts with a marker: the byte 0xFF, and then its kind. A stuffed byte,
# a restart and padding look alike, but start none.
_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")
_START_OF_IMAGE = 0xD8
_END_OF_IMAGE = 0xD9
_START_OF_SCAN = 0xDA
_JFIF = 0xE0  # the first of the kinds that hold metadata
_EXIF = 0xE1
_ICC_PROFILE = 0xE2
_ADOBE = 0xEE
_LENGTH_BYTES = 2
_FIXED_PART_BYTES = 12
_NO_THUMBNAIL = b"\0\0"  # its width and height


def without_metadata(jpeg: bytes, orientation: int) -> bytes:
    """Only what decoding the first frame needs. Further frames and videos follow it."""
    segments = [bytes([0xFF, _START_OF_IMAGE])]
    if orientation != UPRIGHT:
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = orientation
        segments.append(_segment(_EXIF, exif.tobytes()))
    segments.extend(_picture_segments(jpeg))
    return b"".join(segments)


def _picture_segments(jpeg: bytes) -> Iterator[bytes]:
    marker = _MARKER.search(jpeg)
    while marker:
        kind = marker[0][1]
        if kind == _END_OF_IMAGE:
            yield marker[0]
            return
        start = marker.start()
        body_start = marker.end() + _LENGTH_BYTES
        end = marker.end() + int.from_bytes(jpeg[marker.end() : body_start])
        body = jpeg[body_start:end]
        marker = _MARKER.search(jpeg, end)
        is_profile = kind == _ICC_PROFILE and body.startswith(b"ICC_PROFILE\0")
        if kind == _START_OF_SCAN:  # the compressed picture runs on to the next marker
            scan_end = marker.start() if marker else len(jpeg)
            yield jpeg[start:scan_end]
        elif kind < _JFIF or is_profile:
            yield jpeg[start:end]
        # These two say how the colours are coded. The rest of them may be a thumbnail.
        elif kind == _JFIF and body.startswith(b"JFIF\0"):
            yield _segment(kind, body[:_FIXED_PART_BYTES] + _NO_THUMBNAIL)
        elif kind == _ADOBE and body.startswith(b"Adobe"):
            yield _segment(kind, body[:_FIXED_PART_BYTES])


def _segment(kind: int, body: bytes) -> bytes:
    length = _LENGTH_BYTES + len(body)
    return bytes([0xFF, kind]) + length.to_bytes(_LENGTH_BYTES) + body

"""Telling a copy of a picture from another picture that looks like it.

A fingerprint is cheap to keep and to search, and finds the candidates. Only their
fine detail decides it, as two teeth on one ground have much the same outline.
"""

import zlib
from base64 import b64decode, b64encode

import numpy as np
from numpy.typing import NDArray

Grey = NDArray[np.uint8]
Picture = NDArray[np.float32]

PREVIEW_SIDE = 128
"""Enough pixels, along the shorter side, to make a fingerprint from."""
DETAIL_SIDE = 256
"""Enough pixels, along the shorter side, for `is_copy`."""
FURTHEST_COPY = 0.08
"""How far a copy's `layout` may lie from its original's."""

_LAYOUT_SIDE = 32  # pixels
_FREQUENCIES = 6
_CHECKSUM_BYTES = 4
_SMALLEST_COMPARED = 16  # pixels
_PLAIN_DETAIL = 100  # the variance, in both pictures together, of a tile with an edge
_NOISE = 1.5  # the variance that saving again may add, in grey levels squared
_LEAST_AGREEMENT = 0.75
_MOST_UNLIKE_SHARE = 0.25  # of the tiles with texture
_MOST_LOCAL_CHANGE = 20  # grey levels


def fingerprint(grey: Grey) -> str:
    """A picture's `layout` and a checksum, as text. Equal pixels give equal ones."""
    import cv2

    spectrum = np.abs(cv2.dct(_resized(grey, _LAYOUT_SIDE)))[
        :_FREQUENCIES, :_FREQUENCIES
    ]
    spectrum[0, 0] = 0  # the overall brightness
    # Mirroring changes only the signs, and a quarter turn swaps rows with columns.
    sums = np.triu(spectrum + spectrum.T)
    differences = np.tril(np.abs(spectrum - spectrum.T), -1)
    coarse = (sums + differences).ravel()
    coarse /= max(float(np.linalg.norm(coarse)), 1)
    checksum = zlib.crc32(grey.tobytes()).to_bytes(_CHECKSUM_BYTES)
    return b64encode(checksum + coarse.astype("<f2").tobytes()).decode()


def layout(fingerprint: str) -> Picture:
    """Where a picture is light and dark, whatever its size and whichever way up."""
    numbers = b64decode(fingerprint)[_CHECKSUM_BYTES:]
    return np.frombuffer(numbers, "<f2").astype(np.float32)


def is_copy(first: Grey, second: Grey) -> bool:
    """Whether one picture is the other, saved again, resized, turned or mirrored."""
    shortest = min(*first.shape, *second.shape, DETAIL_SIDE)
    if shortest < _SMALLEST_COMPARED:
        return False
    # At half the size, most of what compression adds is averaged away.
    side = max(shortest // 2, min(shortest * 3 // 4, 32), _SMALLEST_COMPARED)
    tile = min(side // 8, 8)
    side -= side % tile
    one = _resized(first, side)
    other = _lit_like(_turned_like(_resized(second, side), one), one)

    one_tiles = _tiles(one, tile)
    other_tiles = _tiles(other, tile)
    variance = one_tiles.var(1) + other_tiles.var(1)
    unshared = (one_tiles - other_tiles).var(1)
    agreement = 1 - unshared / (variance + _NOISE)
    change = np.abs(one_tiles.mean(1) - other_tiles.mean(1))
    # One tile is enough to tell two small teeth apart on the same ground.
    # In a small picture, though, compression blurs even the edges.
    least = _LEAST_AGREEMENT if side >= 64 else 0.5
    differs_plainly = (variance > _PLAIN_DETAIL) & (agreement < least)
    if differs_plainly.any() or change.max() > _MOST_LOCAL_CHANGE:
        return False
    # Each tile has one vote, so that a strong outline cannot outweigh fine texture.
    textured = agreement[variance > _NOISE]
    if len(textured) == 0:
        return False
    return bool(np.mean(textured < _LEAST_AGREEMENT) < _MOST_UNLIKE_SHARE)


def _resized(grey: Grey, side: int) -> Picture:
    import cv2

    square = cv2.resize(
        grey.astype(np.float32), (side, side), interpolation=cv2.INTER_AREA
    )
    return np.asarray(square, np.float32)


def _turned_like(picture: Picture, model: Picture) -> Picture:
    ways = [np.rot90(picture, turns) for turns in range(4)]
    ways += [np.rot90(picture.T, turns) for turns in range(4)]  # mirrored
    return min(ways, key=lambda way: float(np.square(way - model).sum()))


def _lit_like(picture: Picture, model: Picture) -> Picture:
    contrast = (model.std() + 1) / (picture.std() + 1)
    return np.asarray((picture - picture.mean()) * contrast + model.mean(), np.float32)


def _tiles(picture: Picture, tile: int) -> Picture:
    """A row of pixels for each tile."""
    across = len(picture) // tile
    grid = picture.reshape(across, tile, across, tile)
    return grid.swapaxes(1, 2).reshape(across * across, -1)

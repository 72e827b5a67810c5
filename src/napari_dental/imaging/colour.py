"""From whatever colours a file has to sRGB."""

import io
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms

Pixels = NDArray[np.uint8]
"""Upright sRGB, shaped (height, width, 3)."""

_SRGB = ImageCms.createProfile("sRGB")
_LINEAR_STEPS = 16383  # fine enough to keep the darkest levels apart
_STRIP_ROWS = 32  # few enough to stay in the processor's cache


def as_srgb(image: Image.Image) -> Pixels:
    """An 8-bit image of any mode.

    What is transparent becomes black, so that hidden pixels stay hidden.
    """
    profile = image.info.get("icc_profile")
    if not image.has_transparency_data:
        return _opaque_as_srgb(image, profile)
    image = image.convert("RGBA")
    alpha = np.asarray(image.getchannel("A"))[..., None]
    pixels = _opaque_as_srgb(image, profile)
    return (pixels.astype(np.uint16) * alpha // 255).astype(np.uint8)


def _opaque_as_srgb(image: Image.Image, profile: bytes | None) -> Pixels:
    if profile and image.mode in {"CMYK", "L"}:
        transform = _transform(profile, image.mode)
        if transform:
            return np.array(transform.apply(image))
    if image.mode != "RGB":
        image = image.convert("RGB")
    return to_srgb(np.array(image), profile)


def to_srgb(pixels: Pixels, profile: bytes | None) -> Pixels:
    """Convert RGB pixels from an ICC profile, in place."""
    convert = _converter(profile) if profile else None
    if convert:
        for top in range(0, len(pixels), _STRIP_ROWS):
            strip = pixels[top : top + _STRIP_ROWS]
            strip[:] = convert(strip)
    return pixels


@lru_cache(8)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that is broken or for another mode, as viewers ignore it."""
    try:
        return ImageCms.buildTransform(
            io.BytesIO(profile), _SRGB, mode, "RGB", flags=ImageCms.Flags.NOCACHE
        )
    except ImageCms.PyCMSError:
        return None


@lru_cache(8)
def _converter(profile: bytes) -> Callable[[Pixels], Pixels] | None:
    """The quickest way to get Little CMS's result to within one level.

    None if the pixels can stay as they are.
    """
    transform = _transform(profile, "RGB")
    if not transform:
        return None

    def exact(pixels: Pixels) -> Pixels:
        return np.asarray(transform.apply(Image.fromarray(pixels)))

    samples = _sample_colours()
    wanted = exact(samples).astype(int)
    if np.abs(samples - wanted).max() <= 1:
        return None
    source = ImageCms.getOpenProfile(io.BytesIO(profile)).profile
    if not source.is_matrix_shaper:
        return exact
    matrix = np.linalg.solve(_primaries(_SRGB), _primaries(source))
    quick = partial(_change_primaries, matrix)
    is_close_enough = np.abs(quick(samples) - wanted).max() <= 1
    return quick if is_close_enough else exact


def _sample_colours() -> Pixels:
    """A small picture of colours that are evenly spread from black to white."""
    levels = range(0, 256, 15)
    colours = np.array(list(product(levels, repeat=3)), np.uint8)
    return colours.reshape(len(levels), -1, 3)


def _primaries(profile: Any) -> NDArray[np.float64]:
    colorants = (profile.red_colorant, profile.green_colorant, profile.blue_colorant)
    return np.transpose([colorant[0] for colorant in colorants])


@lru_cache(1)
def _srgb_curve() -> tuple[NDArray[np.uint16], NDArray[np.uint8]]:
    """Look-up tables from sRGB levels to linear light, and back."""
    levels = np.arange(256) / 255
    # The curve of the sRGB standard, IEC 61966-2-1.
    near_black = levels / 12.92
    brighter = ((levels + 0.055) / 1.055) ** 2.4
    light = np.where(levels <= 0.04045, near_black, brighter) * _LINEAR_STEPS
    back = np.interp(np.arange(65536), light, np.arange(256))
    return light.round().astype(np.uint16), back.round().astype(np.uint8)


def _change_primaries(matrix: NDArray[Any], pixels: Pixels) -> Pixels:
    """Display P3, which iPhones write, differs from sRGB by a matrix alone."""
    import cv2

    to_light, to_levels = _srgb_curve()
    light = cv2.LUT(pixels, to_light)
    srgb_light = cv2.transform(light, matrix)
    return np.asarray(cv2.LUT(srgb_light, to_levels), np.uint8)

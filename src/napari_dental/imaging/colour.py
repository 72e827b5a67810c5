"""From whatever colours a file has to sRGB."""

import io
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms

Pixels = NDArray[np.uint8]
"""Upright sRGB, shaped (height, width, 3)."""

_SRGB = ImageCms.createProfile("sRGB")
_LINEAR_STEPS = 16383  # fine enough to keep the darkest levels apart


def as_srgb(image: Image.Image) -> Pixels:
    """An 8-bit image of any mode. What is transparent becomes black, so hidden pixels stay hidden."""
    profile = image.info.get("icc_profile")
    alpha = None
    if image.has_transparency_data:
        image = image.convert("RGBA")
        alpha = np.asarray(image.getchannel("A"))[..., None]
    if (
        profile
        and image.mode in {"CMYK", "L"}
        and (transform := _transform(profile, image.mode))
    ):
        pixels = np.array(transform.apply(image))
    else:
        pixels = to_srgb(
            np.array(image if image.mode == "RGB" else image.convert("RGB")), profile
        )
    return (
        pixels
        if alpha is None
        else (pixels.astype(np.uint16) * alpha // 255).astype(np.uint8)
    )


def to_srgb(pixels: Pixels, profile: bytes | None) -> Pixels:
    """Convert RGB pixels from an ICC profile, in place."""
    if profile and (convert := _converter(profile)):
        for top in range(0, len(pixels), 32):  # strips stay in the processor's cache
            pixels[top : top + 32] = convert(pixels[top : top + 32])
    return pixels


@lru_cache(8)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that is broken or not for this mode, which viewers pass over too."""
    try:
        return ImageCms.buildTransform(
            io.BytesIO(profile), _SRGB, mode, "RGB", flags=ImageCms.Flags.NOCACHE
        )
    except ImageCms.PyCMSError:
        return None


@lru_cache(8)
def _converter(profile: bytes) -> Callable[[Pixels], Pixels] | None:
    """The quickest way to get Little CMS's result to within one level; None if nothing need be done."""
    if not (transform := _transform(profile, "RGB")):
        return None

    def exact(pixels: Pixels) -> Pixels:
        return np.asarray(transform.apply(Image.fromarray(pixels)))

    probe = (
        np.mgrid[0:256:15, 0:256:15, 0:256:15]
        .T.reshape(18, -1, 3)
        .astype(np.uint8, order="C")
    )
    wanted = exact(probe).astype(int)
    if np.abs(probe - wanted).max() <= 1:
        return None
    if (
        source := ImageCms.getOpenProfile(io.BytesIO(profile)).profile
    ).is_matrix_shaper:
        quick = partial(
            _change_primaries, np.linalg.solve(_primaries(_SRGB), _primaries(source))
        )
        if np.abs(quick(probe) - wanted).max() <= 1:
            return quick
    return exact


def _primaries(profile: Any) -> NDArray[np.float64]:
    colorants = (profile.red_colorant, profile.green_colorant, profile.blue_colorant)
    return np.transpose([colorant[0] for colorant in colorants])


@lru_cache(1)
def _srgb_curve() -> tuple[NDArray[np.uint16], NDArray[np.uint8]]:
    """Look-up tables from sRGB levels to linear light, and back."""
    levels = np.arange(256) / 255
    light = (
        np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
        * _LINEAR_STEPS
    )
    back = np.interp(np.arange(65536), light, np.arange(256))
    return light.round().astype(np.uint16), back.round().astype(np.uint8)


def _change_primaries(matrix: NDArray[Any], pixels: Pixels) -> Pixels:
    """Display P3, which iPhones write, differs from sRGB by a matrix alone."""
    import cv2

    to_light, to_levels = _srgb_curve()
    return np.asarray(
        cv2.LUT(cv2.transform(cv2.LUT(pixels, to_light), matrix), to_levels), np.uint8
    )

"""The one decoder of image files, so that everything sees the same upright pixels."""

from napari_dental.imaging.colour import Pixels
from napari_dental.imaging.copying import CleanCopy, clean_copy, is_whole, png_copy
from napari_dental.imaging.decoding import photo_shape, read_photo
from napari_dental.imaging.finding import SUFFIXES, find_photos

__all__ = [
    "SUFFIXES",
    "CleanCopy",
    "Pixels",
    "clean_copy",
    "find_photos",
    "is_whole",
    "photo_shape",
    "png_copy",
    "read_photo",
]

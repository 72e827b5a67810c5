"""What Roboflow did to the photos of an export, as its README.roboflow.txt says."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import cv2

from napari_dental.core.outline import Outline, Shape
from napari_dental.errors import UserError
from napari_dental.formats.annotations.drawing import Draw, Drawing, Entry, Region
from napari_dental.formats.annotations.parsing import folders_around, read_class_file
from napari_dental.imaging.decoding import MOST_MEGAPIXELS

_README = "README.roboflow.txt"
_PREPROCESSING = re.compile(r"pre-processing was applied.*\n((?:\*.*\n?)+)")
_AUGMENTED = "augmentation was applied"
_WHOLE_PHOTO_RESIZED = re.compile(r"Resize to .*\((Stretch|Fit within)\)")
_MOVES_OUTLINES = re.compile(r"resize|crop|til(e|ing)|isolate", re.IGNORECASE)


def on_original_photos(entries: Sequence[Entry], source: Path) -> list[Entry]:
    """The entries, with resizing undone. What cannot be undone is refused."""
    folders = {entry.file.parent for entry in entries}
    resized = {folder for folder in folders if _was_resized(folder, source)}
    return [
        entry._replace(read=partial(_at_any_size, entry.read))
        if entry.file.parent in resized
        else entry
        for entry in entries
    ]


def _was_resized(folder: Path, source: Path) -> bool:
    readmes = (around / _README for around in folders_around(folder, source, beyond=2))
    readme = next(filter(Path.is_file, readmes), None)
    if not readme:
        return False
    text = read_class_file(readme)
    # Only the training photos are augmented.
    subsets = {"valid", "test"} & set(folder.resolve().relative_to(readme.parent).parts)
    if _AUGMENTED in text and not subsets:
        raise UserError(
            f"{readme} says that the photos were augmented, so the outlines may not "
            "lie on the originals; export a version with no augmentation."
        )
    listed = _PREPROCESSING.search(text)
    steps = listed[1].splitlines() if listed else []
    for step in steps:
        if _MOVES_OUTLINES.search(step) and not _WHOLE_PHOTO_RESIZED.search(step):
            raise UserError(
                f"{readme} lists '{step.strip('* ')}', so the outlines do not lie on "
                "the original photos; export a version without that step."
            )
    return any(_WHOLE_PHOTO_RESIZED.search(step) for step in steps)


def _at_any_size(read: Callable[[], Drawing]) -> Drawing:
    drawing = read()
    size = drawing.shape
    if not size or min(size) < 1 or size[0] * size[1] > MOST_MEGAPIXELS * 1_000_000:
        return drawing
    regions = [
        Region(kind, partial(_draw_resized, draw, size) if draw else None)
        for kind, draw in drawing.regions
    ]
    note = "Roboflow resized {photos}; the outlines are brought back to full size."
    return drawing._replace(shape=None, regions=regions, note=note)


def _draw_resized(draw: Draw, drawn_on: Shape, shape: Shape) -> Outline:
    pixels = draw(drawn_on).to_array()
    resized = cv2.resize(pixels, shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    return Outline.from_array(resized)

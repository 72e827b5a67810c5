"""The photos that a source of annotations lists, whatever its format."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from napari_dental.formats.annotations import (
    coco,
    cvat,
    label_studio,
    labelme,
    mask_import,
    yolo,
)
from napari_dental.formats.annotations.drawing import Entry
from napari_dental.formats.annotations.recognition import Format
from napari_dental.formats.annotations.roboflow import on_original_photos
from napari_dental.study import Photo
from napari_dental.study.readings.examiner_names import name_key


def read_entries(
    format: Format, source: Path, files: Sequence[Path], photos: Sequence[Photo]
) -> list[Entry]:
    """An entry for each photo in `files`, which `recognise` found in `source`."""
    if source.is_file() and source not in files:  # a list of classes was chosen
        source = source.parent
    match format:
        case "masks":
            entries = mask_import.read(files, source)
        case "yolo":
            entries = yolo.read(files, source)
        case "coco":
            entries = coco.read(files)
        case "cvat":
            entries = cvat.read(files)
        case "labelme":
            entries = labelme.read(files)
        case "label-studio":
            entries = label_studio.read(files)
        case "table":
            raise ValueError("A table has no outlines.")
    return _with_subsets(on_original_photos(entries, source), photos)


def _with_subsets(entries: Sequence[Entry], photos: Sequence[Photo]) -> list[Entry]:
    """Put the subset before a name, where it tells photos apart.

    Elsewhere it is left off, because the photos need not be in a folder of that name.
    """
    uses = Counter(name_key(entry.name) for entry in entries)
    subsets = {name_key(entry.subset) for entry in entries}
    folders = set[str]()
    for photo in photos:
        folders.update(map(name_key, Path(photo.source).parent.parts))
    is_sorted_by_subset = bool(subsets & folders)
    named = []
    for entry in entries:
        if entry.subset and (is_sorted_by_subset or uses[name_key(entry.name)] > 1):
            named.append(entry._replace(name=f"{entry.subset}/{entry.name}"))
        else:
            named.append(entry)
    return named

"""COCO instance segmentation. Polygons and RLE are read; RLE is written, as it is exact and keeps holes."""

import json
import re
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import Field, NonNegativeInt

from napari_dental.errors import UserError
from napari_dental.formats.classes import mask_classes
from napari_dental.formats.drawing import (
    Drawing,
    Entry,
    Exported,
    Files,
    Foreign,
    graded,
    read_json,
)
from napari_dental.formats.geometry import (
    Piece,
    alternating,
    fill,
    paste,
    pieces,
    union,
)
from napari_dental.outline import Outline, Shape
from napari_dental.scales import Scale

FILE = "annotations.json"


class _Image(Foreign):
    id: str
    file_name: str
    height: int | None = None
    width: int | None = None


class _Category(Foreign):
    id: str
    name: str


class _Runs(Foreign):
    size: tuple[int, int]
    counts: list[NonNegativeInt] | str = Field(union_mode="left_to_right")


class _Annotation(Foreign):
    image_id: str
    category_id: str
    segmentation: _Runs | list[list[float]] | list[float] | None = None
    attributes: Any = None


class _Dataset(Foreign):
    images: list[_Image]
    categories: list[_Category]
    annotations: list[_Annotation]


def read(files: Sequence[Path]) -> list[Entry]:
    return [entry for file in files for entry in _read_file(file)]


def _read_file(path: Path) -> list[Entry]:
    dataset = read_json(path, _Dataset, "COCO")
    names = {category.id: category.name for category in dataset.categories}
    drawings = {
        image.id: Drawing(
            (image.height, image.width) if image.height and image.width else None, []
        )
        for image in dataset.images
    }
    if len(drawings) < len(dataset.images):
        raise UserError(f"{path} gives two images the same id; export it again.")
    for annotation in dataset.annotations:
        if annotation.image_id not in drawings or annotation.category_id not in names:
            raise UserError(
                f"{path} has an annotation whose image or category it does not list; export it again."
            )
        attributes = (
            annotation.attributes if isinstance(annotation.attributes, dict) else {}
        )
        region = graded(
            names[annotation.category_id], attributes, partial(_draw, annotation)
        )
        drawings[annotation.image_id].regions.append(region)
    return [
        Entry(image.file_name, path, partial(drawings.__getitem__, image.id))
        for image in dataset.images
    ]


def _draw(annotation: _Annotation, shape: Shape) -> Outline:
    if not (segmentation := annotation.segmentation):
        raise ValueError("is a box, not an outline")
    if isinstance(segmentation, list):
        polygons: Any = (
            segmentation if isinstance(segmentation[0], list) else [segmentation]
        )
        # Converters leave a stray one- or two-point polygon beside the real one.
        return union(
            [
                fill(polygon, shape)
                for polygon in [p for p in polygons if len(p) >= 6] or polygons
            ]
        )
    if segmentation.size != shape:
        raise ValueError("has run lengths that do not fit its size")
    counts = (
        _unpack(segmentation.counts)
        if isinstance(segmentation.counts, str)
        else segmentation.counts
    )
    sideways = alternating(counts, shape[::-1])  # COCO's runs go down the columns
    box = sideways.box
    return (
        paste(sideways.to_array(box).T > 0, box.left, box.top, shape)
        if box
        else Outline.empty(shape)
    )


def _unpack(text: str) -> list[int]:
    """Counts from their compressed form.

    Each is a signed number, five bits to a character from "0" on, lowest first; a sixth bit says that
    more follow. From the fourth on, the number is the difference from the count two before.
    """
    counts: list[int] = []
    for word in re.findall("[P-o]*[0-O]", text):
        number = sum(
            (ord(character) - 48) % 32 * 32**place
            for place, character in enumerate(word)
        )
        negative = word[-1] >= "@"
        counts.append(
            number - negative * 32 ** len(word) + (counts[-2] if len(counts) > 2 else 0)
        )
    return counts


def _pack(counts: Sequence[int]) -> str:
    codes = []
    for position, length in enumerate(counts):
        number = length - (counts[position - 2] if position > 2 else 0)
        while not -16 <= number < 16:
            number, low = divmod(number, 32)
            codes.append(low + 32)
        codes.append(number % 32)
    return "".join(chr(48 + code) for code in codes)


def write(photos: Iterable[Exported], scale: Scale) -> Files:
    images: list[dict[str, object]] = []
    annotations: list[dict[str, object]] = []
    for number, photo in enumerate(photos, 1):
        height, width = photo.shape
        images.append(
            {
                "id": number,
                "file_name": photo.image_name,
                "height": height,
                "width": width,
            }
        )
        for piece in pieces(photo.marking):
            annotations.append(
                {"id": len(annotations) + 1, "image_id": number}
                | _annotation(piece, photo.shape)
            )
        yield f"images/{photo.image_name}", photo.image
    dataset = {
        "info": {
            "description": f"Exported by napari-dental, on the {scale.name} scale"
        },
        "licenses": [],
        "categories": [
            {"id": value, "name": name}
            for value, name in enumerate(mask_classes(scale))
            if value
        ],
        "images": images,
        "annotations": annotations,
    }
    yield FILE, json.dumps(dataset).encode()


def _annotation(piece: Piece, shape: Shape) -> dict[str, object]:
    labels, lengths = Outline.from_patch(
        piece.patch.T, piece.left, piece.top, shape[::-1]
    ).decode()
    counts = [0] * int(
        labels[0]
    ) + lengths.tolist()  # the first run is unmarked, even if it is empty
    return {
        "category_id": piece.value,
        "segmentation": {"size": shape, "counts": _pack(counts)},
        "area": int(piece.patch.sum()),
        "bbox": [piece.left, piece.top, *piece.patch.shape[::-1]],
        "iscrowd": 0,
    }

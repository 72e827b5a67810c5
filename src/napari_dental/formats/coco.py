"""COCO instance segmentation. Polygons and RLE are read; RLE is written, as it is exact and keeps holes."""

import json
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from pycocotools import mask as rle
from pydantic import Field, NonNegativeInt

from napari_dental.errors import UserError
from napari_dental.formats.classes import mask_classes
from napari_dental.formats.drawing import Drawing, Entry, Exported, Files, Foreign, graded, read_json
from napari_dental.formats.geometry import Piece, fill, paste, pieces, union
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
        image.id: Drawing((image.height, image.width) if image.height and image.width else None, [])
        for image in dataset.images
    }
    if len(drawings) < len(dataset.images):
        raise UserError(f"{path} gives two images the same id; export it again.")
    for annotation in dataset.annotations:
        if annotation.image_id not in drawings or annotation.category_id not in names:
            raise UserError(
                f"{path} has an annotation whose image or category it does not list; export it again."
            )
        attributes = annotation.attributes if isinstance(annotation.attributes, dict) else {}
        region = graded(names[annotation.category_id], attributes, partial(_draw, annotation))
        drawings[annotation.image_id].regions.append(region)
    return [Entry(image.file_name, path, partial(drawings.__getitem__, image.id)) for image in dataset.images]


def _draw(annotation: _Annotation, shape: Shape) -> Outline:
    if not (segmentation := annotation.segmentation):
        raise ValueError("is a box, not an outline")
    if isinstance(segmentation, list):
        polygons: Any = segmentation if isinstance(segmentation[0], list) else [segmentation]
        # Converters leave a stray one- or two-point polygon beside the real one.
        return union([fill(polygon, shape) for polygon in [p for p in polygons if len(p) >= 6] or polygons])
    runs = segmentation.model_dump()
    if segmentation.size == shape and (
        isinstance(runs["counts"], str) or sum(runs["counts"]) == np.prod(shape)
    ):
        packed = runs if isinstance(runs["counts"], str) else rle.frPyObjects(runs, *shape)
        pixels = rle.decode(packed)
        if pixels.sum() == rle.area(packed):
            left, top, width, height = rle.toBbox(packed).astype(int)
            return paste(pixels[top : top + height + 1, left : left + width + 1], top, left, shape)
    raise ValueError("has run lengths that do not fit its size")


def write(photos: Iterable[Exported], scale: Scale) -> Files:
    images: list[dict[str, object]] = []
    annotations: list[dict[str, object]] = []
    for number, photo in enumerate(photos, 1):
        height, width = photo.shape
        images.append({"id": number, "file_name": photo.image_name, "height": height, "width": width})
        for piece in pieces(photo.marking):
            annotations.append(
                {"id": len(annotations) + 1, "image_id": number} | _annotation(piece, photo.shape)
            )
        yield f"images/{photo.image_name}", photo.image
    dataset = {
        "info": {"description": f"Exported by napari-dental, on the {scale.name} scale"},
        "licenses": [],
        "categories": [
            {"id": value, "name": name} for value, name in enumerate(mask_classes(scale)) if value
        ],
        "images": images,
        "annotations": annotations,
    }
    yield FILE, json.dumps(dataset).encode()


def _annotation(piece: Piece, shape: Shape) -> dict[str, object]:
    # COCO's runs go down the columns, and begin with an unmarked one even if it is empty.
    labels, lengths = Outline.from_patch(piece.patch.T, piece.left, piece.top, shape[::-1]).decode()
    packed = rle.frPyObjects({"size": shape, "counts": [0] * int(labels[0]) + lengths.tolist()}, *shape)
    return {
        "category_id": piece.value,
        "segmentation": {"size": shape, "counts": packed["counts"].decode()},
        "area": int(piece.patch.sum()),
        "bbox": [piece.left, piece.top, *piece.patch.shape[::-1]],
        "iscrowd": 0,
    }

"""LabelMe: a JSON file beside each photo."""

import io
import json
import math
from base64 import b64decode
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from pydantic import Field

from napari_dental.formats.classes import mask_classes
from napari_dental.formats.drawing import (
    Drawing,
    Entry,
    Exported,
    Files,
    Foreign,
    Region,
    no_outline,
    read_json,
)
from napari_dental.formats.geometry import (
    ellipse,
    fill,
    paste,
    pieces,
    rectangle,
    trace,
)
from napari_dental.outline import Outline, Shape
from napari_dental.scales import Scale

ERASER = "_background_"
"""The class with which LabelMe's users cut holes in the shapes drawn before."""


class _Shape(Foreign):
    label: str
    points: list[tuple[float, float]] = Field(min_length=1)
    shape_type: str | None = None
    mask: str | None = None


class _Document(Foreign):
    image: str = Field(alias="imagePath")
    height: int | None = Field(None, alias="imageHeight")
    width: int | None = Field(None, alias="imageWidth")
    shapes: list[_Shape]
    flags: dict[str, bool] | None = None


def read(files: Sequence[Path]) -> list[Entry]:
    return [_read_file(file) for file in files]


def _read_file(path: Path) -> Entry:
    document = read_json(path, _Document, "LabelMe")
    regions = [Region(shape.label, partial(_draw, shape)) for shape in document.shapes]
    regions += [
        Region(flag, no_outline("flag"))
        for flag, ticked in (document.flags or {}).items()
        if ticked
    ]
    drawing = Drawing(
        (document.height, document.width)
        if document.height and document.width
        else None,
        regions,
    )
    bare = not {"/", "\\"} & set(document.image)
    return Entry(
        str(path.parent / document.image) if bare else document.image,
        path,
        lambda: drawing,
    )


def _draw(drawn: _Shape, shape: Shape) -> Outline:
    match drawn.shape_type or "polygon", drawn.points:
        case "rectangle" | "oriented_rectangle" | "rotation" | "polygon", [_, _, _, *_]:
            return fill(drawn.points, shape)
        case "rectangle", [corner, opposite]:
            return fill(rectangle(*corner, *opposite), shape)
        case "circle", [centre, rim]:
            return fill(
                ellipse(*centre, math.dist(centre, rim), math.dist(centre, rim)), shape
            )
        case "mask", [(left, top), *_] if drawn.mask:
            with Image.open(
                io.BytesIO(b64decode(drawn.mask)), formats=["PNG"]
            ) as patch:
                return paste(
                    np.asarray(patch.convert("L")) > 0, int(top), int(left), shape
                )
    raise ValueError("is a point or a line, not an outline")


def write(photos: Iterable[Exported], scale: Scale) -> Files:
    names = mask_classes(scale)
    for photo in photos:
        plain: dict[str, object] = {
            "group_id": None,
            "shape_type": "polygon",
            "flags": {},
        }
        document: dict[str, object] = {
            "version": "5.5.0",
            "flags": {},
            "shapes": [
                {"label": names[piece.value], "points": trace(piece).tolist(), **plain}
                for piece in pieces(photo.marking)
            ],
            "imagePath": photo.image_name,
            "imageData": None,
            "imageHeight": photo.shape[0],
            "imageWidth": photo.shape[1],
        }
        yield f"{photo.stem}.json", json.dumps(document).encode()
        yield photo.image_name, photo.image

"""YOLO segmentation: a text file for each photo, with a class number and a polygon on each line."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import yaml

from napari_dental.errors import UserError
from napari_dental.formats.classes import mask_classes
from napari_dental.formats.drawing import (
    Drawing,
    Entry,
    Exported,
    Files,
    Region,
    no_outline,
    read_text,
)
from napari_dental.formats.geometry import Points, fill, pieces, trace
from napari_dental.outline import Outline, Shape
from napari_dental.scales import Scale


def read(files: Sequence[Path]) -> list[Entry]:
    names = {folder: _class_names(folder) for folder in {file.parent for file in files}}
    return [
        Entry(
            str(file.with_suffix("")),
            file,
            partial(_read_labels, file, names[file.parent]),
        )
        for file in files
    ]


def _class_names(labels: Path) -> dict[str, str]:
    """From the nearest list of classes, which may be two folders up, as from ``labels/train``."""
    for folder in [labels.resolve(), *labels.resolve().parents][:3]:
        for path in sorted(
            folder.glob("[!.]*.y*ml"), key=lambda path: (path.stem != "data", path)
        ):
            try:
                settings = yaml.load(
                    read_text(path), yaml.BaseLoader
                )  # which leaves every value as text
            except yaml.YAMLError as error:
                raise UserError(
                    f"{path} is not valid YAML; correct it, or move it away."
                ) from error
            if isinstance(settings, dict) and isinstance(
                names := settings.get("names"), list | dict
            ):
                numbered = (
                    names.items() if isinstance(names, dict) else enumerate(names)
                )
                return {str(number): str(name) for number, name in numbered}
        for path in (folder / "classes.txt", folder / "obj.names"):
            if path.is_file():
                return {
                    str(n): name.strip()
                    for n, name in enumerate(read_text(path).strip().splitlines())
                }
    return {}


def _read_labels(path: Path, names: dict[str, str]) -> Drawing:
    regions = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not line.strip():
            continue
        try:
            kind, *values = map(float, line.split())
        except ValueError as error:
            raise UserError(
                f"{path}, line {number}, is not a class number and points; correct it."
            ) from error
        # Tools let a point stray just outside the photo, and predictions end with a confidence.
        points = np.reshape(values[: len(values) // 2 * 2], (-1, 2))
        if not (np.abs(points - 0.5) < 1).all():
            raise UserError(
                f"{path}, line {number}, has points far outside 0–1; give fractions of the photo's size."
            )
        draw = no_outline("box") if len(points) == 2 else partial(_draw, points)
        name = names.get(f"{kind:g}", "")
        regions.append(Region(name or f"{kind:g}", draw, name))
    return Drawing(None, regions)


def _draw(fractions: Points, shape: Shape) -> Outline:
    return fill(fractions * shape[::-1], shape)


def write(photos: Iterable[Exported], scale: Scale) -> Files:
    for photo in photos:
        lines = [
            f"{piece.value - 1} {' '.join(f'{n:.6f}' for n in (trace(piece) / photo.shape[::-1]).ravel())}\n"
            for piece in pieces(photo.marking)
        ]
        yield f"labels/{photo.stem}.txt", "".join(lines).encode()
        yield f"images/{photo.image_name}", photo.image
    settings = {
        "train": "images",
        "val": "images",
        "names": dict(enumerate(mask_classes(scale)[1:])),
    }
    advice = "# Before training, split the images into train and val by patient.\n"
    yield "data.yaml", (advice + yaml.safe_dump(settings, sort_keys=False)).encode()

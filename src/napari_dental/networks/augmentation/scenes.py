"""Outlined photos as the detector learns from them, and the DentalAI data set in that form."""

import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw
from scipy import ndimage

UNGRADED = 3  # a lesion from a study that records no class
CLASSES = np.array([*np.eye(3), (0, 1, 1)], np.float32)
"""For each grade, the classes that it may be."""


@dataclass(frozen=True)
class Scene:
    """One RGB photo. `teeth` numbers each tooth's pixels from 1; `lesions` holds merged grades."""

    photo: np.ndarray
    teeth: np.ndarray
    lesions: np.ndarray
    cut_out: bool = False  # whether the teeth's surroundings have been blanked
    occlusal: bool = True


@dataclass(frozen=True)
class SceneTooth:
    scene: Scene
    number: int
    box: tuple[slice, slice]
    grade: int

    @property
    def width(self) -> int:
        return max(side.stop - side.start for side in self.box)


def teeth_of(scene: Scene) -> list[SceneTooth]:
    teeth = []
    for number, box in enumerate(ndimage.find_objects(scene.teeth), 1):
        if box is not None:
            grade = scene.lesions[box][scene.teeth[box] == number].max()
            teeth.append(SceneTooth(scene, number, box, int(grade)))
    return teeth


def dentalai_table(folder: Path, part: str) -> pd.DataFrame:
    """The rows of `teeth` or `photos` in one part: test, or the `fit` or `validation` patients of train."""
    table = pd.read_csv(folder / f"{folder.name}.csv")
    held_out = table.patient.map(lambda patient: zlib.crc32(patient.encode()) % 8 == 0)
    table["part"] = np.where(
        table.split == "test", "test", np.where(held_out, "validation", "fit")
    )
    table["path"] = [
        folder / "images" / row.split / f"{row.photo}.jpg" for row in table.itertuples()
    ]
    return table[table.part == part]


def upper_faces(faces: Path) -> list[np.ndarray]:
    """The generated portraits, cut off above the mouth: skin, eyes, hair and rooms, but no teeth."""
    table = pd.read_csv(faces / "mouths.csv")
    rows = table[table.photo.str.startswith("generated/")].itertuples()
    return [
        np.asarray(Image.open(faces / row.photo))[
            : int(min(row.left_y, row.right_y, row.upper_lip_y))
        ]
        for row in rows
    ]


def dentalai_scene(path: Path, occlusal: bool = True) -> Scene:
    """A photo of DentalAI's `teeth` folder with its mask, or of its `photos` folder with its polygons."""
    folder, split = path.parents[2], path.parent.name
    photo = Image.open(path).convert("RGB")
    if folder.name == "teeth":
        mask = np.asarray(Image.open(folder / "masks" / split / f"{path.stem}.png"))
        return Scene(
            np.asarray(photo),
            np.minimum(mask, 1),
            np.maximum(mask, 1) - 1,
            cut_out=True,
        )
    teeth, lesions = Image.new("L", photo.size), Image.new("L", photo.size)
    lines = (folder / "labels" / split / f"{path.stem}.txt").read_text().splitlines()
    for number, (kind, *values) in enumerate(sorted(line.split() for line in lines), 1):
        points = (
            np.round(np.array(values, float).reshape(-1, 2) * photo.size - 0.5)
            .ravel()
            .tolist()
        )
        if kind == "0":
            ImageDraw.Draw(teeth).polygon(points, fill=number)
        elif kind != "3":  # a crack is no lesion
            ImageDraw.Draw(lesions).polygon(points, fill=int(kind))
    return Scene(
        np.asarray(photo), np.asarray(teeth), np.asarray(lesions), occlusal=occlusal
    )


def training_scenes(dentalai: Path) -> list[Scene]:
    """The single teeth and the whole photos of the `fit` patients."""
    teeth, photos = (
        dentalai_table(dentalai / folder, "fit") for folder in ("teeth", "photos")
    )
    whole = [
        dentalai_scene(row.path, row.view == "occlusal") for row in photos.itertuples()
    ]
    return [*map(dentalai_scene, teeth.path), *whole]

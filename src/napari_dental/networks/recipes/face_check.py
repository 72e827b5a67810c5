"""Fits the layer that tells faces from mouths and teeth.

    python -m napari_dental.networks.recipes.face_check DATA

It learns from all the paper's real mouth crops, and from three in four of the generated
faces and DentalAI training photos. It never sees the London faces.
"""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from napari_dental.imaging import Pixels, find_photos, read_photo
from napari_dental.smile.face_check import WEIGHTS, describe
from napari_dental.smile.mouth import view

HELD_OUT = 4  # every fourth file
WORKING_SIDE = 160


def learnt_from(paths: list[Path]) -> list[Path]:
    return [path for n, path in enumerate(paths) if n % HELD_OUT]


def fit(data: Path) -> np.ndarray:
    """The weights for `face_check.describe`, and then the intercept."""
    rng = np.random.default_rng(0)
    portraits = learnt_from(find_photos(data / "faces" / "generated"))
    faces = _described(_faces(portraits, data, rng), rng)
    others = _described(_others(portraits, data, rng), rng)
    rows = np.vstack([faces, others])
    is_face = np.arange(len(rows)) < len(faces)
    scaler = StandardScaler().fit(rows)
    model = LogisticRegression(max_iter=300).fit(scaler.transform(rows) / 4, is_face)
    weights = model.coef_[0] / scaler.scale_ / 4
    intercept = model.intercept_[0] - weights @ scaler.mean_
    return np.append(weights, intercept).astype(np.float32)


def _described(pictures: Iterable[Pixels], rng: np.random.Generator) -> np.ndarray:
    return np.vstack([describe([_varied(picture, rng)]) for picture in pictures])


def _faces(
    portraits: list[Path], data: Path, rng: np.random.Generator
) -> Iterator[Pixels]:
    """Each face whole, tilted, close up, and as a part of a larger picture."""
    mouths = _mouths(data)
    grounds = learnt_from(find_photos(data / "dentalai/photos/images/train"))
    for path in portraits:
        face = read_photo(path)
        centre, across = mouths[path.name]
        yield face
        yield _as_small_as_the_papers(face)
        nose = centre - 0.6j * across
        tilt = np.exp(1j * rng.uniform(-0.8, 0.8))
        yield view(face, nose, across * tilt * rng.uniform(4, 8), WORKING_SIDE)
        near_eyes = nose + across * complex(*rng.uniform(-0.4, 0.1, 2))
        yield view(face, near_eyes, across * rng.uniform(2.3, 3.5), WORKING_SIDE)
        kind = rng.integers(3)
        if kind == 0:
            down, along = rng.integers(1, (3, 4))
            yield np.tile(face, (down, along, 1))
        elif kind == 1:
            yield _pasted(face, read_photo(grounds[rng.integers(len(grounds))]), rng)
        else:
            yield _pasted(face, _drawn(rng), rng)


def _others(
    portraits: list[Path], data: Path, rng: np.random.Generator
) -> Iterator[Pixels]:
    """The same faces' mouths, real mouths and teeth, and pictures of nothing."""
    mouths = _mouths(data)
    for path in portraits:
        face = read_photo(path)
        centre, across = mouths[path.name]
        for least, most in ((0.8, 1.2), (1.2, 1.7)):
            span = across * rng.uniform(least, most)
            yield view(face, centre, span, round(abs(span)))
        # From the nose to the chin, as some of the paper's crops are.
        wide = view(face, centre, across * rng.uniform(1.6, 2.8), WORKING_SIDE)
        top = round(WORKING_SIDE * rng.uniform(0.22, 0.3))
        yield _as_small_as_the_papers(wide[top:])
    # The real crops are few and varied, so each is seen in several ways.
    real_crops = find_photos(data / "smiles" / "real")
    for path in 3 * real_crops:
        yield read_photo(path)
    for folder, step in (
        ("smiles/generated", 1),
        ("dentalai/photos/images/train", 1),
        ("dentalai/teeth/images/train", 2),
    ):
        for path in learnt_from(find_photos(data / folder))[::step]:
            yield read_photo(path, WORKING_SIDE)
    for _ in range(900):
        yield _drawn(rng)


def _mouths(data: Path) -> dict[str, tuple[complex, complex]]:
    """Each face's mouth, by file name: its centre, and the line across it."""
    mouths = {}
    for row in pd.read_csv(data / "faces" / "mouths.csv").to_dict("records"):
        left = complex(row["left_x"], row["left_y"])
        right = complex(row["right_x"], row["right_y"])
        mouths[Path(row["photo"]).name] = ((left + right) / 2, right - left)
    return mouths


def _as_small_as_the_papers(picture: Pixels) -> Pixels:
    small = cv2.resize(picture, (28, 28), interpolation=cv2.INTER_AREA)
    return np.asarray(small, np.uint8)


def _pasted(face: Pixels, ground: Pixels, rng: np.random.Generator) -> Pixels:
    picture = np.array(cv2.resize(ground, (WORKING_SIDE, WORKING_SIDE)), np.uint8)
    side = round(WORKING_SIDE * rng.uniform(0.35, 0.8))
    top, left = rng.integers(WORKING_SIDE - side, size=2)
    small = cv2.resize(face, (side, side), interpolation=cv2.INTER_AREA)
    picture[top : top + side, left : left + side] = small
    return picture


def _drawn(rng: np.random.Generator) -> Pixels:
    """A plain or grainy ground, with a few ellipses or boxes on it."""
    picture = np.empty((WORKING_SIDE, WORKING_SIDE, 3), np.uint8)
    picture[:] = rng.integers(rng.choice([30, 256]), size=3)
    has_boxes = rng.random() < 0.5
    for n in range(1, rng.integers(1, 6)):
        centre = (WORKING_SIDE * rng.uniform(0.3, 0.7, 2)).astype(int).tolist()
        radii = (WORKING_SIDE * rng.uniform(0.2, 0.5, 2) / n**2).astype(int).tolist()
        colour = (rng.uniform(0.7, 1, 3) * rng.uniform(60, 255)).tolist()
        if n > 1 and rng.random() < 0.5:  # like a lesion
            colour = (rng.uniform(0, 60, 3)).tolist()
        if has_boxes:
            first = np.subtract(centre, radii).tolist()
            last = np.add(centre, radii).tolist()
            cv2.rectangle(picture, first, last, colour, -1)
        else:
            angle = rng.uniform(0, 180)
            cv2.ellipse(picture, centre, radii, angle, 0, 360, colour, -1)
    grain = rng.normal(0, rng.choice([0, 3, 15, 60]), picture.shape)
    return np.asarray((picture + grain).clip(0, 255), np.uint8)


def _varied(picture: Pixels, rng: np.random.Generator) -> Pixels:
    """Any way up, in other light, and perhaps grey, tiny or between black bars."""
    varied: np.ndarray = np.ascontiguousarray(np.rot90(picture, int(rng.integers(4))))
    if rng.random() < 0.2:
        side = int(rng.integers(28, 64))
        varied = cv2.resize(varied, (side, side), interpolation=cv2.INTER_AREA)
    if rng.random() < 0.1:
        grey = cv2.cvtColor(varied, cv2.COLOR_RGB2GRAY)
        varied = cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)
    if rng.random() < 0.2:
        bar = round(len(varied) * rng.uniform(0, 0.25))
        varied = np.pad(varied, ((bar, bar), (0, 0), (0, 0)))
    gamma = np.exp(rng.normal(0, 0.25) + rng.normal(0, 0.06, 3))
    curves = 255 * np.linspace(0, 1, 256)[:, None] ** gamma
    return np.asarray(cv2.LUT(varied, curves[None].astype(np.uint8)), np.uint8)


if __name__ == "__main__":
    np.save(WEIGHTS, fit(Path(sys.argv[1])))

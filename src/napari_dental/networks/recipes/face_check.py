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
from numpy.random import Generator
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from napari_dental.imaging import Pixels, find_photos, read_photo
from napari_dental.networks.augmentation.lighting import with_random_gamma
from napari_dental.networks.recipes.linear_layer import unscaled_weights
from napari_dental.smile.face_check import WEIGHTS_FILE, texture_features
from napari_dental.smile.mouth import square_view

HELD_OUT_ONE_IN = 4
WORKING_SIDE = 160
PAPER_CROP_SIDE = 28
REAL_CROP_REPEATS = 3
"""The real crops are few and varied, so each is seen in several ways."""
DRAWING_COUNT = 900
FEATURE_SHRINKAGE = 4
"""Standardised features are divided by this, which strengthens the ridge penalty."""

TINY_CHANCE = 0.2
GREY_CHANCE = 0.1
BLACK_BARS_CHANCE = 0.2
BOXES_CHANCE = 0.5
DARK_SPOT_CHANCE = 0.5


def learnt_from(paths: list[Path]) -> list[Path]:
    """All but every fourth file, which is kept for measuring."""
    return [path for index, path in enumerate(paths) if index % HELD_OUT_ONE_IN != 0]


def fit(data: Path) -> np.ndarray:
    """The weights for `face_check.describe`, and then the intercept."""
    rng = np.random.default_rng(0)
    portraits = learnt_from(find_photos(data / "faces" / "generated"))
    faces = _described(_faces(portraits, data, rng), rng)
    others = _described(_others(portraits, data, rng), rng)
    rows = np.vstack([faces, others])
    is_face = np.arange(len(rows)) < len(faces)
    scaler = StandardScaler()
    features = scaler.fit_transform(rows) / FEATURE_SHRINKAGE
    model = LogisticRegression(max_iter=300).fit(features, is_face)
    coefficients = model.coef_[0] / FEATURE_SHRINKAGE
    return unscaled_weights(scaler, coefficients, model.intercept_[0])


def _described(pictures: Iterable[Pixels], rng: Generator) -> np.ndarray:
    """A row of features for a varied copy of each picture."""
    return np.vstack(
        [texture_features([_varied(picture, rng)]) for picture in pictures]
    )


def _faces(portraits: list[Path], data: Path, rng: Generator) -> Iterator[Pixels]:
    """Each face whole, tilted, close up, and as a part of a larger picture."""
    mouths = _mouths(data)
    mouth_photos = learnt_from(find_photos(data / "dentalai/photos/images/train"))
    for path in portraits:
        face = read_photo(path)
        centre, across = mouths[path.name]
        yield face
        yield _as_small_as_the_papers(face)
        nose = centre - 0.6j * across
        tilt = np.exp(1j * rng.uniform(-0.8, 0.8))
        whole_head = across * tilt * rng.uniform(4, 8)
        yield square_view(face, nose, whole_head, WORKING_SIDE)
        near_eyes = nose + across * complex(*rng.uniform(-0.4, 0.1, 2))
        close_up = across * rng.uniform(2.3, 3.5)
        yield square_view(face, near_eyes, close_up, WORKING_SIDE)
        yield _in_larger_picture(face, mouth_photos, rng)


def _in_larger_picture(
    face: Pixels, mouth_photos: list[Path], rng: Generator
) -> Pixels:
    match rng.choice(["repeated", "on a mouth", "on a drawing"]):
        case "repeated":
            rows, columns = rng.integers(1, (3, 4))
            return np.tile(face, (rows, columns, 1))
        case "on a mouth":
            path = mouth_photos[rng.integers(len(mouth_photos))]
            return _pasted(face, read_photo(path), rng)
        case _:
            return _pasted(face, _drawing(rng), rng)


def _others(portraits: list[Path], data: Path, rng: Generator) -> Iterator[Pixels]:
    """The same faces' mouths, real mouths and teeth, and pictures of nothing."""
    mouths = _mouths(data)
    for path in portraits:
        face = read_photo(path)
        centre, across = mouths[path.name]
        for least, most in ((0.8, 1.2), (1.2, 1.7)):
            span = across * rng.uniform(least, most)
            yield square_view(face, centre, span, round(abs(span)))
        # From the nose to the chin, as some of the paper's crops are.
        wide = square_view(face, centre, across * rng.uniform(1.6, 2.8), WORKING_SIDE)
        top = round(WORKING_SIDE * rng.uniform(0.22, 0.3))
        yield _as_small_as_the_papers(wide[top:])
    real_crops = find_photos(data / "smiles" / "real")
    for path in real_crops * REAL_CROP_REPEATS:
        yield read_photo(path)
    generated_crops = learnt_from(find_photos(data / "smiles/generated"))
    mouth_photos = learnt_from(find_photos(data / "dentalai/photos/images/train"))
    single_teeth = learnt_from(find_photos(data / "dentalai/teeth/images/train"))
    for path in generated_crops + mouth_photos + single_teeth[::2]:
        yield read_photo(path, WORKING_SIDE)
    for _ in range(DRAWING_COUNT):
        yield _drawing(rng)


def _mouths(data: Path) -> dict[str, tuple[complex, complex]]:
    """Each face's mouth, by file name: its centre, and the line across it."""
    mouths = {}
    for row in pd.read_csv(data / "faces" / "mouths.csv").to_dict("records"):
        left = complex(row["left_x"], row["left_y"])
        right = complex(row["right_x"], row["right_y"])
        mouths[Path(row["photo"]).name] = ((left + right) / 2, right - left)
    return mouths


def _as_small_as_the_papers(picture: Pixels) -> Pixels:
    size = (PAPER_CROP_SIDE, PAPER_CROP_SIDE)
    small = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    return np.asarray(small, np.uint8)


def _pasted(face: Pixels, background: Pixels, rng: Generator) -> Pixels:
    """The face, reduced, somewhere on the background."""
    picture = np.array(cv2.resize(background, (WORKING_SIDE, WORKING_SIDE)), np.uint8)
    side = round(WORKING_SIDE * rng.uniform(0.35, 0.8))
    top, left = rng.integers(WORKING_SIDE - side, size=2)
    small = cv2.resize(face, (side, side), interpolation=cv2.INTER_AREA)
    picture[top : top + side, left : left + side] = small
    return picture


def _drawing(rng: Generator) -> Pixels:
    """A plain or grainy background, with a few ellipses or boxes on it."""
    picture = np.empty((WORKING_SIDE, WORKING_SIDE, 3), np.uint8)
    brightest = rng.choice([30, 256])
    picture[:] = rng.integers(brightest, size=3)
    has_boxes = rng.random() < BOXES_CHANCE
    shape_count = rng.integers(5)
    for number in range(1, shape_count + 1):
        centre = (WORKING_SIDE * rng.uniform(0.3, 0.7, 2)).astype(int).tolist()
        full_radii = WORKING_SIDE * rng.uniform(0.2, 0.5, 2)
        radii = (full_radii / number**2).astype(int).tolist()  # each is smaller
        colour = (rng.uniform(0.7, 1, 3) * rng.uniform(60, 255)).tolist()
        if number > 1 and rng.random() < DARK_SPOT_CHANCE:  # like a lesion
            colour = rng.uniform(0, 60, 3).tolist()
        if has_boxes:
            first = np.subtract(centre, radii).tolist()
            last = np.add(centre, radii).tolist()
            cv2.rectangle(picture, first, last, colour, cv2.FILLED)
        else:
            angle = rng.uniform(0, 180)
            cv2.ellipse(picture, centre, radii, angle, 0, 360, colour, cv2.FILLED)
    grain = rng.normal(0, rng.choice([0, 3, 15, 60]), picture.shape)
    return np.asarray((picture + grain).clip(0, 255), np.uint8)


def _varied(picture: Pixels, rng: Generator) -> Pixels:
    """Any way up, in other light, and perhaps grey, tiny or between black bars."""
    varied: np.ndarray = np.ascontiguousarray(np.rot90(picture, int(rng.integers(4))))
    if rng.random() < TINY_CHANCE:
        side = int(rng.integers(PAPER_CROP_SIDE, 64))
        varied = cv2.resize(varied, (side, side), interpolation=cv2.INTER_AREA)
    if rng.random() < GREY_CHANCE:
        grey = cv2.cvtColor(varied, cv2.COLOR_RGB2GRAY)
        varied = cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)
    if rng.random() < BLACK_BARS_CHANCE:
        bar = round(len(varied) * rng.uniform(0, 0.25))
        varied = np.pad(varied, ((bar, bar), (0, 0), (0, 0)))
    return with_random_gamma(rng, varied)


if __name__ == "__main__":
    np.save(WEIGHTS_FILE, fit(Path(sys.argv[1])))

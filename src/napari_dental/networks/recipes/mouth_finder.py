"""Fitting the shipped mouth finder: ridge regressions on the encoder's maps of faces.

As in `smile.mouth`, points are complex numbers, x + yj.
"""

import tomllib
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import pandas as pd
from numpy.random import Generator
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

from napari_dental.imaging import Pixels, read_photo
from napari_dental.networks.augmentation.lighting import with_random_gamma
from napari_dental.networks.recipes.linear_layer import unscaled_weights
from napari_dental.smile.faces import SPANS, mouth_view, view_features
from napari_dental.smile.mouth import Mouth

EXPRESSIONS_FILE = Path(__file__).with_name("smile_expressions.toml")

# Errors are standard deviations, in mouth widths.
STARTING_ERRORS = (0.17, 0.07, 0.035)
"""Of the guess that each of the three looks starts from."""
FINAL_ERROR = 0.04
"""Of the mouth that the looks end with."""
NOT_A_MOUTH_SIZE_ERROR = 0.4
NOT_A_MOUTH_LEAST_DISTANCE = 0.6

OPEN_MOUTH_REPEATS = 3  # few of the faces smile
COPIES_FOR_CORNERS = 8
COPIES_FOR_VERDICTS = 4
MIRROR_CHANCE = 0.5
BLUR_CHANCE = 0.3
RIDGE_PENALTY = 0.1
"""For each training row, on standardised features."""


class Portrait(NamedTuple):
    name: str
    pixels: Pixels
    mouth: Mouth
    expression: str
    """Of a generated face: closed, parted, smiling or unclear."""


def read_portraits(faces: Path, folder: str) -> list[Portrait]:
    """Those in one folder of a data set that has a ``mouths.csv``."""
    expressions = _expression_by_name()
    found = []
    for row in pd.read_csv(faces / "mouths.csv").to_dict("records"):
        path = faces / row["photo"]
        if path.parent.name != folder:
            continue
        expression = expressions.get(path.stem, "closed")
        found.append(Portrait(path.stem, read_photo(path), _mouth_in(row), expression))
    return found


def _expression_by_name() -> dict[str, str]:
    names_by_expression = tomllib.loads(EXPRESSIONS_FILE.read_text("utf-8"))
    expressions = {}
    for expression, names in names_by_expression.items():
        for name in names.split():
            expressions[name] = expression
    return expressions


def _mouth_in(row: dict[str, float]) -> Mouth:
    left = complex(row["left_x"], row["left_y"])
    right = complex(row["right_x"], row["right_y"])
    upper_lip = complex(row["upper_lip_x"], row["upper_lip_y"])
    lower_lip = complex(row["lower_lip_x"], row["lower_lip_y"])
    # Lips rise towards their corners, so their middle is a little above the midpoints.
    middle = 0.75 * (upper_lip + lower_lip) / 2 + 0.25 * (left + right) / 2
    drop = ((middle - left) / (right - left)).imag
    return Mouth(left, right, drop)


def fit_mouth_finder(faces: list[Portrait], rng: Generator) -> dict[str, np.ndarray]:
    """The contents of ``mouth.npz``."""
    balanced = []
    for face in faces:
        repeats = 1 if face.expression == "closed" else OPEN_MOUTH_REPEATS
        balanced.extend([face] * repeats)
    layers = {}
    for number, (span, error) in enumerate(zip(SPANS, STARTING_ERRORS, strict=True)):
        layers[f"look_{number}"] = _fit_corners(balanced, span, error, rng)
    layers["verdicts"] = _fit_verdicts(balanced, rng)
    return layers


def misplaced(mouth: Mouth, error: float, rng: Generator) -> Mouth:
    """The mouth moved, turned and resized at random, by about `error` mouth widths."""
    shift = complex(*rng.normal(0, error, 2))
    log_size_and_angle = complex(*rng.normal(0, error, 2))
    centre = mouth.centre + mouth.across * shift
    across = mouth.across * np.exp(log_size_and_angle)
    return Mouth(centre - across / 2, centre + across / 2, drop=0)


def _fit_corners(
    faces: list[Portrait], span: float, error: float, rng: Generator
) -> np.ndarray:
    """The layer that reads, from a look at a guess, the true corners and drop."""
    rows = []
    targets = []
    for face in faces:
        looks = []
        for _ in range(COPIES_FOR_CORNERS):
            pixels, truth = _varied(face, rng)
            guess = misplaced(truth, error, rng)
            looks.append(mouth_view(pixels, guess, span))
            left = (truth.left - guess.centre) / guess.across
            right = (truth.right - guess.centre) / guess.across
            targets.append([left.real, left.imag, right.real, right.imag, truth.drop])
        rows.append(view_features(looks))
    return _fit_ridge(np.vstack(rows), np.array(targets))


def _fit_verdicts(faces: list[Portrait], rng: Generator) -> np.ndarray:
    """The layer that says whether a look is at a mouth, and whether that smiles."""
    span = SPANS[1]
    mouth_rows = []
    other_rows = []
    for face in faces:
        copies = [_varied(face, rng) for _ in range(COPIES_FOR_VERDICTS)]
        at_mouth = [
            mouth_view(pixels, misplaced(mouth, FINAL_ERROR, rng), span)
            for pixels, mouth in copies
        ]
        elsewhere = [
            mouth_view(pixels, _away_from(mouth, len(pixels), rng), span)
            for pixels, mouth in copies
        ]
        mouth_rows.append(view_features(at_mouth))
        other_rows.append(view_features(elsewhere))

    mouths = np.vstack(mouth_rows)
    rows = np.vstack([mouths, *other_rows])
    is_mouth = np.arange(len(rows)) < len(mouths)
    expressions = np.repeat([face.expression for face in faces], COPIES_FOR_VERDICTS)
    is_clear = expressions != "unclear"
    is_smiling = expressions[is_clear] == "smiling"
    return np.column_stack(
        [_fit_ridge(rows, is_mouth), _fit_ridge(mouths[is_clear], is_smiling)]
    )


def _away_from(mouth: Mouth, photo_side: int, rng: Generator) -> Mouth:
    """A wrong guess: of roughly the mouth's size, but somewhere else in the photo."""
    across = misplaced(mouth, NOT_A_MOUTH_SIZE_ERROR, rng).across
    least_distance = NOT_A_MOUTH_LEAST_DISTANCE * abs(mouth.across)
    while True:
        centre = complex(*rng.uniform(0, photo_side, 2))
        if abs(centre - mouth.centre) >= least_distance:
            return Mouth(centre - across / 2, centre + across / 2)


def _varied(face: Portrait, rng: Generator) -> tuple[np.ndarray, Mouth]:
    """The face and its mouth as another camera, in other light, might see them."""
    pixels: np.ndarray = face.pixels
    mouth = face.mouth
    if rng.random() < MIRROR_CHANCE:
        pixels = cv2.flip(pixels, 1)
        last_column = pixels.shape[1] - 1
        left = complex(last_column - mouth.right.real, mouth.right.imag)
        right = complex(last_column - mouth.left.real, mouth.left.imag)
        mouth = Mouth(left, right, mouth.drop)
    if rng.random() < BLUR_CHANCE:
        pixels = cv2.GaussianBlur(pixels, (5, 5), sigmaX=rng.uniform(0.5, 1.5))
    return with_random_gamma(rng, pixels), mouth


def _fit_ridge(rows: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Weights for rows of `describe`, whose last column of 1 takes the intercept."""
    scaler = StandardScaler()
    features = scaler.fit_transform(rows[:, :-1])
    ridge = Ridge(alpha=RIDGE_PENALTY * len(rows))
    ridge.fit(features, targets.astype(np.float32))
    return unscaled_weights(scaler, ridge.coef_, ridge.intercept_)

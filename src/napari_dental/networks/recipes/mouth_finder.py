"""How the shipped mouth finder is fitted: ridge regressions on the encoder, from generated faces."""

import tomllib
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import pandas as pd
from scipy.linalg import solve

from napari_dental.imaging import Pixels, read_photo
from napari_dental.smile.faces import SPANS, describe, look
from napari_dental.smile.mouth import Mouth

ERRORS = (0.17, 0.07, 0.035)
"""How far off, in mouth widths, the guess is that each look starts from."""
COPIES = 8


class Portrait(NamedTuple):
    name: str
    pixels: Pixels
    mouth: Mouth
    expression: str
    """Of a generated face: closed, parted, smiling or unclear."""


def portraits(faces: Path, folder: str) -> list[Portrait]:
    """Those in one folder of a data set that has a ``mouths.csv``."""
    listed = tomllib.loads(
        Path(__file__).with_name("smile_expressions.toml").read_text("utf-8")
    )
    expressions = {
        name: expression
        for expression, names in listed.items()
        for name in names.split()
    }
    found = []
    for photo, *numbers in pd.read_csv(faces / "mouths.csv").itertuples(index=False):
        if (path := faces / photo).parent.name == folder:
            left, right, upper, lower = np.array(numbers).view(complex).tolist()
            # Lips rise towards their corners, so their middle is a little above their midpoints'.
            middle = 0.75 * (upper + lower) / 2 + 0.25 * (left + right) / 2
            mouth = Mouth(left, right, ((middle - left) / (right - left)).imag)
            found.append(
                Portrait(
                    path.stem,
                    read_photo(path),
                    mouth,
                    expressions.get(path.stem, "closed"),
                )
            )
    return found


def fit_mouth_finder(
    faces: list[Portrait], rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """The contents of ``mouth.npz``."""
    faces = [
        face for face in faces for _ in range(1 if face.expression == "closed" else 3)
    ]  # few smile
    layers = {}
    for number, (span, error) in enumerate(zip(SPANS, ERRORS, strict=True)):
        seen, targets = [], []
        for face in faces:
            looks = []
            for _ in range(COPIES):
                pixels, truth = _varied(face, rng)
                looks.append(look(pixels, guess := astray(truth, error, rng), span))
                corners = (
                    np.array([truth.left, truth.right]) - guess.centre
                ) / guess.across
                targets.append([*corners.view(float), truth.drop])
            seen.append(describe(looks))
        layers[f"look_{number}"] = _ridge(np.vstack(seen), np.array(targets))
    return layers | {"verdicts": _verdicts(faces, rng)}


def astray(mouth: Mouth, error: float, rng: np.random.Generator) -> Mouth:
    shift, stretch = rng.normal(0, error, 4).view(complex)
    centre, across = mouth.centre + mouth.across * shift, mouth.across * np.exp(stretch)
    return Mouth(centre - across / 2, centre + across / 2, 0)


def _verdicts(faces: list[Portrait], rng: np.random.Generator) -> np.ndarray:
    """Whether a look is at a mouth at all, and if so whether it smiles."""
    mouths, elsewhere = [], []
    for face in faces:
        copies = [_varied(face, rng) for _ in range(4)]
        mouths.append(
            describe(
                [look(p, astray(truth, 0.04, rng), SPANS[1]) for p, truth in copies]
            )
        )
        looks = []
        for pixels, truth in copies:
            centre, across = truth.centre, astray(truth, 0.4, rng).across
            while abs(centre - truth.centre) < 0.6 * abs(truth.across):
                centre = complex(*rng.uniform(0, len(pixels), 2))
            looks.append(
                look(pixels, Mouth(centre - across / 2, centre + across / 2), SPANS[1])
            )
        elsewhere.append(describe(looks))
    every, expression = (
        np.vstack(mouths + elsewhere),
        np.repeat([face.expression for face in faces], 4),
    )
    likeness = _ridge(every, np.arange(len(every)) < len(expression))
    clear = np.flatnonzero(expression != "unclear")
    return np.column_stack(
        [likeness, _ridge(every[clear], expression[clear] == "smiling")]
    )


def _varied(face: Portrait, rng: np.random.Generator) -> tuple[np.ndarray, Mouth]:
    """As another camera, in other light, might have seen it."""
    pixels: np.ndarray = face.pixels
    left, right, drop = face.mouth
    if rng.random() < 0.5:
        last = pixels.shape[1] - 1
        pixels, left, right = (
            cv2.flip(pixels, 1),
            last - right.conjugate(),
            last - left.conjugate(),
        )
    if rng.random() < 0.3:
        pixels = cv2.GaussianBlur(pixels, (5, 5), rng.uniform(0.5, 1.5))
    curves = np.linspace(0, 1, 256)[:, None] ** np.exp(
        rng.normal(0, 0.25) + rng.normal(0, 0.06, 3)
    )
    return cv2.LUT(pixels, (255 * curves[None]).astype(np.uint8)), Mouth(
        left, right, drop
    )


def _ridge(rows: np.ndarray, targets: np.ndarray, penalty: float = 0.1) -> np.ndarray:
    """Weights for rows that end in a 1. Each feature is penalised in proportion to its variance."""
    mean = np.append(rows[:, :-1].mean(0), np.float32(0))
    centred = rows - mean
    gram = centred.T @ centred
    gram[np.diag_indices(len(gram) - 1)] *= 1 + penalty
    weights = solve(gram, centred.T @ targets.astype(np.float32), assume_a="pos")
    weights[-1] -= mean @ weights
    return weights

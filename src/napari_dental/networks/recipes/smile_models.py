"""How the shipped smile models are made: ``python -m napari_dental.networks.recipes.smile_models DATA``.

DATA holds ``smiles/`` and ``faces/``. The files in ``models/`` are replaced, as each is fitted on the last.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from napari_dental.formats.photo_import import new_study
from napari_dental.formats.reading_import import plan_import
from napari_dental.imaging import clean_copy
from napari_dental.learning.smile_layer import ALWAYS_TRAINING, Examples
from napari_dental.learning.smile_training import Labelled, fit_classifier
from napari_dental.networks.recipes.mouth_finder import (
    Portrait,
    astray,
    fit_mouth_finder,
    portraits,
)
from napari_dental.smile.classifier import Layer
from napari_dental.smile.encoder import MODELS
from napari_dental.study import Protocol


def paper_study(data: Path, folder: Path) -> Labelled:
    """A new study of the paper's crops, with its labels."""
    table = data / "smiles" / "smiles.csv"
    study, _ = new_study(
        folder, data / "smiles", table, Protocol(scale="smile"), copy=clean_copy
    )
    plan_import(study, table).carry_out()
    return Labelled.of(study)


def teeth_examples(
    faces: list[Portrait], smiles: Labelled, rng: np.random.Generator
) -> Examples:
    """The paper's crops, which all show teeth, and generated faces' mouths, roughly cropped."""
    faces = [face for face in faces if face.expression != "unclear"]
    crops = [astray(face.mouth, 0.04, rng).crop(face.pixels) for face in faces]
    showing = [int(face.expression == "smiling") for face in faces]
    return Examples.of(
        crops + smiles.crops(), showing + [1] * len(smiles.photos), further=2, shifts=0
    )


def fit_teeth(examples: Examples) -> Layer:
    return next(
        examples.fit_folds(np.full(len(examples.labels), ALWAYS_TRAINING), ridge=0.3)
    ).layer


def make_models(data: Path) -> None:
    import onnx

    from napari_dental.networks.recipes.smile_encoder import encoder_model

    onnx.save(encoder_model(), MODELS / "smile.onnx")
    faces = portraits(data / "faces", "generated")
    np.savez(
        MODELS / "mouth.npz",
        allow_pickle=False,
        **fit_mouth_finder(faces, np.random.default_rng(0)),
    )
    with tempfile.TemporaryDirectory() as folder:
        smiles = paper_study(data, Path(folder))
        teeth = fit_teeth(teeth_examples(faces, smiles, np.random.default_rng(0)))
        classifier = fit_classifier(smiles, teeth).with_changes(units=())
    (MODELS / "smile.json").write_text(classifier.model_dump_json(), "utf-8")


if __name__ == "__main__":
    make_models(Path(sys.argv[1]))

"""Adapting the detector to a study's outlines, and testing it on other patients."""

import hashlib
import tempfile
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from napari_dental.agreement.reference import Reference, references
from napari_dental.caries.batch import TUNED_FILE
from napari_dental.caries.card import Card, Tuning
from napari_dental.caries.evaluation import DetectorEvaluation, evaluate
from napari_dental.caries.network import NetworkDetector
from napari_dental.core.estimate import Estimate
from napari_dental.core.wording import count
from napari_dental.errors import UserError
from napari_dental.metrics.folds import assign_folds
from napari_dental.networks.fine_tuning_scenes import reference_scene
from napari_dental.networks.worker import run_job
from napari_dental.progress import Progress, in_threads, silent
from napari_dental.study import Photo, Study

FOLDS = 4
TEST_FOLD = FOLDS - 1
"""The last fold is the smallest, so a patient with most of the photos is trained on."""
FEWEST_PATIENTS = 8
FEWEST_STEPS = 100
STEPS_PER_PHOTO = 2
MOST_STEPS = 900


def fine_tune(
    study: Study,
    progress: Progress = silent,
    on_loss: Callable[[float], object] = lambda loss: None,
    steps: int | None = None,
) -> tuple[str, Tuning]:
    """Save a tuned model in the study, and return its key and how it was made.

    The study's detector stays as it is. `on_loss` is given the loss of each step, and
    by default the number of `steps` suits the study's size.
    """
    study.require_caries_study()
    reference_by_photo = references(study, progress).by_photo
    training_photos, test_photos = _split_patients(study, reference_by_photo)
    shipped = NetworkDetector()
    losses = []

    def record_loss(figures: dict[str, float]) -> None:
        loss = round(figures["loss"], 4)
        losses.append(loss)
        on_loss(loss)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        scene_files = _save_scenes(
            folder, study, training_photos, reference_by_photo, shipped, progress
        )
        if not steps:
            steps = min(FEWEST_STEPS + STEPS_PER_PHOTO * len(scene_files), MOST_STEPS)
        model_file = folder / TUNED_FILE
        arguments = {
            "scene_files": scene_files,
            "out": model_file,
            "steps": steps,
            "seed": study.protocol.seed,
        }
        job = "napari_dental.networks.fine_tuning_job:train"
        run_job(job, arguments, progress, record_loss)

        model = model_file.read_bytes()
        checksum = hashlib.sha256(model).hexdigest()
        card = shipped.card.with_changes(sha256=checksum, with_finder=False)
        tuned = NetworkDetector(model_file, card)
        before = _figures(evaluate(study, shipped, test_photos, progress))
        after = _figures(evaluate(study, tuned, test_photos, progress))
    tuning = Tuning(
        made=datetime.now(UTC),
        photos=[photo.id for photo in training_photos],
        units=sorted({photo.unit for photo in training_photos}),
        losses=losses,
        judged_on=len(test_photos),
        figures={title: (before[title], after[title]) for title in before},
    )
    key = _store_model(study, model, card.with_changes(tuning=tuning))
    return key, tuning


def _split_patients(
    study: Study, reference_by_photo: Mapping[str, Reference]
) -> tuple[list[Photo], list[Photo]]:
    """The photos with reference outlines: those to train on, and those to test on."""
    photos = []
    grades = []
    carious_patients = set()
    for photo in study.cases():
        reference = reference_by_photo.get(photo.id)
        if reference is None or reference.lesions is None:
            continue
        photos.append(photo)
        grades.append(int(reference.carious))
        if reference.carious:
            carious_patients.add(photo.unit)
    if len(carious_patients) < FEWEST_PATIENTS:
        raise UserError(
            "Fine-tuning needs reference outlines of lesions from "
            f"{FEWEST_PATIENTS} patients, and {study.folder.name} has them from "
            f"{count(len(carious_patients), 'patient')}; annotate more photos first."
        )

    patients = [photo.unit for photo in photos]
    folds = assign_folds(grades, patients, FOLDS, study.protocol.seed)
    training_photos = []
    test_photos = []
    for photo, fold in zip(photos, folds, strict=True):
        if fold == TEST_FOLD:
            test_photos.append(photo)
        else:
            training_photos.append(photo)
    return training_photos, test_photos


def _save_scenes(
    folder: Path,
    study: Study,
    photos: list[Photo],
    reference_by_photo: Mapping[str, Reference],
    detector: NetworkDetector,
    progress: Progress,
) -> list[Path]:
    """Write a file for the training process from each photo that shows a tooth."""

    def save(photo: Photo) -> Path | None:
        scene = reference_scene(study, photo, reference_by_photo[photo.id], detector)
        if scene is None:
            return None
        path = folder / f"{photo.id}.npz"
        np.savez(path, photo=scene.photo, teeth=scene.teeth, lesions=scene.lesions)
        return path

    saved = in_threads(save, photos, progress, "Preparing photos")
    paths = [path for path in saved if path is not None]
    if len(paths) < len(photos) / 2:
        raise UserError(
            "No tooth was found in most of the photos; "
            "outline the teeth when you annotate."
        )
    return paths


def _figures(evaluation: DetectorEvaluation) -> dict[str, Estimate]:
    by_overlap = evaluation.by_overlap.metrics
    figures = {
        "Mean overlap": evaluation.mean_overlap,
        "Sensitivity": by_overlap.sensitivity,
        "Specificity": by_overlap.specificity,
    }
    if evaluation.clicked:
        figures["Mean overlap, clicked outlines"] = evaluation.clicked.mean_overlap
    return figures


def _store_model(study: Study, model: bytes, card: Card) -> str:
    """Put an ONNX model and its card among the study's results, and return its key."""
    result = study.result("tuned model", card.sha256)
    card_file = Path(TUNED_FILE).with_suffix(".json").name
    result.write(card_file, card.model_dump_json().encode())
    result.write(TUNED_FILE, model)  # last, because it is what makes the model exist
    return result.key

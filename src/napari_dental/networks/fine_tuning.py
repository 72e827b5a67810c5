"""Adapting the shipped detector to a study's reference outlines, and judging it on other patients."""

import hashlib
import tempfile
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

import cv2
import numpy as np

from napari_dental.agreement.reference import Reference, references
from napari_dental.caries.batch import TUNED_FILE
from napari_dental.caries.card import Tuning
from napari_dental.caries.evaluation import Evaluation, evaluate
from napari_dental.caries.maps import around, longer_side, within
from napari_dental.caries.network import NetworkDetector
from napari_dental.core.estimate import Estimate
from napari_dental.core.outline import Outline, align
from napari_dental.core.wording import count
from napari_dental.errors import UserError
from napari_dental.metrics.folds import assign_folds
from napari_dental.networks.augmentation.scenes import UNGRADED, Scene
from napari_dental.networks.worker import run_job
from napari_dental.progress import Progress, in_threads, silent
from napari_dental.study import Photo, Study

FOLDS = 4  # one of which is kept back for judging
FEWEST_PATIENTS = 8
MOST_STEPS = 900


def fine_tune(
    study: Study,
    progress: Progress = silent,
    on_loss: Callable[[float], object] = lambda loss: None,
    steps: int | None = None,
) -> tuple[str, Tuning]:
    """Save a tuned model in the study, and return its key. The study's detector stays as it is."""
    study.require_caries_study()
    known = {
        id: known
        for id, known in references(study, progress).by_photo.items()
        if known.lesions
    }
    photos = [photo for photo in study.cases() if photo.id in known]
    carious = {photo.unit for photo in photos if known[photo.id].carious}
    if len(carious) < FEWEST_PATIENTS:
        raise UserError(
            f"Fine-tuning needs reference outlines of lesions from {FEWEST_PATIENTS} patients, and "
            f"{study.folder.name} has them from {count(len(carious), 'patient')}; annotate more photos first."
        )
    grades, units = (
        [int(known[photo.id].carious) for photo in photos],
        [photo.unit for photo in photos],
    )
    folds = assign_folds(grades, units, FOLDS, study.protocol.seed)
    # The last fold is the smallest, so a patient with most of the photos is trained on.
    judged = [
        photo for photo, fold in zip(photos, folds, strict=True) if fold == FOLDS - 1
    ]
    learnt = [
        photo for photo, fold in zip(photos, folds, strict=True) if fold != FOLDS - 1
    ]
    shipped, losses = NetworkDetector(), []

    def watch(figures: dict[str, float]) -> None:
        losses.append(round(figures["loss"], 4))
        on_loss(losses[-1])

    with tempfile.TemporaryDirectory() as folder:

        def prepare(photo: Photo) -> Path | None:
            if scene := _scene(study, photo, known[photo.id], shipped):
                path = Path(folder, f"{photo.id}.npz")
                np.savez(
                    path, photo=scene.photo, teeth=scene.teeth, lesions=scene.lesions
                )
                return path
            return None

        scenes = list(
            filter(None, in_threads(prepare, learnt, progress, "Preparing photos"))
        )
        if len(scenes) < len(learnt) / 2:
            raise UserError(
                "No tooth was found in most of the photos; outline the teeth when you annotate."
            )
        path, steps = (
            Path(folder, TUNED_FILE),
            steps or min(100 + 2 * len(scenes), MOST_STEPS),
        )
        job = {
            "scenes": scenes,
            "out": path,
            "steps": steps,
            "seed": study.protocol.seed,
        }
        run_job("napari_dental.networks.fine_tuning_job:train", job, progress, watch)
        model = path.read_bytes()
        card = shipped.card.with_changes(
            sha256=hashlib.sha256(model).hexdigest(), with_finder=False
        )
        before, after = (
            _figures(evaluate(study, detector, judged, progress))
            for detector in (shipped, NetworkDetector(path, card))
        )
    tuning = Tuning(
        made=datetime.now(UTC),
        photos=[photo.id for photo in learnt],
        units=sorted({photo.unit for photo in learnt}),
        losses=losses,
        judged_on=len(judged),
        figures={name: (before[name], after[name]) for name in before},
    )
    result = study.result("tuned model", card.sha256)
    result.write(
        Path(TUNED_FILE).with_suffix(".json").name,
        card.with_changes(tuning=tuning).model_dump_json().encode(),
    )
    result.write(TUNED_FILE, model)  # last, because it is what makes the model exist
    return result.key, tuning


def _figures(evaluation: Evaluation) -> dict[str, Estimate]:
    by_overlap = evaluation.by_overlap.metrics
    figures = {
        "Mean overlap": evaluation.mean_overlap,
        "Sensitivity": by_overlap.sensitivity,
        "Specificity": by_overlap.specificity,
    }
    if evaluation.clicked:
        figures["Mean overlap, clicked outlines"] = evaluation.clicked.mean_overlap
    return figures


def _scene(
    study: Study, photo: Photo, reference: Reference, shipped: NetworkDetector
) -> Scene | None:
    """The photo around its teeth, reduced. Where nobody outlined the teeth, the shipped detector does."""
    found = (
        shipped.detect_teeth(study.photos.path(photo)) if not reference.tooth else []
    )
    outlines = (
        [reference.tooth]
        if reference.tooth
        else [one.tooth for one in found if one.tooth]
    )
    if not outlines or not reference.lesions:
        return None
    (*members, lesions), lengths = align([*outlines, reference.lesions])
    if reference.grade is None or study.scale.name == "binary":
        lesions = np.where(lesions, UNGRADED, 0)
    teeth = Outline.from_runs(
        photo.shape, np.argmax([np.zeros_like(lesions), *members], axis=0), lengths
    )
    if not (box := teeth.box):
        return None
    width = longer_side(box)
    box = within(around(box, 1.2 * width, 1.2 * width), photo.shape)
    pixels = study.photos.pixels(photo)[box.slices]
    zoom = min(1.0, (240 if len(outlines) == 1 else 720) / width)
    size = np.maximum(np.multiply(pixels.shape[1::-1], zoom).astype(int), 1).tolist()
    teeth_map, lesion_map = (
        cv2.resize(outline.to_array(box), size, interpolation=cv2.INTER_NEAREST_EXACT)
        for outline in (teeth, Outline.from_runs(photo.shape, lesions, lengths))
    )
    return Scene(
        cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), teeth_map, lesion_map
    )

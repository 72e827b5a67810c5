"""The CNN comparison of Duong et al.: three networks grade the photos themselves, with no outline."""

import os
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from napari_dental.caries.cutout import Cutout
from napari_dental.caries.evaluation import Evaluation
from napari_dental.caries.scoring import Scored
from napari_dental.core.frozen import Frozen
from napari_dental.core.outline import Outline
from napari_dental.learning.comparison import Judge, Model, TooFewTeeth, possible_folds
from napari_dental.learning.training import graded_teeth
from napari_dental.metrics.folds import assign_folds
from napari_dental.networks.worker import run_job
from napari_dental.progress import Progress, in_threads, silent
from napari_dental.study import Protocol
from napari_dental.study.files import Records

SETTINGS = {
    "scale",
    "positive_class",
    "cnn_epochs",
    "cnn_learning_rate",
    "cnn_pixels",
    "seed",
}
PARTS = [*["training"] * 8, "validation", "test"]
"""By fold. The first folds take the patients with most teeth, any one of whom could swamp a small part."""


class Architecture(NamedTuple):
    title: str
    weights: str | None
    """Where its ImageNet weights are on Hugging Face. None were to be had for GoogLeNet."""
    seconds: float
    """On one core, for one photo of 80 pixels in one epoch."""


ARCHITECTURES = {
    "resnet18": Architecture("ResNet-18", "timm/resnet18.a1_in1k", 0.034),
    "resnet50": Architecture("ResNet-50", "timm/resnet50.a1_in1k", 0.083),
    "googlenet": Architecture("GoogLeNet", None, 0.043),
}


class Cnn(Frozen):
    title: str
    pretrained: bool
    trained_on: int
    validation: Model
    test: Model
    curves: dict[str, list[float]]
    """By epoch: ``loss``, ``accuracy``, ``val_loss`` and ``val_accuracy``."""
    cpu_seconds: float

    def as_json(self) -> dict[str, object]:
        parts = {part: getattr(self, part).metrics for part in ("validation", "test")}
        return dict(self) | parts


def minutes_needed(teeth: int, protocol: Protocol) -> int:
    """Roughly, for all three networks on this computer without a GPU."""
    each = (
        sum(architecture.seconds for architecture in ARCHITECTURES.values())
        * (protocol.cnn_pixels / 80) ** 2
    )
    speed_up = min(os.cpu_count() or 1, 8) ** 0.6
    return round(1 + 0.8 * teeth * protocol.cnn_epochs * each / speed_up / 60)


def stored_cnns(evaluation: Evaluation) -> dict[str, Cnn]:
    """Those that have been trained on the study as it stands."""
    store = _store(evaluation)
    return {name: cnn for name in ARCHITECTURES if (cnn := store.get(name))}


def compare_cnns(evaluation: Evaluation, progress: Progress = silent) -> dict[str, Cnn]:
    """Each network is kept as it finishes, so a cancelled comparison resumes with the next."""
    study, protocol, done = (
        evaluation.study,
        evaluation.protocol,
        stored_cnns(evaluation),
    )
    if len(done) == len(ARCHITECTURES):
        return done
    cases, teeth = graded_teeth(evaluation)
    possible_folds(teeth, len(PARTS))
    if len(set(teeth.units)) < len(PARTS):
        raise TooFewTeeth(
            "The CNN comparison splits patients 80/10/10, so it needs ten; read more photos."
        )
    part = np.take(
        PARTS, assign_folds(teeth.grades, teeth.units, len(PARTS), protocol.seed)
    )
    judges = [
        Judge(teeth.only(np.flatnonzero(part == name).tolist()), protocol)
        for name in PARTS[-2:]
    ]

    def cut_out(case: Scored) -> np.ndarray:
        return Cutout.of(
            study.photos.path(case.photo), [_tooth(case)], protocol.cnn_pixels
        ).pixels

    with tempfile.TemporaryDirectory() as folder:
        pixels = list(in_threads(cut_out, cases, progress, "Cutting out teeth"))
        np.savez(
            data := Path(folder) / "teeth.npz",
            pixels=pixels,
            grades=teeth.grades,
            part=part,
        )
        common = {"data": data, "classes": len(teeth.classes), "seed": protocol.seed}
        common |= {"epochs": protocol.cnn_epochs, "rate": protocol.cnn_learning_rate}
        for name, (title, weights, _) in ARCHITECTURES.items():
            if name in done:
                continue
            fitted = run_job(
                f"{__name__}_job:fit",
                common | {"title": title, "weights": weights},
                progress,
            )
            validation, test = (
                judge(np.array(s))
                for judge, s in zip(judges, fitted.pop("scores"), strict=True)
            )
            trained_on = int(np.sum(part == "training"))
            cnn = Cnn(
                title=title,
                pretrained=bool(weights),
                trained_on=trained_on,
                validation=validation,
                test=test,
                **fitted,
            )
            _store(evaluation).put(name, cnn)
    return stored_cnns(evaluation)


def _tooth(case: Scored) -> Outline:
    return case.reference.tooth or case.answer.tooth or Outline.empty(case.photo.shape)


def _store(evaluation: Evaluation) -> Records[Cnn]:
    cases = [
        (case.photo.id, case.photo.unit, case.reference.grade, _tooth(case).box)
        for case in evaluation.cases
    ]
    return evaluation.study.result(
        "cnns", evaluation.protocol.model_dump(include=SETTINGS), cases
    ).records(Cnn)

"""Teaching the detector a study's outlines, so that the whole study still counts.

The patients are dealt into folds. For each fold, the shipped lesion network is trained
further on the other folds, and answers for that one. A last network learns from every
patient, and answers for new ones.
"""

import hashlib
import tempfile
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from napari_dental.caries.batch import TUNED_FILE, detector_for
from napari_dental.caries.card import SHIPPED_DETECTOR, TUNED_CAVEAT, Tuning, read_card
from napari_dental.caries.network import NetworkDetector, fold_file
from napari_dental.core.wording import count
from napari_dental.errors import UserError
from napari_dental.metrics.folds import assign_folds
from napari_dental.networks.fine_tuning_scenes import (
    OutlinedPhoto,
    outlined_photos,
    save_scenes,
)
from napari_dental.networks.fine_tuning_scores import with_scores
from napari_dental.networks.worker import run_job
from napari_dental.progress import Progress, silent
from napari_dental.study import Study
from napari_dental.study.results import ResultFolder
from napari_dental.study.rules.protocol import require_format_2
from napari_dental.study.storage.records import DamagedFile

FOLDS = 4
FEWEST_PATIENTS = 8
# The steps of each network. The most keeps a large study from taking hours.
FEWEST_STEPS = 100
STEPS_PER_PHOTO = 3
MOST_STEPS = 560
JOB = "napari_dental.networks.fine_tuning_job:train"


class _Network(NamedTuple):
    """One of the networks to train, and the photos that it learns from."""

    file: Path
    outlined: Sequence[OutlinedPhoto]
    folds: int = 0

    def record(self) -> Tuning:
        return Tuning(
            made=datetime.now(UTC),
            photos=[each.photo.id for each in self.outlined],
            units=sorted({each.photo.unit for each in self.outlined}),
            folds=self.folds,
        )


def fine_tune(
    study: Study, progress: Progress = silent, steps: int | None = None
) -> tuple[str, Tuning]:
    """Cross-fit the detector, keep it in the study, and return its key and record.

    The study's own detector stays as it is. By default the number of `steps` of each
    network suits the study's size. Networks that were already trained on these very
    outlines are not trained again, so a run that was stopped goes on.
    """
    study.require_caries_study()
    outlined = outlined_photos(study, progress)
    _check_enough_patients(study, outlined)
    require_format_2(study.folder)
    if steps is None:
        learnt_from = len(outlined) * (FOLDS - 1) // FOLDS
        steps = min(FEWEST_STEPS + STEPS_PER_PHOTO * learnt_from, MOST_STEPS)

    seed = study.protocol.seed
    lessons = [
        (each.photo.id, each.photo.unit, each.lesions, each.tooth) for each in outlined
    ]
    start = detector_for("network").identity
    result = study.result("cross-fitted", start, lessons, FOLDS, steps, seed)
    final_file = result.folder / TUNED_FILE
    classes = [each.lesions.highest for each in outlined]
    folds = assign_folds(classes, [each.photo.unit for each in outlined], FOLDS, seed)
    networks = []
    for fold in range(FOLDS):
        other_folds = list(compress(outlined, folds != fold))
        networks.append(_Network(fold_file(final_file, fold), other_folds))
    networks.append(_Network(final_file, outlined, folds=FOLDS))

    missing = [network for network in networks if not _is_stored(network.file)]
    if missing:
        with tempfile.TemporaryDirectory() as folder:
            scenes = save_scenes(Path(folder), study, outlined, progress)
            for position, network in enumerate(missing):
                its_progress = _part_of(progress, position, len(missing), steps)
                model = _train(network, scenes, steps, seed, its_progress)
                result.write(network.file.name, model)
                _store_card(result, network, model, network.record())

    tuned = NetworkDetector(final_file)
    final = networks[-1]
    tuning = with_scores(final.record(), study, tuned, outlined, progress)
    _store_card(result, final, final_file.read_bytes(), tuning)
    return result.key, tuning


def _train(
    network: _Network,
    scenes: Mapping[str, Path],
    steps: int,
    seed: int,
    progress: Progress,
) -> bytes:
    """The ONNX model. It has a process of its own, so no other's lesson can reach it.

    `scenes` holds a file, by photo id, for each photo that can teach something.
    """
    ids = [each.photo.id for each in network.outlined]
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, network.file.name)
        arguments = {
            "scene_files": [scenes[photo_id] for photo_id in ids if photo_id in scenes],
            "out": out,
            "steps": steps,
            "seed": seed,
        }
        run_job(JOB, arguments, progress)
        return out.read_bytes()


def _part_of(progress: Progress, position: int, networks: int, steps: int) -> Progress:
    """One network's progress, shown as a part of one bar for them all."""

    def report(doing: str, done: int, total: int) -> None:
        progress("Learning your outlines", position * steps + done, networks * steps)

    return report


def _store_card(
    result: ResultFolder, network: _Network, model: bytes, tuning: Tuning
) -> None:
    card = read_card(SHIPPED_DETECTOR).with_changes(
        sha256=hashlib.sha256(model).hexdigest(),
        with_finder=False,
        caveat=TUNED_CAVEAT,
        tuning=tuning,
    )
    card_file = network.file.with_suffix(".json")
    result.write(card_file.name, card.model_dump_json().encode())


def _check_enough_patients(study: Study, outlined: Sequence[OutlinedPhoto]) -> None:
    patients = {each.photo.unit for each in outlined if each.lesions.area}
    if len(patients) < FEWEST_PATIENTS:
        raise UserError(
            "Fine-tuning needs reference outlines of lesions from "
            f"{FEWEST_PATIENTS} patients, and {study.folder.name} has them from "
            f"{count(len(patients), 'patient')}; annotate more photos first."
        )


def _is_stored(model_file: Path) -> bool:
    """Whether all of a network's files are there, and whole."""
    try:
        NetworkDetector(model_file)
    except (DamagedFile, FileNotFoundError):
        return False
    return True

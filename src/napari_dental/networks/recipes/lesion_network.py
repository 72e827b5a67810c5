"""The job that makes the shipped lesion network from pretrained weights and the DentalAI training split."""

import hashlib
from pathlib import Path

import keras

from napari_dental.caries.card import Card
from napari_dental.networks import lesion_net
from napari_dental.networks.augmentation.lesion_views import LesionViews
from napari_dental.networks.augmentation.scenes import training_scenes
from napari_dental.networks.calibration import calibrate
from napari_dental.networks.efficientnet import NOISY_STUDENT, learnt, load, pretrained
from napari_dental.networks.lesion_trainer import LesionTrainer
from napari_dental.networks.onnx_export import to_onnx
from napari_dental.networks.trainer import Phase, share_cores
from napari_dental.networks.worker import Report
from napari_dental.study.files import write_file

# Steps; first and last learning rate; the views' side; teeth in each step. Small views come cheaply.
PHASES = [
    Phase(100, 5e-5, 2e-3, 160, 16),
    Phase(2900, 2e-3, 1.6e-3, 160, 16),
    Phase(3600, 1.6e-3, 0, 208, 16),
]
DECAY = 0.05
SEED = 0


def _pace(variable: keras.Variable) -> float:
    return 2 if variable.path.startswith("decoder") else 1


def train(data: str, out: str, report: Report) -> None:
    """Write detector.onnx and detector.json into `out`, going on from the checkpoint there, if any."""
    share_cores()
    keras.utils.set_random_seed(SEED)
    dentalai, folder = Path(data, "dentalai"), Path(out)
    network = load(lesion_net.build(live=True), pretrained(NOISY_STUDENT))
    trainer = LesionTrainer(
        network, LesionViews(training_scenes(dentalai)), SEED, _pace, DECAY
    )
    trainer.run_in(folder, PHASES, report)
    model = to_onnx(
        load(lesion_net.build(), learnt(trainer.settle()))
    ).SerializeToString()
    write_file(folder, folder / "detector.onnx", model)
    card = Card(
        sha256=hashlib.sha256(model).hexdigest(), side=PHASES[-1].side, with_finder=True
    )
    card = card.with_changes(
        calibration=calibrate(folder / "detector.onnx", card, dentalai)
    )
    write_file(
        folder,
        folder / "detector.json",
        card.model_dump_json(indent=1, exclude_none=True).encode(),
    )

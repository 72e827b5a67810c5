"""The job that trains the shipped lesion network on DentalAI's training split."""

import hashlib
from pathlib import Path

import keras

from napari_dental.caries.card import Card
from napari_dental.networks import lesion_net
from napari_dental.networks.augmentation.lesion_views import LesionViews
from napari_dental.networks.lesion_trainer import LesionTrainer
from napari_dental.networks.onnx_export import detector_to_onnx
from napari_dental.networks.recipes.calibration import calibrate
from napari_dental.networks.recipes.training_data import training_scenes
from napari_dental.networks.tensorflow_setup import set_seed, share_cores
from napari_dental.networks.trainer import Phase
from napari_dental.networks.weights import (
    NOISY_STUDENT,
    load_weights,
    pretrained_weights,
    weights_of,
)
from napari_dental.networks.worker import JobProgress
from napari_dental.study.storage.records import write_file

# Small views come first, as they are cheap.
PHASES = [
    Phase(100, rates=(5e-5, 2e-3), side=160, close_ups=16),
    Phase(2900, rates=(2e-3, 1.6e-3), side=160, close_ups=16),
    Phase(3600, rates=(1.6e-3, 0), side=208, close_ups=16),
]
WEIGHT_DECAY = 0.05
SEED = 0


def train(data: str, out: str, report: JobProgress) -> None:
    """Write detector.onnx and detector.json into `out`, resuming its checkpoint."""
    share_cores()
    set_seed(SEED)
    dentalai = Path(data, "dentalai")
    folder = Path(out)
    network = lesion_net.build(batch_norm=True)
    load_weights(network, pretrained_weights(NOISY_STUDENT))
    trainer = LesionTrainer(
        network,
        LesionViews(training_scenes(dentalai)),
        SEED,
        rate_factor=_double_rate_in_decoder,
        weight_decay=WEIGHT_DECAY,
    )
    trainer.run_with_checkpoints(folder, PHASES, report)

    folded = lesion_net.build(batch_norm=False)
    load_weights(folded, weights_of(trainer.finish()))
    model = detector_to_onnx(folded).SerializeToString()
    model_file = folder / "detector.onnx"
    write_file(folder, model_file, model)

    checksum = hashlib.sha256(model).hexdigest()
    card = Card(sha256=checksum, side=PHASES[-1].side, with_finder=True)
    card = card.with_changes(calibration=calibrate(model_file, card, dentalai))
    card_json = card.model_dump_json(indent=1, exclude_none=True)
    write_file(folder, folder / "detector.json", card_json.encode())


def _double_rate_in_decoder(variable: keras.Variable) -> float:
    return 2 if variable.path.startswith("decoder") else 1

"""The job that teaches the grader's DINOv2 on DentalAI's training split."""

from pathlib import Path

import keras

from napari_dental.networks import dino
from napari_dental.networks.augmentation.encoder_views import EncoderViews
from napari_dental.networks.dino_trainer import DinoTrainer
from napari_dental.networks.encoder_export import encoders_to_onnx
from napari_dental.networks.recipes.training_data import training_scenes
from napari_dental.networks.tensorflow_setup import set_seed, share_cores
from napari_dental.networks.trainer import Phase
from napari_dental.networks.worker import JobProgress
from napari_dental.study.storage.records import write_file

# Small views come first, as they are cheap.
PHASES = [
    Phase(80, rates=(5e-5, 1e-3), side=168, close_ups=16),
    Phase(1320, rates=(1e-3, 7e-4), side=168, close_ups=16),
    Phase(700, rates=(7e-4, 0), side=224, close_ups=16),
]
LAST_BLOCKS_RATE = 0.06
"""As a share of the head's."""
SLOWING_BY_BLOCK = 0.85
SEED = 0


def train(data: str, out: str, report: JobProgress) -> None:
    """Write encoder.onnx into `out`, resuming its checkpoint."""
    share_cores()
    set_seed(SEED)
    folder = Path(out)
    network = dino.Dino(dino.starting_weights(SEED))
    views = EncoderViews(training_scenes(Path(data, "dentalai")))
    trainer = DinoTrainer(network, views, SEED, rate_factor=_slower_in_earlier_blocks)
    trainer.run_with_checkpoints(folder, PHASES, report)
    trainer.finish()
    write_file(
        folder, folder / "encoder.onnx", encoders_to_onnx(network.named_weights())
    )


def _slower_in_earlier_blocks(variable: keras.Variable) -> float:
    block = dino.block_of(variable.name)
    if block is None:
        return 1
    later_blocks = dino.BLOCKS - 1 - block
    return LAST_BLOCKS_RATE * SLOWING_BY_BLOCK**later_blocks

"""The part of fine-tuning that runs in the training process."""

from pathlib import Path

import keras
import numpy as np

from napari_dental.caries.card import SHIPPED, read_card
from napari_dental.networks import lesion_net
from napari_dental.networks.augmentation.lesion_views import LesionViews
from napari_dental.networks.augmentation.scenes import Scene
from napari_dental.networks.efficientnet import exported, load
from napari_dental.networks.lesion_trainer import LesionTrainer
from napari_dental.networks.onnx_export import to_onnx
from napari_dental.networks.trainer import Phase, share_cores
from napari_dental.networks.worker import Report

RATE = 1e-3


def train(scenes: list[str], out: str, steps: int, seed: int, report: Report) -> None:
    """Train the shipped lesion network further on saved scenes, and write it to `out`."""
    share_cores()
    keras.utils.set_random_seed(seed)
    views = LesionViews(Scene(**np.load(path)) for path in scenes)
    trainer = LesionTrainer(load(lesion_net.build(), exported(SHIPPED)), views, seed)
    rising, side = steps // 10, read_card(SHIPPED).side
    for loss in trainer.run(
        [Phase(rising, 0, RATE, side, 10), Phase(steps - rising, RATE, 0, side, 10)]
    ):
        report("Fine-tuning", trainer.steps_done, steps, loss=loss)
    Path(out).write_bytes(to_onnx(trainer.settle()).SerializeToString())

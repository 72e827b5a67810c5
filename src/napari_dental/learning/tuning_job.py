"""The part of fine-tuning that runs in the training process."""

from pathlib import Path

import keras
import numpy as np

from napari_dental.caries.card import SHIPPED
from napari_dental.learning import unet
from napari_dental.learning.scenes import Scene
from napari_dental.learning.trainer import Phase, Trainer, share_cores
from napari_dental.learning.unet_export import to_onnx
from napari_dental.learning.views import Views
from napari_dental.learning.worker import Report

RATE = 1e-3


def train(scenes: list[str], out: str, steps: int, seed: int, report: Report) -> None:
    """Train the shipped network further on saved scenes, and write it to `out`."""
    share_cores()
    keras.utils.set_random_seed(seed)
    views = Views([Scene(**np.load(path)) for path in scenes])
    trainer, rising = Trainer(unet.from_onnx(SHIPPED), views, seed), steps // 10
    phases = [Phase(rising, 0, RATE, 160, 8, 2, 1), Phase(steps - rising, RATE, 0, 160, 8, 2, 1)]
    for loss in trainer.run(phases):
        report("Fine-tuning", trainer.steps_done, steps, loss=loss)
    Path(out).write_bytes(to_onnx(trainer.settle()).SerializeToString())

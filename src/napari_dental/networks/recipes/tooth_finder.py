"""The job that makes the shipped tooth finder from ImageNet's weights and the DentalAI training split."""

from pathlib import Path
from typing import Any

import keras
import tensorflow as tf
from numpy.random import Generator

from napari_dental.networks.augmentation.finder_views import FinderViews
from napari_dental.networks.augmentation.scenes import training_scenes, upper_faces
from napari_dental.networks.finder_net import from_imagenet
from napari_dental.networks.onnx_export import to_onnx
from napari_dental.networks.trainer import Phase, Trainer, class_loss, share_cores
from napari_dental.networks.worker import Report
from napari_dental.study.files import write_file

# Steps; first and last learning rate; the close-ups' side; close-ups, frames and decoys in each step.
PHASES = [
    Phase(200, 1e-4, 3e-3, 128, 10, 4, 0),
    Phase(3400, 3e-3, 3e-3, 128, 10, 4, 0),
    Phase(200, 3e-3, 2.946e-3, 128, 12, 3, 0),
    Phase(1800, 2.9e-3, 2.36e-3, 128, 12, 3, 1),
    Phase(700, 2e-3, 1.51e-3, 128, 12, 2, 1),
    Phase(700, 1.4e-3, 5e-4, 128, 12, 2, 1),
    Phase(400, 7e-4, 5.137e-4, 160, 12, 2, 1),
    Phase(800, 5e-4, 0, 160, 12, 2, 1),
]
SEED = 0
FRAME_SIDE = 160


def _dice_loss(found: tf.Tensor, truth: tf.Tensor, axes: tuple[int, ...]) -> tf.Tensor:
    return 1 - (2 * tf.reduce_sum(found * truth, axes) + 5) / (
        tf.reduce_sum(found + truth, axes) + 5
    )


def _loss(
    network: keras.Model, photos: tf.Tensor, targets: tf.Tensor, classes: Any = None
) -> tf.Tensor:
    maps, class_maps, _ = network(tf.cast(photos, tf.float32), training=True)
    logits = tf.unstack(tf.nn.depth_to_space(maps, 4), axis=-1)
    *truths, graded, subject = tf.unstack(tf.cast(targets, tf.float32), axis=-1)
    tooth, core, lesion, cavitated = map(
        tf.nn.sigmoid_cross_entropy_with_logits, truths, logits
    )
    found = tf.sigmoid(logits[2])
    if classes is None:
        outline = _dice_loss(tf.sigmoid(logits[0]), truths[0], (0, 1, 2))
        return (
            tf.reduce_mean(1.5 * tooth + core + lesion)
            + 0.5 * outline
            + 0.1 * _dice_loss(found, truths[2], (0, 1, 2))
        )
    # Dice counts on carious teeth alone: it is the class head that decides whether there is a lesion.
    carious = 1 - classes[:, 0]
    dice = tf.reduce_mean(carious * _dice_loss(found, truths[2], (1, 2)))
    grading = tf.reduce_mean(
        tf.reduce_sum(cavitated * graded, (1, 2)) / (tf.reduce_sum(graded, (1, 2)) + 50)
    )
    weights = tf.nn.avg_pool2d(subject[..., None], 16, 16, "VALID")
    votes = tf.reduce_sum(class_maps * weights, (1, 2)) / (
        tf.reduce_sum(weights, (1, 2)) + 1e-3
    )
    pixels = tf.reduce_mean(tooth + 0.4 * core + 2 * lesion)
    return pixels + 2 * dice + 0.1 * grading + 0.4 * class_loss(votes, classes)


class FinderTrainer(Trainer[FinderViews]):
    def draw(self, rng: Generator, phase: Phase) -> tuple[Any, Any]:
        close_ups = self.views.close_ups(rng, phase.close_ups, phase.side)
        return close_ups, self.views.frames(rng, phase.frames, FRAME_SIDE, phase.decoys)

    def loss(self, close_ups: Any, frames: Any) -> tf.Tensor:
        return _loss(self.network, *close_ups) + _loss(self.network, *frames)


def train(data: str, out: str, report: Report) -> None:
    """Write teeth.onnx into `out`, going on from the checkpoint there, if any."""
    share_cores()
    keras.utils.set_random_seed(SEED)
    views = FinderViews(
        training_scenes(Path(data, "dentalai")), upper_faces(Path(data, "faces"))
    )
    trainer = FinderTrainer(from_imagenet(), views, SEED)
    trainer.run_in(folder := Path(out), PHASES, report)
    write_file(
        folder, folder / "teeth.onnx", to_onnx(trainer.settle()).SerializeToString()
    )

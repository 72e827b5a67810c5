"""The detector's loss and its training step, shared by training from ImageNet and by fine-tuning."""

import io
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from napari_dental.learning.views import Views
from napari_dental.learning.worker import Report
from napari_dental.study.files import write_file

FROZEN = ("conv_stem", "blocks_0", "blocks_1")  # generic features, and the dearest to differentiate
AVERAGING = 0.997
FRAME_SIDE = 160


def share_cores() -> None:
    """Give close-ups and frames half the cores each, which beats sharing every operation. Call it first."""
    tf.config.threading.set_inter_op_parallelism_threads(2)
    tf.config.threading.set_intra_op_parallelism_threads(max((os.cpu_count() or 1) // 2, 1))


@dataclass(frozen=True)
class Phase:
    """A run of steps in which the learning rate moves linearly and the views keep their size."""

    steps: int
    first_rate: float
    last_rate: float
    side: int
    close_ups: int
    frames: int
    decoys: int = 0


class RelativeAdam(keras.optimizers.Adam):
    """Adam, with each filter's step in proportion to its size.

    Folding batch normalisation into the filters spreads their sizes over orders of magnitude.
    """

    def __init__(self, variables: list[keras.Variable]) -> None:
        super().__init__(beta_2=0.99)
        self.scales = {variable.path: self._scale(variable) for variable in variables}
        self.build(variables)

    @staticmethod
    def _scale(variable: keras.Variable) -> Any:
        if variable.path.startswith("head"):
            return 0.1 if "_up" in variable.path or "_skip" in variable.path else 0.3
        if variable.ndim == 1:
            return 1.0
        size = np.sqrt(np.square(variable.numpy()).mean((0, 1, 2)))
        return (size * min(1, 8 / np.sqrt(variable.shape[2]))).astype(np.float32)

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        path = self._trainable_variables[self._get_variable_index(variable)].path
        super().update_step(gradient, variable, learning_rate * self.scales[path])


def _dice_loss(found: tf.Tensor, truth: tf.Tensor, axes: tuple[int, ...]) -> tf.Tensor:
    return 1 - (2 * tf.reduce_sum(found * truth, axes) + 5) / (tf.reduce_sum(found + truth, axes) + 5)


def _loss(network: keras.Model, photos: tf.Tensor, targets: tf.Tensor, classes: Any = None) -> tf.Tensor:
    maps, class_maps, _ = network(tf.cast(photos, tf.float32), training=True)
    logits = tf.unstack(tf.nn.depth_to_space(maps, 4), axis=-1)
    *truths, graded, subject = tf.unstack(tf.cast(targets, tf.float32), axis=-1)
    tooth, core, lesion, cavitated = map(tf.nn.sigmoid_cross_entropy_with_logits, truths, logits)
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
    grading = tf.reduce_mean(tf.reduce_sum(cavitated * graded, (1, 2)) / (tf.reduce_sum(graded, (1, 2)) + 50))
    weights = tf.nn.avg_pool2d(subject[..., None], 16, 16, "VALID")
    votes = tf.reduce_sum(class_maps * weights, (1, 2)) / (tf.reduce_sum(weights, (1, 2)) + 1e-3)
    chances = tf.nn.log_softmax(votes)
    smoothed = 0.94 * tf.reduce_logsumexp(chances - 1e4 * (1 - classes), 1) + 0.06 * tf.reduce_mean(
        chances, 1
    )
    pixels = tf.reduce_mean(tooth + 0.4 * core + 2 * lesion)
    return pixels + 2 * dice + 0.1 * grading - 0.4 * tf.reduce_mean(smoothed)


class Trainer:
    """Trains a network, and keeps a moving average of its weights, which is what gets exported."""

    def __init__(self, network: keras.Model, views: Views, seed: int) -> None:
        self.network, self.views, self.seed = network, views, seed
        # Depthwise filters stay as they are: their gradients alone would take a fifth of each step.
        self.variables = [
            variable
            for variable in network.trainable_variables
            if not variable.path.startswith(FROZEN) and not variable.path.endswith("conv_dw/kernel")
        ]
        self.optimiser = RelativeAdam(self.variables)
        self.averages = [tf.Variable(variable.value) for variable in self.variables]
        self._state = [*self.variables, *self.averages, *self.optimiser.variables]

    def checkpoint(self) -> bytes:
        np.savez(file := io.BytesIO(), *(variable.numpy() for variable in self._state))
        return file.getvalue()

    def restore(self, checkpoint: Path) -> None:
        for variable, value in zip(self._state, np.load(checkpoint).values(), strict=True):
            variable.assign(value)

    @property
    def steps_done(self) -> int:
        return int(self.optimiser.iterations.numpy())

    def loss(self, close_ups: Any, frames: Any) -> tf.Tensor:
        return _loss(self.network, *close_ups) + _loss(self.network, *frames)

    @tf.function
    def _step(self, close_ups: Any, frames: Any) -> tf.Tensor:
        with tf.GradientTape() as tape:
            loss = self.loss(close_ups, frames)
        self.optimiser.apply(tape.gradient(loss, self.variables), self.variables)
        done = tf.cast(self.optimiser.iterations, tf.float32)
        pull = tf.maximum(1 - AVERAGING, 9 / (8 + done))
        for average, variable in zip(self.averages, self.variables, strict=True):
            average.assign_add(pull * (variable - average))
        return loss

    def run(self, phases: list[Phase]) -> Iterator[float]:
        """Take whichever steps of the phases are not yet done, and yield the loss of each."""
        plan = [
            (phase, rate)
            for phase in phases
            for rate in np.linspace(phase.first_rate, phase.last_rate, phase.steps)
        ]
        for step, (phase, rate) in list(enumerate(plan))[self.steps_done :]:
            rng = np.random.default_rng([self.seed, step])
            self.optimiser.learning_rate = rate
            close_ups = self.views.close_ups(rng, phase.close_ups, phase.side)
            yield float(self._step(close_ups, self.views.frames(rng, phase.frames, FRAME_SIDE, phase.decoys)))

    def run_in(self, folder: Path, phases: list[Phase], report: Report) -> None:
        """Take all the steps, keeping a checkpoint in `folder` and going on from one that is there."""
        folder.mkdir(parents=True, exist_ok=True)
        if (checkpoint := folder / "checkpoint.npz").exists():
            self.restore(checkpoint)
        for loss in self.run(phases):
            report("Training", self.steps_done, sum(phase.steps for phase in phases), loss=loss)
            if self.steps_done % 200 == 0:
                write_file(folder, checkpoint, self.checkpoint())

    def settle(self) -> keras.Model:
        """End training: the network, with its averaged weights."""
        for average, variable in zip(self.averages, self.variables, strict=True):
            variable.assign(average)
        return self.network

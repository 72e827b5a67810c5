"""The training loop of the networks that outline: schedule, optimiser, averaging and checkpoints."""

import io
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import keras
import numpy as np
import tensorflow as tf
from numpy.random import Generator

from napari_dental.networks.efficientnet import EARLY
from napari_dental.networks.worker import Report
from napari_dental.study.files import write_file

AVERAGING = 0.997

Source = TypeVar("Source")


def share_cores() -> None:
    """Give a step's two batches half the cores each, which beats sharing every operation. Call it first."""
    tf.config.threading.set_inter_op_parallelism_threads(2)
    tf.config.threading.set_intra_op_parallelism_threads(
        max((os.cpu_count() or 1) // 2, 1)
    )


@dataclass(frozen=True)
class Phase:
    """A run of steps in which the learning rate moves linearly and the views keep their size."""

    steps: int
    first_rate: float
    last_rate: float
    side: int
    close_ups: int
    frames: int = 0
    decoys: int = 0


def relative(variable: keras.Variable) -> Any:
    """A step in proportion to each filter's size, which folded normalisation spreads widely."""
    if variable.path.startswith("head"):
        return 0.1 if "_up" in variable.path or "_skip" in variable.path else 0.3
    if variable.ndim == 1:
        return 1.0
    size = np.sqrt(np.square(variable.numpy()).mean((0, 1, 2)))
    return (size * min(1, 8 / np.sqrt(variable.shape[2]))).astype(np.float32)


class ScaledAdam(keras.optimizers.Adam):
    """Adam, with the learning rate multiplied by `pace(variable)`."""

    def __init__(
        self,
        variables: list[keras.Variable],
        pace: Callable[[keras.Variable], Any],
        decay: float | None,
    ) -> None:
        super().__init__(beta_2=0.99, weight_decay=decay)
        self.scales = {variable.path: pace(variable) for variable in variables}
        self.build(variables)

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        path = self._trainable_variables[self._get_variable_index(variable)].path
        super().update_step(gradient, variable, learning_rate * self.scales[path])


def class_loss(logits: tf.Tensor, classes: tf.Tensor) -> tf.Tensor:
    """Smoothed cross-entropy, where `classes` marks every class that a tooth may have."""
    chances = tf.nn.log_softmax(logits)
    allowed = tf.reduce_logsumexp(chances - 1e4 * (1 - classes), 1)
    return -tf.reduce_mean(0.94 * allowed + 0.06 * tf.reduce_mean(chances, 1))


class Trainer(Generic[Source]):
    """Trains a network, and keeps a moving average of its weights, which is what gets exported."""

    def __init__(
        self,
        network: keras.Model,
        views: Source,
        seed: int,
        pace: Callable[[keras.Variable], Any] = relative,
        decay: float | None = None,
    ) -> None:
        self.network, self.views, self.seed = network, views, seed
        # Depthwise filters stay as they are: their gradients alone would take a fifth of each step.
        self.variables = [
            variable
            for variable in network.trainable_variables
            if not variable.path.startswith(EARLY)
            and not variable.path.endswith("conv_dw/kernel")
        ]
        self.optimiser = ScaledAdam(self.variables, pace, decay)
        self.averages = [tf.Variable(variable.value) for variable in self.variables]
        self._state = [
            *(*self.variables, *self.averages),
            *(*self.optimiser.variables, *network.non_trainable_variables),
        ]

    def draw(self, rng: Generator, phase: Phase) -> tuple[Any, Any]:
        """One step's two batches."""
        raise NotImplementedError

    def loss(self, first: Any, second: Any) -> tf.Tensor:
        raise NotImplementedError

    def checkpoint(self) -> bytes:
        np.savez(file := io.BytesIO(), *(variable.numpy() for variable in self._state))
        return file.getvalue()

    def restore(self, checkpoint: Path) -> None:
        for variable, value in zip(
            self._state, np.load(checkpoint).values(), strict=True
        ):
            variable.assign(value)

    @property
    def steps_done(self) -> int:
        return int(self.optimiser.iterations.numpy())

    @tf.function
    def _step(self, first: Any, second: Any) -> tf.Tensor:
        with tf.GradientTape() as tape:
            loss = self.loss(first, second)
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
            self.optimiser.learning_rate = rate
            yield float(
                self._step(*self.draw(np.random.default_rng([self.seed, step]), phase))
            )

    def run_in(self, folder: Path, phases: list[Phase], report: Report) -> None:
        """Take all the steps, keeping a checkpoint in `folder` and going on from one that is there."""
        folder.mkdir(parents=True, exist_ok=True)
        if (checkpoint := folder / "checkpoint.npz").exists():
            self.restore(checkpoint)
        for loss in self.run(phases):
            report(
                "Training",
                self.steps_done,
                sum(phase.steps for phase in phases),
                loss=loss,
            )
            if self.steps_done % 200 == 0:
                write_file(folder, checkpoint, self.checkpoint())

    def settle(self) -> keras.Model:
        """End training: the network, with its averaged weights."""
        for average, variable in zip(self.averages, self.variables, strict=True):
            variable.assign(average)
        return self.network

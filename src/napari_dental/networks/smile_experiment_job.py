"""The part of the smile experiment that runs in the training process."""

import math
from collections.abc import Iterator
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from napari_dental.networks.tensorflow_setup import set_seed
from napari_dental.networks.worker import JobProgress

SIDE = 28
BATCH_SIZE = 32
CURVES = ("loss", "accuracy", "val_loss", "val_accuracy")


def train(
    data: str, grey: bool, epochs: int, seed: int, report: JobProgress
) -> list[dict[str, Any]]:
    """Train a new network for each of the file's trainings.

    Returns, for each, the class probabilities of its test crops and its curves by
    epoch. The test crops only draw the curves: every network trains to the last epoch.
    """
    set_seed(seed)
    tf.config.experimental.enable_op_determinism()
    with np.load(data) as file:
        pictures = tf.constant(file["crops"] / 255, tf.float32)
        labels = file["labels"].astype(np.int64)
        trainings = file["trainings"]
        tests = file["tests"]
    if grey:
        pictures = tf.image.rgb_to_grayscale(pictures)
    cnn = PaperCnn(channels=pictures.shape[-1], seed=seed)
    total_epochs = len(trainings) * epochs
    epochs_done = 0
    report("Training the paper's CNN", epochs_done, total_epochs)

    trials = []
    for training, test in zip(trainings, tests, strict=True):
        test_pictures = pictures[test]
        history = []
        for in_training in cnn.train_anew(pictures[training], labels[training], epochs):
            in_test = cnn.evaluate(test_pictures, labels[test])
            history.append(np.concatenate([in_training, in_test]))
            epochs_done += 1
            report("Training the paper's CNN", epochs_done, total_epochs)
        curves = dict(zip(CURVES, np.transpose(history).tolist(), strict=True))
        trials.append({"scores": cnn.probabilities(test_pictures), "curves": curves})
    return trials


class PaperCnn:
    """The CNN of Baidachna et al. Pictures run from 0 to 1.

    One object serves every training, as tracing its graphs again is slow.
    """

    def __init__(self, channels: int, seed: int) -> None:
        self._channels = channels
        self._rng = np.random.default_rng(seed)
        self._network = _build(channels)
        self._optimiser = keras.optimizers.Adam()
        self._optimiser.build(self._network.trainable_variables)
        self._new_optimiser_state = [
            variable.numpy() for variable in self._optimiser.variables
        ]
        pictures = tf.TensorSpec([None, SIDE, SIDE, channels])
        labels = tf.TensorSpec([None], tf.int64)
        batches = tf.TensorSpec([None, BATCH_SIZE], tf.int64)
        self._train_epoch = tf.function(
            self._train_on_batches, input_signature=[pictures, labels, batches]
        )
        self.evaluate = tf.function(
            self._loss_and_accuracy, input_signature=[pictures, labels]
        )

    def train_anew(
        self, pictures: tf.Tensor, labels: np.ndarray, epochs: int
    ) -> Iterator[tf.Tensor]:
        """Start from new random weights, and yield each epoch's loss and accuracy."""
        self._network.set_weights(_build(self._channels).get_weights())
        self._optimiser.set_weights(self._new_optimiser_state)
        copies = sevenfold(pictures)
        copy_labels = np.resize(labels, len(copies))
        batch_count = math.ceil(len(copies) / BATCH_SIZE)
        for _ in range(epochs):
            order = self._rng.permutation(len(copies))
            # The last batch is filled up from the start of the order.
            batches = np.resize(order, (batch_count, BATCH_SIZE))
            yield self._train_epoch(copies, copy_labels, batches)

    def probabilities(self, pictures: tf.Tensor) -> list[list[float]]:
        """Of normal and gummy, for each picture."""
        return tf.nn.softmax(self._network(pictures)).numpy().tolist()

    def _train_on_batches(
        self, pictures: tf.Tensor, labels: tf.Tensor, batches: tf.Tensor
    ) -> tf.Tensor:
        """The mean loss and accuracy, after a step on each row of picture numbers."""
        variables = self._network.trainable_variables
        total = tf.zeros(2)
        for batch in batches:
            with tf.GradientTape() as tape:
                figures = self._loss_and_accuracy(
                    tf.gather(pictures, batch), tf.gather(labels, batch)
                )
                loss = figures[0]
            self._optimiser.apply(tape.gradient(loss, variables))
            total += figures
        return total / tf.cast(len(batches), tf.float32)

    def _loss_and_accuracy(self, pictures: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
        logits = self._network(pictures)
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits)
        is_right = tf.cast(tf.argmax(logits, axis=1) == labels, tf.float32)
        return tf.stack([tf.reduce_mean(losses), tf.reduce_mean(is_right)])


def sevenfold(pictures: tf.Tensor) -> tf.Tensor:
    """The paper's seven copies of each picture, as seven blocks in one batch.

    They are the picture itself, its mirror image, three zooms within 20%, one of less
    contrast and one of another brightness. Pictures run from 0 to 1.
    """
    count = len(pictures)

    def zoomed() -> tf.Tensor:
        half_side = tf.random.uniform([count], 0.8, 1.2) / 2
        boxes = 0.5 + tf.stack([-half_side, -half_side, half_side, half_side], axis=1)
        return tf.image.crop_and_resize(pictures, boxes, tf.range(count), (SIDE, SIDE))

    mean = tf.reduce_mean(pictures, axis=(1, 2), keepdims=True)
    contrast = tf.random.uniform([count, 1, 1, 1], 0.25, 0.75)
    brightness = tf.random.uniform([count, 1, 1, 1], -0.5, 0.5)
    copies = [
        pictures,
        tf.image.flip_left_right(pictures),
        zoomed(),
        zoomed(),
        zoomed(),
        mean + contrast * (pictures - mean),
        pictures + brightness,
    ]
    return tf.clip_by_value(tf.concat(copies, axis=0), 0, 1)


def _build(channels: int) -> keras.Model:
    return keras.Sequential(
        [
            keras.Input((SIDE, SIDE, channels)),
            layers.Conv2D(16, 3, activation="relu"),
            layers.MaxPool2D(),
            layers.Conv2D(32, 3, activation="relu"),
            layers.MaxPool2D(),
            layers.Flatten(),
            layers.Dense(64, activation="relu"),
            layers.Dense(32, activation="softmax"),
            layers.Dense(2),
        ]
    )

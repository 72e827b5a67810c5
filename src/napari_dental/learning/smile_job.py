"""The training process's side of the smile experiment: the CNN of Baidachna et al., in Keras."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from napari_dental.learning.worker import Report

BATCH = 32


def build(channels: int) -> keras.Model:
    return keras.Sequential(
        [
            keras.Input((28, 28, channels)),
            layers.Conv2D(16, 3, activation="relu"),
            layers.MaxPool2D(),
            layers.Conv2D(32, 3, activation="relu"),
            layers.MaxPool2D(),
            layers.Flatten(),
            layers.Dense(64, "relu"),
            layers.Dense(32, "softmax"),
            layers.Dense(2),
        ]
    )


def augmented(pictures: Any) -> Any:
    """The paper's flip, zoom, contrast and brightness, drawn afresh for each picture of a batch."""

    def draw(low: float, high: float, share: float = 1, otherwise: float = 0) -> Any:
        drawn = tf.random.uniform([BATCH], low, high)
        return tf.where(tf.random.uniform([BATCH]) < share, drawn, otherwise)

    half, side = draw(0.8, 1.2) / 2, tf.sign(draw(-1, 1))
    boxes = 0.5 + tf.stack([-half, -half * side, half, half * side], 1)
    pictures = tf.image.crop_and_resize(pictures, boxes, tf.range(BATCH), (28, 28))
    # Each of these makes one of the paper's seven copies.
    contrast, brightness = draw(0.25, 0.75, 1 / 7, 1), draw(-0.5, 0.5, 1 / 7, 0)
    mean = tf.reduce_mean(pictures, (1, 2), keepdims=True)
    changed = (
        mean
        + (pictures - mean) * contrast[:, None, None, None]
        + brightness[:, None, None, None]
    )
    return tf.clip_by_value(changed, 0, 1)


def fit(
    data: str, grey: bool, epochs: int, seed: int, report: Report
) -> list[list[int]]:
    """For each of the file's trainings, the class that its network gives every crop."""
    keras.utils.set_random_seed(seed % 2**32)
    tf.config.experimental.enable_op_determinism()
    with np.load(data) as file:
        crops, labels, trainings = file["crops"], file["labels"], file["trainings"]
    pictures = tf.constant(crops / 255, tf.float32)
    pictures = tf.image.rgb_to_grayscale(pictures) if grey else pictures
    rng, network, optimizer = (
        np.random.default_rng(seed),
        build(1 if grey else 3),
        keras.optimizers.Adam(),
    )
    optimizer.build(network.trainable_variables)
    untouched = [variable.numpy() for variable in optimizer.variables]

    # One graph serves every training: tracing it again would take longer than the training does.
    @tf.function(input_signature=[tf.TensorSpec([None, BATCH], tf.int64)])
    def learn(batches: Any) -> None:
        for batch in batches:
            with tf.GradientTape() as tape:
                logits = network(augmented(tf.gather(pictures, batch)))
                losses = tf.nn.sparse_softmax_cross_entropy_with_logits(
                    tf.gather(labels, batch), logits
                )
                loss = tf.reduce_mean(losses)
            optimizer.apply(tape.gradient(loss, network.trainable_variables))

    answers = []
    for number, among in enumerate(trainings):
        report("Training the paper's CNN", number, len(trainings))
        network.set_weights(build(1 if grey else 3).get_weights())
        optimizer.set_weights(untouched)
        order = np.concatenate(
            [rng.permutation(np.flatnonzero(among)) for _ in range(epochs)]
        )
        learn(np.resize(order, (-(-len(order) // BATCH), BATCH)))
        answers.append(np.argmax(network(pictures), 1).tolist())
    return answers

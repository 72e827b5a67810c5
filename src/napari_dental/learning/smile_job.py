"""The training process's side of the smile experiment: the CNN of Baidachna et al., in Keras."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from napari_dental.learning.worker import Report
from napari_dental.smile.mouth import view

BATCH = 32
VARIANTS = 7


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


def augmented(crop: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The paper's seven, from 0 to 1: as it is, flipped, three zooms, less contrast and other brightness."""
    zooms = [view(crop, 13.5 + 13.5j, 28 * rng.uniform(0.8, 1.2), 28) for _ in range(3)]
    mean = crop.mean((0, 1))
    duller, brighter = mean + (crop - mean) * rng.uniform(0.25, 0.75), crop + 255 * rng.uniform(-0.5, 0.5)
    return np.array([crop, crop[:, ::-1], *zooms, duller, brighter], np.float32).clip(0, 255) / 255


def fit(data: str, grey: bool, epochs: int, seed: int, report: Report) -> list[list[int]]:
    """For each of the file's trainings, the class that its network gives every crop."""
    keras.utils.set_random_seed(seed % 2**32)
    tf.config.experimental.enable_op_determinism()
    with np.load(data) as file:
        crops, labels, trainings = file["crops"], file["labels"], file["trainings"]
    rng, network, optimizer = np.random.default_rng(seed), build(1 if grey else 3), keras.optimizers.Adam()
    optimizer.build(network.trainable_variables)
    untouched = [variable.numpy() for variable in optimizer.variables]

    # One graph serves every training: tracing it again would take longer than the training does.
    @tf.function(reduce_retracing=True)
    def learn(pictures: Any, classes: Any, batches: Any) -> None:
        for batch in batches:
            with tf.GradientTape() as tape:
                logits = network(tf.gather(pictures, batch))
                losses = tf.nn.sparse_softmax_cross_entropy_with_logits(tf.gather(classes, batch), logits)
                loss = tf.reduce_mean(losses)
            optimizer.apply(tape.gradient(loss, network.trainable_variables))

    answers = []
    for number, among in enumerate(trainings):
        report("Training the paper's CNN", number, len(trainings))
        network.set_weights(build(1 if grey else 3).get_weights())
        optimizer.set_weights(untouched)
        variants = np.vstack([augmented(crop, rng) for crop in crops])
        pictures = tf.image.rgb_to_grayscale(variants) if grey else tf.constant(variants)
        # An epoch shows each crop once, as one of its variants.
        order = np.concatenate([rng.permutation(np.flatnonzero(among)) for _ in range(epochs)])
        order = VARIANTS * order + rng.integers(VARIANTS, size=len(order))
        learn(pictures, np.repeat(labels, VARIANTS), np.resize(order, (-(-len(order) // BATCH), BATCH)))
        answers.append(np.argmax(network(pictures[::VARIANTS]), 1).tolist())
    return answers

"""The training process's side of the smile experiment: the CNN of Baidachna et al., in Keras."""

import math
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from napari_dental.networks.worker import Report

BATCH = 32
CURVES = ("loss", "accuracy", "val_loss", "val_accuracy")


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


def sevenfold(pictures: Any) -> Any:
    """The paper's seven copies of each picture, as seven blocks in one batch.

    They are the picture itself, its mirror image, three zooms within 20%, one of less
    contrast and one of another brightness. Pictures run from 0 to 1.
    """
    number = len(pictures)

    def zoomed() -> Any:
        half = tf.random.uniform([number], 0.8, 1.2) / 2
        boxes = 0.5 + tf.stack([-half, -half, half, half], 1)
        return tf.image.crop_and_resize(pictures, boxes, tf.range(number), (28, 28))

    mean = tf.reduce_mean(pictures, (1, 2), keepdims=True)
    contrast = tf.random.uniform([number, 1, 1, 1], 0.25, 0.75)
    brightness = tf.random.uniform([number, 1, 1, 1], -0.5, 0.5)
    copies = [
        pictures,
        tf.image.flip_left_right(pictures),
        zoomed(),
        zoomed(),
        zoomed(),
        mean + contrast * (pictures - mean),
        pictures + brightness,
    ]
    return tf.clip_by_value(tf.concat(copies, 0), 0, 1)


def loss_and_accuracy(logits: Any, labels: Any) -> Any:
    losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits)
    right = tf.cast(tf.argmax(logits, 1) == labels, tf.float32)
    return tf.stack([tf.reduce_mean(losses), tf.reduce_mean(right)])


def fit(
    data: str, grey: bool, epochs: int, seed: int, report: Report
) -> list[dict[str, Any]]:
    """Train a new network for each of the file's trainings.

    Returns, for each, the class probabilities of its test crops and its curves by
    epoch. The test crops only draw the curves: every network trains to the last epoch.
    """
    keras.utils.set_random_seed(seed % 2**32)
    tf.config.experimental.enable_op_determinism()
    with np.load(data) as file:
        pictures = tf.constant(file["crops"] / 255, tf.float32)
        labels = file["labels"].astype(np.int64)
        trainings = file["trainings"]
        tests = file["tests"]
    if grey:
        pictures = tf.image.rgb_to_grayscale(pictures)
    channels = pictures.shape[-1]
    rng = np.random.default_rng(seed)
    network = build(channels)
    optimizer = keras.optimizers.Adam()
    optimizer.build(network.trainable_variables)
    untouched = [variable.numpy() for variable in optimizer.variables]

    picture_spec = tf.TensorSpec([None, 28, 28, channels])
    label_spec = tf.TensorSpec([None], tf.int64)
    batch_spec = tf.TensorSpec([None, BATCH], tf.int64)

    # One graph serves every training, as tracing it again is slow.
    @tf.function(input_signature=[picture_spec, label_spec, batch_spec])
    def learn_one_epoch(copies: Any, copy_labels: Any, batches: Any) -> Any:
        total = tf.zeros(2)
        for batch in batches:
            with tf.GradientTape() as tape:
                logits = network(tf.gather(copies, batch))
                figures = loss_and_accuracy(logits, tf.gather(copy_labels, batch))
                loss = figures[0]
            optimizer.apply(tape.gradient(loss, network.trainable_variables))
            total += figures
        return total / tf.cast(len(batches), tf.float32)

    @tf.function(input_signature=[picture_spec, label_spec])
    def judge(unseen: Any, unseen_labels: Any) -> Any:
        return loss_and_accuracy(network(unseen), unseen_labels)

    answers = []
    for number, (training, test) in enumerate(zip(trainings, tests, strict=True)):
        network.set_weights(build(channels).get_weights())
        optimizer.set_weights(untouched)
        copies = sevenfold(pictures[training])
        copy_labels = np.resize(labels[training], len(copies))
        batch_count = math.ceil(len(copies) / BATCH)
        unseen = pictures[test]
        history = []
        for epoch in range(epochs):
            done = number * epochs + epoch
            report("Training the paper's CNN", done, len(trainings) * epochs)
            batches = np.resize(rng.permutation(len(copies)), (batch_count, BATCH))
            in_training = learn_one_epoch(copies, copy_labels, batches)
            in_test = judge(unseen, labels[test])
            history.append(np.concatenate([in_training, in_test]))
        curves = dict(zip(CURVES, np.transpose(history).tolist(), strict=True))
        scores = tf.nn.softmax(network(unseen)).numpy().tolist()
        answers.append({"scores": scores, "curves": curves})
    return answers

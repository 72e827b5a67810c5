"""The part of the CNN comparison that runs in the training process."""

import math
import time
from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf
from keras import layers
from sklearn.utils.class_weight import compute_sample_weight

from napari_dental.errors import UserError
from napari_dental.networks.downloads import download
from napari_dental.networks.efficientnet import (
    IMAGENET_DEVIATION,
    IMAGENET_MEAN,
    Tensor,
)
from napari_dental.networks.googlenet import googlenet
from napari_dental.networks.tensorflow_setup import set_seed
from napari_dental.networks.worker import JobProgress

BATCH_SIZE = 32


class GradedPictures(NamedTuple):
    pixels: np.ndarray
    """RGB from 0 to 255, shaped (teeth, side, side, 3)."""
    grades: np.ndarray


def train(
    data: str,
    title: str,
    repository: str | None,
    class_count: int,
    epochs: int,
    rate: float,
    seed: int,
    report: JobProgress,
) -> dict[str, Any]:
    """Train on the file's training part, and score its validation and test parts.

    The network is the pretrained one in a Hugging Face `repository`, or else GoogLeNet.
    """
    set_seed(seed)
    tf.config.experimental.enable_op_determinism()
    training = _read_part(data, "training")
    validation = _read_part(data, "validation")
    test = _read_part(data, "test")
    network = _build(repository, training.pixels.shape[1], class_count)
    network.compile(
        optimizer=keras.optimizers.Adam(rate),
        loss="sparse_categorical_crossentropy",
        metrics=["accuracy"],
    )
    total_steps = epochs * math.ceil(len(training.grades) / BATCH_SIZE)

    def report_step(batch: int, logs: object) -> None:
        report(title, int(network.optimizer.iterations), total_steps)

    began = time.process_time()
    curves = network.fit(
        training.pixels,
        training.grades,
        batch_size=BATCH_SIZE,
        epochs=epochs,
        verbose=0,
        callbacks=[keras.callbacks.LambdaCallback(on_train_batch_end=report_step)],
        validation_data=(validation.pixels, validation.grades),
        sample_weight=compute_sample_weight("balanced", training.grades),
    ).history
    cpu_seconds = time.process_time() - began
    if not np.isfinite(list(curves.values())).all():
        raise UserError(
            f"{title} did not converge at a learning rate of {rate:g}; "
            "choose a lower one."
        )
    return {
        "curves": curves,
        "cpu_seconds": cpu_seconds,
        "validation_scores": network.predict(validation.pixels, verbose=0).tolist(),
        "test_scores": network.predict(test.pixels, verbose=0).tolist(),
    }


def _read_part(data: str, part: str) -> GradedPictures:
    with np.load(data) as file:
        in_part = file["parts"] == part
        return GradedPictures(file["pixels"][in_part], file["grades"][in_part])


def _build(repository: str | None, side: int, class_count: int) -> keras.Model:
    photo = keras.Input((side, side, 3))
    standardised = layers.Normalization(
        mean=IMAGENET_MEAN.tolist(), variance=np.square(IMAGENET_DEVIATION)
    )(photo)
    if repository is None:
        maps = googlenet(standardised)
    else:
        maps = _pretrained_backbone(repository, standardised)
    means = layers.GlobalAveragePooling2D()(maps)
    probabilities = layers.Dense(class_count, activation="softmax")(means)
    return keras.Model(photo, probabilities)


def _pretrained_backbone(repository: str, photo: Tensor) -> Tensor:
    # KerasHub would fetch these itself, but this way a failure gets a plain message.
    download(repository, "config.json")
    download(repository, "model.safetensors")
    from keras_hub.models import Backbone

    return Backbone.from_preset(f"hf://{repository}")(photo)

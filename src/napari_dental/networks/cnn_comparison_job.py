"""The training process's side of the CNN comparison: the three networks, in Keras."""

import time
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from napari_dental.errors import UserError
from napari_dental.networks.worker import Report, download

BATCH = 32
# Szegedy et al. (2015), table 1: the filters of each branch of each inception module, stage by stage.
INCEPTIONS = (
    ((64, 96, 128, 16, 32, 32), (128, 128, 192, 32, 96, 64)),
    (
        (192, 96, 208, 16, 48, 64),
        (160, 112, 224, 24, 64, 64),
        (128, 128, 256, 24, 64, 64),
        (112, 144, 288, 32, 64, 64),
        (256, 160, 320, 32, 128, 128),
    ),
    ((256, 160, 320, 32, 128, 128), (384, 192, 384, 48, 128, 128)),
)


def _googlenet(x: Any) -> Any:
    """With batch normalisation in place of the auxiliary heads, so that it can learn from scratch."""

    def conv(x: Any, filters: int, kernel: int = 1, stride: int = 1) -> Any:
        x = layers.Conv2D(filters, kernel, stride, "same", use_bias=False)(x)
        return layers.ReLU()(layers.BatchNormalization(momentum=0.9)(x))

    x = conv(conv(layers.MaxPool2D(3, 2, "same")(conv(x, 64, 7, 2)), 64), 192, 3)
    for stage in INCEPTIONS:
        x = layers.MaxPool2D(3, 2, "same")(x)
        for single, before_three, three, before_five, five, pooled in stage:
            branches = [
                conv(x, single),
                conv(conv(x, before_three), three, 3),
                conv(conv(x, before_five), five, 5),
                conv(layers.MaxPool2D(3, 1, "same")(x), pooled),
            ]
            x = layers.Concatenate()(branches)
    return x


def _build(weights: str | None, side: int, classes: int) -> keras.Model:
    photo = keras.Input((side, side, 3))
    x = layers.Normalization(
        mean=[123.7, 116.3, 103.5], variance=np.square([58.4, 57.1, 57.4])
    )(photo)
    if weights:
        for name in ("config.json", "model.safetensors"):
            download(weights, name)
        from keras_hub.models import Backbone

        x = Backbone.from_preset(f"hf://{weights}")(x)
    else:
        x = _googlenet(x)
    return keras.Model(
        photo, layers.Dense(classes, "softmax")(layers.GlobalAveragePooling2D()(x))
    )


def fit(
    data: str,
    title: str,
    weights: str | None,
    classes: int,
    epochs: int,
    rate: float,
    seed: int,
    report: Report,
) -> dict[str, Any]:
    """Train on the file's training part, and score its other two. Without `weights` it is GoogLeNet."""
    keras.utils.set_random_seed(seed % 2**32)
    tf.config.experimental.enable_op_determinism()
    with np.load(data) as file:
        parts = [file["part"] == part for part in ("training", "validation", "test")]
        (x, y), validation, test = (
            (file["pixels"][rows], file["grades"][rows]) for rows in parts
        )
    network, steps = _build(weights, x.shape[1], classes), -(-len(y) // BATCH)
    network.compile(
        keras.optimizers.Adam(rate),
        "sparse_categorical_crossentropy",
        metrics=["accuracy"],
    )
    counter = keras.callbacks.LambdaCallback(
        on_train_batch_end=lambda batch, logs: report(
            title, int(network.optimizer.iterations), epochs * steps
        )
    )
    balance = len(y) / (len(set(y)) * np.bincount(y)[y])
    began = time.process_time()
    history = network.fit(
        x,
        y,
        BATCH,
        epochs,
        verbose=0,
        callbacks=[counter],
        validation_data=validation,
        sample_weight=balance,
    ).history
    seconds = time.process_time() - began
    if not np.isfinite(list(history.values())).all():
        raise UserError(
            f"{title} did not converge at a learning rate of {rate:g}; choose a lower one."
        )
    scores = [
        network.predict(part[0], verbose=0).tolist() for part in (validation, test)
    ]
    return {"curves": history, "cpu_seconds": seconds, "scores": scores}

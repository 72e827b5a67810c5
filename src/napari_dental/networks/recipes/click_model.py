"""The job that makes the click-to-outline model. It starts from ImageNet, never from the detector."""

from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers, ops
from numpy.random import Generator

from napari_dental.caries.clicks import FAR, SIDE
from napari_dental.networks.augmentation.click_views import ClickViews
from napari_dental.networks.augmentation.scenes import training_scenes
from napari_dental.networks.finder_net import fresh, from_imagenet
from napari_dental.networks.trainer import Phase, Trainer
from napari_dental.networks.worker import Report

PHASES = [
    Phase(steps, first, last, side=SIDE, close_ups=10, frames=3)
    for steps, first, last in (
        (150, 1e-4, 3e-3),
        (2850, 3e-3, 3e-3),
        (3000, 3e-3, 5e-5),
    )
]
SEED = 1


def _decoder(encoder: keras.Model) -> keras.Model:
    """The clicks enter here alone, so that training can try several rounds of them on one encoding."""
    photo, prompts = keras.Input((SIDE, SIDE, 3)), keras.Input((SIDE, SIDE, 3))
    skips = [keras.Input(output.shape[1:]) for output in encoder.outputs]

    distances, colours = prompts[..., :2], photo / 64
    near = ops.exp(-ops.square(distances) / 18)
    clicked = ops.sum(colours * near[..., :1], (1, 2), True) / (
        ops.sum(near[..., :1], (1, 2), True) + 1e-3
    )
    hints = ops.concatenate(
        [3 * near, 2 * ops.exp(-distances / 16), prompts[..., 2:], colours - clicked],
        -1,
    )
    at_4 = ops.relu(fresh(hints, "hints_4", 40, 4, 4))
    at_8 = ops.relu(fresh(at_4, "hints_8", 56, 2, 2))
    at_16 = ops.relu(fresh(at_8, "hints_16", 80, 2, 2))

    x = ops.relu(fresh(ops.relu(at_16 + skips[2]), "16", 80, 3))
    x = ops.relu(fresh(x, "16_wide", 56, 3, gain=1))
    x = ops.relu(
        fresh(ops.relu(layers.UpSampling2D()(x) + at_8 + skips[1]), "8", 40, 3, gain=1)
    )
    x = ops.relu(
        fresh(ops.relu(layers.UpSampling2D()(x) + at_4 + skips[0]), "4", 40, 3, gain=1)
    )
    cells = ops.reshape(fresh(x, "out", 16, gain=0.1), (-1, SIDE // 4, SIDE // 4, 4, 4))
    logits = ops.reshape(ops.transpose(cells, (0, 1, 3, 2, 4)), (-1, SIDE, SIDE))
    return keras.Model([photo, prompts, *skips], logits, name="decoder")


def build() -> keras.Model:
    """From a photo and its prompts, as `caries.clicks` makes them, to the logits of the region."""
    pretrained = from_imagenet()

    def skip(name: str, channels: int, stride: int = 1) -> Any:
        stage = pretrained.get_layer(f"head_{name}_skip").input
        return fresh(stage, f"{name}_skip_", channels, stride, stride, gain=0.03)

    skips = [skip("4", 40) + skip("2", 40, 2), skip("8", 56), skip("16", 80)]
    encoder = keras.Model(pretrained.input, skips, name="encoder")
    photo, prompts = (
        keras.Input((SIDE, SIDE, 3), name="photo"),
        keras.Input((SIDE, SIDE, 3), name="prompts"),
    )
    return keras.Model(
        [photo, prompts], _decoder(encoder)([photo, prompts, *encoder(photo)])
    )


def _distance_to(points: tf.Tensor) -> tf.Tensor:
    grid = np.indices((SIDE, SIDE), np.float32)
    return tf.sqrt(
        tf.square(grid[0] - points[:, :1, None])
        + tf.square(grid[1] - points[:, 1:, None])
    )


def _correct(
    found: tf.Tensor, wanted: tf.Tensor, inside: tf.Tensor, outside: tf.Tensor
) -> tuple[Any, Any]:
    """The distance maps after one more click, near the middle of the worst error."""
    error = wanted - tf.cast(found > 0, tf.float32)
    depth = (
        tf.nn.avg_pool2d(
            tf.nn.avg_pool2d(error[..., None], 5, 1, "SAME"), 5, 1, "SAME"
        )[..., 0]
        * error
    )
    place = tf.argmax(
        tf.reshape(
            depth * tf.random.uniform(tf.shape(depth), 0.9, 1), (-1, SIDE * SIDE)
        ),
        1,
    )
    kind = tf.gather(tf.reshape(error, (-1, SIDE * SIDE)), place, batch_dims=1)[
        :, None, None
    ]
    distance = _distance_to(
        tf.cast(tf.stack([place // SIDE, place % SIDE], 1), tf.float32)
    )
    return (
        tf.where(kind > 0, tf.minimum(inside, distance), inside),
        tf.where(kind < 0, tf.minimum(outside, distance), outside),
    )


class ClickTrainer(Trainer[ClickViews]):
    def draw(self, rng: Generator, phase: Phase) -> tuple[Any, Any]:
        return self.views.lesions(rng, phase.close_ups), self.views.whole_teeth(
            rng, phase.frames
        )

    def loss(self, close_ups: Any, frames: Any) -> tf.Tensor:
        """Over three rounds of clicks, each of which corrects the round before."""
        photos, wanted, first = (
            tf.concat(pair, 0) for pair in zip(close_ups, frames, strict=True)
        )
        whole_tooth = tf.concat(
            [tf.zeros_like(close_ups[1]), tf.ones_like(frames[1])], 0
        )
        skips = self.network.get_layer("encoder")(photos, training=True)
        inside, outside, total = _distance_to(first), tf.fill(wanted.shape, FAR), 0.0
        for _ in range(3):
            prompts = tf.stack([inside, outside, whole_tooth], -1)
            logits = self.network.get_layer("decoder")([photos, prompts, *skips])
            found, at_clicks = (
                tf.sigmoid(logits),
                1 + 5 * tf.exp(-tf.minimum(inside, outside) / 4),
            )
            dice = (2 * tf.reduce_sum(found * wanted, (1, 2)) + 5) / (
                tf.reduce_sum(found + wanted, (1, 2)) + 5
            )
            pixels = at_clicks * tf.nn.sigmoid_cross_entropy_with_logits(wanted, logits)
            total += (1 - tf.reduce_mean(dice) + tf.reduce_mean(pixels)) / 3
            inside, outside = _correct(logits, wanted, inside, outside)
        return total


def train(data: str, out: str, report: Report) -> None:
    """Write clicks.onnx into `out`, going on from the checkpoint there, if any."""
    keras.utils.set_random_seed(SEED)
    trainer = ClickTrainer(
        build(), ClickViews(training_scenes(Path(data, "dentalai"))), SEED
    )
    trainer.run_in(folder := Path(out), PHASES, report)
    network = trainer.settle()
    network(
        [np.zeros((1, SIDE, SIDE, 3), np.float32)] * 2
    )  # Keras exports only a model that has been called
    network.export(str(folder / "clicks.onnx"), format="onnx", verbose=False)

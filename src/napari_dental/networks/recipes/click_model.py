"""The job that trains the shipped click-to-outline model.

It starts from ImageNet's weights, never from the detector's.
"""

from pathlib import Path

import numpy as np
import tensorflow as tf
from numpy.random import Generator

from napari_dental.caries.clicks import NO_CLICK_DISTANCE, SIDE
from napari_dental.networks import click_net
from napari_dental.networks.augmentation.click_views import ClickView, ClickViews
from napari_dental.networks.finder_net import from_imagenet
from napari_dental.networks.losses import cross_entropy, dice_loss, full_size_maps
from napari_dental.networks.recipes.training_data import training_scenes
from napari_dental.networks.tensorflow_setup import set_seed
from napari_dental.networks.trainer import Phase, Trainer
from napari_dental.networks.worker import JobProgress
from napari_dental.study.storage.records import write_file

# Here the close-ups are of lesions, and the frames of whole teeth.
PHASES = [
    Phase(150, rates=(1e-4, 3e-3), side=SIDE, close_ups=10, frames=3),
    Phase(2850, rates=(3e-3, 3e-3), side=SIDE, close_ups=10, frames=3),
    Phase(3000, rates=(3e-3, 5e-5), side=SIDE, close_ups=10, frames=3),
]
SEED = 1
CLICK_ROUNDS = 3
# An error at a click counts for more, so that the outline obeys it.
EXTRA_WEIGHT_AT_CLICK = 5
EXTRA_WEIGHT_REACH = 4  # pixels


class ClickTrainer(Trainer[ClickViews]):
    def draw_batches(self, rng: Generator, phase: Phase) -> tuple[ClickView, ClickView]:
        lesions = self.views.lesions(rng, phase.close_ups)
        teeth = self.views.whole_teeth(rng, phase.frames)
        return lesions, teeth

    def loss(self, lesions: ClickView, teeth: ClickView) -> tf.Tensor:
        """The mean over rounds of clicks, each of which corrects the round before."""
        photos = tf.concat([lesions.photo, teeth.photo], axis=0)
        regions = tf.concat([lesions.region, teeth.region], axis=0)
        first_clicks = tf.concat([lesions.click, teeth.click], axis=0)
        whole_tooth = tf.concat(
            [tf.zeros_like(lesions.region), tf.ones_like(teeth.region)], axis=0
        )
        skips = self.network.get_layer("encoder")(photos, training=True)
        decoder = self.network.get_layer("decoder")

        # Each pixel's distance to the nearest click inside and outside the region.
        to_inside = _distances_to(first_clicks)
        to_outside = tf.fill(regions.shape, NO_CLICK_DISTANCE)
        mean_loss = 0.0
        for _ in range(CLICK_ROUNDS):
            prompts = tf.stack([to_inside, to_outside, whole_tooth], axis=-1)
            hints = click_net.click_hints(photos, prompts)
            (logits,) = full_size_maps(decoder([hints, *skips]))
            to_any_click = tf.minimum(to_inside, to_outside)
            mean_loss += _round_loss(logits, regions, to_any_click) / CLICK_ROUNDS
            to_inside, to_outside = _add_click(logits, regions, to_inside, to_outside)
        return mean_loss


def _round_loss(
    logits: tf.Tensor, regions: tf.Tensor, to_any_click: tf.Tensor
) -> tf.Tensor:
    weights = 1 + EXTRA_WEIGHT_AT_CLICK * tf.exp(-to_any_click / EXTRA_WEIGHT_REACH)
    pixel_loss = tf.reduce_mean(weights * cross_entropy(regions, logits))
    return tf.reduce_mean(dice_loss(logits, regions)) + pixel_loss


def _add_click(
    logits: tf.Tensor, regions: tf.Tensor, to_inside: tf.Tensor, to_outside: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    """The two distance maps after one more click, deep in the worst error."""
    # An error is 1 where the region was missed, and -1 where too much was found.
    errors = regions - tf.cast(logits > 0, tf.float32)
    depths = _box_blur(_box_blur(errors)) * errors
    jitter = tf.random.uniform(tf.shape(depths), 0.9, 1)
    deepest = tf.argmax(tf.reshape(depths * jitter, (-1, SIDE * SIDE)), axis=1)
    clicks = tf.stack([deepest // SIDE, deepest % SIDE], axis=1)

    error_at_click = tf.gather_nd(errors, clicks, batch_dims=1)[:, None, None]
    to_click = _distances_to(tf.cast(clicks, tf.float32))
    return (
        tf.where(error_at_click > 0, tf.minimum(to_inside, to_click), to_inside),
        tf.where(error_at_click < 0, tf.minimum(to_outside, to_click), to_outside),
    )


def _box_blur(maps: tf.Tensor) -> tf.Tensor:
    blurred = tf.nn.avg_pool2d(maps[..., None], ksize=5, strides=1, padding="SAME")
    return blurred[..., 0]


def _distances_to(clicks: tf.Tensor) -> tf.Tensor:
    """From one (row, column) for each view, to maps shaped (views, SIDE, SIDE)."""
    rows, columns = np.indices((SIDE, SIDE), np.float32)
    down = rows - clicks[:, 0, None, None]
    across = columns - clicks[:, 1, None, None]
    return tf.sqrt(tf.square(down) + tf.square(across))


def train(data: str, out: str, report: JobProgress) -> None:
    """Write clicks.onnx into `out`, resuming any checkpoint there."""
    set_seed(SEED)
    folder = Path(out)
    network = click_net.build(from_imagenet())
    views = ClickViews(training_scenes(Path(data, "dentalai")))
    trainer = ClickTrainer(network, views, SEED)
    trainer.run_with_checkpoints(folder, PHASES, report)
    model = click_net.clicks_to_onnx(trainer.finish())
    write_file(folder, folder / "clicks.onnx", model.SerializeToString())

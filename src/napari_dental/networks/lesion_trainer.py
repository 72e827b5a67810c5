"""The lesion network's loss, shared by training from ImageNet and by fine-tuning."""

from typing import Any

import tensorflow as tf
from numpy.random import Generator

from napari_dental.networks.augmentation.lesion_views import LesionViews
from napari_dental.networks.trainer import Phase, Trainer, class_loss


class LesionTrainer(Trainer[LesionViews]):
    def draw(self, rng: Generator, phase: Phase) -> tuple[Any, Any]:
        first, second = (
            self.views.batch(rng, phase.close_ups // 2, phase.side) for _ in range(2)
        )
        return first, second

    def loss(self, first: Any, second: Any) -> tf.Tensor:
        return (self._loss(*first) + self._loss(*second)) / 2

    def _loss(
        self, photos: tf.Tensor, targets: tf.Tensor, classes: tf.Tensor
    ) -> tf.Tensor:
        maps, votes, _ = self.network(photos, training=True)
        logits, cavitation = tf.unstack(tf.nn.depth_to_space(maps, 4), axis=-1)
        lesion, cavitated, graded = tf.unstack(targets, axis=-1)
        found, entropy = tf.sigmoid(logits), tf.nn.sigmoid_cross_entropy_with_logits

        def total(values: tf.Tensor) -> tf.Tensor:
            return tf.reduce_sum(values, (1, 2))

        # Dice counts on carious teeth alone: it is the class head that decides whether there is a lesion.
        dice = (2 * total(found * lesion) + 3) / (total(found**2 + lesion**2) + 3)
        grading = total(graded * entropy(cavitated / (lesion + 1e-4), cavitation)) / (
            total(graded) + 50
        )
        return (
            tf.reduce_mean(entropy(lesion, logits))
            + tf.reduce_mean(1.5 * (1 - classes[:, 0]) * (1 - dice) + 0.05 * grading)
            + 0.4 * class_loss(votes[:, 0, 0], classes)
        )

"""The lesion network's loss, shared by training from ImageNet and by fine-tuning."""

import tensorflow as tf

from napari_dental.networks.augmentation.lesion_views import LesionBatch, LesionViews
from napari_dental.networks.losses import (
    EACH_VIEW,
    class_loss,
    cross_entropy,
    full_size_maps,
    is_carious,
    mean_over_graded,
)
from napari_dental.networks.tooth_trainer import ToothTrainer

DICE_WEIGHT = 1.5
CAVITATION_WEIGHT = 0.05
CLASS_WEIGHT = 0.4
DICE_SMOOTHING = 3  # pixels
EPSILON = 1e-4


class LesionTrainer(ToothTrainer[LesionViews]):
    def batch_loss(self, batch: LesionBatch) -> tf.Tensor:
        cells, class_logits, _ = self.network(batch.photos, training=True)
        lesion_logits, cavitation_logits = full_size_maps(cells)
        lesion, cavitated, graded = tf.unstack(batch.targets, axis=-1)

        pixel_loss = tf.reduce_mean(cross_entropy(lesion, lesion_logits))
        dice_losses = 1 - _squared_dice(tf.sigmoid(lesion_logits), lesion)
        cavitated_share = cavitated / (lesion + EPSILON)
        cavitation_losses = mean_over_graded(
            cross_entropy(cavitated_share, cavitation_logits), graded
        )
        view_losses = (
            DICE_WEIGHT * is_carious(batch.possible_classes) * dice_losses
            + CAVITATION_WEIGHT * cavitation_losses
        )
        tooth_class_loss = class_loss(class_logits[:, 0, 0], batch.possible_classes)
        return (
            pixel_loss + tf.reduce_mean(view_losses) + CLASS_WEIGHT * tooth_class_loss
        )


def _squared_dice(found: tf.Tensor, truth: tf.Tensor) -> tf.Tensor:
    """Each view's soft Dice, in the form that reaches 1 for soft-edged maps too."""
    overlap = tf.reduce_sum(found * truth, EACH_VIEW)
    total = tf.reduce_sum(found**2 + truth**2, EACH_VIEW)
    return (2 * overlap + DICE_SMOOTHING) / (total + DICE_SMOOTHING)

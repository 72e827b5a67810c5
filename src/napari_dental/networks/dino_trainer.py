"""The loss that teaches DINOv2 about lesions."""

import tensorflow as tf

from napari_dental.networks.augmentation.encoder_views import EncoderBatch, EncoderViews
from napari_dental.networks.dino import CELL
from napari_dental.networks.losses import (
    EACH_VIEW,
    class_loss,
    cross_entropy,
    dice_loss,
    is_carious,
    mean_over_graded,
)
from napari_dental.networks.tooth_trainer import ToothTrainer

PIXEL_WEIGHT = 2
CAVITATION_WEIGHT = 0.2
CLASS_WEIGHT = 0.7
EPSILON = 1e-4


class DinoTrainer(ToothTrainer[EncoderViews]):
    def batch_loss(self, batch: EncoderBatch) -> tf.Tensor:
        lesion_logits, cavitation_logits, patch_logits = self.network(batch.photos)
        _, lesion, cavitated = tf.unstack(batch.targets, axis=-1)

        pixel_loss = tf.reduce_mean(cross_entropy(lesion, lesion_logits))
        cavitated_share = cavitated / (lesion + EPSILON)
        cavitation_losses = mean_over_graded(
            cross_entropy(cavitated_share, cavitation_logits), lesion
        )
        view_losses = (
            is_carious(batch.possible_classes) * dice_loss(lesion_logits, lesion)
            + CAVITATION_WEIGHT * cavitation_losses
        )

        # A tooth's class is its patches' mean, as the grader pools its features.
        cover = tf.nn.avg_pool2d(batch.targets[..., :1], CELL, CELL, "VALID")
        area = tf.reduce_sum(cover, EACH_VIEW) + EPSILON
        class_logits = tf.reduce_sum(cover * patch_logits, EACH_VIEW) / area
        return (
            PIXEL_WEIGHT * pixel_loss
            + tf.reduce_mean(view_losses)
            + CLASS_WEIGHT * class_loss(class_logits, batch.possible_classes)
        )

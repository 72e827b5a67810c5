"""The parts that the networks' losses share. Maps are shaped (views, rows, columns)."""

import tensorflow as tf

from napari_dental.networks.efficientnet import CELL_SIDE

EACH_VIEW = (1, 2)
WHOLE_BATCH = (0, 1, 2)
LABEL_SMOOTHING = 0.06
IMPOSSIBLE = 1e4
"""Taken from a log probability, it leaves a probability of nothing."""
GRADING_SMOOTHING = 50
"""In pixels, so that a tiny lesion's grade counts for little."""

cross_entropy = tf.nn.sigmoid_cross_entropy_with_logits
"""For each pixel, from the truth and the logits."""


def full_size_maps(cells: tf.Tensor) -> list[tf.Tensor]:
    """A network's cells of 4x4 pixels, as one map for each thing that it predicts."""
    return tf.unstack(tf.nn.depth_to_space(cells, CELL_SIDE), axis=-1)


def dice_loss(
    logits: tf.Tensor, truth: tf.Tensor, axes: tuple[int, ...] = EACH_VIEW
) -> tf.Tensor:
    """One minus a soft Dice coefficient, which is smoothed so that empty maps agree."""
    smoothing = 5  # pixels
    found = tf.sigmoid(logits)
    overlap = tf.reduce_sum(found * truth, axes)
    total = tf.reduce_sum(found + truth, axes)
    return 1 - (2 * overlap + smoothing) / (total + smoothing)


def mean_over_graded(pixel_losses: tf.Tensor, graded: tf.Tensor) -> tf.Tensor:
    """For each view, the mean loss within the lesions whose grade is known."""
    total = tf.reduce_sum(graded * pixel_losses, EACH_VIEW)
    return total / (tf.reduce_sum(graded, EACH_VIEW) + GRADING_SMOOTHING)


def is_carious(possible_classes: tf.Tensor) -> tf.Tensor:
    """For each view, 1 unless its tooth is sound.

    The lesions' Dice counts on carious teeth alone, as it is the class that decides
    whether there is a lesion.
    """
    return 1 - possible_classes[:, 0]


def class_loss(logits: tf.Tensor, possible_classes: tf.Tensor) -> tf.Tensor:
    """Smoothed cross-entropy, where any class that a tooth may have counts as right."""
    log_chances = tf.nn.log_softmax(logits)
    only_possible = log_chances - IMPOSSIBLE * (1 - possible_classes)
    right = tf.reduce_logsumexp(only_possible, axis=1)
    uniform = tf.reduce_mean(log_chances, axis=1)
    return -tf.reduce_mean((1 - LABEL_SMOOTHING) * right + LABEL_SMOOTHING * uniform)

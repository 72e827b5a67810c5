"""TensorFlow's settings, which a job chooses before it builds a network."""

import os

import keras
import tensorflow as tf


def share_cores() -> None:
    """Give a step's two batches half the cores each.

    That is quicker than sharing every operation among them all.
    """
    cores = os.cpu_count() or 1
    tf.config.threading.set_inter_op_parallelism_threads(2)
    tf.config.threading.set_intra_op_parallelism_threads(max(cores // 2, 1))


def set_seed(seed: int) -> None:
    """Seed Keras, which takes only 32 bits, with a seed of any size."""
    keras.utils.set_random_seed(seed % 2**32)

"""The Keras network that outlines and grades the lesions of one tooth, seen alone."""

from collections.abc import Sequence
from functools import partial

import keras
from keras import layers

from napari_dental.networks.efficientnet import (
    CELL_SIDE,
    CLASS_COUNT,
    Tensor,
    convolve,
    encode,
    relu_of_sum,
)

FEATURE_COUNT = 64
DROPOUT = 0.2
STARTING_LOGITS = [-2.5, 0]
"""Of lesion, which is rare, and of cavitation."""


def build(*, batch_norm: bool = False) -> keras.Model:
    """An untrained network. It takes photos whose sides are multiples of 16.

    Its outputs are the logits of lesion and of cavitation, in cells of 4x4 pixels; the
    logits of the tooth's class; and the features from which those are read.
    """
    conv = partial(convolve, batch_norm=batch_norm)
    photo = keras.Input((None, None, 3), name="photo")
    encoded = encode(photo, stage_count=5, batch_norm=batch_norm, dropout=DROPOUT)

    widened = layers.ReLU()(conv(encoded[16], "decoder_whole", 192))
    means = layers.GlobalAveragePooling2D(keepdims=True)(widened)
    context = layers.Conv2D(96, 1, name="decoder_context")(means)
    x = layers.ReLU()(conv(encoded[16], "decoder_16", 96, kernel=3))
    x = layers.Add()([x, context])
    x = _decoder_level(x, encoded[8], "decoder_8", 64, batch_norm)
    details = [
        conv(encoded[2], "decoder_2_skip", 40, kernel=2, stride=2),
        conv(encoded[1], "decoder_1_skip", 40, kernel=4, stride=4),
    ]
    x = _decoder_level(x, encoded[4], "decoder_4", 40, batch_norm, details)

    biases = STARTING_LOGITS * CELL_SIDE**2
    maps = layers.Conv2D(
        len(biases),
        1,
        bias_initializer=keras.initializers.Constant(biases),
        name="decoder_maps",
    )(x)

    # The mean sees a large cavity, and the maximum a single pit.
    peaks = layers.GlobalMaxPooling2D(keepdims=True)(x)
    pooled = layers.Concatenate()([means, peaks])
    pooled = layers.Dropout(DROPOUT)(pooled)
    features = layers.Conv2D(
        FEATURE_COUNT, 1, activation="silu", name="decoder_features"
    )(pooled)
    classes = layers.Conv2D(CLASS_COUNT, 1, name="decoder_classes")(features)
    return keras.Model(photo, [maps, classes, features])


def _decoder_level(
    coarse: Tensor,
    skip: Tensor,
    name: str,
    channels: int,
    batch_norm: bool,
    details: Sequence[Tensor] = (),
) -> Tensor:
    """Double the coarse map's size, and join it to the encoder's map of that size."""
    coarse = convolve(coarse, f"{name}_up", channels, batch_norm=batch_norm)
    skip = convolve(skip, f"{name}_skip", channels, batch_norm=batch_norm)
    joined = relu_of_sum(layers.UpSampling2D()(coarse), skip, *details)
    mixed = convolve(joined, name, channels, kernel=3, batch_norm=batch_norm)
    return layers.ReLU()(mixed)

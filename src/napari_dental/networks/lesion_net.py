"""The Keras network that outlines and grades the lesions of one tooth, seen alone on a dark ground."""

from typing import Any

import keras
from keras import layers

from napari_dental.networks.efficientnet import convolve, encode

EMBEDDING = 64


def build(*, live: bool = False) -> keras.Model:
    """An untrained network. It takes photos whose sides are multiples of 16.

    Its outputs are the logits of lesion and of cavitation at a quarter size, 16 pixels to a cell; the
    logits of the tooth's class; and the features from which they are read.
    """
    photo = keras.Input((None, None, 3), name="photo")
    at_1, at_2, at_4, at_8, _, at_16 = encode(photo, 5, live=live, drop=0.2)

    def conv(x: Any, name: str, channels: int, kernel: int = 1, stride: int = 1) -> Any:
        return convolve(x, f"decoder_{name}", channels, kernel, stride, None, live)

    def merge(x: Any, skip: Any, name: str, channels: int, *more: Any) -> Any:
        x = layers.UpSampling2D()(conv(x, f"{name}_up", channels))
        x = layers.ReLU()(
            layers.Add()([x, conv(skip, f"{name}_skip", channels), *more])
        )
        return layers.ReLU()(conv(x, name, channels, 3))

    whole = layers.GlobalAveragePooling2D(keepdims=True)(
        layers.ReLU()(conv(at_16, "whole", 192))
    )
    context = layers.Conv2D(96, 1, name="decoder_context")(whole)
    x = layers.Add()([layers.ReLU()(conv(at_16, "16", 96, 3)), context])
    x = merge(x, at_8, "8", 64)
    x = merge(
        x, at_4, "4", 40, conv(at_2, "2_skip", 40, 2, 2), conv(at_1, "1_skip", 40, 4, 4)
    )
    rare = keras.initializers.Constant([-2.5, 0] * 16)
    maps = layers.Conv2D(32, 1, bias_initializer=rare, name="decoder_maps")(x)
    # The mean sees a large cavity, and the maximum a single pit.
    pooled = layers.Dropout(0.2)(
        layers.Concatenate()([whole, layers.GlobalMaxPooling2D(keepdims=True)(x)])
    )
    features = layers.Conv2D(EMBEDDING, 1, activation="silu", name="decoder_features")(
        pooled
    )
    return keras.Model(
        photo, [maps, layers.Conv2D(3, 1, name="decoder_classes")(features), features]
    )

"""The Keras network that finds teeth: a U-Net shaped to train quickly without a GPU.

Batch normalisation is folded into the convolutions, and the decoder stops at a quarter of the input's size
and predicts 4x4 pixels at once. Both avoid the large tensors whose traffic, not arithmetic, limits a CPU.
"""

from typing import Any

import keras
from keras import layers

from napari_dental.networks.efficientnet import IMAGENET, encode, load, pretrained

MAPS = 4  # tooth, its core, lesion, cavitation


def fresh(
    x: Any, name: str, channels: int, kernel: int = 1, stride: int = 1, gain: float = 2
) -> Any:
    """A convolution with no normalisation, which starts from random weights."""
    start = keras.initializers.VarianceScaling(gain)
    return layers.Conv2D(
        channels, kernel, stride, "same", kernel_initializer=start, name=f"head_{name}"
    )(x)


def from_imagenet() -> keras.Model:
    """A network whose decoder is untrained. It takes photos whose sides are multiples of 32.

    Its outputs are the logits of the four maps at a quarter size, 16 pixels to a cell, and at a sixteenth
    the logits of the class of the tooth in each cell, and the features from which they are read. Its
    lesions and classes are a second opinion beside the lesion network's.
    """
    photo = keras.Input((None, None, 3), name="photo")
    _, at_2, at_4, at_8, _, at_16, at_32 = encode(photo, 6)

    def merge(x: Any, skip: Any, name: str, channels: int, *more: Any) -> Any:
        # The encoder's activations are several times larger than a fresh layer expects, hence the low gain.
        x = layers.UpSampling2D()(fresh(x, f"{name}_up", channels, gain=0.03))
        x = layers.ReLU()(
            layers.Add()([x, fresh(skip, f"{name}_skip", channels, gain=0.03), *more])
        )
        return layers.ReLU()(fresh(x, name, channels, 3))

    x = merge(at_32, at_16, "16", 96)
    features = layers.ReLU()(fresh(x, "features", 48))
    x = merge(x, at_8, "8", 64)
    x = merge(x, at_4, "4", 48, fresh(at_2, "2_skip", 48, 2, 2, gain=0.03))
    outputs = [
        fresh(x, "maps", 16 * MAPS, gain=0.1),
        fresh(features, "classes", 3, gain=0.1),
        features,
    ]
    return load(keras.Model(photo, outputs), pretrained(IMAGENET))

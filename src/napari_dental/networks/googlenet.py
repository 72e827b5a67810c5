"""GoogLeNet (Szegedy et al. 2015), in Keras.

It has batch normalisation in place of the auxiliary heads, so that it can learn from
scratch.
"""

from typing import NamedTuple

from keras import layers

from napari_dental.networks.efficientnet import Tensor


class Inception(NamedTuple):
    """The numbers of filters in one inception module: a row of the paper's table 1."""

    one_by_one: int
    before_three: int
    three_by_three: int
    before_five: int
    five_by_five: int
    after_pooling: int


STAGES = (
    (Inception(64, 96, 128, 16, 32, 32), Inception(128, 128, 192, 32, 96, 64)),
    (
        Inception(192, 96, 208, 16, 48, 64),
        Inception(160, 112, 224, 24, 64, 64),
        Inception(128, 128, 256, 24, 64, 64),
        Inception(112, 144, 288, 32, 64, 64),
        Inception(256, 160, 320, 32, 128, 128),
    ),
    (Inception(256, 160, 320, 32, 128, 128), Inception(384, 192, 384, 48, 128, 128)),
)


def googlenet(photo: Tensor) -> Tensor:
    """From a standardised photo to the last inception module's maps."""
    x = _convolve(photo, 64, kernel=7, stride=2)
    x = _pool(x, stride=2)
    x = _convolve(x, 64)
    x = _convolve(x, 192, kernel=3)
    for stage in STAGES:
        x = _pool(x, stride=2)
        for filters in stage:
            x = _inception_module(x, filters)
    return x


def _inception_module(x: Tensor, filters: Inception) -> Tensor:
    one = _convolve(x, filters.one_by_one)
    three = _convolve(x, filters.before_three)
    three = _convolve(three, filters.three_by_three, kernel=3)
    five = _convolve(x, filters.before_five)
    five = _convolve(five, filters.five_by_five, kernel=5)
    pooled = _convolve(_pool(x, stride=1), filters.after_pooling)
    return layers.Concatenate()([one, three, five, pooled])


def _convolve(x: Tensor, filters: int, kernel: int = 1, stride: int = 1) -> Tensor:
    x = layers.Conv2D(filters, kernel, stride, padding="same", use_bias=False)(x)
    x = layers.BatchNormalization(momentum=0.9)(x)
    return layers.ReLU()(x)


def _pool(x: Tensor, stride: int) -> Tensor:
    return layers.MaxPool2D(3, strides=stride, padding="same")(x)

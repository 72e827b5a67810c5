"""EfficientNet-B0, the encoder of all our networks.

Any convolution may be followed by a batch normalisation named `<layer>_bn`, or have
that folded into its kernel and bias. The first form learns more quickly from
ImageNet's weights; the second is what ships. Layers are named as in timm.
"""

from typing import Any, NamedTuple

import numpy as np
from keras import layers

Tensor = Any
"""A batch of maps, shaped (pictures, rows, columns, channels)."""

CELL_SIDE = 4
"""Our decoders stop at a quarter size, and predict a cell of 4x4 pixels at once."""
CLASS_COUNT = 3  # sound, non-cavitated, cavitated

IMAGENET_MEAN = np.array([123.7, 116.3, 103.5])
IMAGENET_DEVIATION = np.array([58.4, 57.1, 57.4])
BATCH_NORM_EPSILON = 1e-3
EXPANSION = 6
"""How many times wider a block is inside than its input."""
FEWEST_CHANNELS_TO_DROP = 80
FIRST_STAGE_WITH_BATCH_NORM = 2
EARLY_LAYERS = ("conv_stem", "blocks_0", "blocks_1")
"""Never trained: their features are generic, and the dearest to differentiate."""


class Stage(NamedTuple):
    blocks: int
    kernel: int
    stride: int
    channels: int


STAGES = [
    Stage(blocks=1, kernel=3, stride=1, channels=16),
    Stage(blocks=2, kernel=3, stride=2, channels=24),
    Stage(blocks=2, kernel=5, stride=2, channels=40),
    Stage(blocks=3, kernel=3, stride=2, channels=80),
    Stage(blocks=3, kernel=5, stride=1, channels=112),
    Stage(blocks=3, kernel=5, stride=2, channels=192),
]


def encode(
    photo: Tensor, stage_count: int, *, batch_norm: bool = False, dropout: float = 0.1
) -> dict[int, Tensor]:
    """The deepest map of each size, by how many times smaller it is than the photo.

    The photo is RGB from 0 to 255, and map 1 is the photo itself, standardised.
    """
    standardise = layers.Rescaling(
        scale=(1 / IMAGENET_DEVIATION).tolist(),
        offset=(-IMAGENET_MEAN / IMAGENET_DEVIATION).tolist(),
    )
    maps = {1: standardise(photo)}
    x = convolve(maps[1], "conv_stem", 32, kernel=3, stride=2, activation="silu")
    reduction = 2
    for stage_number, stage in enumerate(STAGES[:stage_count]):
        has_batch_norm = batch_norm and stage_number >= FIRST_STAGE_WITH_BATCH_NORM
        for block_number in range(stage.blocks):
            name = f"blocks_{stage_number}_{block_number}"
            stride = stage.stride if block_number == 0 else 1
            x = _inverted_residual(x, name, stage, stride, has_batch_norm, dropout)
        reduction *= stage.stride
        maps[reduction] = x
    return maps


def convolve(
    x: Tensor,
    name: str,
    channels: int | None,
    *,
    kernel: int = 1,
    stride: int = 1,
    activation: str | None = None,
    batch_norm: bool = False,
) -> Tensor:
    """A convolution, which is depthwise if `channels` is None.

    With `batch_norm`, the normalisation is a layer of its own instead of folded in.
    """
    options = {
        "name": name,
        "strides": stride,
        "padding": "same",
        "use_bias": not batch_norm,
        "activation": None if batch_norm else activation,
    }
    if channels is None:
        x = layers.DepthwiseConv2D(kernel, **options)(x)
    else:
        x = layers.Conv2D(channels, kernel, **options)(x)
    if not batch_norm:
        return x
    x = layers.BatchNormalization(
        momentum=0.95, epsilon=BATCH_NORM_EPSILON, name=f"{name}_bn"
    )(x)
    if activation is None:
        return x
    return layers.Activation(activation)(x)


def relu_of_sum(*maps: Tensor) -> Tensor:
    """How the decoders join maps of one size."""
    return layers.ReLU()(layers.Add()(list(maps)))


def _inverted_residual(
    source: Tensor,
    name: str,
    stage: Stage,
    stride: int,
    batch_norm: bool,
    dropout: float,
) -> Tensor:
    """One block: widen, filter each channel, weigh the channels, and narrow again."""
    source_channels = source.shape[-1]
    x = source
    if name != "blocks_0_0":  # the first block does not widen
        x = convolve(
            x,
            f"{name}_conv_pw",
            EXPANSION * source_channels,
            activation="silu",
            batch_norm=batch_norm,
        )
    x = convolve(
        x,
        f"{name}_conv_dw",
        channels=None,
        kernel=stage.kernel,
        stride=stride,
        activation="silu",
        batch_norm=batch_norm,
    )
    x = _squeeze_and_excite(x, name, squeezed_channels=source_channels // 4)
    x = convolve(x, f"{name}_conv_pwl", stage.channels, batch_norm=batch_norm)

    keeps_shape = stride == 1 and source_channels == stage.channels
    if not keeps_shape:
        return x
    if stage.channels >= FEWEST_CHANNELS_TO_DROP:
        # Stochastic depth: a picture skips the whole block, or none of it.
        x = layers.Dropout(dropout, noise_shape=(None, 1, 1, 1))(x)
    return layers.Add()([source, x])


def _squeeze_and_excite(x: Tensor, name: str, squeezed_channels: int) -> Tensor:
    """Scale each channel by a factor that is read from the whole picture."""
    means = layers.GlobalAveragePooling2D(keepdims=True)(x)
    squeezed = layers.Conv2D(
        squeezed_channels, 1, activation="silu", name=f"{name}_se_conv_reduce"
    )(means)
    factors = layers.Conv2D(
        x.shape[-1], 1, activation="sigmoid", name=f"{name}_se_conv_expand"
    )(squeezed)
    return layers.Multiply()([x, factors])

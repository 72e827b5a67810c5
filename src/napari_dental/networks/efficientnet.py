"""EfficientNet-B0, the encoder of all our networks, and moving weights into a network that is built on it.

Any convolution may be followed by a batch normalisation named `<layer>_bn`, or have that folded into its
kernel and bias. The first form learns more quickly from ImageNet's weights; the second is what ships.
"""

from pathlib import Path
from typing import Any, NamedTuple

import keras
import numpy as np
import onnx
from keras import layers
from safetensors.numpy import load_file

from napari_dental.networks.worker import download

IMAGENET, NOISY_STUDENT = (
    "timm/efficientnet_b0.ra_in1k",
    "timm/tf_efficientnet_b0.ns_jft_in1k",
)
EPSILONS = {IMAGENET: 1e-5, NOISY_STUDENT: 1e-3}
EPSILON = EPSILONS[NOISY_STUDENT]
# Blocks, kernel, stride and channels of the first six stages.
STAGES = [
    (1, 3, 1, 16),
    (2, 3, 2, 24),
    (2, 5, 2, 40),
    (3, 3, 2, 80),
    (3, 5, 1, 112),
    (3, 5, 2, 192),
]
EARLY = (
    "conv_stem",
    "blocks_0",
    "blocks_1",
)  # generic features, and the dearest to differentiate


class Filters(NamedTuple):
    """One convolution, whose output is `(kernel * input - mean) * gain / deviation + bias`."""

    kernel: np.ndarray
    """Height, width, in, out."""
    bias: np.ndarray
    gain: Any = 1
    mean: Any = 0
    deviation: Any = 1


def convolve(
    x: Any,
    name: str,
    channels: int | None,
    kernel: int,
    stride: int,
    activation: str | None,
    live: bool,
) -> Any:
    """Depthwise without `channels`. If `live`, the batch normalisation is a layer of its own."""
    options = {
        "name": name,
        "use_bias": not live,
        "activation": None if live else activation,
    }
    if channels:
        x = layers.Conv2D(channels, kernel, stride, "same", **options)(x)
    else:
        x = layers.DepthwiseConv2D(kernel, stride, "same", **options)(x)
    if not live:
        return x
    x = layers.BatchNormalization(momentum=0.95, epsilon=EPSILON, name=f"{name}_bn")(x)
    return layers.Activation(activation)(x) if activation else x


def _block(
    x: Any, name: str, kernel: int, stride: int, channels: int, live: bool, drop: float
) -> Any:
    source, width = x, x.shape[-1]
    if name != "blocks_0_0":
        x = convolve(x, f"{name}_conv_pw", 6 * width, 1, 1, "silu", live)
    x = convolve(x, f"{name}_conv_dw", None, kernel, stride, "silu", live)
    gate = layers.GlobalAveragePooling2D(keepdims=True)(x)
    gate = layers.Conv2D(
        width // 4, 1, activation="silu", name=f"{name}_se_conv_reduce"
    )(gate)
    gate = layers.Conv2D(
        x.shape[-1], 1, activation="sigmoid", name=f"{name}_se_conv_expand"
    )(gate)
    x = convolve(
        layers.Multiply()([x, gate]), f"{name}_conv_pwl", channels, 1, 1, None, live
    )
    if stride == 1 and width == channels:
        if channels >= 80:
            x = layers.Dropout(drop, noise_shape=(None, 1, 1, 1))(x)
        x = layers.Add()([source, x])
    return x


def encode(
    photo: Any, stages: int, *, live: bool = False, drop: float = 0.1
) -> list[Any]:
    """From RGB between 0 and 255: the standardised photo, then each stage's output."""
    mean, deviation = (
        np.array([123.7, 116.3, 103.5]),
        np.array([58.4, 57.1, 57.4]),
    )  # ImageNet's
    outputs = [
        layers.Rescaling((1 / deviation).tolist(), (-mean / deviation).tolist())(photo)
    ]
    x = convolve(outputs[0], "conv_stem", 32, 3, 2, "silu", live=False)
    for stage, (blocks, kernel, stride, channels) in enumerate(STAGES[:stages]):
        for block in range(blocks):
            name = f"blocks_{stage}_{block}"
            x = _block(
                x,
                name,
                kernel,
                1 if block else stride,
                channels,
                live and stage > 1,
                drop,
            )
        outputs.append(x)
    return outputs


def pretrained(repository: str) -> dict[str, Filters]:
    """The encoder's weights by layer, downloaded on first use."""
    stored, filters = load_file(download(repository, "model.safetensors")), {}
    for key, kernel in stored.items():
        if kernel.ndim != 4 or key.startswith("conv_head"):
            continue
        name, kernel = key.removesuffix(".weight"), kernel.transpose(2, 3, 1, 0)
        if ".se." in name:
            filters[name.replace(".", "_")] = Filters(kernel, stored[f"{name}.bias"])
            continue
        block, _, kind = name.replace("0.0.conv_pw", "0.0.conv_pwl").partition("conv_")
        order = (
            ["dw", "pwl"]
            if block == "blocks.0.0."
            else ["pw", "dw", "pwl"]
            if block
            else ["stem"]
        )
        bias, gain, mean, variance = (
            stored[f"{block}bn{order.index(kind) + 1}.{part}"]
            for part in ("bias", "weight", "running_mean", "running_var")
        )
        deviation = np.sqrt(variance + EPSILONS[repository])
        filters[f"{block}conv_{kind}".replace(".", "_")] = Filters(
            kernel, bias, gain, mean, deviation
        )
    return filters


def exported(path: Path) -> dict[str, Filters]:
    """The weights in one of our model files, so that fine-tuning needs no second copy of them."""
    stored = {
        tensor.name: onnx.numpy_helper.to_array(tensor)
        for tensor in onnx.load(path).graph.initializer
    }
    names = [name.removesuffix("/bias") for name in stored if name.endswith("/bias")]
    return {
        name: Filters(
            stored[f"{name}/kernel"].transpose(2, 3, 1, 0), stored[f"{name}/bias"]
        )
        for name in names
    }


def _convolutions(network: keras.Model) -> list[tuple[keras.Layer, keras.Layer | None]]:
    """Each with its batch normalisation, if that is a layer of its own."""
    named = {layer.name: layer for layer in network.layers}
    return [
        (layer, named.get(f"{name}_bn"))
        for name, layer in named.items()
        if hasattr(layer, "kernel")
    ]


def learnt(network: keras.Model) -> dict[str, Filters]:
    filters = {}
    for layer, norm in _convolutions(network):
        kernel, *bias = layer.get_weights()
        if isinstance(layer, layers.DepthwiseConv2D):
            kernel = kernel.swapaxes(2, 3)
        if norm:
            gain, shift, mean, variance = norm.get_weights()
            filters[layer.name] = Filters(
                kernel, shift, gain, mean, np.sqrt(variance + EPSILON)
            )
        else:
            filters[layer.name] = Filters(kernel, *bias)
    return filters


def load(network: keras.Model, filters: dict[str, Filters]) -> keras.Model:
    """Give the network those of the `filters` that it has a layer for, in the form that it wants."""
    for layer, norm in _convolutions(network):
        if layer.name in filters:
            kernel, bias, gain, mean, deviation = filters[layer.name]
            if norm:
                layer.set_weights([kernel.reshape(layer.kernel.shape)])
                norm.set_weights(
                    [gain, bias, mean, np.maximum(deviation**2 - EPSILON, 0)]
                )
            else:
                gain = gain / deviation
                layer.set_weights(
                    [(kernel * gain).reshape(layer.kernel.shape), bias - gain * mean]
                )
    return network

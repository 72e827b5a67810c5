"""The detector's Keras network: a U-Net on EfficientNet-B0, shaped to train quickly without a GPU.

Batch normalisation is folded into the convolutions, and the decoder stops at a quarter of the input's size
and predicts 4x4 pixels at once. Both avoid the large tensors whose traffic, not arithmetic, limits a CPU.
"""

from pathlib import Path
from typing import Any

import keras
import numpy as np
import onnx
from keras import layers
from safetensors.numpy import load_file

from napari_dental.learning.worker import download

PRETRAINED = "timm/efficientnet_b0.ra_in1k"
# Blocks, kernel, stride and channels of EfficientNet-B0's first six stages.
STAGES = [(1, 3, 1, 16), (2, 3, 2, 24), (2, 5, 2, 40), (3, 3, 2, 80), (3, 5, 1, 112), (3, 5, 2, 192)]
MAPS = 4  # tooth, its core, lesion, cavitation
EMBEDDING = 48


def _block(x: Any, name: str, kernel: int, stride: int, channels: int) -> Any:
    source, width = x, x.shape[-1]
    if name != "blocks_0_0":
        x = layers.Conv2D(6 * width, 1, activation="silu", name=f"{name}_conv_pw")(x)
    x = layers.DepthwiseConv2D(kernel, stride, "same", activation="silu", name=f"{name}_conv_dw")(x)
    gate = layers.GlobalAveragePooling2D(keepdims=True)(x)
    gate = layers.Conv2D(width // 4, 1, activation="silu", name=f"{name}_se_conv_reduce")(gate)
    gate = layers.Conv2D(x.shape[-1], 1, activation="sigmoid", name=f"{name}_se_conv_expand")(gate)
    x = layers.Conv2D(channels, 1, name=f"{name}_conv_pwl")(layers.Multiply()([x, gate]))
    if stride == 1 and width == channels:
        if channels >= 80:
            x = layers.Dropout(0.1, noise_shape=(None, 1, 1, 1))(x)
        x = layers.Add()([source, x])
    return x


def build() -> keras.Model:
    """An untrained network. It takes RGB from 0 to 255, with sides that are multiples of 32.

    Its outputs are the logits of the four maps at a quarter size, 16 pixels to a cell, and at a sixteenth
    the logits of the class of the tooth in each cell, and the features from which they are read.
    """
    photo = keras.Input((None, None, 3), name="photo")
    mean, deviation = np.array([123.7, 116.3, 103.5]), np.array([58.4, 57.1, 57.4])  # ImageNet's
    x = layers.Rescaling((1 / deviation).tolist(), (-mean / deviation).tolist())(photo)
    x = layers.Conv2D(32, 3, 2, "same", activation="silu", name="conv_stem")(x)
    stages = []
    for stage, (blocks, kernel, stride, channels) in enumerate(STAGES):
        for block in range(blocks):
            x = _block(x, f"blocks_{stage}_{block}", kernel, 1 if block else stride, channels)
        stages.append(x)

    def conv(x: Any, name: str, channels: int, kernel: int = 1, stride: int = 1, gain: float = 2) -> Any:
        start = keras.initializers.VarianceScaling(gain)
        return layers.Conv2D(channels, kernel, stride, "same", kernel_initializer=start, name=f"head_{name}")(
            x
        )

    def merge(x: Any, skip: Any, name: str, channels: int, *more: Any) -> Any:
        # The encoder's activations are several times larger than a fresh layer expects, hence the low gain.
        x = layers.UpSampling2D()(conv(x, f"{name}_up", channels, gain=0.03))
        x = layers.ReLU()(layers.Add()([x, conv(skip, f"{name}_skip", channels, gain=0.03), *more]))
        return layers.ReLU()(conv(x, name, channels, 3))

    x = merge(x, stages[4], "16", 96)
    features = layers.ReLU()(conv(x, "features", EMBEDDING))
    x = merge(x, stages[2], "8", 64)
    x = merge(x, stages[1], "4", 48, conv(stages[0], "2_skip", 48, 2, 2, gain=0.03))
    maps = conv(x, "maps", 16 * MAPS, gain=0.1)
    return keras.Model(photo, [maps, conv(features, "classes", 3, gain=0.1), features])


def _convolutions(network: keras.Model) -> list[keras.Layer]:
    return [layer for layer in network.layers if layer.weights]


def _set_weights(layer: keras.Layer, kernel: np.ndarray, bias: np.ndarray) -> None:
    """Take a kernel in the order that PyTorch and ONNX share: out, in, height, width."""
    layer.set_weights([kernel.transpose(2, 3, 1, 0).reshape(layer.kernel.shape), bias])


def from_imagenet() -> keras.Model:
    """A network whose encoder has ImageNet's weights, which are downloaded on first use."""
    network, weights = build(), load_file(download(PRETRAINED, "model.safetensors"))
    weights = {name.replace(".", "_"): value for name, value in weights.items()}
    for layer in _convolutions(network):
        name = layer.name
        if name.startswith("head"):
            continue
        if "_se_" in name:
            _set_weights(layer, weights[f"{name}_weight"], weights[f"{name}_bias"])
            continue
        block, _, kind = name.partition("conv_")
        order = ["dw", "pwl"] if block == "blocks_0_0_" else ["pw", "dw", "pwl"] if block else ["stem"]
        norm = f"{block}bn{order.index(kind) + 1}"
        gain = weights[f"{norm}_weight"] / np.sqrt(weights[f"{norm}_running_var"] + 1e-5)
        kernel = weights[f"{name.replace('0_0_conv_pwl', '0_0_conv_pw')}_weight"]
        bias = weights[f"{norm}_bias"] - gain * weights[f"{norm}_running_mean"]
        _set_weights(layer, kernel * gain[:, None, None, None], bias)
    return network


def from_onnx(path: Path) -> keras.Model:
    """The network in a model file, so that fine-tuning needs no second copy of the weights."""
    network = build()
    weights = {
        tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in onnx.load(path).graph.initializer
    }
    for layer in _convolutions(network):
        _set_weights(layer, weights[f"{layer.name}/kernel"], weights[f"{layer.name}/bias"])
    return network

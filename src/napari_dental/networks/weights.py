"""Moving weights into our networks: from timm, a model file or another network.

They travel by layer name, so batch normalisation can be folded in on the way.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import keras
import numpy as np
import onnx
from keras import layers
from safetensors.numpy import load_file

from napari_dental.networks.downloads import download
from napari_dental.networks.efficientnet import BATCH_NORM_EPSILON

IMAGENET = "timm/efficientnet_b0.ra_in1k"
NOISY_STUDENT = "timm/tf_efficientnet_b0.ns_jft_in1k"
EPSILON_BY_REPOSITORY = {IMAGENET: 1e-5, NOISY_STUDENT: 1e-3}
"""That of the batch normalisation which each was trained with."""

# timm numbers a block's normalisations in the order of its convolutions.
NORM_AFTER = {"conv_stem": "bn1", "conv_pw": "bn1", "conv_dw": "bn2", "conv_pwl": "bn3"}
NORM_AFTER_IN_FIRST_BLOCK = {"conv_dw": "bn1", "conv_pw": "bn2"}


class ConvolutionWeights(NamedTuple):
    """Its output is `(kernel * input - mean) * gain / deviation + bias`."""

    kernel: np.ndarray
    """Shaped (height, width, inputs, outputs)."""
    bias: np.ndarray
    gain: np.ndarray | float = 1
    mean: np.ndarray | float = 0
    deviation: np.ndarray | float = 1


WeightsByLayer = dict[str, ConvolutionWeights]


def pretrained_weights(repository: str) -> WeightsByLayer:
    """The encoder's weights from Hugging Face, downloaded on first use."""
    stored = load_file(download(repository, "model.safetensors"))
    weights = {}
    for key, array in stored.items():
        is_kernel = array.ndim == 4
        if not is_kernel or key.startswith("conv_head"):
            continue
        timm_name = key.removesuffix(".weight")
        kernel = _with_channels_last(array)
        if ".se." in timm_name:  # squeeze-and-excite layers are not normalised
            convolution = ConvolutionWeights(kernel, stored[f"{timm_name}.bias"])
        else:
            norm = _timm_norm_name(timm_name)
            variance = stored[f"{norm}.running_var"]
            convolution = ConvolutionWeights(
                kernel=kernel,
                bias=stored[f"{norm}.bias"],
                gain=stored[f"{norm}.weight"],
                mean=stored[f"{norm}.running_mean"],
                deviation=np.sqrt(variance + EPSILON_BY_REPOSITORY[repository]),
            )
        weights[_our_layer_name(timm_name)] = convolution
    return weights


def weights_in_onnx(path: Path) -> WeightsByLayer:
    """Those in one of our model files, so that fine-tuning needs no second copy."""
    stored = {
        tensor.name: onnx.numpy_helper.to_array(tensor)
        for tensor in onnx.load(path).graph.initializer
    }
    weights = {}
    for key, array in stored.items():
        if key.endswith("/kernel"):
            name = key.removesuffix("/kernel")
            kernel = _with_channels_last(array)
            weights[name] = ConvolutionWeights(kernel, stored[f"{name}/bias"])
    return weights


def weights_of(network: keras.Model) -> WeightsByLayer:
    weights = {}
    for layer, norm in _convolutions(network):
        kernel = layer.kernel.numpy()
        if isinstance(layer, layers.DepthwiseConv2D):
            kernel = kernel.swapaxes(2, 3)
        if norm is None:
            weights[layer.name] = ConvolutionWeights(kernel, layer.bias.numpy())
            continue
        gain, bias, mean, variance = norm.get_weights()
        deviation = np.sqrt(variance + BATCH_NORM_EPSILON)
        weights[layer.name] = ConvolutionWeights(
            kernel=kernel, bias=bias, gain=gain, mean=mean, deviation=deviation
        )
    return weights


def load_weights(network: keras.Model, weights: WeightsByLayer) -> None:
    """Give the network those of the weights that it has a layer for."""
    for layer, norm in _convolutions(network):
        if layer.name not in weights:
            continue
        kernel, bias, gain, mean, deviation = weights[layer.name]
        if norm is None:
            scale = gain / deviation
            folded_kernel = (kernel * scale).reshape(layer.kernel.shape)
            layer.set_weights([folded_kernel, bias - scale * mean])
        else:
            variance = np.maximum(deviation**2 - BATCH_NORM_EPSILON, 0)
            layer.set_weights([kernel.reshape(layer.kernel.shape)])
            norm.set_weights([gain, bias, mean, variance])


def _convolutions(
    network: keras.Model,
) -> Iterator[tuple[keras.Layer, keras.Layer | None]]:
    """Each with its batch normalisation, if that is a layer of its own."""
    by_name = {layer.name: layer for layer in network.layers}
    for layer in network.layers:
        if isinstance(layer, layers.Conv2D | layers.DepthwiseConv2D):
            yield layer, by_name.get(f"{layer.name}_bn")


def _with_channels_last(kernel: np.ndarray) -> np.ndarray:
    """From PyTorch's and ONNX's (outputs, inputs, height, width) to Keras's order."""
    return kernel.transpose(2, 3, 1, 0)


def _timm_norm_name(convolution_name: str) -> str:
    """Such as "blocks.2.0.bn2" for "blocks.2.0.conv_dw"."""
    *block, kind = convolution_name.split(".")
    is_first_block = convolution_name.startswith("blocks.0.0.")
    norm_after = NORM_AFTER_IN_FIRST_BLOCK if is_first_block else NORM_AFTER
    return ".".join([*block, norm_after[kind]])


def _our_layer_name(timm_name: str) -> str:
    # We call every block's last convolution "pwl". timm does in all but the first.
    if timm_name == "blocks.0.0.conv_pw":
        return "blocks_0_0_conv_pwl"
    return timm_name.replace(".", "_")

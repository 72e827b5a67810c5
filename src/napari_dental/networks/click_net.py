"""The Keras network that turns clicks on a photo into a region.

Its prompts are as `caries.clicks` makes them. For each pixel they hold the distance to
the nearest click inside the region, the distance to the nearest click outside it, and
1 if a whole tooth is wanted instead of a lesion.
"""

from typing import Any

import keras
import numpy as np
import onnx
from keras import layers, ops

from napari_dental.caries.clicks import SIDE
from napari_dental.networks.efficientnet import CELL_SIDE, Tensor, relu_of_sum
from napari_dental.networks.finder_net import (
    JOINING_GAIN,
    OUTPUT_GAIN,
    head_convolution,
)
from napari_dental.networks.onnx_export import OnnxGraph, float_tensor

HINT_COUNT = 8
SPOT_SPREAD = 18  # twice the variance of a Gaussian of 3 pixels
SPOT_HEIGHT = 3
HALO_REACH = 16  # pixels
HALO_HEIGHT = 2
COLOUR_UNIT = 64  # levels of 255
EPSILON = 1e-3


def build(finder: keras.Model) -> keras.Model:
    """A network on the encoder of a `finder_net`, from a photo and its hints to logits.

    The logits come in cells of 4x4 pixels. The clicks enter only the layer "decoder",
    so that training can try several rounds of them on one run of the layer "encoder".
    """
    encoder = _encoder(finder)
    decoder = _decoder(encoder)
    photo = keras.Input((SIDE, SIDE, 3))
    hints = keras.Input((SIDE, SIDE, HINT_COUNT))
    return keras.Model([photo, hints], decoder([hints, *encoder(photo)]))


def click_hints(photos: Tensor, prompts: Tensor) -> Tensor:
    """The prompts in a form that is easier to learn from.

    That is a spot and a wider halo about each kind of click, the whole-tooth flag, and
    how far each pixel's colour is from the one that was clicked.
    """
    distances = prompts[..., :2]
    whole_tooth = prompts[..., 2:]
    spots = ops.exp(-ops.square(distances) / SPOT_SPREAD)
    halos = ops.exp(-distances / HALO_REACH)

    colours = photos / COLOUR_UNIT
    inside_spots = spots[..., :1]
    colour_sum = ops.sum(colours * inside_spots, axis=(1, 2), keepdims=True)
    spot_area = ops.sum(inside_spots, axis=(1, 2), keepdims=True)
    differences = colours - colour_sum / (spot_area + EPSILON)
    hints = [SPOT_HEIGHT * spots, HALO_HEIGHT * halos, whole_tooth, differences]
    return ops.concatenate(hints, axis=-1)


def clicks_to_onnx(network: keras.Model) -> onnx.ModelProto:
    """From "photo" and "prompts", channels last, to "logits" shaped (n, SIDE, SIDE)."""
    graph = OnnxGraph(kernel_type=np.float32)
    photo = graph.channels_first("photo")
    hints = _add_click_hints(graph, photo, graph.channels_first("prompts"))
    skips = graph.add_network(network.get_layer("encoder"), [photo])
    (cells,) = graph.add_network(network.get_layer("decoder"), [hints, *skips])
    logits = graph.node("DepthToSpace", cells, blocksize=CELL_SIDE)
    channel_axis = graph.constant("channel_axis", [1], np.int64)
    graph.node("Squeeze", logits, channel_axis, output="logits")
    return graph.to_model(
        "clicks",
        inputs=[float_tensor("photo"), float_tensor("prompts")],
        outputs=[float_tensor("logits", axes=3)],
    )


def _add_click_hints(graph: OnnxGraph, photos: str, prompts: str) -> str:
    """`click_hints` in ONNX. A test holds the two equal."""

    def channels(maps: str, name: str, numbers: list[int]) -> str:
        indices = graph.constant(name, numbers, np.int64)
        return graph.node("Gather", maps, indices, axis=1)

    def times(maps: str, name: str, factor: float) -> str:
        return graph.node("Mul", maps, graph.constant(name, factor))

    distances = channels(prompts, "distance_channels", [0, 1])
    whole_tooth = channels(prompts, "whole_tooth_channel", [2])
    squares = graph.node("Mul", distances, distances)
    spots = graph.node("Exp", times(squares, "spot_decay", -1 / SPOT_SPREAD))
    halos = graph.node("Exp", times(distances, "halo_decay", -1 / HALO_REACH))

    colours = times(photos, "colour_scale", 1 / COLOUR_UNIT)
    inside_spots = channels(spots, "inside_channel", [0])
    pixel_axes = graph.constant("pixel_axes", [2, 3], np.int64)
    spot_colours = graph.node("Mul", colours, inside_spots)
    colour_sum = graph.node("ReduceSum", spot_colours, pixel_axes)
    spot_area = graph.node("ReduceSum", inside_spots, pixel_axes)
    divisor = graph.node("Add", spot_area, graph.constant("epsilon", EPSILON))
    differences = graph.node("Sub", colours, graph.node("Div", colour_sum, divisor))
    hints = [
        times(spots, "spot_height", SPOT_HEIGHT),
        times(halos, "halo_height", HALO_HEIGHT),
        whole_tooth,
        differences,
    ]
    return graph.node("Concat", *hints, axis=1)


def _encoder(finder: keras.Model) -> keras.Model:
    """From a photo to maps of a quarter, an eighth and a sixteenth of its size."""

    def skip(reduction: int, channels: int, stride: int = 1) -> Tensor:
        encoded = finder.get_layer(f"head_{reduction}_skip").input
        name = f"{reduction}_skip_"
        return head_convolution(
            encoded, name, channels, kernel=stride, stride=stride, gain=JOINING_GAIN
        )

    quarter = layers.Add()([skip(4, channels=40), skip(2, channels=40, stride=2)])
    eighth = skip(8, channels=56)
    sixteenth = skip(16, channels=80)
    return keras.Model(finder.input, [quarter, eighth, sixteenth], name="encoder")


def _decoder(encoder: keras.Model) -> keras.Model:
    """From the hints and the encoder's maps to the logits of the region."""

    def conv(x: Tensor, name: str, channels: int, **options: Any) -> Tensor:
        return layers.ReLU()(head_convolution(x, name, channels, **options))

    hints = keras.Input((SIDE, SIDE, HINT_COUNT))
    skips = [keras.Input(output.shape[1:]) for output in encoder.outputs]
    skip_4, skip_8, skip_16 = skips
    hints_4 = conv(hints, "hints_4", 40, kernel=4, stride=4)
    hints_8 = conv(hints_4, "hints_8", 56, kernel=2, stride=2)
    hints_16 = conv(hints_8, "hints_16", 80, kernel=2, stride=2)

    x = relu_of_sum(hints_16, skip_16)
    x = conv(x, "16", 80, kernel=3)
    x = conv(x, "16_wide", 56, kernel=3, gain=1)
    x = relu_of_sum(layers.UpSampling2D()(x), hints_8, skip_8)
    x = conv(x, "8", 40, kernel=3, gain=1)
    x = relu_of_sum(layers.UpSampling2D()(x), hints_4, skip_4)
    x = conv(x, "4", 40, kernel=3, gain=1)
    cells = head_convolution(x, "out", CELL_SIDE**2, gain=OUTPUT_GAIN)
    return keras.Model([hints, *skips], cells, name="decoder")

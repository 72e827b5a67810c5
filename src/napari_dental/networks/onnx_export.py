"""Writing one of the detector's networks as ONNX.

Keras's own export takes 10 s, and loses the layers' names, by which fine-tuning reads the weights back.
"""

from functools import reduce
from typing import Any

import keras
import numpy as np
import onnx
from keras import layers
from onnx import helper, numpy_helper

OUTPUTS = ("maps", "votes", "features")


def to_onnx(network: keras.Model) -> onnx.ModelProto:
    """A graph from "photo", channels last, to `OUTPUTS`, channels first and with the maps at full size."""
    nodes: list[onnx.NodeProto] = []
    constants: list[onnx.TensorProto] = []

    def node(kind: str, *inputs: str, name: str = "", **attributes: Any) -> str:
        nodes.append(
            helper.make_node(
                kind, inputs, [name or f"{kind}{len(nodes)}"], **attributes
            )
        )
        return nodes[-1].output[0]

    def constant(name: str, value: Any, precision: type = np.float32) -> str:
        constants.append(numpy_helper.from_array(np.asarray(value, precision), name))
        return name

    def convolution(layer: keras.Layer, x: str) -> str:
        kernel, bias = layer.get_weights()
        groups = len(bias) if isinstance(layer, layers.DepthwiseConv2D) else 1
        kernel = kernel.reshape(*layer.kernel_size, -1, len(bias)).transpose(3, 2, 0, 1)
        padding = layer.kernel_size[0] - layer.strides[0]
        pads = [padding // 2] * 2 + [padding - padding // 2] * 2
        halved = constant(
            f"{layer.name}/kernel", kernel, np.float16
        )  # widened once, as the model loads
        weights = (
            node("Cast", halved, to=onnx.TensorProto.FLOAT),
            constant(f"{layer.name}/bias", bias),
        )
        x = node("Conv", x, *weights, group=groups, strides=layer.strides, pads=pads)
        if layer.activation is keras.activations.silu:
            return node("Mul", x, node("Sigmoid", x))
        return (
            node("Sigmoid", x) if layer.activation is keras.activations.sigmoid else x
        )

    def translate(layer: keras.Layer, x: str, *more: str) -> str:
        match layer:
            case layers.Conv2D() | layers.DepthwiseConv2D():
                return convolution(layer, x)
            case layers.Rescaling():
                x = node(
                    "Mul", x, constant("scale", np.reshape(layer.scale, (3, 1, 1)))
                )
                return node(
                    "Add", x, constant("offset", np.reshape(layer.offset, (3, 1, 1)))
                )
            case layers.UpSampling2D():
                scales = constant(f"scales{len(nodes)}", [1, 1, 2, 2])
                return node(
                    "Resize",
                    x,
                    "",
                    scales,
                    coordinate_transformation_mode="asymmetric",
                    nearest_mode="floor",
                )
            case layers.Add():
                return reduce(lambda total, term: node("Add", total, term), more, x)
            case layers.Concatenate():
                return node("Concat", x, *more, axis=1)
            case layers.Dropout():
                return x
        kinds = {
            layers.Multiply: "Mul",
            layers.ReLU: "Relu",
            layers.GlobalAveragePooling2D: "GlobalAveragePool",
            layers.GlobalMaxPooling2D: "GlobalMaxPool",
        }
        return node(kinds[type(layer)], x, *more)

    names = {network.inputs[0].name: node("Transpose", "photo", perm=[0, 3, 1, 2])}
    for layer in network.layers[1:]:
        names[layer.output.name] = translate(
            layer, *(names[x.name] for x in keras.tree.flatten(layer.input))
        )
    maps, votes, features = (names[output.name] for output in network.outputs)
    node("DepthToSpace", maps, name="maps", blocksize=4)
    node("Identity", votes, name="votes")
    node("Identity", features, name="features")
    photo, *outputs = (
        helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [None] * 4)
        for name in ("photo", *OUTPUTS)
    )
    graph = helper.make_graph(nodes, "detector", [photo], outputs, constants)
    return helper.make_model_gen_version(
        graph, opset_imports=[helper.make_opsetid("", 17)]
    )

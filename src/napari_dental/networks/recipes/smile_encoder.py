"""Cutting the smile encoder out of the tooth finder, while that still has ImageNet's weights."""

import onnx
from onnx import helper

from napari_dental.networks.finder_net import from_imagenet
from napari_dental.networks.onnx_export import to_onnx
from napari_dental.smile.encoder import SHAPE, TEXTURE


def encoder_model() -> onnx.ModelProto:
    model = to_onnx(from_imagenet())
    graph = model.graph
    place = {
        name: number for number, node in enumerate(graph.node) for name in node.input
    }
    # A convolution is followed by the two nodes of its activation.
    sources = [
        graph.node[place[f"{block}_conv_dw/bias"] + 2].output[0] for block in TEXTURE
    ]
    sources += [
        graph.node[place[f"blocks_{int(stage[-1]) + 1}_0_conv_pw/bias"]].input[0]
        for stage in SHAPE
    ]
    for name, source in zip(TEXTURE + SHAPE, sources, strict=True):
        graph.node.append(helper.make_node("Identity", [source], [name]))
        graph.output.append(
            helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [None] * 4)
        )
    return onnx.utils.Extractor(model).extract_model(["photo"], [*TEXTURE, *SHAPE])

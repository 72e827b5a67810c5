"""Writing the grader's two encoders as one small ONNX file."""

import tempfile
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import ArrayLike, DTypeLike
from onnxruntime.quantization import QuantType, quantize_dynamic

from napari_dental.learning.encoder import CLASS_LOGITS, LESION_LOGITS, SMALL_SIDE
from napari_dental.networks import dino
from napari_dental.networks.dino import HEADS, PATCH, WIDTH
from napari_dental.networks.efficientnet import IMAGENET_DEVIATION, IMAGENET_MEAN
from napari_dental.networks.onnx_export import OnnxGraph, float_tensor
from napari_dental.networks.weights import IMAGENET, pretrained_weights

DINO_BLOCKS_READ = (9, 12)
GRID = SMALL_SIDE // PATCH

EFFICIENTNET_STAGES = ((1, 1), (2, 2), (2, 2), (3, 2), (3, 1), (4, 2), (1, 1))
"""Each one's number of blocks, and its stride. Our own networks stop earlier."""
EFFICIENTNET_STAGES_READ = (5, 6, 7)


class EfficientNetGraph:
    """Adds the whole of timm's EfficientNet-B0, but for its head, to a graph."""

    def __init__(self, graph: OnnxGraph) -> None:
        self._graph = graph
        self._weights = pretrained_weights(IMAGENET)

    def add(self, photo: str) -> list[str]:
        """Returns the names of the maps that are read."""
        x = self._silu(self._convolve(photo, "conv_stem", stride=2))
        maps = []
        for stage, (blocks, stride) in enumerate(EFFICIENTNET_STAGES):
            x = self._block(x, f"blocks_{stage}_0", stride)
            for block in range(1, blocks):
                change = self._block(x, f"blocks_{stage}_{block}", stride=1)
                x = self._graph.node("Add", x, change)
            if stage + 1 in EFFICIENTNET_STAGES_READ:
                name = f"efficientnet/stage {stage + 1}"
                maps.append(self._graph.node("Identity", x, output=name))
        return maps

    def _block(self, x: str, name: str, stride: int) -> str:
        node = self._graph.node
        if name != "blocks_0_0":  # the first block does not widen
            x = self._silu(self._convolve(x, f"{name}_conv_pw"))
        x = self._silu(self._convolve(x, f"{name}_conv_dw", stride))
        means = node("GlobalAveragePool", x)
        squeezed = self._silu(self._convolve(means, f"{name}_se_conv_reduce"))
        factors = node("Sigmoid", self._convolve(squeezed, f"{name}_se_conv_expand"))
        return self._convolve(node("Mul", x, factors), f"{name}_conv_pwl")

    def _convolve(self, x: str, name: str, stride: int = 1) -> str:
        """A convolution with its batch normalisation folded in."""
        graph = self._graph
        kernel, bias, gain, mean, deviation = self._weights[name]
        scale = gain / deviation
        outputs_first = (kernel * scale).transpose(3, 2, 0, 1)
        return graph.node(
            "Conv",
            x,
            _half_precision(graph, f"{name}/kernel", outputs_first),
            graph.constant(f"{name}/bias", bias - scale * mean),
            group=len(bias) if name.endswith("dw") else 1,
            strides=[stride, stride],
            pads=[len(kernel) // 2] * 4,
        )

    def _silu(self, x: str) -> str:
        return self._graph.node("Mul", x, self._graph.node("Sigmoid", x))


class DinoGraph:
    """Adds DINOv2-small to a graph. Its tokens are shaped (1 + patches, `WIDTH`)."""

    def __init__(self, graph: OnnxGraph, weights: dino.Weights) -> None:
        self._graph = graph
        self._weights = weights
        self._constants = 0

    def add(self, photo: str) -> list[str]:
        """Returns the names of the maps that are read. The class token is one cell."""
        node = self._graph.node
        x = self._embed(photo)
        after_block = {}
        for block in range(dino.BLOCKS):
            x = node("Add", x, self._attend(x, f"encoder.layer.{block}"))
            x = node("Add", x, self._perceptron(x, f"encoder.layer.{block}"))
            after_block[block + 1] = x

        patches = {
            block: self._tokens(after_block[block], first=1, count=GRID**2)
            for block in sorted({*DINO_BLOCKS_READ, *dino.HEAD_BLOCKS})
        }
        maps = [
            self._map(patches[block], GRID, f"dinov2/block {block}")
            for block in DINO_BLOCKS_READ
        ]
        class_token = self._tokens(x, first=0, count=1)
        maps.append(self._map(class_token, 1, "dinov2/class token"))
        return maps + self._head([patches[block] for block in dino.HEAD_BLOCKS])

    def _head(self, patches: list[str]) -> list[str]:
        node = self._graph.node
        joined = node("Concat", *patches, axis=1)
        hidden = node("Relu", self._linear_of_outliers(joined, "head.hidden"))
        cells = self._map(self._linear(hidden, "head.lesion"), GRID)
        return [
            node("DepthToSpace", cells, blocksize=dino.CELL, output=LESION_LOGITS),
            self._map(self._linear(hidden, "head.classes"), GRID, CLASS_LOGITS),
        ]

    def _embed(self, photo: str) -> str:
        node = self._graph.node
        projection = "embeddings.patch_embeddings.projection"
        kernel = self._weights[f"{projection}.weight"]
        patches = node(
            "Conv",
            photo,
            _half_precision(self._graph, projection, kernel),
            self._constant(self._weights[f"{projection}.bias"]),
            strides=[PATCH, PATCH],
        )
        tokens = node("Transpose", self._reshape(patches, WIDTH, -1), perm=[1, 0])
        positions = self._constant(dino.patch_positions(self._weights, GRID))
        class_token = self._constant(dino.class_token(self._weights))
        return node("Concat", class_token, node("Add", tokens, positions), axis=0)

    def _attend(self, x: str, block: str) -> str:
        node = self._graph.node
        x = self._normalise(x, f"{block}.norm1")

        def by_head(name: str, axes: list[int], scale: float = 1) -> str:
            projected = self._linear(x, f"{block}.attention.attention.{name}", scale)
            split = self._reshape(projected, -1, HEADS, WIDTH // HEADS)
            return node("Transpose", split, perm=axes)

        queries = by_head("query", [1, 0, 2], scale=(WIDTH // HEADS) ** -0.5)
        keys = by_head("key", [1, 2, 0])
        values = by_head("value", [1, 0, 2])
        attention = node("Softmax", node("MatMul", queries, keys), axis=-1)
        mixed = node("Transpose", node("MatMul", attention, values), perm=[1, 0, 2])
        joined = self._reshape(mixed, -1, WIDTH)
        layer_scale = self._weights[f"{block}.layer_scale1.lambda1"]
        return self._linear(joined, f"{block}.attention.output.dense", layer_scale)

    def _perceptron(self, x: str, block: str) -> str:
        x = self._normalise(x, f"{block}.norm2")
        x = self._gelu(self._linear_of_outliers(x, f"{block}.mlp.fc1"))
        layer_scale = self._weights[f"{block}.layer_scale2.lambda1"]
        return self._linear(x, f"{block}.mlp.fc2", layer_scale)

    def _linear_of_outliers(self, x: str, name: str) -> str:
        """A layer of which only the kernel is in 8 bits, as its input would not fit.

        Rounding the perceptrons' inputs leaves a cosine of 0.92 with the true features.
        """
        node = self._graph.node
        kernel = self._weights[f"{name}.weight"].T
        step = np.abs(kernel).max(axis=0) / np.iinfo(np.int8).max
        stored = self._constant(np.round(kernel / step), np.int8)
        widened = node("Cast", stored, to=onnx.TensorProto.FLOAT)
        product = node("MatMul", x, node("Mul", widened, self._constant(step)))
        return node("Add", product, self._constant(self._weights[f"{name}.bias"]))

    def _gelu(self, x: str) -> str:
        node = self._graph.node
        error_function = node("Erf", node("Div", x, self._constant(np.sqrt(2))))
        gated = node("Mul", x, node("Add", error_function, self._constant(1)))
        return node("Mul", gated, self._constant(0.5))

    def _tokens(self, x: str, first: int, count: int) -> str:
        """Some of the tokens, normalised."""
        start = self._constant([first], np.int64)
        end = self._constant([first + count], np.int64)
        return self._normalise(self._graph.node("Slice", x, start, end), "layernorm")

    def _map(self, tokens: str, side: int, name: str | None = None) -> str:
        grid = self._reshape(tokens, 1, side, side, -1)
        return self._graph.node("Transpose", grid, perm=[0, 3, 1, 2], output=name)

    def _linear(self, x: str, name: str, scale: np.ndarray | float = 1) -> str:
        kernel = self._constant(self._weights[f"{name}.weight"].T * scale)
        bias = self._constant(self._weights[f"{name}.bias"] * scale)
        return self._graph.node("Add", self._graph.node("MatMul", x, kernel), bias)

    def _normalise(self, x: str, name: str) -> str:
        gain = self._constant(self._weights[f"{name}.weight"])
        offset = self._constant(self._weights[f"{name}.bias"])
        return self._graph.node(
            "LayerNormalization", x, gain, offset, epsilon=dino.EPSILON
        )

    def _reshape(self, x: str, *shape: int) -> str:
        return self._graph.node("Reshape", x, self._constant(shape, np.int64))

    def _constant(self, value: ArrayLike, dtype: DTypeLike = np.float32) -> str:
        self._constants += 1
        return self._graph.constant(f"dinov2/{self._constants}", value, dtype)


def _half_precision(graph: OnnxGraph, name: str, kernel: np.ndarray) -> str:
    """A kernel that is stored in 16 bits, and widened once as the model loads."""
    stored = graph.constant(name, kernel, np.float16)
    return graph.node("Cast", stored, to=onnx.TensorProto.FLOAT)


def _both_encoders(dino_weights: dino.Weights) -> onnx.ModelProto:
    graph = OnnxGraph(kernel_type=np.float16)
    mean = graph.constant("mean", IMAGENET_MEAN)
    deviation = graph.constant("deviation", IMAGENET_DEVIATION)

    def standardised(photo: str) -> str:
        centred = graph.node("Sub", photo, mean)
        return graph.channels_first(graph.node("Div", centred, deviation))

    maps = EfficientNetGraph(graph).add(standardised("photo"))
    maps += DinoGraph(graph, dino_weights).add(standardised("small photo"))
    inputs = [float_tensor("photo"), float_tensor("small photo")]
    return graph.to_model("encoder", inputs, [float_tensor(name) for name in maps])


def encoders_to_onnx(dino_weights: dino.Weights) -> bytes:
    """Both inputs are RGB from 0 to 255, shaped (1, side, side, 3)."""
    with tempfile.TemporaryDirectory() as folder:
        full_precision = Path(folder) / "full precision.onnx"
        rounded = Path(folder) / "rounded.onnx"
        onnx.save(_both_encoders(dino_weights), full_precision)
        quantize_dynamic(
            full_precision,
            rounded,
            op_types_to_quantize=["MatMul"],
            weight_type=QuantType.QInt8,
            per_channel=True,
            # With all 8 bits, the sums overflow on processors that lack VNNI.
            reduce_range=True,
        )
        return rounded.read_bytes()

"""DINOv2-small, with a head that finds lesions, in the form in which it is trained.

Its weights keep their published names and shapes. `DinoGraph` turns them into ONNX.
"""

import cv2
import keras
import numpy as np
import tensorflow as tf
from safetensors.numpy import load_file

from napari_dental.networks.downloads import download
from napari_dental.networks.efficientnet import IMAGENET_DEVIATION, IMAGENET_MEAN

REPOSITORY = "facebook/dinov2-small"
BLOCKS = 12
FROZEN_BLOCKS = 4
WIDTH = 384
HEADS = 6
PATCH = 14
EPSILON = 1e-6

HEAD_BLOCKS = (6, 9, 12)
"""Those that the head reads, counted from 1."""
HEAD_WIDTH = 192
CELL = 7
"""The head draws this many pixels each way for a patch."""
CLASSES = 3
RARITY_OF_LESIONS = -3
"""The logit that every pixel starts with."""

Weights = dict[str, np.ndarray]


def starting_weights(seed: int) -> Weights:
    """The published weights, and a random head."""
    weights = load_file(download(REPOSITORY, "model.safetensors"))
    rng = np.random.default_rng(seed)
    layers = {
        "head.hidden": (HEAD_WIDTH, len(HEAD_BLOCKS) * WIDTH),
        "head.lesion": (CELL**2, HEAD_WIDTH),
        "head.cavitation": (CELL**2, HEAD_WIDTH),
        "head.classes": (CLASSES, HEAD_WIDTH),
    }
    for name, (outputs, inputs) in layers.items():
        kernel = rng.normal(0, 0.01, (outputs, inputs))
        weights[f"{name}.weight"] = kernel.astype(np.float32)
        weights[f"{name}.bias"] = np.zeros(outputs, np.float32)
    weights["head.lesion.bias"] += RARITY_OF_LESIONS
    return weights


def block_of(name: str) -> int | None:
    """The block that a weight belongs to, counted from 0."""
    return int(name.split(".")[2]) if name.startswith("encoder.layer.") else None


def patch_positions(weights: Weights, grid: int) -> np.ndarray:
    """The position embeddings, resized for `grid` patches each way."""
    positions = weights["embeddings.position_embeddings"][0, 1:]
    published_grid = round(np.sqrt(len(positions)))
    planes = positions.T.reshape(WIDTH, published_grid, published_grid)
    resized = [
        cv2.resize(plane, (grid, grid), interpolation=cv2.INTER_CUBIC).ravel()
        for plane in planes
    ]
    return np.transpose(resized)


def class_token(weights: Weights) -> np.ndarray:
    """With its position added, shaped (1, `WIDTH`)."""
    position = weights["embeddings.position_embeddings"][0, :1]
    return weights["embeddings.cls_token"][0] + position


class Dino(keras.Model):
    """From RGB views to logits: two maps of half their size, and each patch's classes.

    It multiplies in bfloat16, which is quick on processors that have that.
    """

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self._frozen = weights
        self._learnt = {
            name: self.add_weight(
                value.shape, keras.initializers.Constant(value), name=name
            )
            for name, value in weights.items()
            if _is_learnt(name)
        }
        self.built = True

    def named_weights(self) -> Weights:
        learnt = {name: variable.numpy() for name, variable in self._learnt.items()}
        return dict(self._frozen) | learnt

    def call(self, photos: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        views, side, _, _ = photos.shape
        grid = side // PATCH
        x = self._embed(photos, grid)
        read = []
        for block in range(BLOCKS):
            x += self._attend(x, f"encoder.layer.{block}", views)
            x += self._perceptron(x, f"encoder.layer.{block}")
            if block + 1 in HEAD_BLOCKS:
                read.append(self._normalise(x, "layernorm"))
        hidden = tf.nn.relu(self._linear(tf.concat(read, axis=1), "head.hidden"))

        def by_patch(name: str) -> tf.Tensor:
            logits = tf.cast(self._linear(hidden, name), tf.float32)
            patches = tf.reshape(logits, (views, 1 + grid**2, -1))[:, 1:]
            return tf.reshape(patches, (views, grid, grid, -1))

        lesion = tf.nn.depth_to_space(by_patch("head.lesion"), CELL)
        cavitation = tf.nn.depth_to_space(by_patch("head.cavitation"), CELL)
        return lesion[..., 0], cavitation[..., 0], by_patch("head.classes")

    def _embed(self, photos: tf.Tensor, grid: int) -> tf.Tensor:
        """The tokens of all the views, shaped (tokens, `WIDTH`)."""
        views = photos.shape[0]
        centred = (tf.cast(photos, tf.float32) - IMAGENET_MEAN) / IMAGENET_DEVIATION
        projection = "embeddings.patch_embeddings.projection"
        kernel = self._frozen[f"{projection}.weight"].transpose(2, 3, 1, 0)
        patches = tf.nn.conv2d(centred, kernel, PATCH, "VALID")
        offsets = (
            patch_positions(self._frozen, grid) + self._frozen[f"{projection}.bias"]
        )
        placed = tf.reshape(patches, (views, -1, WIDTH)) + offsets
        first = tf.broadcast_to(class_token(self._frozen), (views, 1, WIDTH))
        return tf.reshape(tf.concat([first, placed], axis=1), (-1, WIDTH))

    def _attend(self, x: tf.Tensor, block: str, views: int) -> tf.Tensor:
        x = self._normalise(x, f"{block}.norm1")

        def by_head(name: str, scale: float = 1) -> tf.Tensor:
            projected = self._linear(x, f"{block}.attention.attention.{name}", scale)
            split = tf.reshape(projected, (views, -1, HEADS, WIDTH // HEADS))
            return tf.transpose(split, (0, 2, 1, 3))

        queries = by_head("query", scale=(WIDTH // HEADS) ** -0.5)
        likeness = tf.matmul(queries, by_head("key"), transpose_b=True)
        mixed = tf.matmul(tf.nn.softmax(likeness), by_head("value"))
        joined = tf.reshape(tf.transpose(mixed, (0, 2, 1, 3)), (-1, WIDTH))
        layer_scale = self._weight(f"{block}.layer_scale1.lambda1")
        change = self._linear(joined, f"{block}.attention.output.dense", layer_scale)
        return tf.cast(change, tf.float32)

    def _perceptron(self, x: tf.Tensor, block: str) -> tf.Tensor:
        x = self._linear(self._normalise(x, f"{block}.norm2"), f"{block}.mlp.fc1")
        x = tf.cast(tf.nn.gelu(tf.cast(x, tf.float32)), tf.bfloat16)
        layer_scale = self._weight(f"{block}.layer_scale2.lambda1")
        return tf.cast(self._linear(x, f"{block}.mlp.fc2", layer_scale), tf.float32)

    def _linear(
        self, x: tf.Tensor, name: str, scale: tf.Tensor | float = 1.0
    ) -> tf.Tensor:
        scale = tf.cast(scale, tf.float32)
        kernel = self._weight(f"{name}.weight") * tf.reshape(scale, (-1, 1))
        bias = self._weight(f"{name}.bias") * scale
        product = tf.matmul(x, tf.cast(kernel, tf.bfloat16), transpose_b=True)
        return tf.nn.bias_add(product, tf.cast(bias, tf.bfloat16))

    def _normalise(self, x: tf.Tensor, name: str) -> tf.Tensor:
        centred = x - tf.reduce_mean(x, axis=1, keepdims=True)
        variance = tf.reduce_mean(tf.square(centred), axis=1, keepdims=True)
        standard = centred * tf.math.rsqrt(variance + EPSILON)
        scaled = standard * self._weight(f"{name}.weight") + self._weight(
            f"{name}.bias"
        )
        return tf.cast(scaled, tf.bfloat16)

    def _weight(self, name: str) -> tf.Tensor:
        return tf.convert_to_tensor(self._learnt.get(name, self._frozen[name]))


def _is_learnt(name: str) -> bool:
    block = block_of(name)
    if block is None:
        return name.startswith("head")
    return block >= FROZEN_BLOCKS and (".mlp." in name or ".attention." in name)

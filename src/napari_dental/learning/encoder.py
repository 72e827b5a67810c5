"""The encoders, which describe any picture. models/encoder.md is their card."""

from collections import defaultdict
from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from napari_dental.imaging import Pixels
from napari_dental.models import MODELS
from napari_dental.models.loading import OnnxSession, load_network

ENCODER_FILE = MODELS / "encoder.onnx"
SIDE = 336
"""Of the square picture that EfficientNet reads, in pixels."""
SMALL_SIDE = 224
"""The same for DINOv2."""
LESION_LOGITS = "head/lesion"
CLASS_LOGITS = "head/classes"
LEAST_WEIGHT = 1e-9  # of a pixel, so that the weights never sum to 0

Vector = NDArray[np.float32]
Map = NDArray[Any]


class Encoding(NamedTuple):
    """What the encoders make of a region. Its blocks are by the encoder's name."""

    overall: dict[str, Vector]
    at_spots: dict[str, Vector]
    """Where the region looks most like a lesion. Only the proportions count, so a
    sound tooth has these features of its most suspect fissure."""
    probabilities: Vector
    """That it is a tooth which is sound, has a dark spot, or has an open cavity."""
    lesion_share: float
    """How much of it looks like a lesion."""


@cache
def _session() -> OnnxSession:
    return load_network(ENCODER_FILE.read_bytes())


def encode(picture: Pixels, region: NDArray[np.bool_]) -> Encoding:
    """`picture` is RGB, and it and `region` are `SIDE` pixels square."""
    maps = _maps(picture)
    class_logits = maps.pop(CLASS_LOGITS)
    [lesion_logits] = maps.pop(LESION_LOGITS)
    lesion = cv2.resize(expit(lesion_logits), (SIDE, SIDE))
    spots = (lesion + LEAST_WEIGHT) * region

    overall = defaultdict(list)
    at_spots = defaultdict(list)
    for name, feature_map in maps.items():
        encoder, _ = name.split("/")
        if feature_map[0].size == 1:  # of the whole picture
            overall[encoder].append(feature_map.ravel())
            continue
        overall[encoder].append(_mean(feature_map, region))
        overall[encoder].append(_maximum(feature_map, region))  # keeps a small mark
        at_spots[f"{encoder} at the spots"].append(_mean(feature_map, spots))
    return Encoding(
        overall={name: np.concatenate(parts) for name, parts in overall.items()},
        at_spots={name: np.concatenate(parts) for name, parts in at_spots.items()},
        probabilities=softmax(_mean(class_logits, region)),
        lesion_share=float(lesion[region].mean()),
    )


def _maps(picture: Pixels) -> dict[str, Map]:
    """Each output by its name, shaped (channels, rows, columns)."""
    small = cv2.resize(picture, (SMALL_SIDE, SMALL_SIDE), interpolation=cv2.INTER_AREA)
    inputs = {
        "photo": picture[None].astype(np.float32),
        "small photo": small[None].astype(np.float32),
    }
    names = [output.name for output in _session().get_outputs()]
    batches = _session().run(names, inputs)
    return {name: batch[0] for name, batch in zip(names, batches, strict=True)}


def _on_cells(weights: Map, feature_map: Map) -> Map:
    """Pixels' weights on the grid of a map shaped (channels, rows, columns)."""
    _, rows, columns = feature_map.shape
    return cv2.resize(
        weights.astype(np.float32), (columns, rows), interpolation=cv2.INTER_AREA
    )


def _mean(feature_map: Map, weights: Map) -> Vector:
    on_cells = _on_cells(weights, feature_map)
    return np.tensordot(feature_map, on_cells / on_cells.sum())


def _maximum(feature_map: Map, region: NDArray[np.bool_]) -> Vector:
    cover = _on_cells(region, feature_map)
    return feature_map[:, cover >= cover.max() / 2].max(axis=1)

"""The one network behind everything here: EfficientNet-B0's first stages, with ImageNet's weights.

Mouth corners, teeth and gums are each read from it by a linear layer, which can be fitted without TensorFlow.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime

from napari_dental.models.loading import load_network

MODELS = Path(__file__).parents[1] / "models"
ENCODER_FILE = MODELS / "smile.onnx"
TEXTURE = (
    "blocks_1_1",
    "blocks_2_0",
    "blocks_2_1",
    "blocks_3_0",
    "blocks_3_1",
    "blocks_4_0",
)
"""The wide maps inside each block, which keep fine differences of colour."""
SHAPE = ("stage_2", "stage_3")
"""The narrow maps between stages, which are small enough to be read cell by cell."""


@cache
def _session() -> onnxruntime.InferenceSession:
    return load_network(ENCODER_FILE.read_bytes())


def encode(pictures: Sequence[np.ndarray], maps: Sequence[str]) -> list[np.ndarray]:
    """From RGB pictures of one size, 0 to 255, to maps shaped (pictures, channels, rows, columns)."""
    return _session().run(maps, {"photo": np.array(pictures, np.float32)})


def exposed(picture: np.ndarray) -> np.ndarray:
    """As bright as a well-lit photo, so that neither dim light nor dark skin is unfamiliar."""
    return (
        picture * np.float32(235 / max(np.percentile(picture[::2, ::2], 99), 10))
    ).clip(0, 255)

"""Which CNNs are compared, on what share of the teeth, and how long that takes."""

import os
from typing import NamedTuple

from napari_dental.study import Protocol

PART_BY_FOLD = ["training"] * 8 + ["validation", "test"]
"""The first folds take the patients with most teeth, who could swamp a small part."""
TRAINING_SHARE = PART_BY_FOLD.count("training") / len(PART_BY_FOLD)

# For the estimate of how long training takes.
TIMED_SIDE = 80  # pixels
MOST_USEFUL_CORES = 8
SPEED_UP_EXPONENT = 0.6


class Architecture(NamedTuple):
    title: str
    repository: str | None
    """Where on Hugging Face its ImageNet weights are. GoogLeNet has none there."""
    seconds: float
    """On one core, for one photo of `TIMED_SIDE` pixels in one epoch."""


ARCHITECTURES = {
    "resnet18": Architecture("ResNet-18", "timm/resnet18.a1_in1k", seconds=0.034),
    "resnet50": Architecture("ResNet-50", "timm/resnet50.a1_in1k", seconds=0.083),
    "googlenet": Architecture("GoogLeNet", None, seconds=0.043),
}


def minutes_needed(teeth: int, protocol: Protocol) -> int:
    """Roughly how long all three networks take on this computer, without a GPU."""
    timed_seconds = sum(network.seconds for network in ARCHITECTURES.values())
    seconds_per_photo = timed_seconds * (protocol.cnn_pixels / TIMED_SIDE) ** 2
    photos_shown = TRAINING_SHARE * teeth * protocol.cnn_epochs
    cores = min(os.cpu_count() or 1, MOST_USEFUL_CORES)
    seconds = photos_shown * seconds_per_photo / cores**SPEED_UP_EXPONENT
    minutes_to_start = 1
    return round(minutes_to_start + seconds / 60)

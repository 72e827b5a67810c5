"""Rounds after the first, whose photos are fixed when they are made."""

from typing import Literal

from napari_dental.core.frozen import Frozen
from napari_dental.study.photos import PhotoId


class Round(Frozen):
    kind: Literal["re-test", "calibration"]
    photos: tuple[PhotoId, ...]
    benchmark: str | None = None
    """In calibration, the examiner whose first-round readings are the right answers."""

"""Merged into `exposure`. It goes once nothing imports it."""

from napari_dental.study.exposure import OTHER_EXAMINERS
from napari_dental.study.exposure import ExposureLog as Seen

__all__ = ["OTHER_EXAMINERS", "Seen"]

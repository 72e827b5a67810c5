"""Examiners' readings: what one holds, how it is made, and how it is stored."""

from napari_dental.study.readings.answers import Answers
from napari_dental.study.readings.reading import Reading, Ruler, Status

__all__ = ["Answers", "Reading", "Ruler", "Status"]

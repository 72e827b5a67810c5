"""The study folder on disk. No other package writes into it."""

from napari_dental.study.folder import Study
from napari_dental.study.photos import Photo
from napari_dental.study.protocol import Protocol
from napari_dental.study.readings import Reading

__all__ = ["Photo", "Protocol", "Reading", "Study"]

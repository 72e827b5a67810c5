"""The study folder on disk. No other package writes into it.

Start with `Study`, in ``folder.py``. It has a `Protocol`, which holds the rules, and a
store for each kind of file: `Photo` records, and each examiner's `Reading` of a photo.
"""

from napari_dental.study.folder import Study
from napari_dental.study.photos import Photo
from napari_dental.study.protocol import Protocol
from napari_dental.study.readings import Reading

__all__ = ["Photo", "Protocol", "Reading", "Study"]

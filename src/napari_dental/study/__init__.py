"""The study folder on disk. No other package writes into it.

Start with `Study`, in ``folder.py``. It has a `Protocol`, which holds the rules, and a
store for each kind of file: `Photo` records, and each examiner's `Reading` of a photo.

============  ======================================================================
``readings``  a reading, how an examiner makes one, and what keeps it blind
``rounds``    re-tests and calibrations
``rules``     the protocol in force, and the log of changes by which they are undone
``packs``     photos and readings in a ZIP, for an examiner with no shared drive
``storage``   atomic files and JSON records, on which all of the above are built
============  ======================================================================
"""

from napari_dental.study.folder import Study
from napari_dental.study.photos import Photo
from napari_dental.study.readings import Reading
from napari_dental.study.rules.protocol import Protocol

__all__ = ["Photo", "Protocol", "Reading", "Study"]

"""Reading packs, for an examiner with no shared drive.

A pack of photos goes out; it is unpacked into a study of its own; a pack of readings
comes back.
"""

from napari_dental.study.packs.archive import PACK_SUFFIX, PackedReading
from napari_dental.study.packs.collecting import CollectedReadings, collect_readings
from napari_dental.study.packs.photo_packs import pack_photos, unpack_photos
from napari_dental.study.packs.sending import pack_readings, write_readings

__all__ = [
    "PACK_SUFFIX",
    "CollectedReadings",
    "PackedReading",
    "collect_readings",
    "pack_photos",
    "pack_readings",
    "unpack_photos",
    "write_readings",
]

"""A round after the first, and the name of a round's folder of readings."""

import re
from collections.abc import Collection
from typing import Literal, Self

from napari_dental.core.frozen import Frozen
from napari_dental.study.storage.records import PhotoId


class Round(Frozen):
    """The plan of a re-test or calibration. Its photos are fixed when it is made."""

    kind: Literal["re-test", "calibration"]
    photos: tuple[PhotoId, ...]
    benchmark: str | None = None
    """In calibration, the examiner whose first-round readings are the right answers."""

    def without(self, photos: Collection[str]) -> Self:
        """The round less the photos with these ids, such as the erased ones."""
        if not photos:
            return self
        kept = [photo for photo in self.photos if photo not in photos]
        return self.with_changes(photos=kept)


def round_of_folder(name: str) -> int | None:
    """The number in "round-2", or in the name of a copy such as "round-2 (1)"."""
    found = re.search(r"round-(\d+)", name)
    return int(found[1]) if found else None

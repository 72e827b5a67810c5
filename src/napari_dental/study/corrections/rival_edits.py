"""Finding a detail that two people corrected differently, unaware of each other."""

from collections import defaultdict
from typing import NamedTuple

from napari_dental.core.wording import count, listing
from napari_dental.study.corrections.kinds import PhotosEdited
from napari_dental.study.history.log import History


class _Version(NamedTuple):
    who: str
    before: object
    after: object


def describe_rival_edits(history: History) -> list[str]:
    """A sentence for each pair of people whose latest edits are at odds."""
    versions = defaultdict(list)
    for entry, edited in history.entries_in_force(PhotosEdited):
        for photo_id, edit in edited.photos.items():
            for heading, value in edit.after.items():
                version = _Version(entry.who, edit.before.get(heading), value)
                versions[photo_id, heading].append(version)

    rivalries = defaultdict(list)
    for (photo_id, heading), given in versions.items():
        if len(given) < 2:
            continue
        earlier = given[-2]
        later = given[-1]
        # Somebody who had seen the earlier edit would have started from its value.
        if later.before == earlier.before and later.after != earlier.after:
            rivalries[earlier.who, later.who].append((photo_id, heading))

    sentences = []
    for (first, second), details in rivalries.items():
        photos = count(len({photo_id for photo_id, _ in details}), "photo")
        headings = listing(sorted({heading for _, heading in details}))
        sentences.append(
            f"{first} and {second} corrected the {headings} of {photos} at the same "
            f"time, and differently. The later correction, by {second}, counts; undo "
            "the wrong one in the history."
        )
    return sentences

"""Picking one examiner's work from an export that holds several people's."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from napari_dental.core.wording import count, listing
from napari_dental.formats.annotations.drawing import Entry
from napari_dental.formats.grades.questions import WhichGrades
from napari_dental.study.readings.examiner_names import name_key


class OwnWork(NamedTuple):
    entries: list[Entry]
    class_mapping: dict[str, str]
    """The user's map without the accounts."""
    notes: list[str]


def own_work(
    source: Path, entries: Sequence[Entry], examiner: str, mapping: Mapping[str, str]
) -> OwnWork:
    """The entries of the accounts that `mapping` gives to `examiner`.

    An export from a single account needs no map.
    """
    photos_by = Counter(name_key(entry.account) for entry in entries if entry.account)
    owners = {}
    class_mapping = {}
    for old, new in mapping.items():
        if name_key(old) in photos_by:
            owners[name_key(old)] = name_key(new)
        else:
            class_mapping[old] = new
    if len(photos_by) < 2 and not owners:
        return OwnWork(list(entries), class_mapping, [])

    own = {account for account, owner in owners.items() if owner == name_key(examiner)}
    if not own:
        shares = [f"{who} ({count(n, 'photo')})" for who, n in photos_by.items()]
        raise WhichGrades(
            f"{source} holds the work of {listing(shares)}, and does not say which "
            f"is {examiner}",
            list(photos_by),
            [examiner, "ignore"],
            other_cure="export one person's work",
            placeholder="WHO",
        )
    kept = [entry for entry in entries if name_key(entry.account) in own]
    others = [account for account in photos_by if account not in own]
    notes = [f"Leaving out the work of {listing(others)}."] if others else []
    return OwnWork(kept, class_mapping, notes)

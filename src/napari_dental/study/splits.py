"""Marking a split as under way, so that a crash leaves all of its teeth or none.

While ``splitting/<id>.json`` exists, the teeth cut from that photo are no part of the
study, and the photo can be split again.
"""

from collections.abc import Sequence
from pathlib import Path

from napari_dental.core.frozen import Frozen
from napari_dental.study.storage.records import RecordsWithoutDamaged


class Split(Frozen):
    """The marker of a split that is under way."""

    teeth: tuple[str, ...]
    """The ids of the photos that are being added."""


def unfinished_splits(root: Path) -> set[str]:
    """The ids of the photos whose split was begun and has not ended."""
    return set(_markers(root).keys())


def unfinished_teeth(root: Path, photo: str) -> tuple[str, ...]:
    """The ids under which an unfinished split of a photo may have left files."""
    split = _markers(root).get(photo)
    return split.teeth if split else ()


def begin_split(root: Path, photo: str, teeth: Sequence[str]) -> None:
    _markers(root).put(photo, Split(teeth=tuple(teeth)))


def end_split(root: Path, photo: str) -> None:
    _markers(root).remove(photo)


def _markers(root: Path) -> RecordsWithoutDamaged[Split]:
    return RecordsWithoutDamaged(root, root / "splitting", Split)

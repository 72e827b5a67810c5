"""Corrections that put one version of a reading in the place of another.

The record holds a hash of each file before and after, by which it is undone and made
again. A file with any other content has been worked on since, and is left alone.
"""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from napari_dental.core.frozen import Frozen
from napari_dental.core.wording import count, listing
from napari_dental.study.history.correction import Correction
from napari_dental.study.readings.conflicts import set_aside_path, version_of
from napari_dental.study.storage.atomic import rename
from napari_dental.study.storage.records import PhotoId, make_folders, write_file

if TYPE_CHECKING:
    from napari_dental.study.folder import Study


class SwappedFile(Frozen):
    """What was done to one reading. A version is None where there was no file."""

    folder: str
    """The name of the examiner's folder."""
    before: str | None
    after: str | None


class _Swap(NamedTuple):
    """One file that is to go from one version to another."""

    examiner: str
    photo: str
    path: Path
    old: str | None
    new: str | None

    @property
    def was_worked_on(self) -> bool:
        if not self.path.exists():
            return False
        return version_of(self.path.read_bytes()) not in (self.old, self.new)


class ReadingsSwapped(Correction):
    """Whichever version is not in force lies in ``set-aside/``."""

    round: int
    photos: dict[PhotoId, tuple[SwappedFile, ...]]

    def files(self) -> Iterator[tuple[str, SwappedFile]]:
        """Each file, with its photo's id."""
        for photo, files in self.photos.items():
            for file in files:
                yield photo, file

    def effect_of_undoing(self, study: "Study") -> str:
        return _describe_swaps(self._swaps(study, is_undoing=True))

    def effect_of_redoing(self, study: "Study") -> str:
        return _describe_swaps(self._swaps(study, is_undoing=False))

    def undo(self, study: "Study") -> None:
        self._make_swaps(study, self._swaps(study, is_undoing=True))

    def redo(self, study: "Study") -> None:
        self._make_swaps(study, self._swaps(study, is_undoing=False))

    def _swaps(self, study: "Study", *, is_undoing: bool) -> list[_Swap]:
        folders = {file.folder for _, file in self.files()}
        examiners = {folder: study.readings.examiner(folder) for folder in folders}
        swaps = []
        for photo, file in self.files():
            if file.before == file.after:
                continue
            path = study.readings.path_in_folder(file.folder, photo, self.round)
            old = file.after if is_undoing else file.before
            new = file.before if is_undoing else file.after
            swaps.append(_Swap(examiners[file.folder], photo, path, old, new))
        return swaps

    def _make_swaps(self, study: "Study", swaps: list[_Swap]) -> None:
        copies = {
            examiner: study.readings.possible_copies(examiner, self.round)
            for examiner in {swap.examiner for swap in swaps}
        }
        for swap in swaps:
            if swap.was_worked_on:
                continue
            # A sync tool's identical copy would otherwise be left as a conflict.
            for path in (*copies[swap.examiner].get(swap.photo, []), swap.path):
                if path.exists() and version_of(path.read_bytes()) == swap.old:
                    move_aside(study.folder, path, swap.photo)
            if swap.new:
                kept = set_aside_path(swap.path.parent, swap.photo, swap.new)
                if kept.exists():
                    write_dated(study.folder, swap.path, kept.read_bytes(), like=kept)


def write_dated(root: Path, path: Path, content: bytes, *, like: Path) -> None:
    """Write a reading with another file's date, which tells what was seen before it."""
    dates = like.stat()
    write_file(root, path, content)
    os.utime(path, ns=(dates.st_atime_ns, dates.st_mtime_ns))


def move_aside(root: Path, path: Path, photo: str) -> None:
    """Move a reading of the photo with this id to where nothing reads it."""
    kept = set_aside_path(path.parent, photo, version_of(path.read_bytes()))
    make_folders(root, kept)
    rename(path, kept)


def _describe_swaps(swaps: list[_Swap]) -> str:
    worked_on: Counter[str] = Counter()
    set_aside: Counter[str] = Counter()
    brought_back: Counter[str] = Counter()
    for swap in swaps:
        if swap.was_worked_on:
            worked_on[swap.examiner] += 1
            continue
        if swap.old:
            set_aside[swap.examiner] += 1
        if swap.new:
            brought_back[swap.examiner] += 1
    outcomes = {
        "Set aside, and out of every result": set_aside,
        "Brought back": brought_back,
        "Left as they are, as they have been worked on since": worked_on,
    }
    sentences = []
    for outcome, by_examiner in outcomes.items():
        if by_examiner:
            readings = count(by_examiner.total(), "reading")
            sentences.append(f"{outcome}: {readings} by {listing(by_examiner)}.")
    return " ".join(sentences) or "No reading changes."

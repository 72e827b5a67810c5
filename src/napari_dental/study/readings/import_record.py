"""The history's record of an import, by which it is undone and made again.

It holds a hash of each file that the import added or replaced. A file with any other
content has been worked on since, and is left alone.
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from napari_dental.core.frozen import Frozen
from napari_dental.core.wording import count, listing
from napari_dental.study.history.correction import Correction
from napari_dental.study.readings.conflicts import set_aside_path, version_of
from napari_dental.study.readings.examiner_names import name_key
from napari_dental.study.storage.atomic import rename
from napari_dental.study.storage.records import PhotoId, make_folders, write_file

if TYPE_CHECKING:
    from napari_dental.study.folder import Study


class ImportedFile(Frozen):
    """What an import did to one reading. A version is None where there was no file."""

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


class ReadingsImported(Correction):
    kind = "readings imported"

    source: str
    """What kind of file they came from. Its name could be a patient's."""
    round: int
    photos: dict[PhotoId, tuple[ImportedFile, ...]]

    def describe(self, study: "Study") -> str:
        files = [file for _, file in self.files()]
        folders = dict.fromkeys(file.folder for file in files)
        examiners = listing(dict.fromkeys(map(study.readings.examiner, folders)))
        readings = count(sum(bool(file.after) for file in files), "reading")
        what = f"{readings} by {examiners} in round {self.round}, from {self.source}"
        if self._is_a_replacement():
            return f"Replaced an import with {what}."
        return f"Imported {what}."

    def describe_for_report(self) -> str | None:
        if not self._is_a_replacement():
            return None
        changed = sum(file.before != file.after for _, file in self.files())
        return f"An import was replaced, which changed {count(changed, 'reading')}."

    def files(self) -> Iterator[tuple[str, ImportedFile]]:
        """Each file, with its photo's id."""
        for photo, files in self.photos.items():
            for file in files:
                yield photo, file

    def still_holds(self, study: "Study") -> bool:
        """Not while a later import has replaced any of it."""
        written = {
            (photo, name_key(file.folder), file.after)
            for photo, file in self.files()
            if file.after
        }
        for later in reversed(study.history.in_force(ReadingsImported)):
            if later == self:
                break
            if later.round != self.round:
                continue
            for photo, file in later.files():
                if (photo, name_key(file.folder), file.before) in written:
                    return False
        return bool(self.photos)

    def effect_of_undoing(self, study: "Study") -> str:
        return _describe_swaps(self._swaps(study, is_undoing=True))

    def effect_of_redoing(self, study: "Study") -> str:
        return _describe_swaps(self._swaps(study, is_undoing=False))

    def undo(self, study: "Study") -> None:
        self._make_swaps(study, self._swaps(study, is_undoing=True))

    def redo(self, study: "Study") -> None:
        self._make_swaps(study, self._swaps(study, is_undoing=False))

    def _is_a_replacement(self) -> bool:
        return any(file.before for _, file in self.files())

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
                    write_file(study.folder, swap.path, kept.read_bytes())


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

"""Whose each folder under ``readings/`` is."""

import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

from napari_dental.study.readings.examiner_names import is_sync_copy, name_key
from napari_dental.study.readings.reading import Reading
from napari_dental.study.storage.records import names_in, read_if_whole

_READING_FILES = "round-*/**/[!.]*.json"
_FILES_NOT_SET_ASIDE = "round-*/[!.]*.json"


@dataclass(frozen=True)
class ExaminerFolders:
    """The folders under ``readings/`` that belong to one examiner."""

    name: str
    own: list[Path]
    """Those named after the examiner, however the case and the accents are encoded."""
    copies: list[Path] = field(default_factory=list)
    """A sync tool's, such as "Ana (1)", whose readings are signed "Ana"."""

    @property
    def all(self) -> list[Path]:
        return self.own + self.copies

    def hold_a_file(self) -> bool:
        return any(any(folder.glob(_FILES_NOT_SET_ASIDE)) for folder in self.all)


def own_folders(parent: Path, *names: str) -> list[Path]:
    """The folders that bear these names of an examiner, always in the same order."""
    present = names_in(parent)
    folders = []
    for key in map(name_key, names):
        folders += [parent / name for name in present if name_key(name) == key]
    return folders


def examiner_folders(readings: Path) -> dict[str, ExaminerFolders]:
    """Every examiner's folders, by the `name_key` of the examiner's name."""
    examiners: dict[str, ExaminerFolders] = {}
    # The shortest first, as a copy's name is longer than the original's.
    for name in sorted(names_in(readings), key=lambda name: len(name_key(name))):
        folder = readings / name
        if name_key(name) in examiners or not folder.is_dir():
            continue
        original = _original_of(folder, examiners)
        if original:
            original.copies.append(folder)
        else:
            own = own_folders(readings, name)
            examiners[name_key(name)] = ExaminerFolders(_spelling(own), own)
    return examiners


def _original_of(
    folder: Path, examiners: dict[str, ExaminerFolders]
) -> ExaminerFolders | None:
    """The examiner of whose folder this is a copy, if it is one."""
    candidates = [key for key in examiners if key in name_key(folder.name)]
    if not candidates:
        return None
    signature = _signature(folder)
    for key in candidates:
        if signature and name_key(signature) == key:
            return examiners[key]
        if not signature and is_sync_copy(folder.name, key):
            return examiners[key]
    return None


def _spelling(own: list[Path]) -> str:
    """Among several spellings, one that the examiner's readings are signed with."""
    spellings = [unicodedata.normalize("NFC", folder.name) for folder in own]
    if len(set(spellings)) > 1:
        for folder in own:
            signature = _signature(folder)
            if signature and signature in spellings:
                return signature
    return spellings[0]


def _signature(folder: Path) -> str | None:
    """The examiner's name in the first readable reading under a folder."""
    for path in folder.glob(_READING_FILES):
        reading = read_if_whole(path, Reading)
        if reading:
            return reading.examiner
    return None

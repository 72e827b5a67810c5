"""The ``seen/`` folder: whose answers each examiner has been shown, photo by photo."""

import os
from pathlib import Path

from napari_dental.frozen import Frozen
from napari_dental.study.examiners import folder_name, is_sync_copy, name_key
from napari_dental.study.files import Damaged, Records, names_in, read_record

UNKNOWN_ANSWER = "somebody's answer"
"""What a damaged record stands for. That it exists shows that something was seen."""


class Exposure(Frozen):
    saw: tuple[str, ...]


class Seen:
    """Nothing is ever unseen, so every copy and spelling of a record counts."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._folder = root / "seen"

    def of(self, examiner: str, photo: str) -> tuple[str, ...]:
        """Whose answers on a photo an examiner has been shown."""
        saw: list[str] = []
        for folder in self._folders_of(examiner):
            for path in _copies_of_record(folder, photo):
                saw.extend(_read_exposure(path))
        return tuple(dict.fromkeys(saw))

    def add(self, examiner: str, photo: str, what: str) -> None:
        """Record that an examiner is being shown `what`."""
        saw = self.of(examiner, photo)
        if what in saw:
            return
        folder = self._folder / folder_name(examiner)
        for existing in self._folders_of(examiner):
            if name_key(existing.name) == name_key(examiner):
                folder = existing
        Records(self._root, folder, Exposure).put(photo, Exposure(saw=(*saw, what)))

    def _folders_of(self, examiner: str) -> list[Path]:
        folders = []
        for name in names_in(self._folder):
            is_own = name_key(name) == name_key(examiner) or is_sync_copy(
                name, examiner
            )
            if is_own and (self._folder / name).is_dir():
                folders.append(self._folder / name)
        return folders


def _copies_of_record(folder: Path, photo: str) -> list[Path]:
    # Not `names_in`, which sorts the whole folder: this runs on every save.
    names = [name for name in os.listdir(folder) if photo in name]  # noqa: PTH208
    return [
        folder / name
        for name in sorted(names, key=len)
        if name.endswith(".json") and not name.startswith(".")
    ]


def _read_exposure(path: Path) -> tuple[str, ...]:
    try:
        exposure = read_record(path, Exposure)
    except Damaged:
        return (UNKNOWN_ANSWER,)
    return exposure.saw if exposure else ()

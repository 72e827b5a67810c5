"""The ``seen/`` folder: whose answers each examiner has been shown, photo by photo."""

from pathlib import Path

from napari_dental.core.frozen import Frozen
from napari_dental.study.examiner_folders import own_folders
from napari_dental.study.examiners import folder_name, is_sync_copy, name_key
from napari_dental.study.files import PHOTO_ID, Damaged, Records, names_in, read_record

OTHER_EXAMINERS = "the other examiners"
"""What the panel's view shows."""

PANEL_MEETING = "the panel's meeting"
"""What may have reached an examiner whose reading was shown to somebody else."""

UNKNOWN_ANSWER = "somebody's answer"
"""What a damaged record stands for. That it exists shows that something was seen."""


class Exposure(Frozen):
    saw: tuple[str, ...]


class Seen:
    """Nothing is ever unseen, so every copy and spelling of a record counts."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._folder = root / "seen"
        self._copies: dict[Path, tuple[int, dict[str, list[Path]]]] = {}

    def of(self, examiner: str, photo: str) -> tuple[str, ...]:
        """Whose answers on a photo an examiner has been shown."""
        saw: list[str] = []
        for folder in self._folders_of(examiner):
            copies = self._copies_in(folder).get(photo, [])
            for path in (folder / f"{photo}.json", *copies):
                saw.extend(_read_exposure(path))
        return tuple(dict.fromkeys(saw))

    def panel_looked_since(self, photo: str, time_ns: int) -> bool:
        """Whether, by the files' dates, anybody has since been shown the readings."""
        for name in names_in(self._folder):
            path = self._folder / name / f"{photo}.json"
            is_later = path.is_file() and path.stat().st_mtime_ns >= time_ns
            if is_later and OTHER_EXAMINERS in _read_exposure(path):
                return True
        return False

    def add(self, examiner: str, photo: str, what: str) -> None:
        """Record that an examiner is being shown `what`."""
        spellings = own_folders(self._folder, examiner)
        folder = spellings[0] if spellings else self._folder / folder_name(examiner)
        records = Records(self._root, folder, Exposure)
        saw = _read_exposure(records.path(photo))
        if what not in saw:
            records.put(photo, Exposure(saw=(*saw, what)))

    def _copies_in(self, folder: Path) -> dict[str, list[Path]]:
        """Conflicted copies by photo id, listed anew only after a change."""
        changed = folder.stat().st_mtime_ns
        if folder not in self._copies or self._copies[folder][0] != changed:
            copies = Records(self._root, folder, Exposure).copies(PHOTO_ID)
            self._copies[folder] = changed, copies
        return self._copies[folder][1]

    def _folders_of(self, examiner: str) -> list[Path]:
        folders = []
        for name in names_in(self._folder):
            is_own = name_key(name) == name_key(examiner) or is_sync_copy(
                name, examiner
            )
            if is_own and (self._folder / name).is_dir():
                folders.append(self._folder / name)
        return folders


def _read_exposure(path: Path) -> tuple[str, ...]:
    try:
        exposure = read_record(path, Exposure)
    except Damaged:
        return (UNKNOWN_ANSWER,)
    return exposure.saw if exposure else ()

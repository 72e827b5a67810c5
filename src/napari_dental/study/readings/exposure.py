"""Whose answers each person has been shown, so that later readings can say so."""

from pathlib import Path
from typing import TYPE_CHECKING

from napari_dental.core.frozen import Frozen
from napari_dental.core.sequences import without_repeats
from napari_dental.study.history.log import History
from napari_dental.study.readings.examiner_folders import own_folders
from napari_dental.study.readings.examiner_names import (
    folder_name,
    is_sync_copy,
    name_key,
)
from napari_dental.study.readings.identities import Identities
from napari_dental.study.storage.records import (
    PHOTO_ID,
    DamagedFile,
    Records,
    names_in,
    read_record,
)

if TYPE_CHECKING:
    from napari_dental.study.folder import Study

OTHER_EXAMINERS = "the other examiners"
"""What the panel's view shows."""

PANEL_MEETING = "the panel's meeting"
"""What may have reached an examiner whose reading was shown to somebody else."""

UNKNOWN_ANSWER = "somebody's answer"
"""What a damaged record stands for. That it exists shows that something was seen."""

_FOLDER = "seen"


def seen_by(study: "Study", examiner: str, photo: str) -> tuple[str, ...]:
    """Whose answers on the photo with this id an examiner has been shown."""
    return study.readings.exposures.of(examiner, photo)


def record_exposure(study: "Study", examiner: str, photo: str, what: str) -> None:
    """Record that an examiner is being shown `what`, such as "the detector"."""
    study.readings.exposures.add(examiner, photo, what)


def known_people(study: "Study") -> list[str]:
    """The examiners, and then whoever has only looked at answers so far."""
    people = list(study.roster.standings())
    known_names = []
    for person in people:
        known_names += study.readings.identities.of(person).names
    seen = study.folder / _FOLDER
    for folder in names_in(seen):
        is_known = any(_is_folder_of(folder, name) for name in known_names)
        if not is_known and (seen / folder).is_dir():
            people.append(folder)
            known_names.append(folder)
    return people


class Exposure(Frozen):
    """Whose answers one person has been shown on one photo."""

    saw: tuple[str, ...]


class ExposureLog:
    """The ``seen/`` folder: an `Exposure` for each person and photo.

    Nothing is ever unseen, so every copy and spelling of a record counts, under any
    name that the person has had.
    """

    def __init__(self, root: Path, identities: Identities | None = None) -> None:
        self._root = root
        self._identities = identities or Identities(History(root))
        self._folder = root / _FOLDER
        self._copies: dict[Path, tuple[int, dict[str, list[Path]]]] = {}
        """When each folder had last changed, and the copies that it then held."""

    def of(
        self, examiner: str, photo: str, before_ns: int | None = None
    ) -> tuple[str, ...]:
        """What a person has been shown or, by the files' dates, had been by a time."""
        saw: list[str] = []
        for folder in self._folders_of(examiner):
            copies = self._copies_in(folder).get(photo, [])
            for path in (folder / f"{photo}.json", *copies):
                if before_ns is None or _was_written_before(path, before_ns):
                    saw.extend(_read_exposure(path))
        return without_repeats(saw)

    def photos_shown(self, examiner: str) -> set[str]:
        """The ids of the photos on which a person has been shown any answer."""
        photos = set()
        for folder in self._folders_of(examiner):
            for name in names_in(folder):
                photos.update(PHOTO_ID.findall(name))
        return photos

    def panel_looked_since(self, photo: str, time_ns: int) -> bool:
        """Whether, by the files' dates, anybody has since been shown the readings."""
        for name in names_in(self._folder):
            path = self._folder / name / f"{photo}.json"
            is_later = path.is_file() and path.stat().st_mtime_ns >= time_ns
            if is_later and OTHER_EXAMINERS in _read_exposure(path):
                return True
        return False

    def add(self, examiner: str, photo: str, what: str) -> None:
        examiner = self._identities.of(examiner).folder_for(examiner)
        spellings = own_folders(self._folder, examiner)
        folder = spellings[0] if spellings else self._folder / folder_name(examiner)
        records = Records(self._root, folder, Exposure)
        saw = _read_exposure(records.path(photo))
        if what not in saw:
            records.put(photo, Exposure(saw=(*saw, what)))

    def _copies_in(self, folder: Path) -> dict[str, list[Path]]:
        """Conflicted copies by photo id, listed anew only after a change."""
        time_changed = folder.stat().st_mtime_ns
        if folder in self._copies:
            time_listed, copies = self._copies[folder]
            if time_listed == time_changed:
                return copies
        copies = Records(self._root, folder, Exposure).copies(PHOTO_ID)
        self._copies[folder] = (time_changed, copies)
        return copies

    def _folders_of(self, examiner: str) -> list[Path]:
        present = names_in(self._folder)
        if not present:
            return []
        names = self._identities.of(examiner).names
        folders = []
        for folder in present:
            is_theirs = any(_is_folder_of(folder, name) for name in names)
            if is_theirs and (self._folder / folder).is_dir():
                folders.append(self._folder / folder)
        return folders


def _is_folder_of(folder: str, person: str) -> bool:
    """Whether a folder's name is a person's, in any spelling, or that of a copy."""
    return name_key(folder) == name_key(person) or is_sync_copy(folder, person)


def _was_written_before(path: Path, time_ns: int) -> bool:
    return path.is_file() and path.stat().st_mtime_ns < time_ns


def _read_exposure(path: Path) -> tuple[str, ...]:
    try:
        exposure = read_record(path, Exposure)
    except DamagedFile:
        return (UNKNOWN_ANSWER,)
    return exposure.saw if exposure else ()

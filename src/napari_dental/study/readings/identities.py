"""Who each name stands for, once examiners have been renamed, merged or retired."""

from dataclasses import dataclass, field
from pathlib import Path

from napari_dental.study.history.correction import Correction
from napari_dental.study.history.log import History
from napari_dental.study.readings.examiner_names import name_key
from napari_dental.study.readings.merged_files import MergedFile
from napari_dental.study.readings.reading import Reading
from napari_dental.study.readings.roster_corrections import (
    ROSTER_KINDS,
    ExaminerAdded,
    ExaminerRenamed,
    ExaminerRetired,
    ExaminersMerged,
)


@dataclass
class Identity:
    """One person, with every name that they have had."""

    name: str
    folder_by_key: dict[str, str] = field(default_factory=dict)
    """The folder for new files under each of their names, by `name_key`."""
    names: list[str] = field(default_factory=list)
    """Any of these may have a folder. Where two have a photo, the earlier counts."""
    was_added: bool = False
    retirement: ExaminerRetired | None = None
    unblinded: dict[str, list[MergedFile]] = field(default_factory=dict)
    """Readings made after answers were shown under another name, by photo id."""

    @classmethod
    def known_only_as(cls, name: str) -> "Identity":
        return cls(name, folder_by_key={name_key(name): name}, names=[name])

    @property
    def readings_count(self) -> bool:
        return self.retirement is None or self.retirement.readings_count

    def folder_for(self, name: str) -> str:
        """The name of the folder in which a new file under one of their names goes."""
        return self.folder_by_key[name_key(name)]

    def as_theirs(self, reading: Reading, path: Path, round: int) -> Reading:
        """The reading in a file, with their present name and all that they had seen."""
        reading = reading.signed(self.name)
        for file in self.unblinded.get(path.stem, []):
            is_same_folder = name_key(file.folder) == name_key(path.parent.parent.name)
            if is_same_folder and file.round == round and not reading.saw:
                return reading.with_changes(saw=file.saw_first)
        return reading


class Identities:
    """The roster's corrections, applied. A colleague's counts as soon as it arrives."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._applied: tuple[tuple[Correction, ...], dict[str, Identity]] = ((), {})
        """The corrections in force, and the identities that they gave."""

    def of(self, name: str) -> Identity:
        """Who a name stands for, be it a present or a former one."""
        return self.corrected(name) or Identity.known_only_as(name)

    def corrected(self, name: str) -> Identity | None:
        """The same, or None where no correction names them."""
        return self.by_key().get(name_key(name))

    def by_key(self) -> dict[str, Identity]:
        """Everybody whom a correction names, by the `name_key` of each name."""
        corrections = self._history.in_force(*ROSTER_KINDS)
        applied, identities = self._applied
        if corrections is not applied:
            identities = {}
            for correction in corrections:
                _apply(correction, identities)
            self._applied = (corrections, identities)
        return identities


def _apply(correction: Correction, identities: dict[str, Identity]) -> None:
    if isinstance(correction, ExaminerAdded):
        identity = _find_or_add(correction.examiner, identities)
        identity.was_added = True
        identity.retirement = None
    elif isinstance(correction, ExaminerRetired):
        identity = _find_or_add(correction.examiner, identities)
        if not _was_merged_away(correction.examiner, identity):
            identity.retirement = correction
    elif isinstance(correction, ExaminerRenamed):
        _rename(correction, identities)
    elif isinstance(correction, ExaminersMerged):
        _merge(correction, identities)


def _find_or_add(name: str, identities: dict[str, Identity]) -> Identity:
    return identities.setdefault(name_key(name), Identity.known_only_as(name))


def _was_merged_away(name: str, identity: Identity) -> bool:
    """What a colleague did meanwhile to a stray name must not befall the examiner."""
    return name_key(name) != name_key(identity.names[0])


def _rename(correction: ExaminerRenamed, identities: dict[str, Identity]) -> None:
    identity = _find_or_add(correction.examiner, identities)
    new_key = name_key(correction.new_name)
    if identities.get(new_key, identity) is not identity:
        return  # a colleague gave somebody else that name first
    if new_key not in identities:
        identity.folder_by_key[new_key] = identity.names[0]
        identity.names.append(correction.new_name)
        identities[new_key] = identity
    if not _was_merged_away(correction.examiner, identity):
        identity.name = correction.new_name


def _merge(correction: ExaminersMerged, identities: dict[str, Identity]) -> None:
    merged = _find_or_add(correction.examiner, identities)
    kept = _find_or_add(correction.into, identities)
    if merged is kept:
        return  # a colleague merged them too, perhaps the other way round
    kept.names += merged.names
    kept.folder_by_key |= merged.folder_by_key
    kept.was_added = kept.was_added or merged.was_added
    for photo, files in (*merged.unblinded.items(), *correction.photos.items()):
        for file in files:
            if file.saw_first:
                kept.unblinded.setdefault(photo, []).append(file)
    for key in merged.folder_by_key:
        identities[key] = kept

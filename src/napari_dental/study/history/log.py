"""The ``changes/`` folder: one new file for each thing that is done to a study.

No file is ever rewritten, so two people who correct at once both keep their work.
"""

import getpass
import secrets
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

from pydantic import AwareDatetime, Field, ValidationError

from napari_dental.core.frozen import Frozen
from napari_dental.core.wording import listing
from napari_dental.study.history.correction import UNSIGNED, Correction, Signature
from napari_dental.study.rules.protocol import require_format_2
from napari_dental.study.storage.records import (
    DamagedFile,
    is_record_name,
    names_in,
    read_if_whole,
    record_bytes,
    write_file,
)

FOLDER = "changes"
Kind = TypeVar("Kind", bound=Correction)


class HistoryEntry(Frozen):
    """One file of the history: a correction, or the undoing or redoing of one."""

    id: str = Field(pattern=r"^[0-9a-f]{12}$")
    number: int
    """Its place in the history, which holds where computers' clocks disagree."""
    when: AwareDatetime
    who: str
    why: str = ""
    after_reading_began: bool = False
    kind: str = ""
    details: dict[str, Any] = Field(default_factory=dict)
    """The fields of the `Correction` of that kind."""
    undoes: str | None = None
    redoes: str | None = None
    """With `undoes`, the id of an earlier entry. Such an entry has no kind."""


@dataclass(frozen=True)
class _Contents:
    """The folder as it was when it held these files."""

    names: tuple[str, ...] = ()
    files: dict[str, HistoryEntry] = field(default_factory=dict)
    """Those that could be read, by their paths below the study's folder."""
    entries: tuple[HistoryEntry, ...] = ()
    undone: frozenset[str] = frozenset()
    in_force: dict[tuple[type, ...], tuple[Any, ...]] = field(default_factory=dict)


class History:
    """A study's corrections. It is `study.history`.

    Every call lists the folder, so a colleague's correction counts at once. Each file
    is read only once.

    Attributes
    ----------
    author : str
        Who signs a correction that names nobody: at first, the computer's user.
    """

    def __init__(self, root: Path) -> None:
        self.author = ""
        self._root = root
        self._contents = _Contents()

    def entries(self) -> tuple[HistoryEntry, ...]:
        """The oldest first. One that has not finished syncing is passed over."""
        return self._current().entries

    def undone(self) -> frozenset[str]:
        """The ids of the entries that are undone, and not redone since."""
        return self._current().undone

    def in_force(self, *kinds: type[Kind]) -> tuple[Kind, ...]:
        """The corrections of these kinds that are not undone, the oldest first.

        It is the very same tuple until the history changes, so what is worked out from
        it can be kept until then.
        """
        contents = self._current()
        if kinds not in contents.in_force:
            by_name = {kind.kind: kind for kind in kinds}
            contents.in_force[kinds] = tuple(
                self.read(entry, by_name[entry.kind])
                for entry in contents.entries
                if entry.kind in by_name and entry.id not in contents.undone
            )
        return contents.in_force[kinds]

    def entries_in_force(self, kind: type[Kind]) -> list[tuple[HistoryEntry, Kind]]:
        """Like `in_force`, with the entry that says who, when and why."""
        contents = self._current()
        return [
            (entry, self.read(entry, kind))
            for entry in contents.entries
            if entry.kind == kind.kind and entry.id not in contents.undone
        ]

    def read(self, entry: HistoryEntry, kind: type[Kind]) -> Kind:
        """The correction in an entry of that kind."""
        try:
            return kind.model_validate(entry.details)
        except ValidationError as error:
            raise DamagedFile(self._root / FOLDER / f"{entry.id}.json") from error

    def record(
        self, correction: Correction, signature: Signature = UNSIGNED
    ) -> HistoryEntry:
        """Add a correction. It is one file, so a crash leaves all of it or none."""
        if correction.needs_format_2:
            require_format_2(self._root)
        details = correction.model_dump(mode="json")
        return self._add(signature, kind=correction.kind, details=details)

    def record_undoing(self, entry: HistoryEntry, signature: Signature) -> HistoryEntry:
        return self._add(signature, undoes=entry.id)

    def record_redoing(self, entry: HistoryEntry, signature: Signature) -> HistoryEntry:
        return self._add(signature, redoes=entry.id)

    def forget(self) -> None:
        """Read every file anew, as an erasure has taken a patient out of some."""
        self._contents = _Contents()

    def files(self) -> dict[Path, HistoryEntry | None]:
        """Every file of the history with its entry, or None where it is damaged."""
        contents = self._current()
        return {self._root / name: contents.files.get(name) for name in contents.names}

    def problems(self) -> list[str]:
        """A sentence on the files that cannot be read, and have no copy that can."""
        contents = self._current()
        whole = {entry.id for entry in contents.entries}
        damaged = [
            name
            for name in contents.names
            if name not in contents.files
            and not any(entry_id in name for entry_id in whole)
        ]
        if not damaged:
            return []
        return [
            "The history has a damaged change, which does not count "
            f"({listing(damaged)}); let the shared folder finish syncing, or restore "
            "the file from a backup."
        ]

    def _add(self, signature: Signature, **fields: Any) -> HistoryEntry:
        last_number = max((entry.number for entry in self.entries()), default=0)
        entry = HistoryEntry(
            id=secrets.token_hex(6),
            number=last_number + 1,
            when=datetime.now(UTC),
            who=signature.who.strip() or self.author or getpass.getuser(),
            why=signature.why.strip(),
            after_reading_began=_reading_has_begun(self._root),
            **fields,
        )
        path = self._root / FOLDER / f"{entry.id}.json"
        write_file(self._root, path, record_bytes(entry))
        return entry

    def _current(self) -> _Contents:
        known = self._contents
        names = self._file_names()
        if names == known.names and len(known.files) == len(names):
            return known
        files = {}
        for name in names:
            entry = known.files.get(name)
            if entry is None:
                entry = read_if_whole(self._root / name, HistoryEntry)
            if entry:
                files[name] = entry
        if names == known.names and len(files) == len(known.files):
            return known
        entries = _in_order(list(files.values()))
        contents = _Contents(names, files, entries, _undone_ids(entries))
        self._contents = contents
        return contents

    def _file_names(self) -> tuple[str, ...]:
        # Where two computers make the folder at once, a sync tool may keep both.
        folders = [name for name in names_in(self._root) if name.startswith(FOLDER)]
        return tuple(
            f"{folder}/{name}"
            for folder in folders
            for name in names_in(self._root / folder)
            if is_record_name(name)
        )


def _in_order(entries: list[HistoryEntry]) -> tuple[HistoryEntry, ...]:
    """Each entry once, in an order that is the same on every computer."""
    each_once = {entry.id: entry for entry in entries}.values()
    ordered = sorted(each_once, key=lambda entry: (entry.number, entry.when, entry.id))
    return tuple(ordered)


def _undone_ids(entries: tuple[HistoryEntry, ...]) -> frozenset[str]:
    undone = set()
    for entry in entries:
        if entry.undoes:
            undone.add(entry.undoes)
        if entry.redoes:
            undone.discard(entry.redoes)
    return frozenset(undone)


def _reading_has_begun(root: Path) -> bool:
    readings = root / "readings"
    for examiner in names_in(readings):
        for round_folder in names_in(readings / examiner):
            names = names_in(readings / examiner / round_folder)
            if any(is_record_name(name) for name in names):
                return True
    return False

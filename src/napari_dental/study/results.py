"""Computed results, filed under a hash of all that they depend on.

So an outdated result can never pass for a newer one.
"""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from pydantic_core import to_json

from napari_dental import __version__
from napari_dental.study.storage.records import (
    PHOTO_ID,
    Record,
    Records,
    RecordsWithoutDamaged,
    write_file,
)

PHOTOS_USED = "photos-used.json"
"""Lists the ids among a result's inputs, so that an erasure knows whose it is."""

_QUOTED_ID = re.compile(f'"({PHOTO_ID.pattern})"'.encode())


def fingerprint(*inputs: object) -> str:
    """A short hash of anything that has a JSON form."""
    return hashlib.sha256(to_json(inputs)).hexdigest()[:16]


def photo_ids_in_json(content: bytes) -> set[str]:
    return {found.decode() for found in _QUOTED_ID.findall(content)}


@dataclass(frozen=True)
class ResultFolder:
    """One ``results/<hash>/`` folder."""

    root: Path
    key: str
    inputs: tuple[object, ...] = field(default=(), compare=False, repr=False)

    @classmethod
    def of(cls, root: Path, *inputs: object) -> "ResultFolder":
        return cls(root, fingerprint(__version__, *inputs), inputs)

    @property
    def folder(self) -> Path:
        return self.root / "results" / self.key

    def records(self, kind: type[Record]) -> Records[Record]:
        """Its JSON files. A damaged one counts as missing, and so is computed again."""
        return _ResultRecords(self.root, self.folder, kind, self._list_photos_used)

    def write(self, name: str, content: bytes) -> None:
        self._list_photos_used()
        write_file(self.root, self.folder / name, content)

    def _list_photos_used(self) -> None:
        photos = photo_ids_in_json(to_json(self.inputs))
        if photos:
            content = to_json(sorted(photos))
            write_file(self.root, self.folder / PHOTOS_USED, content)


@dataclass(frozen=True)
class _ResultRecords(RecordsWithoutDamaged[Record]):
    before_writing: Callable[[], None]

    def put(self, key: str, record: Record) -> None:
        self.before_writing()
        super().put(key, record)

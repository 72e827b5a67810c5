"""Computed results, filed under a hash of all that they depend on.

So an outdated result can never pass for a newer one.
"""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from pydantic_core import to_json

from napari_dental import __version__
from napari_dental.study.storage.records import (
    Record,
    Records,
    RecordsWithoutDamaged,
    write_file,
)


def fingerprint(*inputs: object) -> str:
    """A short hash of anything that has a JSON form."""
    return hashlib.sha256(to_json(inputs)).hexdigest()[:16]


@dataclass(frozen=True)
class ResultFolder:
    """One ``results/<hash>/`` folder."""

    root: Path
    key: str

    @classmethod
    def of(cls, root: Path, *inputs: object) -> "ResultFolder":
        return cls(root, fingerprint(__version__, *inputs))

    @property
    def folder(self) -> Path:
        return self.root / "results" / self.key

    def records(self, kind: type[Record]) -> Records[Record]:
        """Its JSON files. A damaged one counts as missing, and so is computed again."""
        return RecordsWithoutDamaged(self.root, self.folder, kind)

    def write(self, name: str, content: bytes) -> None:
        write_file(self.root, self.folder / name, content)

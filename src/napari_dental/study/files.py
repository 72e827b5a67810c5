"""One fact, one file: how a study's records are read and atomically replaced."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel, ValidationError

from napari_dental.errors import UserError
from napari_dental.study.atomic import replacing

Record = TypeVar("Record", bound=BaseModel)

PHOTO_ID = re.compile("[0-9a-f]{12}")
"""Finds a photo's id in the name of a record, or of a copy of one."""


class Damaged(UserError):
    """A stored file that cannot be understood."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} is damaged; restore it from a backup or your shared folder's history."
        )


def is_unset(value: object) -> bool:
    """For `exclude_if`: a record without a newer field keeps its format 1 bytes."""
    return not value


def make_folders(root: Path, path: Path) -> None:
    """Make the folders between the study's `root` and the file `path`."""
    # Never remake `root` itself: if the drive has gone, the work would land where nobody looks.
    for folder in reversed(path.relative_to(root).parents[:-1]):
        (root / folder).mkdir(exist_ok=True)


def write_file(root: Path, path: Path, content: bytes) -> None:
    """Write a file under the study's `root`. After any failure it is old or new."""
    make_folders(root, path)
    with replacing(path) as file:
        file.write(content)


def read_record(path: Path, kind: type[Record]) -> Record | None:
    """The record in a JSON file, or None where there is no such file."""
    try:
        return parse_record(path.read_bytes(), path, kind)
    except FileNotFoundError:
        return None


def parse_record(content: bytes, path: Path, kind: type[Record]) -> Record:
    try:
        return kind.model_validate_json(content)
    except ValidationError as error:
        raise Damaged(path) from error


def is_record_name(name: str) -> bool:
    """Whether a file is named as a record, or as a sync tool's copy of one."""
    return name.endswith(".json") or ".json.conflict" in name


def names_in(folder: Path) -> list[str]:
    """What a folder holds, sorted and without hidden files. A folder not yet made holds nothing."""
    try:
        return sorted(name for name in os.listdir(folder) if not name.startswith("."))  # noqa: PTH208
    except (FileNotFoundError, NotADirectoryError):
        return []


@dataclass(frozen=True)
class Records(Generic[Record]):
    """A folder of ``<key>.json`` files of one kind. A key is letters and digits, such as a photo's id."""

    root: Path
    folder: Path
    kind: type[Record]

    def path(self, key: str) -> Path:
        return self.folder / f"{key}.json"

    def keys(self) -> list[str]:
        """Leaves out a sync tool's conflicted copies, whose names have more in them."""
        stems = (
            name.removesuffix(".json")
            for name in names_in(self.folder)
            if name.endswith(".json")
        )
        return [stem for stem in stems if stem.isalnum()]

    def copies(self, key_pattern: re.Pattern[str]) -> dict[str, list[Path]]:
        """A sync tool's conflicted copies, by the key that is found in their names."""
        copies: dict[str, list[Path]] = {}
        for name in names_in(self.folder):
            if name.removesuffix(".json").isalnum():
                continue
            key = key_pattern.search(name)
            if key and is_record_name(name):
                copies.setdefault(key[0], []).append(self.folder / name)
        return copies

    def get(self, key: str) -> Record | None:
        return read_record(self.path(key), self.kind)

    def all(self) -> dict[str, Record]:
        return {key: record for key in self.keys() if (record := self.get(key))}

    def put(self, key: str, record: Record) -> None:
        write_file(self.root, self.path(key), record.model_dump_json(indent=1).encode())

    def remove(self, key: str) -> None:
        self.path(key).unlink(missing_ok=True)


class RecordsWithoutDamaged(Records[Record]):
    """Records that can be made again, so that a damaged one counts as missing."""

    def get(self, key: str) -> Record | None:
        try:
            return super().get(key)
        except Damaged:
            return None

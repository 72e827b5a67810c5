"""One fact, one file: how a study's records are read and atomically replaced."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Generic, TypeVar

from pydantic import BaseModel, Field, ValidationError

from napari_dental.errors import UserError
from napari_dental.study.storage.atomic import replacing

Record = TypeVar("Record", bound=BaseModel)

PHOTO_ID = re.compile("[0-9a-f]{12}")
"""Finds a photo's id in the name of a record, or of a copy of one."""

PhotoId = Annotated[str, Field(pattern=f"^{PHOTO_ID.pattern}$")]


class DamagedFile(UserError):
    """A stored file that cannot be understood."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} is damaged; restore it from a backup or your shared folder's "
            "history."
        )


def is_unset(value: object) -> bool:
    """For `exclude_if`: a record without a newer field keeps its format 1 bytes."""
    return not value


def make_folders(root: Path, path: Path) -> None:
    """Make the folders between the study's `root` and the file `path`."""
    # Never remake `root` itself: if the drive has gone, the work would land where
    # nobody looks.
    folders_below_root = path.relative_to(root).parents[:-1]
    for folder in reversed(folders_below_root):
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


def read_if_whole(path: Path, kind: type[Record]) -> Record | None:
    """The record in a JSON file, or None where the file is missing or damaged."""
    try:
        return read_record(path, kind)
    except DamagedFile:
        return None


def record_bytes(record: BaseModel) -> bytes:
    """The content of a record's file."""
    return record.model_dump_json(indent=1).encode()


def parse_record(content: bytes, path: Path, kind: type[Record]) -> Record:
    """The record in `content`. `path` is only for naming a damaged file."""
    try:
        return kind.model_validate_json(content)
    except ValidationError as error:
        raise DamagedFile(path) from error


def photo_id_in(file_name: str) -> str | None:
    found = PHOTO_ID.search(file_name)
    return found[0] if found else None


def is_record_name(name: str) -> bool:
    """Whether a file is named as a record, or as a sync tool's copy of one."""
    return name.endswith(".json") or ".json.conflict" in name


def names_in(folder: Path) -> list[str]:
    """What a folder holds, sorted and without hidden files; nothing if it is absent."""
    try:
        names = os.listdir(folder)  # noqa: PTH208 (quicker than making a Path of each)
    except (FileNotFoundError, NotADirectoryError):
        return []
    return sorted(name for name in names if not name.startswith("."))


@dataclass(frozen=True)
class Records(Generic[Record]):
    """A folder of ``<key>.json`` files of one kind.

    A key is letters and digits, such as a photo's id. A sync tool adds other characters
    to the name of a conflicted copy, which is how one is told from a record.
    """

    root: Path
    """The study's folder."""
    folder: Path
    kind: type[Record]

    def path(self, key: str) -> Path:
        return self.folder / f"{key}.json"

    def keys(self) -> list[str]:
        """The key of each record, sorted. Conflicted copies are left out."""
        keys = []
        for name in names_in(self.folder):
            stem = name.removesuffix(".json")
            if name.endswith(".json") and stem.isalnum():
                keys.append(stem)
        return keys

    def copies(self, key_pattern: re.Pattern[str]) -> dict[str, list[Path]]:
        """A sync tool's conflicted copies, by the key that is found in their names."""
        copies: dict[str, list[Path]] = {}
        for name in names_in(self.folder):
            is_original = name.removesuffix(".json").isalnum()
            if is_original:
                continue
            found = key_pattern.search(name)
            if found and is_record_name(name):
                copies.setdefault(found[0], []).append(self.folder / name)
        return copies

    def get(self, key: str) -> Record | None:
        return read_record(self.path(key), self.kind)

    def all(self) -> dict[str, Record]:
        """Every record, by key."""
        records = {}
        for key in self.keys():
            record = self.get(key)
            if record:
                records[key] = record
        return records

    def put(self, key: str, record: Record) -> None:
        write_file(self.root, self.path(key), record_bytes(record))

    def remove(self, key: str) -> None:
        self.path(key).unlink(missing_ok=True)


class RecordsWithoutDamaged(Records[Record]):
    """Records among which a damaged one counts as missing."""

    def get(self, key: str) -> Record | None:
        return read_if_whole(self.path(key), self.kind)

"""A reading pack as a file: a ZIP of ``contents.json`` and any photos.

No name inside one is ever used as a path.
"""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from pydantic import FailFast, Field, PositiveInt, ValidationError

from napari_dental.core.frozen import Frozen
from napari_dental.errors import UserError
from napari_dental.study.examiners import name_key
from napari_dental.study.files import is_unset
from napari_dental.study.outputs import writing_output
from napari_dental.study.photos import Photo, PhotoId
from napari_dental.study.protocol import Protocol
from napari_dental.study.reading import Reading
from napari_dental.study.rounds import Round

_CONTENTS = "contents.json"
_LARGEST_MEMBER = 800_000_000

# We do not compress packs. These leave room for one that was zipped anew.
_MOST_INFLATION = 20
_HARMLESS_SIZE = 20_000_000

# Parsing takes memory for each value. A reading has about 30, whatever its outlines.
_MOST_VALUES = 2_000_000

_NOT_A_PACK = (
    BadZipFile,
    EOFError,
    KeyError,
    NotImplementedError,
    UnicodeDecodeError,
    ValidationError,
    zlib.error,
)


class PackedReading(Frozen):
    photo: PhotoId
    round: PositiveInt
    reading: Reading
    seen: tuple[str, ...] = Field(default=(), exclude_if=is_unset)
    """Whose answers on the photo the examiner had been shown when it was packed."""


class Contents(Frozen):
    protocol: Protocol
    photos: Annotated[tuple[Photo, ...], FailFast()] = ()
    rounds: Annotated[dict[int, Round], FailFast()] = Field(default_factory=dict)
    readings: Annotated[tuple[PackedReading, ...], FailFast()] = ()
    withdrawn_rounds: tuple[int, ...] = Field(default=(), exclude_if=is_unset)

    def belongs_to(self, protocol: Protocol) -> bool:
        return (self.protocol.id, self.protocol.scale) == (protocol.id, protocol.scale)


def write_pack(
    out: Path, contents: Contents, files: Iterable[tuple[str, bytes]] = ()
) -> None:
    """Write a pack, replacing only one of which it is a later version."""
    is_earlier_output = partial(_is_earlier_pack, new=contents)
    with writing_output(out, is_earlier_output) as file, ZipFile(file, "w") as archive:
        archive.writestr(_CONTENTS, contents.model_dump_json())
        for name, content in files:
            archive.writestr(name, content)


@contextmanager
def opened_pack(pack: Path) -> Iterator[tuple[ZipFile, Contents]]:
    """A pack and its contents. One that is cut off or past a limit is a `UserError`."""
    try:
        with ZipFile(pack) as archive:
            _check_members(pack, archive)
            text = read_member(archive, _CONTENTS)
            if sum(map(text.count, (b",", b"[", b"{"))) > _MOST_VALUES:
                raise _too_large(pack)
            yield archive, Contents.model_validate_json(text)
    except _NOT_A_PACK as error:
        raise UserError(
            f"{pack} is not a whole reading pack, or is from a newer version; "
            "ask for it again, or update."
        ) from error


def read_member(archive: ZipFile, name: str) -> bytes:
    with archive.open(name) as member:
        # Without a size, all is inflated before it is cut to the size it declares.
        return member.read(archive.getinfo(name).file_size + 1)


def _check_members(pack: Path, archive: ZipFile) -> None:
    members = archive.infolist()
    for member in members:
        is_encrypted = member.flag_bits & 1
        is_usual = member.compress_type in (ZIP_STORED, ZIP_DEFLATED)
        if is_encrypted or not is_usual or member.header_offset < 0:
            raise BadZipFile(member.filename)
    sizes = [member.file_size for member in members]
    most = max(_HARMLESS_SIZE, _MOST_INFLATION * pack.stat().st_size)
    if sum(sizes) > most or max(sizes, default=0) > _LARGEST_MEMBER:
        raise _too_large(pack)


def _too_large(pack: Path) -> UserError:
    return UserError(
        f"{pack} would unpack to far more than a reading pack can hold; "
        "ask for the file just as napari-dental wrote it."
    )


def _is_earlier_pack(path: Path, new: Contents) -> bool:
    """Whether the pack in `path` is of the same study and holds no work of its own."""
    try:
        with opened_pack(path) as (_, old):
            pass
    except UserError:
        return False
    if not old.belongs_to(new.protocol) or bool(old.readings) != bool(new.readings):
        return False
    versions: dict[tuple[str, str, int], list[Reading]] = {}
    for packed in new.readings:
        versions.setdefault(_place(packed), []).append(packed.reading)
    return all(
        any(
            reading.same_version(packed.reading) or reading.follows(packed.reading)
            for reading in versions.get(_place(packed), [])
        )
        for packed in old.readings
    )


def _place(packed: PackedReading) -> tuple[str, str, int]:
    return name_key(packed.reading.examiner), packed.photo, packed.round

"""The ``erased/`` folder: what must never be in the study again.

A marker holds hashes and places, and never a patient's id, a photo's name or a pixel.
"""

import hashlib
import secrets
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from pydantic import AwareDatetime, Field

from napari_dental.core.frozen import Frozen
from napari_dental.core.wording import count
from napari_dental.study.storage.records import (
    PhotoId,
    is_record_name,
    is_unset,
    names_in,
    read_if_whole,
    record_bytes,
    write_file,
)

FOLDER = "erased"
SAVED_PAGES = "pages"


class Mention(Frozen):
    """A place where a record that stays had named the patient."""

    file: str
    """The record's path below the study's folder."""
    keys: tuple[str | int, ...]
    """The way to the text within the record's JSON."""
    span: tuple[int, int] | None = None
    """The characters to overwrite. Without it, the whole value becomes null."""


class Erasure(Frozen):
    """The marker of one patient's erasure."""

    id: str = Field(
        default_factory=lambda: secrets.token_hex(6), pattern=r"^[0-9a-f]{12}$"
    )
    who: str = ""
    when: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    photos: tuple[PhotoId, ...]
    pictures: tuple[str, ...] = ()
    """The `picture_hash` of each photo, which a change of metadata leaves as it is."""
    results: tuple[str, ...] = ()
    """The keys of the models and other results that were made from the photos."""
    mentions: tuple[Mention, ...] = ()
    unfinished: tuple[str, ...] = Field(default=(), exclude_if=is_unset)
    """The `path_hash` of each file that goes once, as a later one may take its name.

    The marker is written again without these when they have gone.
    """

    @property
    def photo_count(self) -> int:
        return len(self.photos)

    def for_a_pack(self) -> "Erasure":
        """The marker without what applies only to this study's own files."""
        return self.with_changes(results=(), mentions=(), unfinished=())

    def summary(self) -> str:
        return f"Erased one patient, with {count(self.photo_count, 'photo')}."


def erasures(root: Path) -> list[Erasure]:
    """Each erasure once, the oldest first."""
    # A marker only ever gains photos, so the copy with most of them is the latest.
    copies = sorted(marker_files(root).values(), key=lambda copy: copy.photo_count)
    by_id = {erasure.id: erasure for erasure in copies}
    return sorted(by_id.values(), key=lambda erasure: (erasure.when, erasure.id))


def erased_photos(root: Path) -> frozenset[str]:
    """The ids of every photo that has been erased."""
    photos: set[str] = set()
    for erasure in marker_files(root).values():
        photos.update(erasure.photos)
    return frozenset(photos)


def is_erased(erased: Iterable[Erasure], photo: str, fingerprint: str = "") -> bool:
    """Whether the photo with this id, or with the same pixels, has been erased."""
    for erasure in erased:
        if photo in erasure.photos:
            return True
        if fingerprint and picture_hash(fingerprint) in erasure.pictures:
            return True
    return False


def marker_files(root: Path) -> dict[Path, Erasure]:
    """Every whole marker by its file. A sync tool's copy counts like any other."""
    markers = {}
    for folder in names_in(root):
        if not folder.startswith(FOLDER):
            continue
        for name in filter(is_record_name, names_in(root / folder)):
            path = root / folder / name
            erasure = read_if_whole(path, Erasure)
            if erasure:
                markers[path] = erasure
    return markers


def saved_pages_key(root: Path) -> str:
    """The folder under ``results/`` for the window's saved results.

    They show anybody's photos, so each erasure starts a new one, and the others go.
    """
    ids = "".join(sorted(erasure.id for erasure in erasures(root)))
    if not ids:
        return SAVED_PAGES
    return f"{SAVED_PAGES}-{hashlib.sha256(ids.encode()).hexdigest()[:8]}"


def write_marker(root: Path, erasure: Erasure) -> None:
    write_file(root, root / FOLDER / f"{erasure.id}.json", record_bytes(erasure))


def picture_hash(fingerprint: str) -> str:
    """Stands for a photo's fingerprint, which itself shows its light and dark."""
    return hashlib.sha256(fingerprint.encode()).hexdigest()[:32]


def path_hash(root: Path, path: Path) -> str:
    """Stands for the path of a file in the study, which may name the patient."""
    below_root = path.relative_to(root).as_posix()
    return hashlib.sha256(below_root.encode(errors="replace")).hexdigest()[:32]

"""A study's photos, which never change once added."""

import hashlib
import os
import threading
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, PositiveInt

from napari_dental.core.frozen import Frozen
from napari_dental.core.outline import Shape
from napari_dental.imaging import (
    CleanCopy,
    Pixels,
    clean_copy,
    is_whole,
    photo_shape,
    read_photo,
)
from napari_dental.study.examiners import name_key
from napari_dental.study.files import Damaged, Records, is_unset, write_file
from napari_dental.study.near_copies import NearCopies
from napari_dental.study.splits import unfinished_splits

ID_LENGTH = 12
GENERATED = "generated"
PhotoId = Annotated[str, Field(pattern=rf"^[0-9a-f]{{{ID_LENGTH}}}$")]


class Photo(Frozen):
    id: PhotoId
    """A hash of the original file."""
    name: str
    """The original file's stem. It may give a diagnosis or a patient away."""
    source: str = ""
    """The original's path from the chosen folder down, which tells apart photos of one name."""
    suffix: Literal[".jpg", ".png"]
    height: PositiveInt
    width: PositiveInt
    patient: str | None = None
    tooth: int | None = None
    """FDI number."""
    origin: str | None = None
    columns: dict[str, str] = Field(default_factory=dict)
    """The user's own columns from the photo table."""
    split_from: PhotoId | None = None
    """The photo of an arch that this tooth was cut from."""
    fingerprint: str = Field("", exclude_if=is_unset)
    """What copies of the picture are found by. See `imaging.likeness`."""
    joined_unit: str | None = Field(None, exclude=True)
    """The unit that near-copies join its own to. `Photos.all` works it out."""

    @property
    def shape(self) -> Shape:
        return self.height, self.width

    @property
    def generated(self) -> bool:
        """Whether its origin marks it as drawn by a program. A smile study only trains on those."""
        return name_key(self.origin or "") in (GENERATED, "synthetic", "ai")

    @property
    def unit(self) -> str:
        """What folds and bootstrap samples keep together: the patient, or else the original photo.

        Units that share a picture, saved twice, are one.
        """
        if self.joined_unit:
            return self.joined_unit
        return (
            f"patient {name_key(self.patient)}"
            if self.patient
            else f"photo {self.split_from or self.id}"
        )


def photo_id(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:ID_LENGTH]


def file_id(original: Path) -> str:
    """The `photo_id` of a photo file, which is not read through unless it is an image within the limits."""
    photo_shape(original)
    with original.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:ID_LENGTH]


def spelling(file_name: str) -> str:
    """A file's name as text that is the same on every system."""
    return unicodedata.normalize("NFC", os.fsencode(file_name).decode(errors="replace"))


class Photos:
    """The ``photos/`` folder."""

    def __init__(self, root: Path) -> None:
        self._records = Records(root, root / "photos", Photo)
        self.near_copies = NearCopies(root)
        self._known: dict[
            str, Photo
        ] = {}  # a photo never changes, so each record is read once
        self._loading = (
            threading.Lock()
        )  # two threads that read small files at once are slower than one

    def ids(self) -> list[str]:
        return self._records.keys()

    def get(self, id: str) -> Photo | None:
        if id not in self._known and (photo := self._records.get(id)):
            self._known[id] = photo
        return self._known.get(id)

    def all(self) -> list[Photo]:
        """Every photo, by name. Analyses want `Study.cases`."""
        unfinished = unfinished_splits(self._records.root)
        photos = [
            photo for photo in self._readable() if photo.split_from not in unfinished
        ]
        joined = self.near_copies.joined_units({each.id: each.unit for each in photos})
        photos = [
            photo.with_changes(joined_unit=joined[photo.unit])
            if photo.unit in joined
            else photo
            for photo in photos
        ]
        return sorted(photos, key=lambda photo: (photo.name, photo.id))

    def _readable(self) -> list[Photo]:
        """One half-synced record must not stop the work on all the others."""
        photos = []
        with self._loading:
            for id in self.ids():
                with suppress(Damaged):
                    photos.append(self.get(id))
        return list(filter(None, photos))

    def has_files_of(self, id: str) -> bool:
        """Whether any part of a photo is there, whole or not."""
        folder = self._records.folder
        return any(
            (folder / f"{id}{end}").exists() for end in (".json", ".jpg", ".png")
        )

    def path(self, photo: Photo) -> Path:
        return self._records.folder / f"{photo.id}{photo.suffix}"

    def is_whole(self, photo: Photo) -> bool:
        """Whether the photo's file is there, and neither empty nor cut off."""
        try:
            return is_whole(self.path(photo).read_bytes(), photo.shape)
        except FileNotFoundError:
            return False

    def repair(self, photo: Photo, content: bytes) -> None:
        """Put a photo's file back, keeping all that the study says about it."""
        write_file(self._records.root, self.path(photo), content)

    def pixels(self, photo: Photo, at_least: int | None = None) -> Pixels:
        return read_photo(self.path(photo), at_least)

    def add(self, original: Path, **details: Any) -> Photo:
        """Copy a file in, unless the study has it already, and return the study's photo."""
        id = file_id(original)
        return self.get(id) or self.store(
            id, clean_copy(original), **{"name": spelling(original.stem)} | details
        )

    def store(self, id: str, copy: CleanCopy, **details: Any) -> Photo:
        height, width = copy.shape
        photo = Photo.model_validate(
            {"id": id, "suffix": copy.suffix, "height": height, "width": width}
            | details
        )
        write_file(self._records.root, self.path(photo), copy.content)
        self._records.put(
            id, photo
        )  # last, because the record is what makes the photo exist
        self._known.pop(id, None)
        return photo

"""Bringing a folder of photos into a study."""

from dataclasses import dataclass, field
from pathlib import Path

from napari_dental.errors import UserError
from napari_dental.imaging import find_photos
from napari_dental.progress import Progress, silent, track
from napari_dental.study import Photo, Protocol, Study
from napari_dental.wording import count


@dataclass(frozen=True)
class Added:
    photos: list[Photo] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)

    def summary(self) -> str:
        return " ".join([f"Added {count(len(self.photos), 'photo')}.", *self.unreadable])


def add_photos(study: Study, folder: Path, table: Path | None = None, progress: Progress = silent) -> Added:
    added = Added()
    for path in track(find_photos(folder), progress, "Adding photos"):
        try:
            added.photos.append(study.photos.add(path))
        except UserError as error:
            added.unreadable.append(str(error))
    return added


def new_study(
    folder: Path,
    photos: Path,
    table: Path | None = None,
    protocol: Protocol | None = None,
    progress: Progress = silent,
) -> tuple[Study, Added]:
    find_photos(photos)
    study = Study.create(folder, protocol)
    return study, add_photos(study, photos, table, progress)

"""Every photo of a study with its standing, as the Study step lists them."""

from dataclasses import dataclass
from typing import Literal

from napari_dental.study.folder import Study
from napari_dental.study.overview import Overview
from napari_dental.study.photos import Photo
from napari_dental.study.readings.examiner_names import name_key

PhotoGroup = Literal["in the study", "still to be read", "excluded", "set aside"]


@dataclass(frozen=True)
class ListedPhoto:
    """A photo, and how far its first reading is. It tells nothing of the answers."""

    photo: Photo
    excluded: bool
    reason: str | None
    """Why it is excluded or set aside. None for a photo that is in the study."""
    is_part_of_split: bool
    """Whether it is a tooth cut from a whole-mouth photo, or such a photo."""
    finished_by: int
    """How many examiners have finished it."""
    waiting_for: tuple[str, ...]
    """The examiners who have not."""

    @property
    def examiners(self) -> int:
        """How many examiners are to read it."""
        return self.finished_by + len(self.waiting_for)

    def is_in(self, group: PhotoGroup) -> bool:
        if group == "excluded":
            return self.excluded
        if group == "set aside":
            return self.reason is not None and not self.excluded
        if group == "still to be read":
            return self.reason is None and bool(self.waiting_for)
        return self.reason is None

    def details(self) -> list[tuple[str, str]]:
        """A heading and a value for all that is known, which may give answers away."""
        photo = self.photo
        known = [
            ("Name", photo.name),
            ("Patient", photo.patient),
            ("Tooth", photo.tooth),
            ("Origin", photo.origin),
            *photo.columns.items(),
        ]
        return [(heading, str(value)) for heading, value in known if value]

    def search_text(self) -> str:
        """What a search looks through, whatever the capitals and accents' spelling."""
        values = [value for _, value in self.details()]
        return name_key(" ".join([*values, self.reason or ""]))


def list_photos(study: Study, overview: Overview) -> list[ListedPhoto]:
    """Every photo, sorted by name, the excluded and those set aside among them."""
    exclusions = study.exclusions()
    reasons = study.set_aside() | exclusions
    photos = study.photos.all()
    split_photos = {photo.split_from for photo in photos}
    listed = []
    for photo in photos:
        waiting_for = tuple(
            examiner
            for examiner, photo_ids in overview.unfinished.items()
            if photo.id in photo_ids
        )
        listed.append(
            ListedPhoto(
                photo=photo,
                excluded=photo.id in exclusions,
                reason=reasons.get(photo.id),
                is_part_of_split=bool(photo.split_from) or photo.id in split_photos,
                finished_by=len(overview.unfinished) - len(waiting_for),
                waiting_for=waiting_for,
            )
        )
    return listed


def matching(photos: list[ListedPhoto], search: str) -> list[ListedPhoto]:
    """The photos whose details hold every word of `search`."""
    words = name_key(search).split()
    if not words:
        return photos
    found = []
    for listed in photos:
        text = listed.search_text()
        if all(word in text for word in words):
            found.append(listed)
    return found

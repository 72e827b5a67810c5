"""Naming the photos and tags that are damaged, half synced or in conflict."""

import os
from collections.abc import Iterable
from pathlib import Path

from napari_dental.core.wording import count, listing
from napari_dental.study.erasure.markers import erased_photos
from napari_dental.study.folder import Study
from napari_dental.study.photos import Photo
from napari_dental.study.splits import unfinished_splits, unfinished_teeth
from napari_dental.study.storage.records import (
    PHOTO_ID,
    DamagedFile,
    Records,
    names_in,
    photo_id_in,
)
from napari_dental.study.tags import Tag

PHOTO_CURE = (
    "let the shared folder finish syncing, add the original again, or use a backup"
)

MOST_NAMED = 4
"""How many files a sentence names, before it counts the rest."""

_LAST_BYTES = {".jpg": b"\xff\xd9", ".png": b"IEND\xae\x42\x60\x82"}


def lost_photo_records(study: Study, also_expected: Iterable[str] = ()) -> list[str]:
    """The files ``photos/<id>.json`` that are damaged, or missing beside a picture.

    `also_expected` are further ids that should have one.
    """
    expected = set(also_expected)
    for name in names_in(study.folder / "photos"):
        photo_id = photo_id_in(name)
        if photo_id:
            expected.add(photo_id)
    expected -= erased_photos(study.folder)
    for source in unfinished_splits(study.folder):
        expected.difference_update(unfinished_teeth(study.folder, source))
    return [
        f"photos/{photo_id}.json"
        for photo_id in sorted(expected)
        if not study.photos.get_if_whole(photo_id)
    ]


def photo_record_problems(study: Study) -> list[str]:
    """Sentences on the photos' records, without which a photo is in no result."""
    ids_with_readings = []
    for examiner in study.readings.examiners():
        ids_with_readings.extend(study.readings.photos_opened(examiner))
    lost = lost_photo_records(study, also_expected=ids_with_readings)

    problems = []
    if lost:
        problems.append(
            f"Left out {count(len(lost), 'photo')} whose record is damaged or missing "
            f"({listing(lost, MOST_NAMED)}); {PHOTO_CURE}."
        )
    records = study.records("photos", Photo)
    for photo_id, copy in _differing_copies(records):
        photo = study.photos.get_if_whole(photo_id)
        if photo:
            problems.append(
                f"The details of {photo.name} have the conflicting copy "
                f"'photos/{copy.name}', which is not used; keep the right one of "
                f"the two as {photo_id}.json, and delete the other."
            )
    return problems


def picture_problems(study: Study) -> list[str]:
    """A sentence on the photos whose picture is missing, empty or cut off."""
    broken = [
        photo.name
        for photo in study.photos.all()
        if not _ends_properly(study.photos.path(photo))
        and not study.photos.is_whole(photo)
    ]
    if not broken:
        return []
    names = listing(broken, MOST_NAMED)
    return [f"The picture of {names} is damaged or missing; {PHOTO_CURE}."]


def tag_problems(study: Study) -> list[str]:
    """A sentence for each tag of the review that is damaged or in conflict."""
    problems = []
    for detector in names_in(study.folder / "tags"):
        records = study.records(f"tags/{detector}", Tag)
        for photo_id in records.keys():  # noqa: SIM118
            try:
                records.get(photo_id)
            except DamagedFile:
                problems.append(
                    f"The cause in tags/{detector}/{photo_id}.json is damaged and was "
                    "left out; tag that photo again in the review."
                )
        for _, copy in _differing_copies(records):
            problems.append(
                f"The cause in the conflicting copy 'tags/{detector}/{copy.name}' is "
                "not counted; check the tag in the review, and delete the copy."
            )
    return problems


def _differing_copies(records: Records[Photo] | Records[Tag]) -> list[tuple[str, Path]]:
    """Each conflicted copy that differs from its original, with its photo's id."""
    differing: list[tuple[str, Path]] = []
    for photo_id, copies in records.copies(PHOTO_ID).items():
        original = records.path(photo_id)
        content = original.read_bytes() if original.exists() else None
        for copy in copies:
            if copy.read_bytes() != content:
                differing.append((photo_id, copy))
    return differing


def _ends_properly(picture: Path) -> bool:
    """Whether a file ends as its format does. It spares decoding every photo."""
    expected = _LAST_BYTES[picture.suffix]
    try:
        with picture.open("rb") as file:
            file.seek(-len(expected), os.SEEK_END)
            return file.read() == expected
    except OSError:
        return False

"""Whose answers each person has been shown, so that later readings can say so."""

from napari_dental.study.examiners import is_sync_copy, name_key
from napari_dental.study.files import names_in
from napari_dental.study.folder import Study
from napari_dental.study.seen import Seen


def seen_by(study: Study, examiner: str, photo: str) -> tuple[str, ...]:
    return Seen(study.folder).of(examiner, photo)


def record_exposure(study: Study, examiner: str, photo: str, what: str) -> None:
    Seen(study.folder).add(examiner, photo, what)


def known_people(study: Study) -> list[str]:
    """The examiners, and then whoever has only looked at answers so far."""
    people = study.readings.examiners()
    seen = study.folder / "seen"
    for name in names_in(seen):
        is_known = any(
            name_key(name) == name_key(person) or is_sync_copy(name, person)
            for person in people
        )
        if not is_known and (seen / name).is_dir():
            people.append(name)
    return people

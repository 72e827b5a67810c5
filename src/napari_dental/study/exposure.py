"""Whose answers each person has been shown, so that later readings can say so.

A looker need not be an examiner yet, so names are matched as at signing in.
"""

from pathlib import Path

from napari_dental.frozen import Frozen
from napari_dental.study.examiners import folder_name, name_key
from napari_dental.study.files import Damaged, names_in, read_record
from napari_dental.study.folder import Study

UNKNOWN = "somebody's answer"
"""What a damaged record stands for: something was seen, or there would be no file."""


class Exposure(Frozen):
    saw: tuple[str, ...]


def seen_by(study: Study, examiner: str, photo: str) -> tuple[str, ...]:
    """Whose answers on a photo this person has been shown, on any computer."""
    saw: list[str] = []
    for folder in _folders_of(study, examiner):
        for path in _records_of(folder, photo):
            try:
                exposure = read_record(path, Exposure)
            except Damaged:
                exposure = Exposure(saw=(UNKNOWN,))
            if exposure:
                saw.extend(exposure.saw)
    return tuple(dict.fromkeys(saw))


def record_exposure(study: Study, examiner: str, photo: str, what: str) -> None:
    saw = seen_by(study, examiner, photo)
    if what in saw:
        return
    folders = _folders_of(study, examiner)
    name = folders[0].name if folders else folder_name(examiner)
    study.records(f"seen/{name}", Exposure).put(photo, Exposure(saw=(*saw, what)))


def known_people(study: Study) -> list[str]:
    """The examiners, and then whoever has only looked at answers so far."""
    people = {name_key(name): name for name in study.readings.examiners()}
    for name in names_in(study.folder / "seen"):
        if (study.folder / "seen" / name).is_dir():
            people.setdefault(name_key(name), name)
    return list(people.values())


def _folders_of(study: Study, person: str) -> list[Path]:
    seen = study.folder / "seen"
    return [
        seen / name for name in names_in(seen) if name_key(name) == name_key(person)
    ]


def _records_of(folder: Path, photo: str) -> list[Path]:
    """A photo's record and its conflicted copies: each of them is true."""
    return [folder / name for name in names_in(folder) if name.startswith(photo)]

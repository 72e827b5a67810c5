"""Finding the copies of a reading, and telling which are in conflict with it."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from napari_dental.study.readings.examiner_folders import ExaminerFolders
from napari_dental.study.readings.reading import Reading
from napari_dental.study.rounds.round import round_of_folder
from napari_dental.study.storage.records import (
    DamagedFile,
    is_record_name,
    names_in,
    parse_record,
    photo_id_in,
)


def possible_copies(folders: ExaminerFolders, round: int) -> dict[str, list[Path]]:
    """The files of an examiner's round that are not in their usual place, by photo id.

    Under a second spelling of the name, such a file may be the reading in force.
    """
    usual_folder = folders.own[0] / f"round-{round}"
    files = defaultdict(list)
    for folder in _round_folders(folders, round):
        is_usual_folder = folder == usual_folder
        for name in names_in(folder):
            photo_id = photo_id_in(name)
            if not photo_id or not is_record_name(name):
                continue
            if not is_usual_folder or name != f"{photo_id}.json":
                files[photo_id].append(folder / name)
    return dict(files)


def conflicting_copies(in_force: Path, files: list[Path]) -> list[Path]:
    """Those `files` that hold something which the reading `in_force` does not."""
    return [path for path in files if path != in_force and _is_conflict(path, in_force)]


def version_of(content: bytes) -> str:
    """A short hash that only this version of a reading gets, on whichever computer."""
    return hashlib.sha256(content).hexdigest()[:8]


def conflict_file_name(photo_id: str, version: str) -> str:
    return f"{photo_id} (conflict {version}).json"


def set_aside_path(round_folder: Path, photo_id: str, version: str) -> Path:
    """Where a version of a reading is kept once nothing is to read it."""
    return round_folder / "set-aside" / conflict_file_name(photo_id, version)


def _round_folders(folders: ExaminerFolders, round: int) -> Iterator[Path]:
    """Every folder of one round, with copies such as "round-1 (1)"."""
    for folder in folders.all:
        for name in names_in(folder):
            if round_of_folder(name) == round:
                yield folder / name


def _is_conflict(copy: Path, in_force: Path) -> bool:
    try:
        copy_content = copy.read_bytes()
        content = in_force.read_bytes()
    except OSError:
        # With no reading in force, the examiner must say whether to take the copy.
        return copy.exists()
    if copy_content == content:
        return False
    try:
        copied = parse_record(copy_content, copy, Reading)
        reading = parse_record(content, in_force, Reading)
    except DamagedFile:
        return True
    if copied.signed(reading.examiner) == reading.signed(reading.examiner):
        return False
    # An identical copy falls behind when the examiner next edits the reading. It still
    # adds nothing, unless it has the blind answer, which format 1 did not keep.
    has_lost_blind_answer = copied.blind and reading.saw and not reading.blind_answer
    return bool(has_lost_blind_answer) or not reading.follows(copied)

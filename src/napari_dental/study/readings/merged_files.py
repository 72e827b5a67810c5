"""The readings that a merge of two examiners does more to than rename.

A photo read under both names is in conflict. And a reading is not blind if its examiner
had already been shown answers under their other name.
"""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

from napari_dental.core.frozen import Frozen
from napari_dental.study.readings.conflicts import set_aside_path, version_of
from napari_dental.study.readings.reading import Reading
from napari_dental.study.storage.records import read_if_whole, write_file

if TYPE_CHECKING:
    from napari_dental.study.folder import Study
    from napari_dental.study.readings.store import ReadingStore


class MergedFile(Frozen):
    """One such reading, as it was at the merge."""

    folder: str
    """The name of the examiner's folder."""
    round: int
    version: str
    of_kept_name: bool
    saw_first: tuple[str, ...] = ()
    """Whose answers had been shown under the other name before it was saved."""


def merged_files(
    readings: "ReadingStore", name: str, into: str
) -> dict[str, list[MergedFile]]:
    """The files that merging `name` with `into` bears on, by photo id."""
    files = defaultdict(list)
    for examiner, other in ((name, into), (into, name)):
        read_by_other = readings.everything_opened(other)
        shown_to_other = readings.exposures.photos_shown(other)
        for round, photo in sorted(readings.everything_opened(examiner)):
            is_under_both = (round, photo) in read_by_other
            if not is_under_both and photo not in shown_to_other:
                continue
            path = readings.path(examiner, photo, round)
            saw_first = _seen_before(readings, other, photo, path)
            if is_under_both or saw_first:
                file = MergedFile(
                    folder=path.parent.parent.name,
                    round=round,
                    version=version_of(path.read_bytes()),
                    of_kept_name=examiner == into,
                    saw_first=saw_first,
                )
                files[photo].append(file)
    return dict(files)


def give_versions_back(
    study: "Study", photo: str, files: tuple[MergedFile, ...]
) -> None:
    """Where a merge's conflict was resolved, give each name its own version again."""
    kept_by_round = {file.round: file for file in files if file.of_kept_name}
    for merged in files:
        kept = kept_by_round.get(merged.round)
        if merged.of_kept_name or kept is None:
            continue
        merged_path = study.readings.path_in_folder(merged.folder, photo, merged.round)
        merged_aside = set_aside_path(merged_path.parent, photo, merged.version)
        if merged_path.exists() or not merged_aside.exists():
            continue
        write_file(study.folder, merged_path, merged_aside.read_bytes())

        kept_path = study.readings.path_in_folder(kept.folder, photo, kept.round)
        kept_aside = set_aside_path(kept_path.parent, photo, kept.version)
        if kept_aside.exists() and _give_the_same_answer(kept_path, merged_path):
            study.readings.copy_aside(kept_path)
            write_file(study.folder, kept_path, kept_aside.read_bytes())


def _seen_before(
    readings: "ReadingStore", person: str, photo: str, path: Path
) -> tuple[str, ...]:
    """What a person had been shown when the dock saved the reading in `path`."""
    seen = readings.exposures.of(person, photo, before_ns=path.stat().st_mtime_ns)
    if not seen:
        return ()
    reading = read_if_whole(path, Reading)
    return seen if reading and reading.edits and not reading.saw else ()


def _give_the_same_answer(first_path: Path, second_path: Path) -> bool:
    first = read_if_whole(first_path, Reading)
    second = read_if_whole(second_path, Reading)
    return first is not None and second is not None and first.same_answer(second)

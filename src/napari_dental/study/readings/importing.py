"""Writing an import into a study, perhaps in the place of an earlier one."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from napari_dental.progress import Progress
from napari_dental.study.folder import Study
from napari_dental.study.history.correction import Signature
from napari_dental.study.patching import is_patch
from napari_dental.study.readings.conflicts import set_aside_path, version_of
from napari_dental.study.readings.examiner_names import name_key
from napari_dental.study.readings.import_record import ReadingsImported
from napari_dental.study.readings.reading import Reading
from napari_dental.study.readings.swaps import SwappedFile, move_aside
from napari_dental.study.storage.atomic import rename
from napari_dental.study.storage.records import read_if_whole, write_file


class ReadingKey(NamedTuple):
    examiner: str
    photo: str
    """The photo's id."""


class EarlierImport(NamedTuple):
    """The readings of the study that a corrected import takes the place of."""

    outdated: Collection[ReadingKey] = ()
    """Those that it changes or lacks."""
    confirmed: Collection[ReadingKey] = ()
    """Those that it repeats."""


def imported_readings(
    study: Study, examiner: str, round: int, corrected: Collection[str]
) -> dict[str, Reading]:
    """The readings of the import that is being corrected, by photo id.

    An examiner may have sent several batches. A batch is meant if at least half of its
    photos are among the `corrected` ids. Failing that, it is the one that shares the
    most, and of those the latest, unless this is only a patch to it. The other batches
    lose only the photos that it repeats.
    """
    readings = {
        photo: reading
        for photo, reading in study.readings.of(examiner, round).items()
        if isinstance(reading, Reading) and (reading.imported or not reading.edits)
    }
    if not readings:
        return {}
    batches = _batches(study, examiner, round, set(readings))
    meant = [
        batch
        for batch in batches
        if 2 * len(batch.intersection(corrected)) >= len(batch)
    ]
    if not meant:
        latest_first = reversed(batches)
        closest = max(latest_first, key=lambda each: len(each.intersection(corrected)))
        meant = [] if is_patch(corrected, closest) else [closest]
    photos = set(corrected).union(*meant)
    return {photo: readings[photo] for photo in readings if photo in photos}


def write_import(
    study: Study,
    readings: Sequence[tuple[str, Reading]],
    earlier: EarlierImport,
    *,
    source: str,
    round: int,
    signature: Signature,
    progress: Progress,
) -> int:
    """Store readings, each with its photo's id, and return how many were written.

    Nothing in force changes until the new files, the copies of the old ones and the
    history's record are all written. So a full disk leaves the study as it was.
    """
    with study.readings.staged(readings, round, progress) as staged_files:
        # The examiner may have worked on one while the plan was on the screen.
        outdated = _untouched_files(study, earlier.outdated, round)
        confirmed = _untouched_files(study, earlier.confirmed, round)
        incoming = {
            path: staged
            for staged, path in staged_files
            if path in outdated or not path.exists()
        }
        if not incoming and not outdated:
            return 0

        files_by_photo = defaultdict(list)
        for path in sorted({*incoming, *outdated, *confirmed}):
            before = _version_in(path)
            after = before if path in confirmed else _version_in(incoming.get(path))
            file = SwappedFile(
                folder=path.parent.parent.name, before=before, after=after
            )
            files_by_photo[path.stem].append(file)
        for path in outdated:
            content = path.read_bytes()
            kept = set_aside_path(path.parent, path.stem, version_of(content))
            write_file(study.folder, kept, content)
        record = ReadingsImported(source=source, round=round, photos=files_by_photo)
        study.history.record(record, signature)

        for path, staged in incoming.items():
            rename(staged, path)
        for path in outdated.difference(incoming):
            move_aside(study.folder, path, path.stem)
    return len(incoming)


def _batches(
    study: Study, examiner: str, round: int, photos: set[str]
) -> list[set[str]]:
    """The photo ids by the import that last wrote each, the oldest import first.

    Imports from before they were recorded are taken as one, which comes first.
    """
    folders = set(map(name_key, study.readings.identities.of(examiner).names))
    batches = []
    unclaimed = set(photos)
    for record in reversed(study.history.in_force(ReadingsImported)):
        if record.round != round:
            continue
        written = {
            photo
            for photo, file in record.files()
            if file.after and name_key(file.folder) in folders
        }
        batches.append(written & unclaimed)
        unclaimed -= written
    batches.append(unclaimed)
    return [batch for batch in reversed(batches) if batch]


def _untouched_files(
    study: Study, keys: Collection[ReadingKey], round: int
) -> set[Path]:
    """The files of those readings that were never saved in the dock."""
    paths = set()
    for key in keys:
        path = study.readings.path(key.examiner, key.photo, round)
        reading = read_if_whole(path, Reading)
        if reading and not reading.edits:
            paths.add(path)
    return paths


def _version_in(path: Path | None) -> str | None:
    return version_of(path.read_bytes()) if path and path.exists() else None

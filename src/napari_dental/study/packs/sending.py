"""Writing an examiner's readings into a pack, to be sent to the main study."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from napari_dental.errors import UserError
from napari_dental.study.erasure.markers import erased_photos
from napari_dental.study.folder import Study
from napari_dental.study.packs.archive import (
    PackContents,
    PackedReading,
    erasures_to_pack,
    write_pack,
)
from napari_dental.study.readings import Reading
from napari_dental.study.storage.records import DamagedFile, read_if_whole


def pack_readings(study: Study, examiner: str, out: Path) -> int:
    """Write all of one examiner's readings, drafts included, and return their number.

    Versions in conflict go too, and are in conflict where they arrive.
    """
    examiner = study.readings.examiner(examiner)
    exposures = study.readings.exposures
    erased = erased_photos(study.folder)
    readings = []
    for round in study.readings.rounds_of(examiner):
        for photo, reading in _versions(study, examiner, round):
            if photo in erased:  # a stale copy, which the next opening removes
                continue
            packed = PackedReading(
                photo=photo,
                round=round,
                reading=reading.with_changes(examiner=examiner),
                seen=exposures.of(examiner, photo),
            )
            readings.append(packed)
    if not readings:
        raise UserError(
            f"{examiner} has no readings in {study.folder.name}; check the name."
        )
    write_readings(out, study, readings)
    return len({(packed.photo, packed.round) for packed in readings})


def _versions(study: Study, examiner: str, round: int) -> Iterator[tuple[str, Reading]]:
    """An examiner's readings and then any conflicting versions, with photo ids."""
    for photo, reading in study.readings.of(examiner, round).items():
        if isinstance(reading, DamagedFile):
            raise UserError(
                f"Nothing was packed, as {examiner}'s reading of photo {photo} in "
                f"round {round} is damaged; read it again from the photo list."
            )
        yield photo, reading
    for photo, paths in study.readings.conflicts(examiner, round).items():
        for path in paths:
            conflicting = read_if_whole(path, Reading)
            if conflicting:
                yield photo, conflicting


def write_readings(out: Path, study: Study, readings: Iterable[PackedReading]) -> None:
    """Write a pack of these readings, with the rounds that they belong to."""
    readings = tuple(readings)
    round_numbers = {packed.round for packed in readings}
    rounds = {
        stored.number: stored.plan
        for stored in study.round_files.all()
        if stored.plan and stored.number in round_numbers
    }
    contents = PackContents(
        protocol=study.protocol,
        rounds=rounds,
        readings=readings,
        erasures=erasures_to_pack(study),
    )
    write_pack(out, contents)

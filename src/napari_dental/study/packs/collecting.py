"""Bringing a pack of readings into the main study."""

from collections import Counter
from pathlib import Path
from typing import Literal

from pydantic import Field

from napari_dental.core.frozen import Frozen
from napari_dental.core.wording import count, listing
from napari_dental.errors import UserError
from napari_dental.progress import Progress, silent, track
from napari_dental.study.erasure.markers import erased_photos
from napari_dental.study.folder import Study
from napari_dental.study.packs.archive import (
    PackContents,
    PackedReading,
    check_belongs,
    opened_pack,
)
from napari_dental.study.photos import Photo
from napari_dental.study.readings import Reading
from napari_dental.study.readings.conflicts import version_of
from napari_dental.study.readings.handover_record import ReadingsHandedOver
from napari_dental.study.storage.records import DamagedFile, record_bytes


class CollectedReadings(Frozen):
    """How many of a pack's readings had each outcome."""

    new: int = 0
    updated: int = 0
    unchanged: int = 0
    conflicts: int = 0
    left_out: int = 0
    """Readings of a round that is none of this study's."""
    erased: int = 0
    """Readings of a patient who has been erased here."""
    look_alikes: dict[str, list[str]] = Field(default_factory=dict)
    """For a name that is new here, the examiners that it may be a slip for."""

    def summary(self) -> str:
        sentences = [
            f"{count(self.new, 'new reading')}, {self.updated} updated, "
            f"{self.unchanged} already here."
        ]
        if self.conflicts:
            sentences.append(
                f"{self.conflicts} also changed here: both versions are kept, for the "
                "examiner to resolve."
            )
        if self.left_out:
            sentences.append(
                f"Left out {count(self.left_out, 'reading')} from a round that this "
                "study does not have."
            )
        if self.erased:
            sentences.append(
                f"Left out {count(self.erased, 'reading')} of an erased patient; send "
                "your colleague a new pack, which erases the patient there too."
            )
        for name, others in self.look_alikes.items():
            sentences.append(
                f"{name} is a new examiner beside {listing(others)}; if they are one "
                "person, merge the names under Study, Examiners."
            )
        return " ".join(sentences)


def collect_readings(
    study: Study, pack: Path, progress: Progress = silent
) -> CollectedReadings:
    """Bring in a pack of readings.

    Packs can be collected again, and in any order: no version is ever dropped.
    """
    with opened_pack(pack) as (_, contents):
        if not contents.readings:
            raise UserError(
                f"{pack} holds photos, not readings; ask for the file made by "
                "'Send my readings'."
            )
    check_belongs(pack, contents, study)
    packed_count = len(contents.readings)
    contents = _without_erased(study, contents)
    readings = _of_our_rounds(study, contents)
    for packed in readings:
        _check_fits(pack, packed, study)
    readings = _with_our_spellings(study, readings)
    look_alikes = _look_alikes(study, readings)

    still_theirs = _without_handed_over(study, readings)
    new, others = _new_and_others(study, still_theirs)
    outcomes = Counter(
        unchanged=len(readings) - len(still_theirs),
        left_out=len(contents.readings) - len(readings),
        erased=packed_count - len(contents.readings),
    )
    for round, readings_in_round in new.items():
        outcomes["new"] += study.readings.add_all(readings_in_round, round, progress)
    for packed in track(others, progress, "Collecting"):
        outcomes[_merge_with_ours(study, packed)] += 1

    # Last, or a reading made before the exposure would be marked as made after it.
    exposures = study.readings.exposures
    for packed in readings:
        for what in packed.seen:
            exposures.add(packed.reading.examiner, packed.photo, what)
    return CollectedReadings(**outcomes, look_alikes=look_alikes)


def _look_alikes(study: Study, readings: list[PackedReading]) -> dict[str, list[str]]:
    look_alikes = {}
    for filed_name in {packed.reading.examiner for packed in readings}:
        name = study.readings.examiner(filed_name)
        similar = study.roster.similar_names(name)
        if similar and name not in study.roster.standings():
            look_alikes[name] = similar
    return look_alikes


def _without_erased(study: Study, contents: PackContents) -> PackContents:
    """The pack as if it had been made after this study's erasures."""
    erased = erased_photos(study.folder)
    return contents.with_changes(
        readings=[packed for packed in contents.readings if packed.photo not in erased],
        rounds={n: plan.without(erased) for n, plan in contents.rounds.items()},
    )


def _of_our_rounds(study: Study, contents: PackContents) -> list[PackedReading]:
    """The readings, without those of a round that the examiner added on their own."""
    erased_there = {photo for each in contents.erasures for photo in each.photos}
    photos_by_round: dict[int, set[str]] = {}
    for stored in study.round_files.all():
        their_plan = contents.rounds.get(stored.number)
        for plan in stored.plans:
            # A pack of format 1 does not say what its rounds were.
            if their_plan is None or their_plan == plan.without(erased_there):
                photos_by_round.setdefault(stored.number, set()).update(plan.photos)
    return [
        packed
        for packed in contents.readings
        if packed.round == 1 or packed.photo in photos_by_round.get(packed.round, ())
    ]


def _check_fits(pack: Path, packed: PackedReading, study: Study) -> None:
    photo = study.photos.get(packed.photo)
    versions = [packed.reading]
    if packed.reading.blind_answer:
        versions.append(packed.reading.blind_answer)
    if not photo or not all(_fits(reading, photo, study) for reading in versions):
        raise UserError(
            f"{pack} has a reading that fits no photo here; let the shared folder "
            "finish syncing, or make a new pack of photos."
        )


def _fits(reading: Reading, photo: Photo, study: Study) -> bool:
    """Whether its outlines have the photo's size, and its grades are on the scale."""
    for outline in (reading.lesions, reading.tooth):
        if outline and outline.shape != photo.shape:
            return False
    worst_lesion = reading.lesions.highest if reading.lesions else 0
    highest_grade = max(reading.grade or 0, worst_lesion)
    return highest_grade < len(study.scale.grades)


def _with_our_spellings(
    study: Study, readings: list[PackedReading]
) -> list[PackedReading]:
    """The readings, with each examiner's name spelt as it is in this study."""
    names = {packed.reading.examiner for packed in readings}
    spellings = {name: study.readings.filed_name(name) for name in names}
    respelt = []
    for packed in readings:
        examiner = spellings[packed.reading.examiner]
        reading = packed.reading.with_changes(examiner=examiner)
        respelt.append(packed.with_changes(reading=reading))
    return respelt


def _without_handed_over(
    study: Study, readings: list[PackedReading]
) -> list[PackedReading]:
    """The readings, without those that have turned out to be another examiner's."""
    handed_over = {
        (record.round, photo, file.before)
        for record in study.history.in_force(ReadingsHandedOver)
        for photo, file in record.files()
        if file.after is None
    }

    def was_handed_over(packed: PackedReading) -> bool:
        version = version_of(record_bytes(packed.reading))
        return (packed.round, packed.photo, version) in handed_over

    return [packed for packed in readings if not was_handed_over(packed)]


def _new_and_others(
    study: Study, readings: list[PackedReading]
) -> tuple[dict[int, list[tuple[str, Reading]]], list[PackedReading]]:
    """The first version of each reading that is new here, by round; and the rest."""
    new: dict[int, list[tuple[str, Reading]]] = {}
    others = []
    taken = set()
    for packed in readings:
        path = study.readings.path(packed.reading.examiner, packed.photo, packed.round)
        if path in taken or path.exists():
            others.append(packed)
        else:
            new.setdefault(packed.round, []).append((packed.photo, packed.reading))
            taken.add(path)
    return new, others


def _merge_with_ours(
    study: Study, packed: PackedReading
) -> Literal["new", "updated", "unchanged", "conflicts"]:
    """Keep the later of two versions, or both, and return the outcome."""
    theirs = packed.reading
    try:
        ours = study.readings.get(theirs.examiner, packed.photo, packed.round)
    except DamagedFile:
        ours = None  # saving sets the damaged file aside
    if ours and (ours.same_version(theirs) or ours.follows(theirs)):
        return "unchanged"
    if ours and not theirs.follows(ours):
        study.readings.keep_conflict(packed.photo, theirs, packed.round)
        return "conflicts"
    study.readings.save(packed.photo, theirs, packed.round, replacing=ours)
    return "updated" if ours else "new"

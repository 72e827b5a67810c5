"""Reading packs, for an examiner with no shared drive.

A pack of photos goes out; it is unpacked into a study of its own; a pack of readings
comes back.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from zipfile import ZipFile

from napari_dental.core.frozen import Frozen
from napari_dental.core.wording import count, listing
from napari_dental.errors import UserError
from napari_dental.imaging import CleanCopy, is_whole
from napari_dental.progress import Progress, silent, track
from napari_dental.study.changes import Change
from napari_dental.study.damage import CURE, lost_photo_records
from napari_dental.study.files import Damaged, read_record
from napari_dental.study.folder import Study
from napari_dental.study.pack_files import (
    Contents,
    PackedReading,
    opened_pack,
    read_member,
    write_pack,
)
from napari_dental.study.photos import Photo
from napari_dental.study.protocol import FILE
from napari_dental.study.reading import Reading
from napari_dental.study.seen import Seen

__all__ = [
    "SUFFIX",
    "Collected",
    "PackedReading",
    "collect_readings",
    "pack_photos",
    "pack_readings",
    "unpack_photos",
    "write_readings",
]

SUFFIX = ".dentalpack"


class Collected(Frozen):
    new: int = 0
    updated: int = 0
    unchanged: int = 0
    conflicts: int = 0
    left_out: int = 0
    """Readings of a round that is none of this study's."""

    def summary(self) -> str:
        said = f"{count(self.new, 'new reading')}, {self.updated} updated, {self.unchanged} already here."
        if self.conflicts:
            said += f" {self.conflicts} also changed here: both versions are kept, for the examiner to settle."
        if self.left_out:
            said += (
                f" Left out {count(self.left_out, 'reading')} from a round that this "
                "study does not have."
            )
        return said


def pack_photos(study: Study, out: Path, progress: Progress = silent) -> int:
    """Write the study's photos and protocol, with no names, patients or answers. Returns the photos' number.

    Calibration rounds stay behind, as they need the benchmark's answers.
    """
    lost = lost_photo_records(study)
    if lost:
        raise UserError(
            f"Nothing was packed, as {listing(lost, 4)} in {study.folder.name} is "
            f"damaged or missing; {CURE}."
        )
    photos = study.cases()
    if not photos:
        raise UserError(f"{study.folder.name} has no photos to pack; add some first.")
    blinded = tuple(
        Photo(
            id=p.id,
            name=p.id,
            suffix=p.suffix,
            height=p.height,
            width=p.width,
            tooth=p.tooth,
        )
        for p in photos
    )
    rounds = {
        number: round
        for number, round in study.rounds().items()
        if round.kind == "re-test"
    }
    withdrawn = [each.number for each in study.round_files.all() if each.withdrawn]
    contents = Contents(
        protocol=study.protocol,
        photos=blinded,
        rounds=rounds,
        withdrawn_rounds=tuple(withdrawn),
    )
    write_pack(out, contents, _whole_pictures(study, photos, progress))
    return len(photos)


def _whole_pictures(
    study: Study, photos: list[Photo], progress: Progress
) -> Iterator[tuple[str, bytes]]:
    """Each photo's file name and content. Raises at the end if any is broken."""
    broken = []
    for photo in track(photos, progress, "Packing"):
        path = study.photos.path(photo)
        content = path.read_bytes() if path.exists() else b""
        if not is_whole(content, photo.shape):
            broken.append(photo.name)
        elif not broken:
            yield path.name, content
    if broken:
        raise UserError(
            f"Nothing was packed, as the picture of {listing(broken, 4)} is damaged or "
            f"missing; {CURE}."
        )


def unpack_photos(pack: Path, folder: Path, progress: Progress = silent) -> Study:
    """Make a study in `folder` from a pack of photos, or bring it up to date.

    A later pack adds photos and rounds, and repairs any photo that is damaged.
    """
    with opened_pack(pack) as (archive, contents):
        if not contents.photos:
            raise UserError(
                f"{pack} holds readings, not photos; collect it into the main study."
            )
        study = (
            Study(folder)
            if (folder / FILE).exists()
            else Study.create(folder, contents.protocol)
        )
        _check_belongs(pack, contents, study)
        shown_to_examiners = {"purpose", "click_to_outline", "gummy"}
        study.amend(
            **{name: getattr(contents.protocol, name) for name in shown_to_examiners}
        )
        broken = [
            photo.name
            for photo in track(contents.photos, progress, "Unpacking")
            if not _unpack_photo(study, archive, photo)
        ]
    _unpack_rounds(study, pack, contents)
    if broken:
        raise UserError(
            f"{pack} holds {count(len(broken), 'damaged photo')} "
            f"({listing(broken, 4)}), so only the others were unpacked; ask for a new "
            f"pack, and unpack that into {folder} too."
        )
    return study


def _unpack_photo(study: Study, archive: ZipFile, photo: Photo) -> bool:
    """Store or repair a photo. False if neither the study nor the pack has it whole."""
    stored = None
    with suppress(Damaged):
        stored = study.photos.get(photo.id)
    if stored and study.photos.is_whole(stored):
        return True
    content = read_member(archive, photo.id + photo.suffix)
    if not is_whole(content, photo.shape):
        return False
    if stored:
        study.photos.repair(stored, content)
    else:
        copy = CleanCopy(content, photo.suffix, photo.shape)
        study.photos.store(photo.id, copy, name=photo.name, tooth=photo.tooth)
    return True


def _unpack_rounds(study: Study, pack: Path, contents: Contents) -> None:
    stored = {each.number: each for each in study.round_files.all()}
    for number, round in contents.rounds.items():
        if number in stored and stored[number].plan != round:
            raise UserError(
                f"{study.folder} has a round {number} of its own; "
                f"unpack {pack.name} into a new folder."
            )
        study.add_round(round, number)
        if number in stored and stored[number].withdrawn:
            study.carry_out(Change(round_added=number))
    for number in study.rounds().keys() & set(contents.withdrawn_rounds):
        study.carry_out(Change(round_withdrawn=number))


def pack_readings(study: Study, examiner: str, out: Path) -> int:
    """Write all of one examiner's readings, drafts included, and return their number.

    Versions in conflict go too, and are in conflict where they arrive.
    """
    examiner = study.readings.examiner(examiner)
    seen = Seen(study.folder)
    readings = [
        PackedReading(
            photo=photo,
            round=round,
            reading=reading.with_changes(examiner=examiner),
            seen=seen.of(examiner, photo),
        )
        for round in study.readings.rounds_of(examiner)
        for photo, reading in _versions(study, examiner, round)
    ]
    if not readings:
        raise UserError(
            f"{examiner} has no readings in {study.folder.name}; check the name."
        )
    write_readings(out, study, readings)
    return len({(packed.photo, packed.round) for packed in readings})


def _versions(study: Study, examiner: str, round: int) -> Iterator[tuple[str, Reading]]:
    """An examiner's readings and then their rivals, each with its photo's id."""
    for photo, reading in study.readings.of(examiner, round).items():
        if isinstance(reading, Damaged):
            raise UserError(
                f"Nothing was packed, as {examiner}'s reading of photo {photo} in "
                f"round {round} is damaged; read it again from the photo list."
            )
        yield photo, reading
    for photo, paths in study.readings.conflicts(examiner, round).items():
        for path in paths:
            with suppress(Damaged):
                rival = read_record(path, Reading)
                if rival:
                    yield photo, rival


def write_readings(out: Path, study: Study, readings: Iterable[PackedReading]) -> None:
    readings = tuple(readings)
    read_in = {packed.round for packed in readings}
    rounds = {
        stored.number: stored.plan
        for stored in study.round_files.all()
        if stored.plan and stored.number in read_in
    }
    write_pack(out, Contents(protocol=study.protocol, rounds=rounds, readings=readings))


def collect_readings(
    study: Study, pack: Path, progress: Progress = silent
) -> Collected:
    """Bring in a pack of readings. It can be repeated, in any order, and never drops a version."""
    with opened_pack(pack) as (_, contents):
        if not contents.readings:
            raise UserError(
                f"{pack} holds photos, not readings; ask for the file made by 'Send my readings'."
            )
    _check_belongs(pack, contents, study)
    readings = _of_our_rounds(study, contents)
    for packed in readings:
        _check_fits(pack, packed, study)
    readings = _with_our_spellings(study, readings)

    new, others = _new_and_others(study, readings)
    outcomes = Counter(left_out=len(contents.readings) - len(readings))
    for round, of_round in new.items():
        outcomes["new"] += study.readings.add_all(of_round, round, progress)
    for packed in track(others, progress, "Collecting"):
        outcomes[_collect(study, packed)] += 1

    # Last, or a reading made before the exposure would be marked as made after it.
    seen = Seen(study.folder)
    for packed in readings:
        for what in packed.seen:
            seen.add(packed.reading.examiner, packed.photo, what)
    return Collected(**outcomes)


def _of_our_rounds(study: Study, contents: Contents) -> list[PackedReading]:
    """The readings, without those of a round that the examiner added on their own."""
    photos_by_round: dict[int, set[str]] = {}
    for stored in study.round_files.all():
        theirs = contents.rounds.get(stored.number)
        for plan in stored.plans:
            # A pack of format 1 does not say what its rounds were.
            if theirs in (None, plan):
                photos_by_round.setdefault(stored.number, set()).update(plan.photos)
    return [
        packed
        for packed in contents.readings
        if packed.round == 1 or packed.photo in photos_by_round.get(packed.round, ())
    ]


def _check_fits(pack: Path, packed: PackedReading, study: Study) -> None:
    photo = study.photos.get(packed.photo)
    for reading in filter(None, (packed.reading, packed.reading.blind_answer)):
        outlines = filter(None, (reading.lesions, reading.tooth))
        shapes = {outline.shape for outline in outlines}
        worst_lesion = reading.lesions.highest if reading.lesions else 0
        on_the_scale = max(reading.grade or 0, worst_lesion) < len(study.scale.grades)
        if not photo or shapes - {photo.shape} or not on_the_scale:
            raise UserError(
                f"{pack} has a reading that fits no photo here; let the shared folder "
                "finish syncing, or make a new pack of photos."
            )


def _with_our_spellings(
    study: Study, readings: list[PackedReading]
) -> list[PackedReading]:
    names = {packed.reading.examiner for packed in readings}
    spellings = {name: study.readings.examiner(name) for name in names}
    return [
        packed.with_changes(
            reading=packed.reading.with_changes(
                examiner=spellings[packed.reading.examiner]
            )
        )
        for packed in readings
    ]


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


def _collect(study: Study, packed: PackedReading) -> str:
    theirs = packed.reading
    try:
        ours = study.readings.get(theirs.examiner, packed.photo, packed.round)
    except Damaged:
        ours = None  # saving sets the damaged file aside
    if ours and (ours.same_version(theirs) or ours.follows(theirs)):
        return "unchanged"
    if ours and not theirs.follows(ours):
        study.readings.keep_conflict(packed.photo, theirs, packed.round)
        return "conflicts"
    study.readings.save(packed.photo, theirs, packed.round, replacing=ours)
    return "updated" if ours else "new"


def _check_belongs(pack: Path, contents: Contents, study: Study) -> None:
    if not contents.belongs_to(study.protocol):
        raise UserError(
            f"{pack} belongs to another study than {study.folder}; choose its own."
        )

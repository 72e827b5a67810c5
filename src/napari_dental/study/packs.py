"""Reading packs, for an examiner with no shared drive.

A pack of photos goes out; it is unpacked into a study of its own; a pack of readings comes back.
Both are ZIP files. No name inside one is ever used as a path.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError

from pydantic import PositiveInt, ValidationError

from napari_dental.atomic import replacing
from napari_dental.errors import UserError
from napari_dental.frozen import Frozen
from napari_dental.imaging import CleanCopy
from napari_dental.progress import Progress, silent, track
from napari_dental.study.examiners import folder_name
from napari_dental.study.files import Damaged
from napari_dental.study.folder import Study
from napari_dental.study.photos import Photo, PhotoId
from napari_dental.study.protocol import FILE, Protocol
from napari_dental.study.readings import Reading
from napari_dental.study.rounds import Round
from napari_dental.wording import count

SUFFIX = ".dentalpack"
_CONTENTS = "contents.json"
_LARGEST_MEMBER = 800_000_000


class PackedReading(Frozen):
    photo: PhotoId
    round: PositiveInt
    reading: Reading


class Contents(Frozen):
    protocol: Protocol
    photos: tuple[Photo, ...] = ()
    rounds: dict[int, Round] = {}  # noqa: RUF012
    readings: tuple[PackedReading, ...] = ()


class Collected(Frozen):
    new: int = 0
    updated: int = 0
    unchanged: int = 0
    conflicts: int = 0

    def summary(self) -> str:
        said = f"{count(self.new, 'new reading')}, {self.updated} updated, {self.unchanged} already here."
        if self.conflicts:
            said += f" {self.conflicts} also changed here: both versions are kept, for the examiner to settle."
        return said


def pack_photos(study: Study, out: Path, progress: Progress = silent) -> int:
    """Write the study's photos and protocol, with no names, patients or answers. Returns the photos' number.

    Calibration rounds stay behind, as they need the benchmark's answers.
    """
    photos = study.cases()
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
    files = (
        (p.id + p.suffix, study.photos.path(p).read_bytes())
        for p in track(photos, progress, "Packing")
    )
    _write(out, Contents(protocol=study.protocol, photos=blinded, rounds=rounds), files)
    return len(photos)


def unpack_photos(pack: Path, folder: Path, progress: Progress = silent) -> Study:
    """Make a study in `folder` from a pack of photos, or add a later pack's photos and rounds to it."""
    with _opened(pack) as (archive, contents):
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
        study.amend(click_to_outline=contents.protocol.click_to_outline)
        for photo in track(contents.photos, progress, "Unpacking"):
            if not study.photos.get(photo.id):
                copy = CleanCopy(
                    _member(archive, photo.id + photo.suffix), photo.suffix, photo.shape
                )
                study.photos.store(photo.id, copy, name=photo.name, tooth=photo.tooth)
    for number, round in contents.rounds.items():
        if study.rounds().get(number, round) != round:
            raise UserError(
                f"{folder} has a round {number} of its own; unpack {pack.name} into a new folder."
            )
        study.add_round(round, number)
    return study


def pack_readings(study: Study, examiner: str, out: Path) -> int:
    """Write all of one examiner's readings, drafts included, and return their number."""
    examiner = study.readings.examiner(examiner)
    readings = [
        PackedReading(photo=photo, round=round, reading=reading)
        for round in (1, *study.rounds())
        for photo in study.readings.photos_opened(examiner, round)
        if (reading := study.readings.get(examiner, photo, round))
    ]
    if not readings:
        raise UserError(
            f"{examiner} has no readings in {study.folder.name}; check the name."
        )
    write_readings(out, study, readings)
    return len(readings)


def write_readings(out: Path, study: Study, readings: Iterable[PackedReading]) -> None:
    _write(out, Contents(protocol=study.protocol, readings=tuple(readings)))


def collect_readings(
    study: Study, pack: Path, progress: Progress = silent
) -> Collected:
    """Bring in a pack of readings. It can be repeated, in any order, and never drops a version."""
    with _opened(pack) as (_, contents):
        if not contents.readings:
            raise UserError(
                f"{pack} holds photos, not readings; ask for the file made by 'Send my readings'."
            )
    _check_belongs(pack, contents, study)
    photos, rounds = (
        {photo.id: photo for photo in study.photos.all()},
        {1, *study.rounds()},
    )
    for packed in contents.readings:
        photo, reading = photos.get(packed.photo), packed.reading
        folder_name(reading.examiner)
        shapes = {
            outline.shape for outline in (reading.lesions, reading.tooth) if outline
        }
        worst = max(
            reading.grade or 0, reading.lesions.highest if reading.lesions else 0
        )
        if (
            not photo
            or packed.round not in rounds
            or shapes - {photo.shape}
            or worst >= len(study.scale.grades)
        ):
            raise UserError(
                f"{pack} has a reading that fits no photo or round here; make a new pack of photos."
            )
    outcomes = (
        _collect(study, packed)
        for packed in track(contents.readings, progress, "Collecting")
    )
    return Collected(**Counter(outcomes))


def _collect(study: Study, packed: PackedReading) -> str:
    theirs = packed.reading.but(
        examiner=study.readings.examiner(packed.reading.examiner)
    )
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
    if (contents.protocol.id, contents.protocol.scale) != (
        study.protocol.id,
        study.protocol.scale,
    ):
        raise UserError(
            f"{pack} belongs to another study than {study.folder}; choose its own."
        )


def _write(
    out: Path, contents: Contents, files: Iterable[tuple[str, bytes]] = ()
) -> None:
    with replacing(out) as file, ZipFile(file, "w") as archive:
        for name, content in chain(
            [(_CONTENTS, contents.model_dump_json().encode())], files
        ):
            archive.writestr(name, content)


@contextmanager
def _opened(pack: Path) -> Iterator[tuple[ZipFile, Contents]]:
    try:
        with ZipFile(pack) as archive:
            yield archive, Contents.model_validate_json(_member(archive, _CONTENTS))
    except (BadZipFile, ZlibError, KeyError, ValidationError) as error:
        raise UserError(
            f"{pack} is not a whole reading pack, or is from a newer version; ask for it again, or update."
        ) from error


def _member(archive: ZipFile, name: str) -> bytes:
    if archive.getinfo(name).file_size > _LARGEST_MEMBER:
        raise BadZipFile(name)
    return archive.read(name)

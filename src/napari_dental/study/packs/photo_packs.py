"""A pack of photos: made in the main study, and unpacked on an examiner's computer."""

from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile

from napari_dental.core.wording import count, listing
from napari_dental.errors import UserError
from napari_dental.imaging import CleanCopy, is_whole
from napari_dental.progress import Progress, silent, track
from napari_dental.study.damage import MOST_NAMED, PHOTO_CURE, lost_photo_records
from napari_dental.study.erasure.markers import erased_photos
from napari_dental.study.folder import Study
from napari_dental.study.packs.archive import (
    PackContents,
    check_belongs,
    opened_pack,
    read_member,
    write_pack,
)
from napari_dental.study.packs.following import (
    corrections_to_pack,
    follow_corrections,
    follow_erasures,
    is_outdated,
    photos_to_unpack,
)
from napari_dental.study.photos import Photo
from napari_dental.study.rules.change_log import Change
from napari_dental.study.rules.protocol import PROTOCOL_FILE

_SETTINGS_THAT_EXAMINERS_SEE = ("purpose", "click_to_outline", "gummy")


def pack_photos(study: Study, out: Path, progress: Progress = silent) -> int:
    """Write the study's photos and protocol, and return the number of photos.

    Names, patients and answers stay behind. So do calibration rounds, as they need the
    benchmark's answers.
    """
    lost = lost_photo_records(study)
    if lost:
        raise UserError(
            f"Nothing was packed, as {listing(lost, MOST_NAMED)} in "
            f"{study.folder.name} is damaged or missing; {PHOTO_CURE}."
        )
    photos = study.cases()
    study.reload_protocol()
    if not photos and not erased_photos(study.folder):
        raise UserError(f"{study.folder.name} has no photos to pack; add some first.")
    retests = {
        number: plan
        for number, plan in study.rounds().items()
        if plan.kind == "re-test"
    }
    withdrawn = [
        stored.number for stored in study.round_files.all() if stored.withdrawn
    ]
    contents = PackContents(
        protocol=study.protocol,
        photos=tuple(_anonymous(photo) for photo in photos),
        rounds=retests,
        withdrawn_rounds=tuple(withdrawn),
        **corrections_to_pack(study),
    )
    write_pack(out, contents, _whole_pictures(study, photos, progress))
    return len(photos)


def _anonymous(photo: Photo) -> Photo:
    """A photo's record without anything that gives a patient or a diagnosis away."""
    return Photo(
        id=photo.id,
        name=photo.id,
        suffix=photo.suffix,
        height=photo.height,
        width=photo.width,
        tooth=photo.tooth,
    )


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
            f"Nothing was packed, as the picture of {listing(broken, MOST_NAMED)} is "
            f"damaged or missing; {PHOTO_CURE}."
        )


def unpack_photos(pack: Path, folder: Path, progress: Progress = silent) -> Study:
    """Make a study in `folder` from a pack of photos, or bring it up to date.

    A later pack adds photos and rounds, follows exclusions, erasures and edits,
    and repairs any photo that is damaged. An earlier one takes nothing back.
    """
    with opened_pack(pack) as (archive, contents):
        if contents.readings:
            raise UserError(
                f"{pack} holds readings, not photos; collect it into the main study."
            )
        if (folder / PROTOCOL_FILE).exists():
            study = Study(folder)
        else:
            study = Study.create(folder, contents.protocol)
        check_belongs(pack, contents, study)
        follow_erasures(study, contents)
        photos = photos_to_unpack(study, contents)
        broken = []
        for photo in track(photos, progress, "Unpacking"):
            is_stored = _unpack_photo(study, archive, photo)
            if not is_stored:
                broken.append(photo.name)
    if not is_outdated(study, contents):
        _follow_rules(study, contents)
        follow_corrections(study, contents)
        _unpack_rounds(study, pack, contents)
    if broken:
        raise UserError(
            f"{pack} holds {count(len(broken), 'damaged photo')} "
            f"({listing(broken, MOST_NAMED)}), so only the others were unpacked; "
            f"ask for a new pack, and unpack that into {folder} too."
        )
    return study


def _follow_rules(study: Study, contents: PackContents) -> None:
    settings = dict(contents.protocol)
    study.amend(**{name: settings[name] for name in _SETTINGS_THAT_EXAMINERS_SEE})


def _unpack_photo(study: Study, archive: ZipFile, photo: Photo) -> bool:
    """Store or repair a photo. False if neither the study nor the pack has it whole."""
    stored = study.photos.get_if_whole(photo.id)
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


def _unpack_rounds(study: Study, pack: Path, contents: PackContents) -> None:
    """Add, restore and withdraw rounds as the main study has."""
    stored = {round.number: round for round in study.round_files.all()}
    erased = erased_photos(study.folder)
    for number, packed_plan in contents.rounds.items():
        plan = packed_plan.without(erased)
        if number in stored and stored[number].plan != plan:
            raise UserError(
                f"{study.folder} has a round {number} of its own; "
                f"unpack {pack.name} into a new folder."
            )
        study.add_round(plan, number)
        if number in stored and stored[number].withdrawn:
            study.carry_out(Change(round_added=number))
    for number in study.rounds().keys() & set(contents.withdrawn_rounds):
        study.carry_out(Change(round_withdrawn=number))

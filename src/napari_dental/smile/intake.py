"""Bringing photos into a smile study, which is only ever given their mouths."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Self

from napari_dental.core.wording import count, listing
from napari_dental.errors import UserError
from napari_dental.formats.photo_import import Added, add_photos, new_study
from napari_dental.imaging import (
    CleanCopy,
    Pixels,
    clean_copy,
    find_photos,
    png_copy,
    read_photo,
)
from napari_dental.progress import Progress, in_threads, silent
from napari_dental.smile.classifier import NO_TEETH, shipped_classifier
from napari_dental.smile.face_check import may_show_face
from napari_dental.smile.faces import NoMouth, find_face
from napari_dental.smile.mouth import Mouth, view
from napari_dental.study import Photo, Protocol, Study
from napari_dental.study.photos import GENERATED, photo_id, spelling

WHOLE_FACE = "a whole face, not a mouth crop"
MORE_THAN_A_MOUTH = "the crop shows more than a mouth"
THUMBNAIL = 96
NARROWEST = 8  # pixels


@dataclass(frozen=True)
class ProposedCrop:
    """What would be stored of one file. Without a `mouth`, nothing would."""

    path: Path
    mouth: Mouth | None = None
    remark: str = ""
    thumbnail: Pixels | None = None
    ready_made: bool = False
    unreadable: str = ""

    @classmethod
    def of(cls, path: Path, *, cropped: bool) -> Self:
        try:
            pixels = read_photo(path)
        except UserError as error:
            return cls(path, remark="unreadable", unreadable=str(error))
        if cropped:
            return cls._ready_made(path, pixels)
        try:
            mouth = find_face(pixels).mouth
        except NoMouth as nobody:
            return cls(path, remark=str(nobody))
        return cls.at(path, pixels, mouth)

    @classmethod
    def _ready_made(cls, path: Path, pixels: Pixels) -> Self:
        """All of the file would be stored, so all of it is checked."""
        if may_show_face(pixels):
            return cls(path, remark=WHOLE_FACE)
        proposal = cls._classified(path, pixels, Mouth.filling(pixels))
        return replace(proposal, ready_made=True)

    @classmethod
    def at(cls, path: Path, pixels: Pixels, mouth: Mouth) -> Self:
        """With corners that were found, or placed by hand: either may be far off."""
        is_wide_enough = abs(mouth.across) >= NARROWEST
        if is_wide_enough and may_show_face(mouth.crop(pixels)):
            return cls(path, remark=MORE_THAN_A_MOUTH)
        return cls._classified(path, pixels, mouth)

    @classmethod
    def _classified(cls, path: Path, pixels: Pixels, mouth: Mouth) -> Self:
        if abs(mouth.across) < NARROWEST:
            return cls(path, remark="the mouth is too small")
        remark = shipped_classifier().classify(mouth.crop(pixels)).why or ""
        return cls(
            path, mouth, remark, view(pixels, mouth.centre, mouth.across, THUMBNAIL)
        )

    def copy(self) -> CleanCopy | None:
        if self.unreadable:
            raise UserError(self.unreadable)
        if not self.mouth:
            return None
        return (
            clean_copy(self.path)
            if self.ready_made
            else png_copy(self.mouth.crop(read_photo(self.path)))
        )


def propose(
    folder: Path, *, cropped: bool = False, progress: Progress = silent
) -> list[ProposedCrop]:
    """Find each photo's mouth. Nothing is written."""
    paths = find_photos(folder)
    return list(
        in_threads(
            lambda path: ProposedCrop.of(path, cropped=cropped),
            paths,
            progress,
            "Finding mouths",
        )
    )


def add_crops(
    study: Study | Path,
    folder: Path,
    proposals: Sequence[ProposedCrop],
    table: Path | None = None,
    progress: Progress = silent,
    *,
    generated: bool = False,
) -> tuple[Study, Added]:
    """Store what was proposed for the photos in `folder`: in a study, or in a new one at a path."""
    by_path = {proposal.path: proposal for proposal in proposals}

    def copy(path: Path) -> CleanCopy | None:
        return (
            by_path[path].copy() if path in by_path else None
        )  # it came into the folder afterwards

    if isinstance(study, Study):
        origin = GENERATED if generated else None
        added = add_photos(study, folder, table, progress, copy=copy, origin=origin)
    elif any(proposal.mouth for proposal in proposals):
        study, added = new_study(
            study, folder, table, Protocol(scale="smile"), progress, copy=copy
        )
    else:
        cure = (
            "leave out --cropped"
            if proposals[0].remark == WHOLE_FACE
            else "for mouth crops, add --cropped"
        )
        raise UserError(
            f"No photo in {folder} gave a mouth ({proposals[0].remark}); {cure}."
        )
    added.remarks.extend(_remarks(proposals))
    return study, added


def add_capture(study: Study, crop: Pixels, patient: str = "") -> Photo:
    """Store a crop from the mirror."""
    copy, name = png_copy(crop), f"mirror {datetime.now():%Y-%m-%d %H.%M.%S}"
    id = photo_id(copy.content)
    return study.photos.get(id) or study.photos.store(
        id, copy, name=name, patient=patient.strip() or None
    )


def _remarks(proposals: Sequence[ProposedCrop]) -> list[str]:
    names = defaultdict(list)
    for proposal in proposals:
        if proposal.remark and not proposal.unreadable:
            names[proposal.remark].append(spelling(proposal.path.stem))
    return [
        f"{done} {count(len(some), 'photo')} ({why}): {listing(some)}."
        for why, some in names.items()
        for done in ["Cropped" if why == NO_TEETH else "Left out"]
    ]

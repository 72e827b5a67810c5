"""Bringing a folder of photos into a study."""

import os
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from napari_dental.errors import UserError
from napari_dental.formats.fdi import parse_tooth
from napari_dental.formats.names import Known, match_names
from napari_dental.formats.tables import MISSING, Row, Table, read_table
from napari_dental.imaging import CleanCopy, clean_copy, find_photos
from napari_dental.progress import Progress, in_threads, silent
from napari_dental.study import Photo, Protocol, Study
from napari_dental.study.photos import file_id, spelling
from napari_dental.wording import count, listing

Copier = Callable[[Path], CleanCopy | None]
"""What a study is to store of a file, if anything."""


@dataclass(frozen=True)
class Added:
    photos: list[Photo] = field(default_factory=list)
    duplicates: dict[str, str] = field(default_factory=dict)
    """For each file that was passed over, the name of the study's photo that is the same file."""
    unreadable: list[str] = field(default_factory=list)
    """A sentence for each file."""
    absent: list[str] = field(default_factory=list)
    """The names in the table that no file has."""
    unlisted: list[str] = field(default_factory=list)
    """The new photos that the table has no row for."""
    remarks: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        lines = [f"Added {count(len(self.photos), 'photo')}.", *self.remarks]
        if self.duplicates:
            copies = listing(
                (f"{file} (as {name})" for file, name in self.duplicates.items()), 4
            )
            lines.append(
                f"Skipped {count(len(self.duplicates), 'duplicate')} that the study has: {copies}."
            )
        if self.absent:
            rows = count(len(self.absent), "row")
            lines.append(
                f"Skipped {rows} of the table for photos that are absent: {listing(self.absent, 4)}."
            )
        if self.unlisted:
            photos = count(len(self.unlisted), "photo")
            lines.append(
                f"The table has no row for {photos}: {listing(self.unlisted, 4)}."
            )
        return lines

    def summary(self) -> str:
        more = (
            [f"And {len(self.unreadable) - 3:,} more cannot be read."]
            if self.unreadable[3:]
            else []
        )
        return " ".join([*self.lines(), *self.unreadable[:3], *more])


@dataclass(frozen=True)
class _Original:
    path: Path
    known: Known
    details: dict[str, Any] = field(default_factory=dict)


def add_photos(
    study: Study,
    folder: Path,
    table: Path | None = None,
    progress: Progress = silent,
    *,
    copy: Copier | None = None,
    origin: str | None = None,
) -> Added:
    """Add the photos in `folder` that the study lacks. A fault in the table stops it before any is added."""
    added, copy = Added(), _copier(study.protocol, copy)
    originals = _survey(folder, table, added, progress)
    _copy(study, originals, copy, added, progress, listed=bool(table), origin=origin)
    return added


def new_study(
    folder: Path,
    photos: Path,
    table: Path | None = None,
    protocol: Protocol | None = None,
    progress: Progress = silent,
    *,
    copy: Copier | None = None,
) -> tuple[Study, Added]:
    """Make a study of the photos in a folder. If the input is at fault, no study is left behind."""
    added, copy = Added(), _copier(protocol, copy)
    originals = _survey(photos, table, added, progress)
    if not originals:
        raise UserError(f"No photo in {photos} is readable: {added.unreadable[0]}")
    study = Study.create(folder, protocol)
    _copy(study, originals, copy, added, progress, listed=bool(table))
    return study, added


def _copier(protocol: Protocol | None, copy: Copier | None) -> Copier:
    if protocol and protocol.scale == "smile" and not copy:
        raise UserError(
            "A smile study stores mouths and never faces; add photos to it under Crop."
        )
    return copy or clean_copy


def _survey(
    folder: Path, table_file: Path | None, added: Added, progress: Progress
) -> list[_Original]:
    paths = find_photos(folder)
    table = read_table(table_file) if table_file else None
    root = Path(os.path.abspath(folder))  # noqa: PTH100 (a linked folder keeps the name that the user knows)

    def identify(path: Path) -> _Original | str:
        try:
            source = Path(root.name, path.relative_to(folder)).as_posix()
            return _Original(
                path, Known(file_id(path), spelling(path.stem), spelling(source))
            )
        except UserError as error:
            return str(error)

    found = list(in_threads(identify, paths, progress, "Looking at photos"))
    originals = [original for original in found if isinstance(original, _Original)]
    added.unreadable.extend(why for why in found if isinstance(why, str))
    if table:
        names = [row.cells["photo"] for row in table.rows]
        matched = match_names(
            names, [original.known for original in originals], table.path
        )
        added.absent.extend(
            name for row, name in enumerate(names) if row not in matched
        )
        for row, original in matched.items():
            originals[original].details.update(_details(table, table.rows[row]))
    return originals


def _details(table: Table, row: Row) -> dict[str, Any]:
    own = {heading: cell for heading, cell in row.cells.items() if heading != "photo"}
    patient, tooth, origin = (
        own.pop(heading, None) or None for heading in ("patient", "tooth", "origin")
    )
    if tooth and tooth.casefold() not in MISSING and not parse_tooth(tooth):
        raise table.fault(
            row,
            "tooth",
            "enter one FDI number, 11–48 or 51–85, or leave the cell empty",
        )
    return {
        "patient": patient,
        "tooth": tooth and parse_tooth(tooth),
        "origin": origin,
        "columns": own,
    }


def _copy(
    study: Study,
    originals: list[_Original],
    copier: Copier,
    added: Added,
    progress: Progress,
    *,
    listed: bool,
    origin: str | None = None,
) -> None:
    copies = defaultdict(list)
    # Of identical files, keep the one in the table, or else "IMG_1" rather than "IMG_1 - Copy".
    for original in sorted(
        originals, key=lambda original: (not original.details, original.known.name)
    ):
        copies[original.known.id].append(original)

    def store(same: list[_Original]) -> None:
        if not (photo := study.photos.get(same[0].known.id)):
            kept, *same = same
            try:
                copy = copier(kept.path)
            except UserError as error:
                added.unreadable.append(str(error))
                return
            if not copy:
                return
            details = kept.details | ({"origin": origin} if origin else {})
            photo = study.photos.store(copy=copy, **kept.known._asdict(), **details)
            added.photos.append(photo)
            if listed and not kept.details:
                added.unlisted.append(photo.name)
        added.duplicates.update(
            {original.known.source: photo.name for original in same}
        )

    list(in_threads(store, copies.values(), progress, "Adding photos"))
    added.photos.sort(key=lambda photo: (photo.name, photo.id))
    added.unlisted.sort()
    added.unreadable.sort()

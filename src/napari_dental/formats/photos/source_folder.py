"""Stopping an import that seems to come from another patient's folder."""

import os
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from napari_dental.errors import UserError
from napari_dental.formats.photos.folders import looks_like_sibling, says_kind_of_file
from napari_dental.study import Photo
from napari_dental.study.readings.examiner_names import name_key


def check_source_folder(
    source: Path,
    matched: Sequence[tuple[str, Photo]],
    photos: Sequence[Photo],
    examiners: Sequence[str],
) -> None:
    """Refuse Brown/IMG_1.json for Smith/IMG_1.jpg.

    An export may be kept in a folder of any name. That name is in doubt only if the
    `matched` photos all lie in one of the study's subfolders, and it is named alike.
    """
    source_folder = _telling_folder(source)
    examiners_words = set(name_key(" ".join(examiners)).split())
    if examiners_words.intersection(name_key(source_folder).split()):
        return
    _, example = matched[0]
    shared = set(_folders(example))
    for _, photo in matched:
        shared.intersection_update(_folders(photo))
    if name_key(source_folder) in map(name_key, shared):
        return
    for folder in _folders(example)[1:]:  # the first is the one that was added
        if folder not in shared or not _may_be_a_patients(folder, photos):
            continue
        is_named = all(name_key(folder) in name_key(name) for name, _ in matched)
        if not is_named and looks_like_sibling(source_folder, folder):
            raise UserError(
                f"{source} is from the folder {source_folder}, but names only photos "
                f"in {folder}, such as {example.source}, which may be another "
                "patient's; only if those are the photos that were read, import it "
                f"from a folder named {folder}."
            )


def _telling_folder(source: Path) -> str:
    """The name of the nearest folder that is not called "labels" or the like."""
    path = Path(os.path.abspath(source))  # noqa: PTH100 (a link keeps its own name)
    folders = path.parts if source.is_dir() else path.parent.parts
    telling = [folder for folder in folders if not says_kind_of_file(folder)]
    return telling[-1] if telling else ""


def _may_be_a_patients(folder: str, photos: Sequence[Photo]) -> bool:
    """A word that is on the path of every photo in the study names the study."""
    if says_kind_of_file(folder):
        return False
    is_numbered = any(map(str.isdecimal, folder))
    return is_numbered or any(folder not in _folders(photo) for photo in photos)


def _folders(photo: Photo) -> tuple[str, ...]:
    return PurePosixPath(photo.source).parent.parts

"""Stopping an import that seems to come from another patient's folder."""

import os
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from napari_dental.errors import UserError
from napari_dental.formats.photos.folders import looks_like_sibling, says_kind_of_file
from napari_dental.study import Photo
from napari_dental.study.examiners import name_key


def check_source_folder(
    source: Path, matched: Sequence[tuple[str, Photo]], examiners: Sequence[str]
) -> None:
    """Refuse Brown/IMG_1.json for Smith/IMG_1.jpg.

    An export may be kept in a folder of any name. That name is in doubt only if all
    the `matched` photos lie in one subfolder, and it is named as that one is.
    """
    path = Path(os.path.abspath(source))  # noqa: PTH100 (a link keeps its own name)
    folders = path.parts if source.is_dir() else path.parent.parts
    telling = [folder for folder in folders if not says_kind_of_file(folder)]
    if not telling:
        return
    source_folder = telling[-1]
    examiners_words = set(name_key(" ".join(examiners)).split())
    if examiners_words.intersection(name_key(source_folder).split()):
        return
    own_folders = [PurePosixPath(photo.source).parts[:-1] for _, photo in matched]
    common = set(own_folders[0]).intersection(*own_folders)
    if name_key(source_folder) in map(name_key, common):
        return
    for folder in own_folders[0][1:]:  # the first is the one that was added
        if folder not in common or says_kind_of_file(folder):
            continue
        is_named = all(name_key(folder) in name_key(name) for name, _ in matched)
        if not is_named and looks_like_sibling(source_folder, folder):
            _, photo = matched[0]
            raise UserError(
                f"{source} is in the folder {source_folder}, but names only photos "
                f"in {folder}, such as {photo.source}, which may be another "
                "patient's; only if those are the photos that were read, rename the "
                f"folder {source_folder} to {folder}."
            )

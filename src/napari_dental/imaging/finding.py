"""Finding the user's files among what operating systems leave in a folder."""

import os
from collections.abc import Collection
from pathlib import Path

from napari_dental.errors import UserError

SUFFIXES = frozenset(
    {
        ".jpg",
        ".jpeg",
        ".jpe",
        ".jfif",
        ".mpo",
        ".heic",
        ".heif",
        ".hif",
        ".png",
        ".tif",
        ".tiff",
        ".webp",
        ".bmp",
    }
)
_CLUTTER = (
    ".",
    "~$",
    "__MACOSX",
    "@eaDir",
    "$RECYCLE.BIN",
    "System Volume Information",
)


def find_files(source: Path, suffixes: Collection[str]) -> list[Path]:
    """The files of these kinds in a folder and beneath it, or `source` itself if it is one."""
    if not source.exists():
        raise UserError(f"{source} does not exist; check its spelling.")
    found = [source] if source.is_file() else []
    for folder, folders, files in () if found else os.walk(source, onerror=_refuse):
        # A study kept among the originals holds copies of them.
        folders[:] = [
            name
            for name in folders
            if not name.startswith(_CLUTTER)
            and not Path(folder, name, "study.toml").exists()
        ]
        found += [Path(folder, name) for name in files if not name.startswith(_CLUTTER)]
    return sorted(path for path in found if path.suffix.lower() in suffixes)


def _refuse(error: OSError) -> None:
    raise error  # or a folder that cannot be opened would pass for an empty one


def find_photos(source: Path) -> list[Path]:
    if not (paths := find_files(source, SUFFIXES)):
        raise UserError(
            f"There are no photos in {source}; choose a folder of JPEG, HEIC, PNG, TIFF, WebP or BMP files."
        )
    return paths

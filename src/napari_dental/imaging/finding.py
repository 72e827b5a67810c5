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
    """The files of these kinds in and beneath a folder, or the one file `source`."""
    if not source.exists():
        raise UserError(f"{source} does not exist; check its spelling.")
    found = [source] if source.is_file() else _files_beneath(source)
    return sorted(path for path in found if path.suffix.lower() in suffixes)


def _files_beneath(top: Path) -> list[Path]:
    found = []
    for folder, subfolders, files in os.walk(top, onerror=_refuse):
        # The walk enters only the subfolders that stay in this list.
        subfolders[:] = [
            name for name in subfolders if _is_searched(Path(folder, name))
        ]
        found += [Path(folder, name) for name in files if not name.startswith(_CLUTTER)]
    return found


def _is_searched(folder: Path) -> bool:
    if folder.name.startswith(_CLUTTER):
        return False
    # A study that is kept among the originals holds copies of them.
    return not (folder / "study.toml").exists()


def _refuse(error: OSError) -> None:
    raise error  # or a folder that cannot be opened would pass for an empty one


def find_photos(source: Path) -> list[Path]:
    paths = find_files(source, SUFFIXES)
    if not paths:
        raise UserError(
            f"There are no photos in {source}; choose a folder of JPEG, HEIC, PNG, "
            "TIFF, WebP or BMP files."
        )
    return paths

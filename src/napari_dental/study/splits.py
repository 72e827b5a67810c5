"""Marking a split as under way, so that a crash leaves all of its teeth or none.

While ``splitting/<id>.json`` exists, the teeth cut from that photo are no part of the
study, and the photo can be split again.
"""

from pathlib import Path

from napari_dental.study.files import names_in, write_file

_FOLDER = "splitting"


def unfinished_splits(root: Path) -> set[str]:
    """The ids of the photos whose split was begun and has not ended."""
    return {name.removesuffix(".json") for name in names_in(root / _FOLDER)}


def begin_split(root: Path, photo: str) -> None:
    write_file(root, _marker(root, photo), b"{}")


def end_split(root: Path, photo: str) -> None:
    _marker(root, photo).unlink(missing_ok=True)


def _marker(root: Path, photo: str) -> Path:
    return root / _FOLDER / f"{photo}.json"

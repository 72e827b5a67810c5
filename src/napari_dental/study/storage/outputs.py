"""Writing a file where the user asks, without destroying what is there."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from napari_dental.errors import UserError
from napari_dental.study.rules.protocol import PROTOCOL_FILE
from napari_dental.study.storage.atomic import replacing
from napari_dental.study.storage.layout import STUDY_ENTRIES

IsEarlierOutput = Callable[[Path], bool]
"""Tells whether an existing file is our own output of the kind being written."""


_REPORT_HEADING_WITHIN_BYTES = 10_000


def is_report(path: Path) -> bool:
    """Whether a file is a report that napari-dental wrote."""
    with path.open("rb") as file:
        start = file.read(_REPORT_HEADING_WITHIN_BYTES)
    return b"study report</h1>" in start and b"Written by napari-dental" in start


def report_folder(report: Path) -> Path:
    """The folder beside a report that holds its tables and figures."""
    return report.with_name(f"{report.stem}-tables-and-figures")


def check_outside_study(path: Path) -> None:
    """Refuse a file or folder that lies among the records of any study."""
    real_path = path.resolve()
    for entry in (real_path, *real_path.parents):
        is_study_entry = entry.name.casefold() in STUDY_ENTRIES
        if is_study_entry and (entry.parent / PROTOCOL_FILE).is_file():
            raise UserError(
                f"{path} is among the study's own files; "
                f"choose a place outside {entry.parent}."
            )


def check_output(path: Path, is_earlier_output: IsEarlierOutput) -> None:
    """Refuse `path` unless it is new, empty or an earlier output of the same kind.

    A writer of several files checks them all before it writes the first.
    """
    check_outside_study(path)
    if not path.exists():
        return
    if not path.is_file():
        raise UserError(f"{path} is not a file; give the name of a file to write.")
    if path.stat().st_size > 0 and not is_earlier_output(path):
        raise UserError(
            f"{path} exists and holds something else, which would be replaced; "
            "choose another name."
        )


@contextmanager
def writing_output(
    path: Path, is_earlier_output: IsEarlierOutput
) -> Iterator[BinaryIO]:
    """Check `path`, make its folder, and open it to be replaced atomically."""
    check_output(path, is_earlier_output)
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        yield file

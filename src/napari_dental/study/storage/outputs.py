"""Writing a file where the user asks, without destroying what is there."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from zipfile import ZipFile

from napari_dental.errors import UserError
from napari_dental.study.rules.protocol import PROTOCOL_FILE
from napari_dental.study.storage.atomic import replacing
from napari_dental.study.storage.layout import STUDY_ENTRIES

IsEarlierOutput = Callable[[Path], bool]
"""Tells whether an existing file is our own output of the kind being written."""

AUTHOR = "napari-dental"
"""The author's name in the workbooks and Word files that we write."""
UNDATED = (1980, 1, 1, 0, 0, 0)
"""The date of every part within them, until another program saves them."""
REPORT_FOLDER_ENDING = "-tables-and-figures"

_REPORT_HEADING_WITHIN_BYTES = 10_000


def is_report(path: Path) -> bool:
    """Whether a file is a report as napari-dental wrote it."""
    if path.suffix.lower() == ".docx":
        return _is_untouched_word_file(path)
    if path.suffix.lower() not in (".html", ".htm"):
        return False
    with path.open("rb") as file:
        start = file.read(_REPORT_HEADING_WITHIN_BYTES)
    return b" report</h1>" in start and b"Written by napari-dental" in start


def _is_untouched_word_file(path: Path) -> bool:
    """Once another program has saved it, it may be somebody's manuscript."""
    import docx

    with path.open("rb") as file:
        try:
            properties = docx.Document(file).core_properties
            part_dates = {part.date_time for part in ZipFile(file).infolist()}
        except Exception:
            # python-docx has no one error for a file that is no Word file.
            return False
    # Word records who saved a file. Other programs may not, but date its parts.
    return (
        properties.last_modified_by == AUTHOR
        and properties.modified == properties.created
        and part_dates == {UNDATED}
    )


def report_folder(report: Path) -> Path:
    """The folder beside a report that holds its tables and figures.

    No two reports share one: ``report.docx`` may be of another study than
    ``report.html``.
    """
    kind = report.suffix.lower().removeprefix(".")
    name = report.stem if kind == "html" else f"{report.stem}-{kind}"
    return report.with_name(name + REPORT_FOLDER_ENDING)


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

"""Results as they are shown, kept so that they open again at once.

Each is named by a hash of the study's files and of the program. No list of what it
depends on has to be kept up: a new kind of record counts once it is in the folder.
"""

import hashlib
import os
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Generic

from napari_dental.study.erasure.markers import SAVED_PAGES, saved_pages_key
from napari_dental.study.folder import Study
from napari_dental.study.results import ResultFolder, fingerprint
from napari_dental.study.storage.records import PHOTO_ID, Record, is_record_name

VERSIONS_KEPT = 4  # of each result, as colleagues who share a folder have their own


class SavedResult(Generic[Record]):
    """The place for one result of the study as it is now. Make it off the GUI thread.

    Make it before loading anything that the result is computed from. It takes in the
    rules that colleagues have changed.

    Parameters
    ----------
    name
        Letters only, and different for each kind of result.
    settings
        Anything outside the study that the result depends on.
    ignoring
        Folders of the study, such as "tags", that the result does not depend on.
    """

    def __init__(
        self,
        study: Study,
        name: str,
        kind: type[Record],
        *,
        settings: object = None,
        ignoring: Collection[str] = (),
    ) -> None:
        self._study = study
        self._name = name
        self._settings = settings
        self._ignoring = ignoring
        folder = ResultFolder(study.folder, saved_pages_key(study.folder))
        self._records = folder.records(kind)
        self._key = self._present_key()
        study.reload_protocol()

    def get(self) -> Record | None:
        """The result, if it was saved and nothing has changed since."""
        try:
            return self._records.get(self._key)
        except OSError:  # a sync tool has not fetched it, say
            return None

    def put(self, result: Record) -> None:
        """Save the result, unless the study changed while it was being computed."""
        if self._present_key() != self._key:
            return
        with suppress(OSError):  # a study that is read-only still shows its results
            self._records.put(self._key, result)
            self._remove_oldest()

    def _present_key(self) -> str:
        root = self._study.folder
        files = _digest_of_folder(root, self._ignoring)
        # The folder counts too, as a note on a damaged file gives its whole path.
        inputs = (_digest_of_program(), os.fsencode(root).hex(), files, self._settings)
        return self._name + fingerprint(*inputs)

    def _remove_oldest(self) -> None:
        pattern = f"{self._name}{'?' * len(fingerprint())}.json"
        versions = list(self._records.folder.glob(pattern))
        versions.sort(key=lambda path: path.stat().st_mtime, reverse=True)
        for path in versions[VERSIONS_KEPT:]:
            path.unlink()


def saved_or_made(
    study: Study,
    name: str,
    kind: type[Record],
    make: Callable[[], Record],
    *,
    settings: object = None,
    ignoring: Collection[str] = (),
) -> Record:
    """The `SavedResult` if there is one, or else what `make` returns, now saved."""
    saved = SavedResult(study, name, kind, settings=settings, ignoring=ignoring)
    result = saved.get()
    if result is None:
        result = make()
        saved.put(result)
    return result


@cache
def _digest_of_program() -> str:
    """The version is not enough: code and models also change between two releases."""
    return _digest_of_folder(Path(__file__).parents[1], ignoring=())


def _digest_of_folder(root: Path, ignoring: Collection[str]) -> str:
    digest = hashlib.sha256()
    for place, file in _input_files(str(root), "", ignoring):
        try:
            state = _state_of(place, file)
        except OSError as error:
            state = type(error).__name__.encode()
        digest.update(os.fsencode(f"{place}\0{len(state)}\0"))
        digest.update(state)
    return digest.hexdigest()


def _input_files(
    folder: str, prefix: str, ignoring: Collection[str]
) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Each file with its place below the root, such as "photos/x.json", in order."""
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:  # gone since it was listed, or not ours to read
        return
    for entry in entries:
        place = prefix + entry.name
        if entry.name.startswith(".") or place in ignoring or _is_no_input(place):
            continue
        if entry.is_dir():
            yield from _input_files(entry.path, f"{place}/", ignoring)
        else:
            yield place, entry


def _is_no_input(place: str) -> bool:
    if place == "seen" or place.endswith("__pycache__"):
        # What somebody was shown bears on a result only through their later readings.
        return True
    if not place.startswith("results/"):
        return False
    # A single photo's result, such as a detection, follows from the other files.
    is_of_one_photo = place.count("/") > 1 and PHOTO_ID.match(place.rpartition("/")[2])
    return bool(is_of_one_photo) or place.startswith(f"results/{SAVED_PAGES}")


def _state_of(place: str, file: os.DirEntry[str]) -> bytes:
    """A record's content, as an edit can leave its size and its time as they were.

    Photos and trained models are large and never edited, so those two do for them.
    """
    is_record = is_record_name(file.name) or file.name.endswith(".toml")
    if is_record and not place.startswith("results/"):
        with open(file.path, "rb", buffering=0) as record:  # noqa: PTH123 (quicker)
            return record.read()
    status = file.stat()
    return f"{status.st_size} {status.st_mtime_ns}".encode()

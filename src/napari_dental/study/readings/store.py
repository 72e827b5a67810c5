"""The ``readings/`` folder: one file for each examiner, round and photo."""

import secrets
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from napari_dental.progress import Progress, silent, track
from napari_dental.study.readings.answers import RoundAnswers
from napari_dental.study.readings.blinding import with_blind_answer
from napari_dental.study.readings.conflicts import (
    conflict_file_name,
    conflicting_copies,
    possible_copies,
)
from napari_dental.study.readings.examiner_folders import (
    ExaminerFolders,
    examiner_folders,
    own_folders,
)
from napari_dental.study.readings.examiner_names import folder_name, name_key
from napari_dental.study.readings.exposure import PANEL_MEETING, ExposureLog
from napari_dental.study.readings.reading import Reading
from napari_dental.study.rounds.round import round_of_folder
from napari_dental.study.rules.protocol import require_format_2
from napari_dental.study.storage.atomic import rename
from napari_dental.study.storage.records import (
    PHOTO_ID,
    DamagedFile,
    Records,
    make_folders,
    names_in,
    parse_record,
    photo_id_in,
    read_record,
    record_bytes,
    write_file,
)

_SET_ASIDE = "set-aside"


class ReadingStore:
    """Loads and saves a study's readings. It is `study.readings`."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._folder = root / "readings"
        self._exposures = ExposureLog(root)
        self._is_format_2 = False
        self._cache: dict[str, tuple[int, Reading]] = {}
        """The hash of a file's content and the reading in it, by path."""

    def examiners(self) -> list[str]:
        """Everybody who has a reading of any kind. An empty folder is nobody."""
        everybody = examiner_folders(self._folder).values()
        names = [folders.name for folders in everybody if folders.hold_a_file()]
        return sorted(names, key=name_key)

    def examiner(self, name: str) -> str:
        """The study's spelling of a name as typed; a newcomer's is only tidied."""
        tidy = folder_name(name)
        folders = self._folders_of(tidy)
        return folders.name if folders else tidy

    def get(self, examiner: str, photo: str, round: int = 1) -> Reading | None:
        """An examiner's reading of the photo with this id, or None if there is none.

        Raises `DamagedFile` rather than pass an unreadable file off as "not read".
        """
        return read_record(self.path(examiner, photo, round), Reading)

    def of(
        self, examiner: str, round: int = 1, progress: Progress = silent
    ) -> dict[str, Reading | DamagedFile]:
        """All of an examiner's readings in a round, by photo id."""
        readings: dict[str, Reading | DamagedFile] = {}
        folders = self._folder_by_photo(examiner, round)
        for photo, folder in track(folders.items(), progress, "Loading readings"):
            try:
                readings[photo] = self._read_cached(folder.path(photo))
            except FileNotFoundError:
                continue  # it has gone since the folder was listed
            except DamagedFile as damage:
                readings[photo] = damage
        return readings

    def answers(self, round: int = 1, progress: Progress = silent) -> RoundAnswers:
        """Everybody's readings in a round."""
        answers = RoundAnswers(self.examiners())
        for examiner in answers.examiners:
            for photo, reading in self.of(examiner, round, progress).items():
                if isinstance(reading, DamagedFile):
                    answers.damaged.setdefault(photo, []).append(examiner)
                    answers.problems.append(
                        f"{examiner}'s reading of photo {photo} is damaged and was "
                        "left out."
                    )
                else:
                    answers.by_photo.setdefault(photo, {})[examiner] = reading
        for examiner in answers.examiners:
            for photo in self.conflicts(examiner, round):
                answers.problems.append(
                    f"{examiner} has a conflicting copy of their reading of photo "
                    f"{photo}, for them to resolve."
                )
        return answers

    def photos_opened(self, examiner: str, round: int = 1) -> list[str]:
        """The ids of the photos on which an examiner has a file."""
        return sorted(self._folder_by_photo(examiner, round))

    def rounds_of(self, examiner: str) -> list[int]:
        """The rounds for which an examiner has a folder, whatever ``rounds/`` holds."""
        folders = self._folders_of(examiner)
        if not folders:
            return []
        rounds: set[int | None] = set()
        for folder in folders.all:
            rounds.update(round_of_folder(name) for name in names_in(folder))
        return sorted(round for round in rounds if round)

    def last_saved(self, examiner: str, round: int = 1) -> str | None:
        """The id of the photo that an examiner worked on last."""
        folders = self._folder_by_photo(examiner, round)

        def time_saved(photo: str) -> int:
            return folders[photo].path(photo).stat().st_mtime_ns

        return max(folders, key=time_saved, default=None)

    def path(self, examiner: str, photo: str, round: int = 1) -> Path:
        """Where a reading is, or will be."""
        paths = [folder.path(photo) for folder in self._round_folders(examiner, round)]
        for path in paths:
            if path.exists():
                return path
        return paths[0]

    def save(
        self,
        photo: str,
        reading: Reading,
        round: int = 1,
        *,
        replacing: Reading | None = None,
    ) -> Reading:
        """Store a reading under its examiner's name, and return it as stored.

        If the file holds anything but `replacing`, it was changed elsewhere since that
        was loaded, and it is kept beside the new one as a conflict.

        An answer that changes after the examiner was shown another is marked in `saw`,
        and the blind answer stays inside it.
        """
        examiner = folder_name(reading.examiner)
        path = self.path(examiner, photo, round)
        try:
            stored = read_record(path, Reading)
        except DamagedFile:
            self.set_aside(path)
            stored = None
        if stored:
            is_expected = replacing is not None and stored.same_version(replacing)
            if not is_expected and not stored.same_version(reading):
                self.keep_conflict(photo, stored, round)
            elif reading.edits and not stored.edits:
                # An import has no edits by which to know its copies as older later on.
                self._set_aside_identical_copies(examiner, photo, round)

        seen = self._exposures.of(reading.examiner, photo)
        if not seen and round == 1 and self._was_shown_to_panel(photo, stored, path):
            # An edit after that is not blind, whoever came to the meeting.
            seen = (PANEL_MEETING,)
        reading = with_blind_answer(reading, stored or replacing, seen)
        self._write(path, reading)
        return reading

    def add_all(
        self,
        readings: Sequence[tuple[str, Reading]],
        round: int = 1,
        progress: Progress = silent,
    ) -> int:
        """Store new readings, each with its photo's id, and return how many were new.

        All are written to a hidden folder before any takes its place, so an import that
        fails or is stopped adds none. A reading that the study has is never replaced.
        """
        staging = self._folder / f".import-{secrets.token_hex(6)}"
        names = {reading.examiner for _, reading in readings}
        folder_names = {name: folder_name(name) for name in names}
        moves: list[tuple[Path, Path]] = []
        added = 0
        try:
            for photo, reading in track(readings, progress, "Importing"):
                seen = self._exposures.of(reading.examiner, photo)
                staged = staging / f"{len(moves)}.json"
                self._write(staged, with_blind_answer(reading, earlier=None, seen=seen))
                path = self.path(folder_names[reading.examiner], photo, round)
                make_folders(self._root, path)
                moves.append((staged, path))
            for staged, path in moves:
                if not path.exists():
                    rename(staged, path)
                    added += 1
        finally:
            shutil.rmtree(staging, ignore_errors=True)
        return added

    def conflicts(self, examiner: str, round: int = 1) -> dict[str, list[Path]]:
        """The files in conflict with an examiner's readings, by photo id.

        A copy that is identical, or that the reading was edited from, is no conflict.
        """
        conflicts = {}
        for photo, paths in self._possible_copies(examiner, round).items():
            copies = conflicting_copies(self.path(examiner, photo, round), paths)
            if copies:
                conflicts[photo] = copies
        return conflicts

    def conflicts_on(self, examiner: str, photo: str, round: int = 1) -> list[Path]:
        """The `conflicts` of one photo, found without opening any other's files."""
        paths = self._possible_copies(examiner, round).get(photo, [])
        return conflicting_copies(self.path(examiner, photo, round), paths)

    def keep_conflict(self, photo: str, reading: Reading, round: int = 1) -> None:
        """Store a conflicting version, unless its examiner has already rejected it."""
        folder = self.path(folder_name(reading.examiner), photo, round).parent
        name = conflict_file_name(photo, record_bytes(reading))
        if not (folder / _SET_ASIDE / name).exists():
            self._write(folder / name, reading)

    def set_aside(self, path: Path) -> None:
        """Move a damaged or rejected file to where nothing reads it."""
        content = path.read_bytes()
        photo = photo_id_in(path.name) or path.stem
        with suppress(DamagedFile):
            rejected = parse_record(content, path, Reading)
            self._rescue_blind_answer(rejected, photo, path)
        kept = path.parent / _SET_ASIDE / conflict_file_name(photo, content)
        write_file(self._root, kept, content)
        path.unlink()

    def _set_aside_identical_copies(
        self, examiner: str, photo: str, round: int
    ) -> None:
        in_force = self.path(examiner, photo, round)
        paths = self._possible_copies(examiner, round).get(photo, [])
        conflicts = conflicting_copies(in_force, paths)
        for path in paths:
            if path not in conflicts and not path.samefile(in_force):
                self.set_aside(path)

    def _was_shown_to_panel(
        self, photo: str, stored: Reading | None, path: Path
    ) -> bool:
        """Whether the panel has looked at the finished, blind reading in `path`."""
        if not stored or stored.saw or stored.status != "done":
            return False
        time_saved = path.stat().st_mtime_ns
        return self._exposures.panel_looked_since(photo, time_saved)

    def _rescue_blind_answer(
        self, rejected: Reading, photo: str, rejected_path: Path
    ) -> None:
        """Where only a rejected version has a blind answer, give it to the kept one."""
        round = round_of_folder(rejected_path.parent.name)
        if not rejected.blind or round is None:
            return
        path = self.path(rejected.examiner, photo, round)
        kept = read_record(path, Reading)
        if kept and kept.saw and not kept.blind_answer:
            self._write(path, kept.with_changes(blind_answer=rejected.blind))

    def _write(self, path: Path, reading: Reading) -> None:
        format_2_fields = (
            reading.blind_answer,
            reading.imported,
            reading.declared_blind,
        )
        if any(format_2_fields) and not self._is_format_2:
            require_format_2(self._root)
            self._is_format_2 = True
        write_file(self._root, path, record_bytes(reading))

    def _read_cached(self, path: Path) -> Reading:
        """Parse a file only if its content is new, so that analyses share one copy."""
        content = path.read_bytes()
        key = str(path)
        if key in self._cache:
            content_hash, reading = self._cache[key]
            if content_hash == hash(content):
                return reading
        reading = parse_record(content, path, Reading)
        self._cache[key] = (hash(content), reading)
        return reading

    def _folders_of(self, examiner: str) -> ExaminerFolders | None:
        return examiner_folders(self._folder).get(name_key(examiner))

    def _possible_copies(self, examiner: str, round: int) -> dict[str, list[Path]]:
        folders = self._folders_of(examiner)
        return possible_copies(folders, round) if folders else {}

    def _round_folders(self, examiner: str, round: int) -> list[Records[Reading]]:
        """An examiner's folder for a round, under each spelling of their name."""
        folders = own_folders(self._folder, examiner)
        if not folders:
            folders = [self._folder / examiner]
        return [
            Records(self._root, folder / f"round-{round}", Reading)
            for folder in folders
        ]

    def _folder_by_photo(
        self, examiner: str, round: int
    ) -> dict[str, Records[Reading]]:
        """The folder that holds each of an examiner's readings, by photo id."""
        folders: dict[str, Records[Reading]] = {}
        for folder in self._round_folders(examiner, round):
            for photo in filter(PHOTO_ID.fullmatch, folder.keys()):
                folders.setdefault(photo, folder)
        return folders

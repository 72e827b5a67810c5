"""Examiners' answers: one file for each examiner, round and photo."""

import hashlib
import re
import secrets
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from napari_dental.progress import Progress, silent, track
from napari_dental.study.atomic import rename
from napari_dental.study.blinding import with_blind_answer
from napari_dental.study.examiner_folders import (
    ExaminerFolders,
    examiner_folders,
    own_folders,
)
from napari_dental.study.examiners import folder_name, name_key
from napari_dental.study.files import (
    PHOTO_ID,
    Damaged,
    Records,
    is_record_name,
    make_folders,
    names_in,
    parse_record,
    read_record,
    write_file,
)
from napari_dental.study.protocol import require_format_2
from napari_dental.study.reading import Reading, Ruler, Status
from napari_dental.study.seen import PANEL_MEETING, Seen

__all__ = ["Answers", "Reading", "Readings", "Ruler", "Status"]


@dataclass(frozen=True)
class Answers:
    """Everybody's readings in one round, whatever their status."""

    examiners: list[str]
    by_photo: dict[str, dict[str, Reading]] = field(default_factory=dict)
    """By photo id, then by examiner."""
    problems: list[str] = field(default_factory=list)
    """A sentence for each damaged or conflicting file, which results must pass on."""
    damaged: dict[str, list[str]] = field(default_factory=dict)
    """The examiners whose file on a photo cannot be read, by photo id."""

    def done(self, photo: str) -> dict[str, Reading]:
        """The latest readings of a photo that count, by examiner."""
        return {
            who: r
            for who, r in self.by_photo.get(photo, {}).items()
            if r.status == "done"
        }

    def blind(self, photo: str) -> dict[str, Reading]:
        """The graded readings from before any other answer was shown, by examiner."""
        return {
            who: reading.blind
            for who, reading in self.by_photo.get(photo, {}).items()
            if reading.blind and reading.blind.status == "done"
        }

    def voters(self) -> list[str]:
        """The examiners who count towards the quorum: those who finished a reading.

        A damaged file may well be a finished reading, so its examiner counts.
        """
        voters: set[str] = set()
        for examiners in self.damaged.values():
            voters.update(examiners)
        for readings in self.by_photo.values():
            for who, reading in readings.items():
                if reading.status != "draft" or reading.blind:
                    voters.add(who)
        return [who for who in self.examiners if who in voters]


class Readings:
    """The ``readings/`` folder."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._folder = root / "readings"
        self._seen = Seen(root)
        self._is_format_2 = False
        self._loaded: dict[str, tuple[int, Reading]] = {}

    def examiners(self) -> list[str]:
        """Everybody who has a reading of any kind. An empty folder is nobody."""
        everybody = examiner_folders(self._folder).values()
        names = [folders.name for folders in everybody if folders.hold_a_file()]
        return sorted(names, key=name_key)

    def examiner(self, name: str) -> str:
        """The study's spelling of a name as typed; a newcomer's is only tidied."""
        tidy = folder_name(name)
        known = examiner_folders(self._folder).get(name_key(tidy))
        return known.name if known else tidy

    def get(self, examiner: str, photo: str, round: int = 1) -> Reading | None:
        """Raises `Damaged` rather than pass an unreadable file off as "not read"."""
        return read_record(self.path(examiner, photo, round), Reading)

    def photos_opened(self, examiner: str, round: int = 1) -> list[str]:
        """The ids of the photos on which an examiner has a file."""
        return sorted(self._by_photo(examiner, round))

    def rounds_of(self, examiner: str) -> list[int]:
        """The rounds for which an examiner has a folder, whatever ``rounds/`` holds."""
        folders = examiner_folders(self._folder).get(name_key(examiner))
        every_folder = folders.own + folders.copies if folders else []
        rounds = {_round_of(name) for each in every_folder for name in names_in(each)}
        return sorted(filter(None, rounds))

    def of(
        self, examiner: str, round: int = 1, progress: Progress = silent
    ) -> dict[str, Reading | Damaged]:
        """All of an examiner's readings in a round, by photo id."""
        readings: dict[str, Reading | Damaged] = {}
        files = self._by_photo(examiner, round)
        for photo, records in track(files.items(), progress, "Loading readings"):
            try:
                with suppress(FileNotFoundError):
                    readings[photo] = self._as_loaded(records.path(photo))
            except Damaged as damage:
                readings[photo] = damage
        return readings

    def last_saved(self, examiner: str, round: int = 1) -> str | None:
        """The id of the photo that an examiner worked on last."""
        files = self._by_photo(examiner, round)
        return max(
            files,
            key=lambda photo: files[photo].path(photo).stat().st_mtime_ns,
            default=None,
        )

    def path(self, examiner: str, photo: str, round: int = 1) -> Path:
        """Where a reading is, or will be."""
        paths = [records.path(photo) for records in self._records(examiner, round)]
        for path in paths:
            if path.exists():
                return path
        return paths[0]

    def answers(self, round: int = 1, progress: Progress = silent) -> Answers:
        answers = Answers(self.examiners())
        for who in answers.examiners:
            for photo, reading in self.of(who, round, progress).items():
                if isinstance(reading, Damaged):
                    answers.damaged.setdefault(photo, []).append(who)
                    answers.problems.append(
                        f"{who}'s reading of photo {photo} is damaged and was left out."
                    )
                else:
                    answers.by_photo.setdefault(photo, {})[who] = reading
        answers.problems.extend(
            f"{who} has a conflicting copy of their reading of photo {photo}, for them to settle."
            for who in answers.examiners
            for photo in self.conflicts(who, round)
        )
        return answers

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
        path = self.path(folder_name(reading.examiner), photo, round)
        try:
            stored = read_record(path, Reading)
        except Damaged:
            self.set_aside(path)
            stored = None
        if stored:
            is_expected = replacing is not None and stored.same_version(replacing)
            if not is_expected and not stored.same_version(reading):
                self.keep_conflict(photo, stored, round)
        seen = self._seen.of(reading.examiner, photo)
        if not seen and round == 1 and stored and not stored.saw:
            seen = self._seen_at_the_panel(photo, stored, path)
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
        examiners = {name: folder_name(name) for name in names}
        moves: list[tuple[Path, Path]] = []
        added = 0
        try:
            for photo, reading in track(readings, progress, "Importing"):
                seen = self._seen.of(reading.examiner, photo)
                staged = staging / f"{len(moves)}.json"
                self._write(staged, with_blind_answer(reading, None, seen))
                path = self.path(examiners[reading.examiner], photo, round)
                make_folders(self._root, path)
                moves.append((staged, path))
            for staged, path in moves:
                if not path.exists():
                    rename(staged, path)
                    added += 1
        finally:
            shutil.rmtree(staging, ignore_errors=True)
        return added

    def keep_conflict(self, photo: str, reading: Reading, round: int = 1) -> None:
        """Store a rival version of a reading, unless its examiner has already turned it down."""
        content = _content(reading)
        folder = self.path(folder_name(reading.examiner), photo, round).parent
        if not (folder / "set-aside" / _rival_name(photo, content)).exists():
            self._write(folder / _rival_name(photo, content), reading)

    def conflicts(self, examiner: str, round: int = 1) -> dict[str, list[Path]]:
        """The files that rival an examiner's readings, by photo id, whoever made them."""
        folders = examiner_folders(self._folder).get(name_key(examiner))
        if not folders:
            return {}
        in_force = self._by_photo(examiner, round)
        rivals = defaultdict(list)
        for folder in _round_folders(folders, round):
            is_own = folder.parent in folders.own and folder.name == f"round-{round}"
            for name in names_in(folder):
                photo = _photo_in(name)
                if not photo or not is_record_name(name):
                    continue
                if is_own and name == f"{photo}.json":
                    # A file that came after `in_force` was listed is no rival.
                    own = in_force.get(photo)
                    if own is None or own.folder == folder:
                        continue
                    # Under two spellings of a name, only a different file is a rival.
                    if _alike(own.path(photo), folder / name):
                        continue
                rivals[photo].append(folder / name)
        return dict(rivals)

    def set_aside(self, path: Path) -> None:
        """Take a damaged or outvoted file out of the study's sight without destroying it."""
        content = path.read_bytes()
        photo = _photo_in(path.name) or path.stem
        with suppress(Damaged):
            self._keep_blind_answer(parse_record(content, path, Reading), photo, path)
        kept = path.parent / "set-aside" / _rival_name(photo, content)
        write_file(self._root, kept, content)
        path.unlink()

    def _seen_at_the_panel(
        self, photo: str, stored: Reading, path: Path
    ) -> tuple[str, ...]:
        """An edit after the panel showed the reading is not blind, whoever came."""
        saved = path.stat().st_mtime_ns
        was_shown = stored.status == "done" and self._seen.panel_looked_since(
            photo, saved
        )
        return (PANEL_MEETING,) if was_shown else ()

    def _keep_blind_answer(self, loser: Reading, photo: str, loser_path: Path) -> None:
        """Where only the outvoted version has a blind answer, pass it to the winner."""
        round = _round_of(loser_path.parent.name)
        if not loser.blind or round is None:
            return
        path = self.path(loser.examiner, photo, round)
        winner = read_record(path, Reading)
        if winner and winner.saw and not winner.blind_answer:
            self._write(path, winner.with_changes(blind_answer=loser.blind))

    def _write(self, path: Path, reading: Reading) -> None:
        needs_format_2 = (
            reading.blind_answer or reading.imported or reading.declared_blind
        )
        if needs_format_2 and not self._is_format_2:
            require_format_2(self._root)
            self._is_format_2 = True
        write_file(self._root, path, _content(reading))

    def _as_loaded(self, path: Path) -> Reading:
        """Every analysis shares one copy for as long as the file's content stays."""
        content = path.read_bytes()
        key = str(path)
        if key not in self._loaded or self._loaded[key][0] != hash(content):
            self._loaded[key] = hash(content), parse_record(content, path, Reading)
        return self._loaded[key][1]

    def _records(self, examiner: str, round: int) -> list[Records[Reading]]:
        """An examiner's round under each spelling of their name."""
        folders = own_folders(self._folder, examiner) or [self._folder / examiner]
        return [
            Records(self._root, folder / f"round-{round}", Reading)
            for folder in folders
        ]

    def _by_photo(self, examiner: str, round: int) -> dict[str, Records[Reading]]:
        """The folder that holds each of an examiner's readings, by photo id."""
        folders: dict[str, Records[Reading]] = {}
        for records in self._records(examiner, round):
            for photo in filter(PHOTO_ID.fullmatch, records.keys()):
                folders.setdefault(photo, records)
        return folders


def _round_folders(folders: ExaminerFolders, round: int) -> Iterator[Path]:
    """Every folder of one round, with copies such as "round-1 (1)"."""
    for folder in folders.own + folders.copies:
        for name in names_in(folder):
            if _round_of(name) == round:
                yield folder / name


def _round_of(folder: str) -> int | None:
    found = re.search(r"round-(\d+)", folder)
    return int(found[1]) if found else None


def _photo_in(file_name: str) -> str | None:
    found = PHOTO_ID.search(file_name)
    return found[0] if found else None


def _alike(first: Path, second: Path) -> bool:
    return first.read_bytes() == second.read_bytes()


def _content(reading: Reading) -> bytes:
    return reading.model_dump_json(indent=1).encode()


def _rival_name(photo: str, content: bytes) -> str:
    return f"{photo} (conflict {hashlib.sha256(content).hexdigest()[:8]}).json"

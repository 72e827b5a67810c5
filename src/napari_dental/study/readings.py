"""Examiners' answers: one file for each examiner, round and photo."""

import hashlib
import math
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from napari_dental.frozen import Frozen
from napari_dental.marking import Marking
from napari_dental.progress import Progress, silent, track
from napari_dental.study.examiners import folder_name, name_key
from napari_dental.study.files import (
    Damaged,
    Records,
    names_in,
    parse_record,
    read_record,
    write_file,
)
from napari_dental.study.photos import ID_LENGTH

Status = Literal["draft", "done", "cannot assess"]


class Ruler(Frozen):
    """Two points, as (row, column), a known distance apart."""

    start: tuple[float, float]
    end: tuple[float, float]
    millimetres: PositiveFloat
    assumed: bool = False
    """The length is a usual one, not this patient's, so whatever is measured by it is an estimate."""

    @model_validator(mode="after")
    def _has_a_length(self) -> Self:
        if self.start == self.end:
            raise ValueError("the two points are the same")
        return self

    @property
    def mm_per_pixel(self) -> float:
        return self.millimetres / abs(complex(*self.end) - complex(*self.start))


class Reading(Marking):
    """One examiner's answer on one photo, graded on the study's own scale."""

    examiner: str
    status: Status
    note: str = ""
    ruler: Ruler | None = None
    gum: tuple[tuple[float, float], tuple[float, float]] | None = None
    """On a smile, the gum margin and the edge of the upper lip, each as (row, column)."""
    restoration: int | None = None
    """The first digit of a two-digit ICDAS code."""
    saw: tuple[str, ...] = ()
    """What the examiner had seen of others' answers beforehand. Empty for a blind reading."""
    clicked_outline: bool = False
    """Whether an outline that was proposed from the examiner's clicks was accepted."""
    edits: dict[str, int] = Field(default_factory=dict)
    """How often each sitting has saved it: a version vector, which needs no trust in laptops' clocks."""

    @property
    def gum_mm(self) -> float | None:
        return (
            math.dist(*self.gum) * self.ruler.mm_per_pixel
            if self.gum and self.ruler
            else None
        )

    @property
    def gum_display(self) -> str:
        """In words; empty if it was not measured."""
        if self.gum_mm is None or not self.ruler:
            return ""
        return f"{self.gum_mm:.1f} mm of gum" + " (an estimate)" * self.ruler.assumed

    def follows(self, other: "Reading") -> bool:
        """Whether this was made by editing `other`, so that nothing is lost if it takes its place."""
        return bool(other.edits) and Counter(self.edits) > Counter(other.edits)

    @model_validator(mode="after")
    def _grade_fits(self) -> Self:
        if self.status == "done" and self.grade is None:
            raise ValueError("a finished reading needs a grade")
        if (
            self.status == "done"
            and self.lesions
            and self.lesions.highest != self.grade
        ):
            raise ValueError("the tooth's grade must be that of its worst lesion")
        return self


@dataclass(frozen=True)
class Answers:
    """Everybody's readings in one round, whatever their status."""

    examiners: list[str]
    by_photo: dict[str, dict[str, Reading]] = field(default_factory=dict)
    """By photo id, then by examiner."""
    problems: list[str] = field(default_factory=list)
    """A sentence for each damaged or conflicting file, which results must pass on."""

    def done(self, photo: str) -> dict[str, Reading]:
        """The readings of a photo that count, by examiner."""
        return {
            who: r
            for who, r in self.by_photo.get(photo, {}).items()
            if r.status == "done"
        }


class Readings:
    """The ``readings/`` folder."""

    def __init__(self, root: Path) -> None:
        self._root, self._folder = root, root / "readings"
        self._loaded: dict[tuple[str, str, int], tuple[int, Reading]] = {}

    def examiners(self) -> list[str]:
        return sorted(set(self._owners().values()), key=name_key)

    def examiner(self, name: str) -> str:
        """The study's spelling of a name as typed; a newcomer's is only tidied."""
        tidy = folder_name(name)
        return next(
            (known for known in self.examiners() if name_key(known) == name_key(tidy)),
            tidy,
        )

    def get(self, examiner: str, photo: str, round: int = 1) -> Reading | None:
        """Raises `Damaged` rather than pass an unreadable file off as "not read"."""
        return self._records(examiner, round).get(photo)

    def photos_opened(self, examiner: str, round: int = 1) -> list[str]:
        """The ids of the photos on which an examiner has a file."""
        return self._records(examiner, round).keys()

    def last_saved(self, examiner: str, round: int = 1) -> str | None:
        """The id of the photo that an examiner worked on last."""
        records = self._records(examiner, round)
        return max(
            records.keys(),
            key=lambda photo: records.path(photo).stat().st_mtime_ns,
            default=None,
        )

    def path(self, examiner: str, photo: str, round: int = 1) -> Path:
        return self._records(examiner, round).path(photo)

    def answers(self, round: int = 1, progress: Progress = silent) -> Answers:
        answers = Answers(self.examiners())
        files = [
            (who, photo)
            for who in answers.examiners
            for photo in self.photos_opened(who, round)
        ]
        for who, photo in track(files, progress, "Loading readings"):
            try:
                if reading := self._as_loaded(who, photo, round):
                    answers.by_photo.setdefault(photo, {})[who] = reading
            except Damaged:
                answers.problems.append(
                    f"{who}'s reading of photo {photo} is damaged and was left out."
                )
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
    ) -> None:
        """Store a reading under its examiner's name, which comes from `examiner`.

        If the file holds anything but `replacing`, it was changed elsewhere since that was
        loaded, and it is kept beside the new one as a conflict.
        """
        records = self._records(folder_name(reading.examiner), round)
        try:
            if (stored := records.get(photo)) not in (None, replacing, reading):
                self.keep_conflict(photo, stored, round)
        except Damaged:
            self.set_aside(records.path(photo))
        records.put(photo, reading)

    def keep_conflict(self, photo: str, reading: Reading, round: int = 1) -> None:
        """Store a rival version of a reading, unless its examiner has already turned it down."""
        content = reading.model_dump_json(indent=1).encode()
        folder = self._records(folder_name(reading.examiner), round).folder
        if not (folder / "set-aside" / _rival_name(photo, content)).exists():
            write_file(self._root, folder / _rival_name(photo, content), content)

    def conflicts(self, examiner: str, round: int = 1) -> dict[str, list[Path]]:
        """The files that rival an examiner's readings, by photo id, whoever made them."""
        own = self._records(examiner, round).folder
        rivals = defaultdict(list)
        for copy in (
            name for name, owner in self._owners().items() if owner == examiner
        ):
            for folder in (
                self._folder / copy / name for name in names_in(self._folder / copy)
            ):
                if folder.name.partition(own.name)[2][
                    :1
                ].isdigit() or not folder.name.startswith(own.name):
                    continue
                for name in names_in(folder):
                    if name.endswith(".json") and (
                        name[ID_LENGTH:] != ".json" or folder != own
                    ):
                        rivals[name[:ID_LENGTH]].append(folder / name)
        return dict(rivals)

    def set_aside(self, path: Path) -> None:
        """Take a damaged or outvoted file out of the study's sight without destroying it."""
        content = path.read_bytes()
        kept = path.parent / "set-aside" / _rival_name(path.name[:ID_LENGTH], content)
        write_file(self._root, kept, content)
        path.unlink()

    def _as_loaded(self, examiner: str, photo: str, round: int) -> Reading | None:
        """Like `get`, but every analysis shares one copy for as long as the file's content stays the same."""
        key, path = (examiner, photo, round), self.path(examiner, photo, round)
        try:
            content = path.read_bytes()
        except FileNotFoundError:
            return None
        if key not in self._loaded or self._loaded[key][0] != hash(content):
            self._loaded[key] = hash(content), parse_record(content, path, Reading)
        return self._loaded[key][1]

    def _records(self, examiner: str, round: int) -> Records[Reading]:
        return Records(self._root, self._folder / examiner / f"round-{round}", Reading)

    def _owners(self) -> dict[str, str]:
        """The examiner of each folder. A sync tool's "Ana (1)" holds readings that are signed "Ana"."""
        owners: dict[str, str] = {}
        for name in sorted(names_in(self._folder), key=len):
            if (self._folder / name).is_dir():
                alike = [
                    who
                    for who in owners.values()
                    if name_key(name).startswith(name_key(who))
                ]
                keys = (name_key(name), self._signature(name)) if alike else ()
                owners[name] = next(
                    (who for who in alike if name_key(who) in keys), name
                )
        return owners

    def _signature(self, folder: str) -> str | None:
        for path in (self._folder / folder).glob("round-*/**/[!.]*.json"):
            with suppress(Damaged):
                if reading := read_record(path, Reading):
                    return name_key(reading.examiner)
        return None


def _rival_name(photo: str, content: bytes) -> str:
    return f"{photo} (conflict {hashlib.sha256(content).hexdigest()[:8]}).json"

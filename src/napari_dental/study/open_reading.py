"""One examiner at one photo: how what they draw and decide becomes their stored reading."""

import secrets
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from napari_dental.core.marking import Marking
from napari_dental.core.outline import Outline
from napari_dental.core.scale import SCALES
from napari_dental.errors import UserError
from napari_dental.study.exposure import seen_by
from napari_dental.study.files import Damaged, read_record
from napari_dental.study.photos import Photo
from napari_dental.study.readings import Reading
from napari_dental.study.worklist import Worklist

Verdict = Literal["sound", "done", "normal", "gummy", "cannot assess", "moving on"]
FindStrayPaint = Callable[[Outline, Outline | None], str | None]
"""Given the lesions and those already confirmed, says why some may be a slip."""


class Objection(UserError):
    """A verdict was refused. What was drawn is saved all the same."""


class OpenReading:
    def __init__(self, worklist: Worklist, photo: Photo) -> None:
        self.photo, self.round, self._readings = (
            photo,
            worklist.round,
            worklist.study.readings,
        )
        self._examiner, self._token = worklist.examiner, secrets.token_hex(3)
        self.saw = seen_by(worklist.study, self._examiner, photo.id)
        self.damage: Damaged | None = None
        self.stored: Reading | None = None
        try:
            self.stored = self._readings.get(self._examiner, photo.id, self.round)
        except Damaged as damage:
            self.damage = damage
        self._blank = Reading(examiner=self._examiner, status="draft")
        self.reading = self._decided = self.stored or self._blank
        """The latest version, even if saving it failed."""
        self.why_draft: str | None = None
        """Why moving on did not finish what was painted."""

    def save(
        self,
        drawn: Marking,
        verdict: Verdict | None = None,
        find_stray_paint: FindStrayPaint | None = None,
        **details: Any,
    ) -> None:
        """Store what is `drawn`, with `details` such as the note.

        Without the verdict "done", only fresh paint in which nothing is stray becomes a
        diagnosis. A verdict that contradicts the drawing raises `Objection`, once the
        drawing is safe.
        """
        if self.damage:
            raise self.damage
        before = self._decided
        painted = _marked(drawn.lesions)
        answer: dict[str, Any] = {}
        self.why_draft = None
        if painted != _marked(before.lesions):
            answer = {"status": "draft", "grade": drawn.grade, "lesions": drawn.lesions}
            was_diagnosed = before.status == "done" and bool(before.grade)
            finishes_unasked = verdict == "moving on" or (was_diagnosed and not verdict)
            if painted and finishes_unasked:
                confirmed = before.lesions if was_diagnosed else None
                if find_stray_paint:
                    self.why_draft = find_stray_paint(painted, confirmed)
                if not self.why_draft:
                    answer["status"] = "done"
        elif painted and verdict == "moving on" and before.status == "draft":
            self.why_draft = "it was not finished when it was painted"
        status = answer.get("status", before.status)

        objection = None
        if verdict == "sound" and painted:
            objection = (
                "There are lesions on this tooth. Delete them before calling it sound."
            )
        elif verdict == "sound":
            answer = {
                "status": "done",
                "grade": 0,
                "lesions": Outline.empty(self.photo.shape),
            }
        elif verdict in SCALES["smile"].names:
            answer = {"status": "done", "grade": SCALES["smile"].names.index(verdict)}
        elif verdict == "cannot assess":
            answer |= {"status": verdict, "grade": None}
        elif painted and verdict == "done":
            answer |= {"status": "done", "grade": painted.highest}
        elif verdict == "done" and status != "done":
            objection = "Nothing is painted. Paint the lesions, or press Sound."
        self._store(
            before.with_changes(**answer, **details, tooth=drawn.tooth),
            decided=bool(verdict and not objection),
        )
        if objection:
            raise Objection(objection)

    @property
    def unsaved(self) -> bool:
        """Whether `reading` is a version that could not be written."""
        return self.reading != (self.stored or self._blank)

    def rivals(self) -> dict[Path, Reading | None]:
        """Other versions of this reading, made elsewhere at the same time; None is an unreadable one."""
        paths = self._readings.conflicts(self._examiner, self.round).get(
            self.photo.id, []
        )
        rivals: dict[Path, Reading | None] = dict.fromkeys(paths)
        for path in paths:
            with suppress(Damaged):
                rivals[path] = read_record(path, Reading)
        return rivals

    def settle(self, path: Path, *, take: bool) -> None:
        """Take the rival in `path` or turn it down. The version that loses is set aside, not destroyed."""
        if rival := self.rivals().get(path):
            winner = rival if take else self.reading
            edits = (
                Counter(rival.edits)
                | Counter(self.reading.edits)
                | Counter([self._token])
            )
            if take and self.stored:
                self._readings.set_aside(
                    self._readings.path(self._examiner, self.photo.id, self.round)
                )
            if winner != self._blank:
                settled = winner.with_changes(
                    examiner=self._examiner, edits=dict(edits)
                )
                self._readings.save(
                    self.photo.id, settled, self.round, replacing=self.stored
                )
        self._readings.set_aside(path)

    def start_afresh(self) -> None:
        """Set a damaged file aside, so that the photo can be read again."""
        self._readings.set_aside(
            self._readings.path(self._examiner, self.photo.id, self.round)
        )

    def _store(self, reading: Reading, decided: bool) -> None:
        if _answer(reading) != _answer(self._decided):
            reading = reading.with_changes(
                saw=tuple(dict.fromkeys(reading.saw + self.saw))
            )
        stored = self.stored or self._blank
        self.reading = reading.with_changes(edits=stored.edits)
        changed = self.reading != stored
        if changed:
            self.reading = reading.with_changes(
                edits=dict(Counter(stored.edits) + Counter([self._token]))
            )
        if decided:
            self._decided = (
                self.reading
            )  # before writing, so that a retry still has the verdict
        if changed:
            self._readings.save(
                self.photo.id, self.reading, self.round, replacing=self.stored
            )
            self.stored = self.reading


def _marked(lesions: Outline | None) -> Outline | None:
    return lesions if lesions and lesions.area else None


def _answer(reading: Reading) -> tuple[object, ...]:
    return reading.status, reading.grade, reading.lesions

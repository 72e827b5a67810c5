"""The panel's minutes. Each is a file that is never rewritten, so nothing is lost and nothing conflicts."""

import re
import secrets
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, Self

from pydantic import AwareDatetime, Field, model_validator

from napari_dental.core.frozen import Frozen
from napari_dental.core.marking import Marking
from napari_dental.study.files import PHOTO_ID, Damaged, is_unset, read_record
from napari_dental.study.folder import Study
from napari_dental.study.photos import PhotoId
from napari_dental.study.protocol import require_format_2

Doubt = Literal["damaged decision", "conflicting decisions"]

# The photo's id, the minute's number and six random digits.
_KEY = re.compile(rf"({PHOTO_ID.pattern})([0-9]{{3,}})[0-9a-f]{{6}}")


class PanelAction(Frozen):
    """One act of the panel on one photo."""

    photo: PhotoId
    act: Literal["decided", "withdrawn", "referred"]
    who: str
    why: str = ""
    when: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    marking: Marking | None = None
    """What was decided, on the study's own scale."""
    readings: dict[str, str] | None = None
    """A fingerprint of each reading that the panel had before it. An outside reference has none."""
    after_detector: bool = False
    clicked_outline: bool = Field(default=False, exclude_if=is_unset)
    """Whether the panel accepted an outline that was proposed from its clicks."""
    withdraws: tuple[int, ...] = Field(default=(), exclude_if=is_unset)
    """The numbers of the decisions taken back. In format 1 it was all before it."""
    number: int = 1
    """Its place among the photo's minutes, which holds even where two computers' clocks disagree."""

    @property
    def is_outside_reference(self) -> bool:
        """Whether it is a grade from a table, such as histology, not the panel's."""
        return self.act == "decided" and self.readings is None

    @model_validator(mode="after")
    def _decides_a_grade(self) -> Self:
        if (self.act == "decided") != (
            self.marking is not None and self.marking.grade is not None
        ):
            raise ValueError("a decision, and nothing else, has a grade")
        return self


class DecisionLog:
    """The ``decisions/`` folder as it stood when this was made, and what was added through it."""

    def __init__(self, study: Study) -> None:
        self._records = study.records("decisions", PanelAction)
        self._by_photo: dict[str, list[PanelAction]] = {}
        self._last_damaged: dict[str, int] = {}
        """The highest number among a photo's unreadable minutes, by photo id."""
        copies = self._records.copies(_KEY)
        for key in {*filter(_KEY.fullmatch, self._records.keys()), *copies}:
            minute = _first_whole([self._records.path(key), *copies.get(key, [])])
            if minute:
                self._by_photo.setdefault(minute.photo, []).append(minute)
            else:
                photo, number = _KEY.findall(key)[0]
                highest = max(int(number), self._last_damaged.get(photo, 0))
                self._last_damaged[photo] = highest
        for minutes in self._by_photo.values():
            minutes.sort(key=lambda minute: (minute.number, minute.when))

    def of(self, photo: str) -> list[PanelAction]:
        """A photo's minutes, the oldest first."""
        return self._by_photo.get(photo, [])

    def standing(self, photo: str) -> list[PanelAction]:
        """The decisions that were not withdrawn. The last of them is in force."""
        decisions: list[PanelAction] = []
        for minute in self.of(photo):
            if minute.act == "decided":
                decisions.append(minute)
            elif minute.withdraws:
                decisions = [d for d in decisions if d.number not in minute.withdraws]
            elif minute.act == "withdrawn":
                decisions = []
        return decisions

    def ruling(self, photo: str) -> PanelAction | None:
        """The decision in force or, where none is left, the latest withdrawal."""
        withdrawals = [minute for minute in self.of(photo) if minute.act == "withdrawn"]
        rulings = self.standing(photo) or withdrawals
        return rulings[-1] if rulings else None

    def referral(self, photo: str) -> PanelAction | None:
        """A request for the panel to look at a photo, until it has."""
        minutes = self._without_withdrawn_references(photo)
        return minutes[-1] if minutes and minutes[-1].act == "referred" else None

    def doubt(self, photo: str) -> Doubt | None:
        """Why nobody can tell what was decided. A new decision removes the doubt."""
        minutes = self._without_withdrawn_references(photo)
        rulings = [minute for minute in minutes if minute.act != "referred"]
        latest = rulings[-1].number if rulings else 0
        if self._last_damaged.get(photo, 0) > latest:
            return "damaged decision"
        # Two minutes share a number where neither computer had the other's yet.
        outcomes = {minute.marking for minute in rulings if minute.number == latest}
        return "conflicting decisions" if len(outcomes) > 1 else None

    def add(self, minute: PanelAction) -> None:
        earlier = self.of(minute.photo)
        numbers = [each.number for each in earlier]
        numbers.append(self._last_damaged.get(minute.photo, 0))
        minute = minute.with_changes(
            number=max(numbers) + 1,
            after_detector=any(each.after_detector for each in [*earlier, minute]),
        )
        if minute.withdraws or minute.clicked_outline:
            require_format_2(self._records.root)
        self._records.put(
            f"{minute.photo}{minute.number:03}{secrets.token_hex(3)}", minute
        )
        self._by_photo[minute.photo] = [*earlier, minute]

    def _without_withdrawn_references(self, photo: str) -> list[PanelAction]:
        """The minutes as if an outside reference that was taken back had never been."""
        minutes = self.of(photo)
        outside = {minute.number for minute in minutes if minute.is_outside_reference}
        undone: set[int] = set()
        for minute in minutes:
            if minute.withdraws and outside.issuperset(minute.withdraws):
                undone.update([minute.number, *minute.withdraws])
        return [minute for minute in minutes if minute.number not in undone]


def describe_doubt(doubt: Doubt, photo_name: str) -> str:
    """What is wrong with a photo's minutes, and the cure."""
    if doubt == "damaged decision":
        return (
            f"The latest decision on {photo_name} is damaged, so the photo has no "
            "reference; let the shared folder finish syncing, or decide it again."
        )
    return (
        f"Conflicting decisions on {photo_name} were made on two computers, so the "
        "photo has no reference; decide it again."
    )


def _first_whole(paths: list[Path]) -> PanelAction | None:
    """A minute is never rewritten, so any whole copy of it will do."""
    for path in paths:
        with suppress(Damaged):
            minute = read_record(path, PanelAction)
            if minute:
                return minute
    return None

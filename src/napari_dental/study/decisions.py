"""What the panel has done on each photo.

Each action is a file that is never rewritten, so nothing is lost and no file conflicts.
"""

import re
import secrets
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, Self

from pydantic import AwareDatetime, Field, model_validator

from napari_dental.core.frozen import Frozen
from napari_dental.core.marking import Marking
from napari_dental.study.folder import Study
from napari_dental.study.rules.protocol import require_format_2
from napari_dental.study.storage.records import (
    PHOTO_ID,
    PhotoId,
    is_unset,
    read_if_whole,
)

Doubt = Literal["damaged decision", "conflicting decisions"]

# The photo's id, the action's number and six random digits.
_KEY = re.compile(rf"({PHOTO_ID.pattern})([0-9]{{3,}})[0-9a-f]{{6}}")


class PanelAction(Frozen):
    """A decision on one photo, its withdrawal, or a referral to the panel."""

    photo: PhotoId
    act: Literal["decided", "withdrawn", "referred"]
    who: str
    why: str = ""
    when: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    marking: Marking | None = None
    """What was decided, on the study's own scale."""
    readings: dict[str, str] | None = None
    """A hash of each reading that the panel saw. None for an outside reference."""
    after_detector: bool = False
    """Whether the detector's answer had been seen, at this action or an earlier one."""
    clicked_outline: bool = Field(default=False, exclude_if=is_unset)
    """Whether the panel accepted an outline that was proposed from its clicks."""
    withdraws: tuple[int, ...] = Field(default=(), exclude_if=is_unset)
    """The numbers of the decisions taken back. In format 1 it was all before it."""
    number: int = 1
    """Its place among the photo's actions, which holds where clocks disagree."""

    @property
    def is_outside_reference(self) -> bool:
        """Whether it is a grade from a table, such as histology, not the panel's."""
        return self.act == "decided" and self.readings is None

    @model_validator(mode="after")
    def _decides_a_grade(self) -> Self:
        has_grade = self.marking is not None and self.marking.grade is not None
        if has_grade != (self.act == "decided"):
            raise ValueError("a decision, and nothing else, has a grade")
        return self


class DecisionLog:
    """The ``decisions/`` folder, read once, and whatever is then added through this."""

    def __init__(self, study: Study) -> None:
        self._records = study.records("decisions", PanelAction)
        self._by_photo: dict[str, list[PanelAction]] = {}
        self._last_damaged_number: dict[str, int] = {}
        """The highest number among a photo's unreadable actions, by photo id."""
        copies = self._records.copies(_KEY)
        keys = set(filter(_KEY.fullmatch, self._records.keys()))
        for key in keys.union(copies):
            versions = [self._records.path(key), *copies.get(key, [])]
            action = _first_whole(versions)
            if action:
                self._by_photo.setdefault(action.photo, []).append(action)
            else:
                photo, number = _KEY.findall(key)[0]
                highest = max(int(number), self._last_damaged_number.get(photo, 0))
                self._last_damaged_number[photo] = highest
        for actions in self._by_photo.values():
            actions.sort(key=lambda action: (action.number, action.when))

    def of(self, photo: str) -> list[PanelAction]:
        """A photo's actions, the oldest first."""
        return self._by_photo.get(photo, [])

    def active_decisions(self, photo: str) -> list[PanelAction]:
        """The decisions that were not withdrawn. The last of them is in force."""
        decisions: list[PanelAction] = []
        for action in self.of(photo):
            if action.act == "decided":
                decisions.append(action)
            elif action.withdraws:
                decisions = [
                    decision
                    for decision in decisions
                    if decision.number not in action.withdraws
                ]
            elif action.act == "withdrawn":
                decisions = []
        return decisions

    def ruling(self, photo: str) -> PanelAction | None:
        """The decision in force or, where none is left, the latest withdrawal."""
        decisions = self.active_decisions(photo)
        if decisions:
            return decisions[-1]
        withdrawals = [action for action in self.of(photo) if action.act == "withdrawn"]
        return withdrawals[-1] if withdrawals else None

    def referral(self, photo: str) -> PanelAction | None:
        """A request for the panel to look at a photo, until it has."""
        actions = self._without_withdrawn_references(photo)
        if actions and actions[-1].act == "referred":
            return actions[-1]
        return None

    def doubt(self, photo: str) -> Doubt | None:
        """Why nobody can tell what was decided. A new decision removes the doubt."""
        actions = self._without_withdrawn_references(photo)
        rulings = [action for action in actions if action.act != "referred"]
        latest_number = rulings[-1].number if rulings else 0
        if self._last_damaged_number.get(photo, 0) > latest_number:
            return "damaged decision"
        # Two actions share a number where neither computer had the other's yet.
        outcomes = {
            action.marking for action in rulings if action.number == latest_number
        }
        return "conflicting decisions" if len(outcomes) > 1 else None

    def add(self, action: PanelAction) -> None:
        """Store an action as the latest on its photo."""
        earlier = self.of(action.photo)
        numbers = [each.number for each in earlier]
        numbers.append(self._last_damaged_number.get(action.photo, 0))
        action = action.with_changes(
            number=max(numbers) + 1,
            after_detector=any(each.after_detector for each in [*earlier, action]),
        )
        if action.withdraws or action.clicked_outline:
            require_format_2(self._records.root)
        key = f"{action.photo}{action.number:03}{secrets.token_hex(3)}"
        self._records.put(key, action)
        self._by_photo[action.photo] = [*earlier, action]

    def _without_withdrawn_references(self, photo: str) -> list[PanelAction]:
        """The actions as if an outside reference that was taken back had never been."""
        actions = self.of(photo)
        outside = {action.number for action in actions if action.is_outside_reference}
        undone: set[int] = set()
        for action in actions:
            if action.withdraws and outside.issuperset(action.withdraws):
                undone.update([action.number, *action.withdraws])
        return [action for action in actions if action.number not in undone]


def describe_doubt(doubt: Doubt, photo_name: str) -> str:
    """What is wrong with a photo's actions, and the cure."""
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
    """An action is never rewritten, so any whole copy of it will do."""
    for path in paths:
        action = read_if_whole(path, PanelAction)
        if action:
            return action
    return None

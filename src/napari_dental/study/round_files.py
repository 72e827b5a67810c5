"""The ``rounds/`` folder, with whatever a sync tool has done to it.

Readings are filed under a round's number, and two computers can each take the same
number. So a number counts only while every file that describes it says the same.
"""

import hashlib
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from napari_dental.core.frozen import Frozen
from napari_dental.core.wording import count, listing
from napari_dental.errors import UserError
from napari_dental.study.files import Damaged, Records, names_in, read_record
from napari_dental.study.protocol import require_format_2
from napari_dental.study.rounds import Round

_ROUND_FILE = re.compile(r"([0-9]+)(.*\.json(\.conflict.*)?)")
_READINGS_FOLDER = re.compile(r"round-([0-9]+)")


class Withdrawal(Frozen):
    plans: tuple[Round, ...]
    """What was withdrawn. A colleague's round of the same number may arrive later."""


@dataclass(frozen=True)
class StoredRound:
    """All that the folder says about one round number."""

    number: int
    plans: tuple[Round, ...]
    """The different rounds that claim this number. There should be one."""
    copies: tuple[Path, ...]
    """A sync tool's conflicted copies, relative to the study's folder."""
    has_unreadable_copy: bool
    """Such a copy may be another round that is still on its way."""
    damaged: bool
    """Whether ``<number>.json`` itself is missing or unreadable."""
    withdrawn: bool

    @property
    def plan(self) -> Round | None:
        """The round, if it is certain which."""
        is_certain = len(self.plans) == 1 and not self.has_unreadable_copy
        return self.plans[0] if is_certain else None

    @property
    def in_conflict(self) -> bool:
        return len(self.plans) > 1 and not self.withdrawn

    @property
    def calibration_photos(self) -> set[str]:
        """The photos that it sets aside. In a conflict, examiners saw them all."""
        if self.withdrawn:
            return set()
        calibrations = [plan for plan in self.plans if plan.kind == "calibration"]
        return {photo for plan in calibrations for photo in plan.photos}

    def describe(self) -> str:
        """Such as "a re-test of 4 photos"."""
        described = [
            f"a {plan.kind} of {count(len(plan.photos), 'photo')}"
            for plan in self.plans
        ]
        return listing(described) or "unreadable"

    def line(self) -> str:
        """Its line in a list of rounds."""
        line = f"Round {self.number}: {self.describe()}"
        return f"{line} (withdrawn)." if self.withdrawn else f"{line}."

    def problems(self) -> list[str]:
        if self.withdrawn:
            return []
        copies = listing(f"'{copy.as_posix()}'" for copy in self.copies)
        if self.in_conflict:
            where = f" (see {copies})" if copies else ""
            return [
                f"Round {self.number} is in conflict{where}: two computers each added "
                "one, so its answers are left out. Separate the two under 1 Study, or "
                f"with 'napari-dental round STUDY {self.number} --separate'."
            ]
        if self.has_unreadable_copy:
            return [
                f"Round {self.number} has a conflicted copy that cannot be read "
                f"({copies}), so its answers are left out. Let the shared folder "
                "finish syncing, and delete the copy if it stays unreadable."
            ]
        if self.damaged:
            return [self._damage(copies)]
        if copies:
            return [
                f"Round {self.number} has a conflicted copy that says the same "
                f"({copies}); delete the copy."
            ]
        return []

    def _damage(self, copies: str) -> str:
        opening = f"rounds/{self.number}.json is damaged or missing"
        if self.plan:
            effect = f"{copies or 'a copy of it'} is used"
        else:
            effect = (
                f"round {self.number} is left out, and any photos that it set aside "
                "are back in the study"
            )
        return (
            f"{opening}, so {effect}. Let the shared folder finish syncing, restore "
            "the file, or withdraw the round under 1 Study."
        )


class RoundFiles:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._rounds = Records(root, root / "rounds", Round)
        # Under names that cannot collide, as some sync tools keep only the later file.
        self._originals = Records(root, root / "rounds" / "originals", Round)
        self._withdrawals = Records(root, root / "rounds" / "withdrawn", Withdrawal)

    def all(self) -> list[StoredRound]:
        """Every round by number, withdrawn and unreadable ones included."""
        files = self._files()
        return [self._read(number, files[number]) for number in sorted(files)]

    def get(self, number: int) -> StoredRound:
        files = self._files()
        if number not in files:
            raise UserError(
                f"{self._root.name} has no re-test or calibration round {number}; "
                "'napari-dental status' lists its rounds."
            )
        return self._read(number, files[number])

    def check_usable(self, number: int) -> None:
        """Refuse new readings for a round that is withdrawn, conflicted or damaged."""
        if number not in self._files():
            return
        stored = self.get(number)
        if stored.withdrawn:
            raise UserError(
                f"Round {number} of {self._root.name} is withdrawn; restore it, or "
                f"use the number {self.unused_number()}."
            )
        if not stored.plan:
            raise UserError(" ".join(stored.problems()))

    def unused_number(self) -> int:
        """Above every round, and above any readings whose round has yet to arrive."""
        used = [1, *self._files()]
        for folder in self._root.glob("readings/*/round-*"):
            numbered = _READINGS_FOLDER.match(folder.name)
            if numbered:
                used.append(int(numbered[1]))
        return max(used) + 1

    def add(self, number: int, plan: Round) -> bool:
        """Store a round, and return False if it was there already."""
        if number in self._files():
            if self.get(number).plan == plan:
                return False
            raise UserError(
                f"{self._root.name} has had another round {number}; "
                f"use the number {self.unused_number()}."
            )
        digest = hashlib.sha256(plan.model_dump_json().encode()).hexdigest()
        self._rounds.put(str(number), plan)
        self._originals.put(f"{number}v{digest[:8]}", plan)
        return True

    def withdraw(self, number: int) -> None:
        """Stop a round from counting. Its readings stay, and its number is used up."""
        withdrawal = Withdrawal(plans=self.get(number).plans)
        require_format_2(self._root)
        self._withdrawals.put(str(number), withdrawal)

    def restore(self, number: int) -> None:
        self._withdrawals.remove(str(number))

    def _files(self) -> dict[int, list[Path]]:
        """Every file that describes a round, by the round's number."""
        folders = [
            self._root / name
            for name in names_in(self._root)
            if name.startswith("rounds")  # the folder itself can be in conflict
        ]
        files = defaultdict(list)
        for folder in (*folders, self._originals.folder):
            for name in names_in(folder):
                numbered = _ROUND_FILE.fullmatch(name)
                if numbered and int(numbered[1]) > 1:
                    files[int(numbered[1])].append(folder / name)
        return files

    def _read(self, number: int, files: list[Path]) -> StoredRound:
        own_file = self._rounds.path(str(number))
        own_file_first = sorted(files, key=lambda path: path != own_file)
        contents = {path: _read_if_whole(path) for path in own_file_first}
        plans = tuple(dict.fromkeys(filter(None, contents.values())))
        copies = [
            path
            for path in files
            if path != own_file and path.parent != self._originals.folder
        ]
        return StoredRound(
            number=number,
            plans=plans,
            copies=tuple(copy.relative_to(self._root) for copy in copies),
            has_unreadable_copy=any(contents[copy] is None for copy in copies),
            damaged=contents.get(own_file) is None,
            withdrawn=self._is_withdrawn(number, plans),
        )

    def _is_withdrawn(self, number: int, plans: tuple[Round, ...]) -> bool:
        try:
            withdrawal = self._withdrawals.get(str(number))
        except Damaged:
            return True  # that the file is there says enough
        return withdrawal is not None and set(plans) <= set(withdrawal.plans)


def _read_if_whole(path: Path) -> Round | None:
    try:
        return read_record(path, Round)
    except Damaged:
        return None

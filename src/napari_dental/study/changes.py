"""The record of every change to a study's rules and rounds, by which it is undone."""

import secrets
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import AwareDatetime, Field, PositiveInt

from napari_dental.core.frozen import Frozen
from napari_dental.study.files import Damaged, Records
from napari_dental.study.protocol import Protocol


class Change(Frozen):
    """One change: to some settings, or to whether a round counts."""

    id: str = Field(default_factory=lambda: secrets.token_hex(6))
    number: int = 1
    """Its place among the changes, which holds where computers' clocks disagree."""
    when: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    before: dict[str, Any] = Field(default_factory=dict)
    after: dict[str, Any] = Field(default_factory=dict)
    round_added: PositiveInt | None = None
    round_withdrawn: PositiveInt | None = None
    undoes: str | None = None
    """The id of the change that this one takes back."""

    @classmethod
    def of_settings(
        cls, protocol: Protocol, settings: Mapping[str, Any]
    ) -> "Change | None":
        """What giving `protocol` these settings would change, if anything."""
        amended = protocol.with_changes(**settings)
        names = [
            name
            for name in settings
            if getattr(amended, name) != getattr(protocol, name)
        ]
        if not names:
            return None
        return cls(
            before={name: getattr(protocol, name) for name in names},
            after={name: getattr(amended, name) for name in names},
        )


class Changes:
    """The ``changes/`` folder. A file is never rewritten, so none can conflict."""

    def __init__(self, root: Path) -> None:
        self._records = Records(root, root / "changes", Change)

    def all(self) -> list[Change]:
        """The oldest first. One that has not finished syncing is passed over."""
        changes = []
        for key in self._records.keys():  # noqa: SIM118
            with suppress(Damaged):
                changes.append(self._records.get(key))
        readable = filter(None, changes)
        return sorted(readable, key=lambda change: (change.number, change.when))

    def add(self, change: Change) -> None:
        last_number = max((earlier.number for earlier in self.all()), default=0)
        numbered = change.with_changes(number=last_number + 1, when=datetime.now(UTC))
        self._records.put(change.id, numbered)

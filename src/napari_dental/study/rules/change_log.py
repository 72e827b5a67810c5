"""The history of a study's protocol and rounds, by which a change is undone."""

import secrets
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import AwareDatetime, Field, PositiveInt

from napari_dental.core.frozen import Frozen
from napari_dental.study.rules.protocol import Protocol
from napari_dental.study.storage.records import RecordsWithoutDamaged


class Change(Frozen):
    """One change: to some settings, or to whether a round counts."""

    id: str = Field(default_factory=lambda: secrets.token_hex(6))
    number: int = 1
    """Its place among the changes, which holds where computers' clocks disagree."""
    when: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    before: dict[str, Any] = Field(default_factory=dict)
    after: dict[str, Any] = Field(default_factory=dict)
    """With `before`, the protocol's settings that changed, by name."""
    round_added: PositiveInt | None = None
    round_withdrawn: PositiveInt | None = None
    undoes: str | None = None
    """The id of the change that this one takes back."""

    @classmethod
    def of_settings(
        cls, protocol: Protocol, settings: Mapping[str, Any]
    ) -> "Change | None":
        """What giving `protocol` these settings would change, if anything."""
        old = dict(protocol)
        new = dict(protocol.with_changes(**settings))
        changed = [name for name in settings if new[name] != old[name]]
        if not changed:
            return None
        return cls(
            before={name: old[name] for name in changed},
            after={name: new[name] for name in changed},
        )


class ChangeLog:
    """The ``changes/`` folder. A file is never rewritten, so none can conflict."""

    def __init__(self, root: Path) -> None:
        self._records = RecordsWithoutDamaged(root, root / "changes", Change)

    def all(self) -> list[Change]:
        """The oldest first. One that has not finished syncing is passed over."""
        changes = self._records.all().values()
        return sorted(changes, key=lambda change: (change.number, change.when))

    def add(self, change: Change) -> None:
        last_number = max((earlier.number for earlier in self.all()), default=0)
        numbered = change.with_changes(number=last_number + 1, when=datetime.now(UTC))
        self._records.put(change.id, numbered)

"""The ``copies/`` folder: which photos are one picture, saved again or resized."""

from collections.abc import Mapping
from pathlib import Path

from napari_dental.study.storage.records import names_in, write_file


class NearCopies:
    """Each pair is an empty file, ``<original's id>-<copy's id>``.

    Its name is all that it says, so it cannot arrive half-synced.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._folder = root / "copies"

    def pairs(self) -> list[tuple[str, str]]:
        """The ids of each original and its copy."""
        pairs = []
        for name in names_in(self._folder):
            original, _, copy = name.partition("-")
            pairs.append((original, copy))
        return pairs

    def add(self, original: str, copy: str) -> None:
        write_file(self._root, self._folder / f"{original}-{copy}", b"")

    def joined_units(self, units: Mapping[str, str]) -> dict[str, str]:
        """The unit that each unit becomes part of, where copies join several.

        `units` holds each photo's own unit, by id. An original's unit keeps its name.
        """
        groups = NameGroups()
        for original, copy in self.pairs():
            if original in units and copy in units:
                groups.join(units[original], units[copy])
        return groups.leaders()


class NameGroups:
    """Names joined pair by pair (a union-find). A group's leader stands for it."""

    def __init__(self) -> None:
        self._joined_to: dict[str, str] = {}

    def leader(self, name: str) -> str:
        while name in self._joined_to:
            name = self._joined_to[name]
        return name

    def join(self, leading: str, following: str) -> None:
        """Merge the groups of two names, under the leader of the first."""
        leader = self.leader(leading)
        former_leader = self.leader(following)
        if leader != former_leader:
            self._joined_to[former_leader] = leader

    def leaders(self) -> dict[str, str]:
        """The leader of each name that does not lead."""
        return {name: self.leader(name) for name in self._joined_to}

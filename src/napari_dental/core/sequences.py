"""Removing repeats from a sequence while keeping its order."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

Value = TypeVar("Value", bound=Hashable)


def without_repeats(values: Iterable[Value]) -> tuple[Value, ...]:
    """Each value once, in the order in which they first appear."""
    return tuple(dict.fromkeys(values))

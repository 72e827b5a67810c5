"""Telling a few corrected answers from a corrected copy of a whole import."""

from collections.abc import Collection, Set


def is_patch(corrected: Collection[str], imported: Set[str]) -> bool:
    """Whether the `corrected` photos are a small part of those that were `imported`.

    Nobody who sends one mask again means to take out all the others.
    """
    is_part = not imported.isdisjoint(corrected)
    return is_part and 2 * len(corrected) < len(imported)

"""Counts and lists as they are said in a sentence."""

from collections.abc import Iterable


def count(number: int, singular: str, plural: str = "") -> str:
    """``count(1, "photo")`` is "1 photo"; ``count(2, "tooth", "teeth")`` is "2 teeth"."""
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def listing(words: Iterable[object], most: int = 8) -> str:
    """ "a, b and c", with whatever follows the first `most` counted instead of named."""
    said = [str(word) for word in words]
    if len(said) > most:
        said[most:] = [f"{len(said) - most:,} more"]
    return (
        " and ".join([", ".join(said[:-1]), said[-1]])
        if len(said) > 1
        else "".join(said)
    )

"""Counts and lists as they are written in a sentence."""

from collections.abc import Iterable


def count(number: int, singular: str, plural: str = "") -> str:
    """A number with its noun. The plural ends in "s" unless it is given.

    >>> count(1, "photo"), count(1200, "photo"), count(2, "tooth", "teeth")
    ('1 photo', '1,200 photos', '2 teeth')
    """
    if number == 1:
        noun = singular
    elif plural:
        noun = plural
    else:
        noun = f"{singular}s"
    return f"{number:,} {noun}"


def listing(words: Iterable[object], most: int = 8) -> str:
    """Words joined by commas and "and". Those after the first `most` are counted.

    >>> listing("abc"), listing("abcde", most=2)
    ('a, b and c', 'a, b and 3 more')
    """
    parts = [str(word) for word in words]
    if len(parts) > most:
        parts = [*parts[:most], f"{len(parts) - most:,} more"]
    if len(parts) <= 1:
        return "".join(parts)
    all_but_last = ", ".join(parts[:-1])
    return f"{all_but_last} and {parts[-1]}"

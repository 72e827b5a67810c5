"""Tooth numbers in FDI notation."""

import re

_QUADRANTS = ("upper right", "upper left", "lower left", "lower right")
_FRONT = ("central incisor", "lateral incisor", "canine")
_PERMANENT = (
    *_FRONT,
    "first premolar",
    "second premolar",
    "first molar",
    "second molar",
    "third molar",
)
_PRIMARY = tuple(
    f"primary {tooth}" for tooth in (*_FRONT, "first molar", "second molar")
)


def _all_names() -> dict[int, str]:
    names = {}
    for quadrant, side in enumerate(_QUADRANTS, 1):
        for position, tooth in enumerate(_PERMANENT, 1):
            names[10 * quadrant + position] = f"{side} {tooth}"
        primary_quadrant = quadrant + len(_QUADRANTS)
        for position, tooth in enumerate(_PRIMARY, 1):
            names[10 * primary_quadrant + position] = f"{side} {tooth}"
    return names


_NAMES = _all_names()


def tooth_name(number: int) -> str:
    """``tooth_name(36)`` is "lower left first molar"."""
    return _NAMES.get(number, "not an FDI number")


def parse_tooth(text: str) -> int | None:
    """The tooth that "36", "36.0" or "3.6" stands for; None if it is no FDI number."""
    digits = re.fullmatch(r"(\d)[.,]?(\d)([.,]0+)?", text)
    if not digits:
        return None
    number = int(digits[1] + digits[2])
    return number if number in _NAMES else None

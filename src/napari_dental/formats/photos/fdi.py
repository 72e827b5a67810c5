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
_NAMES = {
    10 * quadrant + position: f"{side} {tooth}"
    for quadrant, side in enumerate(_QUADRANTS * 2, 1)
    for position, tooth in enumerate(_PERMANENT if quadrant <= 4 else _PRIMARY, 1)
}


def tooth_name(number: int) -> str:
    """``tooth_name(36)`` is "lower left first molar"."""
    return _NAMES.get(number, "not an FDI number")


def parse_tooth(text: str) -> int | None:
    """The tooth that "36", "36.0" or "3.6" stands for, or None if it is no FDI number."""
    digits = re.fullmatch(r"(\d)[.,]?(\d)([.,]0+)?", text)
    return (
        number if digits and (number := int(digits[1] + digits[2])) in _NAMES else None
    )

"""What one cell of a table of grades says."""

import re
from typing import NamedTuple

from napari_dental.core.scale import SCALES, Scale
from napari_dental.formats.classes import class_key, meaning_of

ICCMS_CLASSES = {"initial": 1, "moderate": 3, "extensive": 5}
"""The lower of the two ICDAS codes that each class of ICCMS stands for."""

_TOOTH_NOT_EXAMINED = 9
"""As the first of two digits: 96 cannot be examined, 97 is extracted, and so on."""


class Score(NamedTuple):
    grade: int | None
    """None is "cannot assess"."""
    restoration: int | None = None


def entry_of(cell: str) -> str:
    """A cell in one spelling: 2.0, 2,0 and 2.00E+00 are 2."""
    return re.sub(r"^(\d+)([.,]0{1,2}|([.,]0+)?e\+0+)$", r"\1", class_key(cell))


def is_code(entry: str) -> bool:
    """Whether an entry is a number that can be an ICDAS code, of one digit or two."""
    return bool(re.fullmatch(r"[0-8]?[0-6]", entry))


def score_of(entry: str, scale: Scale, numbers: Scale) -> Score | None:
    """An entry's score on `scale`, if it has one. A number is a grade of `numbers`."""
    if re.fullmatch(f"{_TOOTH_NOT_EXAMINED}[0-9]", entry):
        return Score(None)
    if not is_code(entry):
        return score_of_name(entry, scale)
    grade = int(entry[-1])
    if numbers.name == "icdas":
        score = score_of_name(f"ICDAS {grade}", scale)
        restoration = int(entry[0]) if len(entry) == 2 else None
        return Score(score.grade, restoration) if score else None
    if int(entry) >= len(numbers.grades):
        return None
    return score_of_name(numbers.names[grade], scale)


def score_of_name(name: str, scale: Scale) -> Score | None:
    meaning = meaning_of(name, scale)
    if meaning == "cannot assess":
        return Score(None)
    return Score(meaning) if isinstance(meaning, int) else None


def severity(entry: str) -> int | None:
    """Roughly how bad an entry is, before the table's scale is known."""
    if is_code(entry):
        return int(entry[-1])
    if entry in ICCMS_CLASSES:
        return ICCMS_CLASSES[entry]
    for scale in SCALES.values():
        score = score_of_name(entry, scale)
        if score:
            return score.grade
    return None

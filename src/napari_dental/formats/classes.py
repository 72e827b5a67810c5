"""What class names, mask values and table entries mean on a study's scale."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Literal

from napari_dental.core.scale import SCALES, Scale
from napari_dental.core.study_kind import SMILE
from napari_dental.errors import UserError

Meaning = int | Literal["tooth", "cannot assess", "ignore"]
"""A grade, or one of the things that are not grades."""

_MOST_IN_EXAMPLE = 8
_NOT_GRADES: dict[str, Meaning] = {
    "tooth": "tooth",
    "teeth": "tooth",
    "cannotassess": "cannot assess",
    "ignore": "ignore",
    "background": "ignore",
}


def class_key(name: str) -> str:
    """Equal for "Non-cavitated" and "non_cavitated", but not for "1-2" and "12"."""
    folded = unicodedata.normalize("NFKC", name).casefold().strip()
    return re.sub(r"(?<=[a-z])[\s_–-]+|^_", "", folded)


def class_names(scale: Scale) -> list[str]:
    """The name of each grade, in a form that says which scale it is on."""
    return [f"ICDAS {name}" if scale.name == "icdas" else name for name in scale.names]


def mask_classes(scale: Scale) -> list[str]:
    """The name of each value of a mask file."""
    return ["background", "tooth", *class_names(scale)[1:]]


def choices(scale: Scale) -> list[str]:
    """What a class can be mapped to."""
    return [*scale.names, "tooth", "cannot assess", "ignore"]


def meaning_of(name: str, scale: Scale) -> Meaning | None:
    """What a name says by itself. A finer grade is merged; a coarser one is None."""
    key = class_key(name)
    if key in _NOT_GRADES:
        return _NOT_GRADES[key]
    own_keys = [class_key(grade) for grade in scale.names]
    if key in own_keys:
        return own_keys.index(key)
    if scale.kind is SMILE:
        return None
    if key == "sound":
        return 0
    for finer in (SCALES["icdas"], SCALES["merged"]):
        keys = [class_key(name) for name in class_names(finer)]
        if key in keys and len(finer.grades) >= len(scale.grades):
            grade = keys.index(key)
            if finer == scale:
                return grade
            worst_grade = len(scale.grades) - 1
            return min(finer.merging[grade], worst_grade)
    return None


def parse_map(text: str) -> dict[str, str]:
    """The pairs of ``FROM=TO,FROM=TO``."""
    mapping: dict[str, str] = {}
    for pair in filter(str.strip, text.split(",")):
        old, _, new = (word.strip() for word in pair.rpartition("="))
        if not old or not new:
            raise UserError(
                f"--map cannot use '{pair}'; write pairs such as 255=caries, "
                "with commas between."
            )
        if mapping.setdefault(old, new) != new:
            raise UserError(f"--map gives '{old}' two meanings; keep one.")
    return mapping


def resolve_map(mapping: Mapping[str, str], scale: Scale) -> dict[str, Meaning]:
    """The meanings that the user gave, by `class_key`."""
    meanings = {}
    for old, new in mapping.items():
        meaning = meaning_of(new, scale)
        if meaning is None:
            raise UserError(
                f"'{new}' is no grade of the {scale.name} scale; map '{old}' to one of "
                f"{', '.join(choices(scale))}."
            )
        meanings[class_key(old)] = meaning
    return meanings


def map_advice(names: Sequence[str], choices: Sequence[str], placeholder: str) -> str:
    """The part of a question that says how to answer it on the command line."""
    example = ",".join(f"{name}={placeholder}" for name in names[:_MOST_IN_EXAMPLE])
    return (
        f'say what is meant with --map "{example}", where {placeholder} is one of '
        f"{', '.join(choices)}"
    )


class Unmapped(UserError):
    """Only the user can say what `classes` mean."""

    def __init__(self, cause: str, classes: list[str], scale: Scale) -> None:
        super().__init__(f"{cause}; {map_advice(classes, choices(scale), 'GRADE')}.")
        self.cause = cause
        self.classes = classes

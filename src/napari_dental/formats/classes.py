"""What another tool's class names, mask values and table entries mean on a study's scale."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Literal

from napari_dental.core.scale import SCALES, Scale
from napari_dental.errors import UserError

Meaning = int | Literal["tooth", "cannot assess", "ignore"]
"""A grade, or one of the things that are not grades."""

_NOT_GRADES: dict[str, Meaning] = {
    "tooth": "tooth",
    "teeth": "tooth",
    "cannotassess": "cannot assess",
    "ignore": "ignore",
    "background": "ignore",
}


def class_key(name: str) -> str:
    """Equal for "Non-cavitated", "non_cavitated" and "noncavitated", but not for "1-2" and "12"."""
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
    """What a name says by itself. A finer grade is merged, and a coarser one means nothing."""
    key = class_key(name)
    if key in _NOT_GRADES:
        return _NOT_GRADES[key]
    if key in (own := [class_key(name) for name in scale.names]):
        return own.index(key)
    if not scale.kind.has_outlines:
        return None
    if key == "sound":
        return 0
    for finer in (SCALES["icdas"], SCALES["merged"]):
        keys = [class_key(name) for name in class_names(finer)]
        if key in keys and len(finer.grades) >= len(scale.grades):
            grade = keys.index(key)
            return (
                grade
                if finer == scale
                else min(finer.merging[grade], len(scale.grades) - 1)
            )
    return None


def parse_map(text: str) -> dict[str, str]:
    """The pairs of ``FROM=TO,FROM=TO``."""
    mapping: dict[str, str] = {}
    for pair in filter(str.strip, text.split(",")):
        old, _, new = (word.strip() for word in pair.rpartition("="))
        if not old or not new:
            raise UserError(
                f"--map cannot use '{pair}'; write pairs such as 255=caries, with commas between."
            )
        if mapping.setdefault(old, new) != new:
            raise UserError(f"--map gives '{old}' two meanings; keep one.")
    return mapping


def resolve_map(mapping: Mapping[str, str], scale: Scale) -> dict[str, Meaning]:
    """The meanings that the user gave, by `class_key`."""
    meanings = {}
    for old, new in mapping.items():
        if (meaning := meaning_of(new, scale)) is None:
            raise UserError(
                f"'{new}' is no grade of the {scale.name} scale; map '{old}' to one of "
                f"{', '.join(choices(scale))}."
            )
        meanings[class_key(old)] = meaning
    return meanings


class Unmapped(UserError):
    """Only the user can say what `classes` mean."""

    def __init__(self, message: str, classes: list[str], scale: Scale) -> None:
        example = ",".join(f"{name}=GRADE" for name in classes[:8])
        super().__init__(
            f'{message}; say what is meant with --map "{example}", where GRADE is one of '
            f"{', '.join(choices(scale))}."
        )
        self.cause = message
        self.classes = classes

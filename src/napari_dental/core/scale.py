"""The scales that a study can be graded on. A grade is a position on its scale."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from napari_dental.core.study_kind import CARIES, SMILE, StudyKind

ScaleName = Literal["icdas", "merged", "binary", "smile"]


class Grade(NamedTuple):
    """One step of a scale, as examiners see it."""

    name: str
    description: str
    colour: str
    merged: int
    """Its position on the scale's merged form."""


@dataclass(frozen=True)
class Scale:
    """The grades that an examiner chooses from. The first is the healthy one."""

    name: ScaleName
    grades: tuple[Grade, ...]
    kind: StudyKind = CARIES

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(grade.name for grade in self.grades)

    def name_of(self, grade: int | None) -> str | None:
        """The name of a grade; None for no answer."""
        return None if grade is None else self.grades[grade].name

    @property
    def colours(self) -> dict[int, str]:
        """The colour of each lesion grade."""
        return {
            code: grade.colour for code, grade in enumerate(self.grades) if code > 0
        }

    @property
    def merged(self) -> "Scale":
        """The scale of the consensus and the detector: this one, unless it is ICDAS."""
        return SCALES["merged"] if self.name == "icdas" else self

    @property
    def merging(self) -> dict[int, int]:
        """Each grade's position on the merged scale."""
        return {code: grade.merged for code, grade in enumerate(self.grades)}


# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
# Cold ones are for lesions with an intact surface, warm ones for a broken surface.
_SKY = "#56b4e9"
_BLUE = "#0072b2"
_GREEN = "#009e73"
_YELLOW = "#f0e442"
_ORANGE = "#d55e00"
_PURPLE = "#cc79a7"
_GREY = "#999999"

_SOUND = Grade("sound", "No sign of caries", _GREY, merged=0)

_ICDAS_GRADES = (
    _SOUND._replace(name="0"),
    Grade("1", "Enamel change seen only dry, or within a fissure", _SKY, merged=1),
    Grade("2", "Enamel change seen wet, or wider than the fissure", _BLUE, merged=1),
    Grade("3", "Enamel broken locally, no dentine showing", _GREEN, merged=2),
    Grade("4", "Dark dentine shadow beneath the enamel", _YELLOW, merged=2),
    Grade("5", "Cavity into dentine, under half the surface", _ORANGE, merged=2),
    Grade("6", "Cavity into dentine, half the surface or more", _PURPLE, merged=2),
)
_MERGED_GRADES = (
    _SOUND,
    Grade("non-cavitated", "Colour change, surface intact (ICDAS 1–2)", _SKY, merged=1),
    Grade(
        "cavitated", "Broken surface or dentine shadow (ICDAS 3–6)", _ORANGE, merged=2
    ),
)
_BINARY_GRADES = (
    _SOUND,
    Grade("caries", "Any lesion (ICDAS 1–6)", _ORANGE, merged=1),
)
_SMILE_GRADES = (
    Grade("normal", "Little or no gum above the upper teeth", _SKY, merged=0),
    Grade("gummy", "More gum than the study's definition allows", _ORANGE, merged=1),
)

SCALES: dict[ScaleName, Scale] = {
    "icdas": Scale("icdas", _ICDAS_GRADES),
    "merged": Scale("merged", _MERGED_GRADES),
    "binary": Scale("binary", _BINARY_GRADES),
    "smile": Scale("smile", _SMILE_GRADES, kind=SMILE),
}

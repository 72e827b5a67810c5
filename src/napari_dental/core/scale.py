"""The scales that a study can be graded on. A grade is a position on its scale."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from napari_dental.core.study_kind import CARIES, SMILE, StudyKind

ScaleName = Literal["icdas", "merged", "binary", "smile"]


class Grade(NamedTuple):
    name: str
    description: str
    colour: str
    merged: int
    """Its position on the scale's merged form."""


@dataclass(frozen=True)
class Scale:
    name: ScaleName
    grades: tuple[Grade, ...]
    kind: StudyKind = CARIES

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(grade.name for grade in self.grades)

    @property
    def colours(self) -> dict[int, str]:
        """The colour of each lesion grade."""
        return {code: grade.colour for code, grade in enumerate(self.grades) if code}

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
_SKY, _BLUE, _GREEN, _YELLOW, _ORANGE, _PURPLE = (
    "#56b4e9",
    "#0072b2",
    "#009e73",
    "#f0e442",
    "#d55e00",
    "#cc79a7",
)
_SOUND = Grade("sound", "No sign of caries", "#999999", 0)

SCALES: dict[ScaleName, Scale] = {
    "icdas": Scale(
        "icdas",
        (
            _SOUND._replace(name="0"),
            Grade("1", "Enamel change seen only dry, or within a fissure", _SKY, 1),
            Grade("2", "Enamel change seen wet, or wider than the fissure", _BLUE, 1),
            Grade("3", "Enamel broken locally, no dentine showing", _GREEN, 2),
            Grade("4", "Dark dentine shadow beneath the enamel", _YELLOW, 2),
            Grade("5", "Cavity into dentine, under half the surface", _ORANGE, 2),
            Grade("6", "Cavity into dentine, half the surface or more", _PURPLE, 2),
        ),
    ),
    "merged": Scale(
        "merged",
        (
            _SOUND,
            Grade(
                "non-cavitated", "Colour change, surface intact (ICDAS 1–2)", _SKY, 1
            ),
            Grade(
                "cavitated", "Broken surface or dentine shadow (ICDAS 3–6)", _ORANGE, 2
            ),
        ),
    ),
    "binary": Scale(
        "binary", (_SOUND, Grade("caries", "Any lesion (ICDAS 1–6)", _ORANGE, 1))
    ),
    "smile": Scale(
        "smile",
        (
            Grade("normal", "Little or no gum above the upper teeth", _SKY, 0),
            Grade("gummy", "More gum than the study's definition allows", _ORANGE, 1),
        ),
        kind=SMILE,
    ),
}

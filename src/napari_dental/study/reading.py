"""One examiner's answer on one photo."""

import math
from collections import Counter
from typing import Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from napari_dental.core.frozen import Frozen
from napari_dental.core.marking import Marking
from napari_dental.study.files import is_unset

Status = Literal["draft", "done", "cannot assess"]
Blindness = Literal["blind", "unknown", "not blind"]


class Ruler(Frozen):
    """Two points, as (row, column), a known distance apart."""

    start: tuple[float, float]
    end: tuple[float, float]
    millimetres: PositiveFloat
    assumed: bool = False
    """The length is a usual one, not this patient's, so whatever is measured by it is an estimate."""

    @model_validator(mode="after")
    def _has_a_length(self) -> Self:
        if self.start == self.end:
            raise ValueError("the two points are the same")
        return self

    @property
    def mm_per_pixel(self) -> float:
        return self.millimetres / abs(complex(*self.end) - complex(*self.start))


class Reading(Marking):
    """One examiner's answer on one photo, graded on the study's own scale."""

    examiner: str
    status: Status
    note: str = ""
    ruler: Ruler | None = None
    gum: tuple[tuple[float, float], tuple[float, float]] | None = None
    """On a smile, the gum margin and the edge of the upper lip, each as (row, column)."""
    restoration: int | None = None
    """The first digit of a two-digit ICDAS code."""
    saw: tuple[str, ...] = ()
    """What the examiner had seen of others' answers beforehand. Empty for a blind reading."""
    clicked_outline: bool = False
    """Whether an outline that was proposed from the examiner's clicks was accepted."""
    edits: dict[str, int] = Field(default_factory=dict)
    """How often each sitting has saved it: a version vector, which needs no trust in laptops' clocks."""

    # These are written only where set, so any other reading has its format 1 bytes,
    # and with them the hash under which a rival was turned down.
    blind_answer: "Reading | None" = Field(default=None, exclude_if=is_unset)
    """The finished reading as it was before `saw`. `Readings.save` fills it in."""
    imported: bool = Field(default=False, exclude_if=is_unset)
    """It came from a table or another tool's files."""
    declared_blind: bool = Field(default=False, exclude_if=is_unset)
    """Whoever imported it said that it was made blind."""

    @property
    def blind(self) -> "Reading | None":
        """The finished reading from before any other answer was shown, if any."""
        if self.saw:
            return self.blind_answer
        return None if self.status == "draft" else self

    @property
    def blindness(self) -> Blindness:
        """What is known of it. An import in format 1 is told by having no `edits`."""
        if self.saw:
            return "not blind"
        made_in_the_dock = bool(self.edits) and not self.imported
        return "blind" if made_in_the_dock or self.declared_blind else "unknown"

    def same_answer(self, other: "Reading") -> bool:
        """Whether both say the same of the photo, whatever their notes and history."""
        fields = ("status", "grade", "lesions", "tooth", "gum")
        return all(getattr(self, name) == getattr(other, name) for name in fields)

    def same_version(self, other: "Reading") -> bool:
        """Whether both are one version, apart from what storing it may have changed."""
        as_stored = {"examiner", "saw", "blind_answer"}
        fields = Reading.model_fields.keys() - as_stored
        return all(getattr(self, name) == getattr(other, name) for name in fields)

    @property
    def gum_mm(self) -> float | None:
        return (
            math.dist(*self.gum) * self.ruler.mm_per_pixel
            if self.gum and self.ruler
            else None
        )

    @property
    def gum_display(self) -> str:
        """In words; empty if it was not measured."""
        if self.gum_mm is None or not self.ruler:
            return ""
        return f"{self.gum_mm:.1f} mm of gum" + " (an estimate)" * self.ruler.assumed

    def follows(self, other: "Reading") -> bool:
        """Whether this was made by editing `other`, so that nothing is lost if it takes its place."""
        return bool(other.edits) and Counter(self.edits) > Counter(other.edits)

    @model_validator(mode="after")
    def _grade_fits(self) -> Self:
        if self.status == "done" and self.grade is None:
            raise ValueError("a finished reading needs a grade")
        if (
            self.status == "done"
            and self.lesions
            and self.lesions.highest != self.grade
        ):
            raise ValueError("the tooth's grade must be that of its worst lesion")
        return self

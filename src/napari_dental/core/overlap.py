"""How far two outlines cover the same pixels."""

from typing import Literal, NamedTuple, Self

from napari_dental.core.outline import Outline, align

Measure = Literal["dice", "iou", "share"]


class Overlap(NamedTuple):
    """Counts of marked pixels, whatever their labels. Two empty outlines have no overlap figure."""

    both: int
    found: int
    reference: int

    @classmethod
    def of(cls, found: Outline, reference: Outline) -> Self:
        labels, lengths = align([found, reference])
        first, second = labels > 0
        return cls(
            int(lengths @ (first & second)), int(lengths @ first), int(lengths @ second)
        )

    def by(self, measure: Measure) -> float | None:
        """Dice, intersection over union, or the share of the reference that was found."""
        whole = {
            "dice": (self.found + self.reference) / 2,
            "iou": self.found + self.reference - self.both,
            "share": self.reference,
        }[measure]
        return self.both / whole if whole else None

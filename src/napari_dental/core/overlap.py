"""How far two outlines cover the same pixels."""

from typing import Literal, NamedTuple, Self

from napari_dental.core.outline import Outline, align

OverlapMeasure = Literal["dice", "iou", "share"]


class Overlap(NamedTuple):
    """How many pixels two outlines mark, together and each, whatever their labels."""

    both: int
    found: int
    reference: int

    @classmethod
    def of(cls, found: Outline, reference: Outline) -> Self:
        labels, lengths = align([found, reference])
        in_found, in_reference = labels > 0
        # `lengths @ chosen` adds up the lengths of the chosen runs.
        return cls(
            both=int(lengths @ (in_found & in_reference)),
            found=int(lengths @ in_found),
            reference=int(lengths @ in_reference),
        )

    def by(self, measure: OverlapMeasure) -> float | None:
        """Dice, intersection over union, or the share of the reference that was found.

        It runs from 0 to 1, and is None where undefined, as for two empty outlines.
        """
        denominators = {
            "dice": (self.found + self.reference) / 2,
            "iou": self.found + self.reference - self.both,
            "share": self.reference,
        }
        denominator = denominators[measure]
        return self.both / denominator if denominator else None

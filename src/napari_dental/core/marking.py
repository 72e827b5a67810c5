"""What anyone says about one photo: an examiner, the consensus, the panel or a detector."""

from typing import Self

import numpy as np
from pydantic import NonNegativeInt

from napari_dental.core.frozen import Frozen
from napari_dental.core.outline import Outline, align


class Marking(Frozen):
    """A tooth's grade and outlines."""

    grade: NonNegativeInt | None = None
    """That of the worst lesion: 0 for a sound tooth, and None where no answer was given."""
    lesions: Outline | None = None
    """Labelled with each lesion's grade. Empty on a sound tooth; None where only a grade was given."""
    tooth: Outline | None = None
    """Labelled 1, lesions included; None where it was not outlined."""

    def mask(self) -> Outline | None:
        """The mask file's values: 0 background, 1 tooth, 1 + grade for a lesion."""
        if self.lesions is None:
            return None
        (grades, tooth), lengths = align([self.lesions, self.tooth or self.lesions])
        return Outline.from_runs(
            self.lesions.shape, grades + ((grades + tooth) > 0), lengths
        )

    @classmethod
    def from_mask(cls, mask: Outline, **more: object) -> Self:
        """The reverse of `mask`. Without any pixel of value 1, no tooth was outlined."""
        values, lengths = mask.decode()
        lesions = Outline.from_runs(mask.shape, np.maximum(values - 1, 0), lengths)
        tooth = mask.relabel(1) if (values == 1).any() else None
        return cls.model_validate(
            {"grade": lesions.highest, "lesions": lesions, "tooth": tooth} | more
        )

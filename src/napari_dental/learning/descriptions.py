"""The table that classifiers learn from."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from napari_dental.caries.appearance import appearance
from napari_dental.caries.detection import Detection
from napari_dental.caries.features import FIVE, measures
from napari_dental.caries.shape import (
    lesions_in,
    tooth_area,
    tooth_form,
    without_specks,
)
from napari_dental.core.frozen import Frozen
from napari_dental.core.marking import Marking


class Description(Frozen):
    """A tooth's features, in named groups. A tooth on which no lesion was found has none."""

    groups: dict[str, list[float]]
    answered: bool = True
    """False where no tooth was found, which is not the same as a sound tooth."""

    @classmethod
    def of(cls, marking: Marking, photo: Path | None = None) -> "Description":
        """The five features and, given the `photo`'s file, the richer ones.

        Sizes are always fractions of the tooth's, so that a classifier can grade a photo that has no scale.
        A detection's specks are left out here, and others' by `features.measurable`.
        """
        if isinstance(marking, Detection):
            marking = without_specks(marking, marking.teeth)
        if not (marking.grade and marking.lesions and marking.tooth):
            return cls(groups={}, answered=marking.grade is not None)
        lesions = lesions_in(marking.lesions)
        sizes = measures(tooth_form(lesions), tooth_area(marking))
        groups = {name: [sizes[name]] for name in FIVE}
        if photo:
            groups["shape"] = np.log([*sizes.values(), len(lesions)]).tolist()
            groups |= appearance(photo, marking.tooth, marking.lesions)
        if photo and isinstance(marking, Detection) and marking.probabilities:
            sound, early, cavitated = np.log(
                np.maximum(marking.probabilities, 1e-6)
            ).tolist()
            groups["detector's grade"] = [
                cavitated - early,
                float(np.logaddexp(early, cavitated)) - sound,
            ]
            groups["detector's embedding"] = list(marking.embedding)
        return cls(groups=groups)


class Teeth(Frozen):
    classes: tuple[str, ...]
    photos: list[str]
    units: list[str]
    """The patient of each, as `Photo.unit`."""
    grades: list[int]
    """Positions in `classes`."""
    descriptions: list[Description]

    @property
    def group_sizes(self) -> dict[str, int]:
        groups = next((each.groups for each in self.descriptions if each.groups), {})
        return {name: len(values) for name, values in groups.items()}

    def only(self, rows: Sequence[int]) -> "Teeth":
        return self.with_changes(
            **{
                name: [values[row] for row in rows]
                for name, values in self
                if name != "classes"
            }
        )

"""The features of teeth, as the classifiers learn from them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from napari_dental.caries.appearance import appearance
from napari_dental.caries.detection import Detection
from napari_dental.caries.features import FIVE_FEATURES, measures
from napari_dental.caries.shape import (
    lesions_in,
    overall_shape,
    tooth_area,
    without_specks,
)
from napari_dental.core.frozen import Frozen
from napari_dental.core.marking import Marking

SMALLEST_PROBABILITY = 1e-6
"""Keeps a logarithm finite."""


class Description(Frozen):
    """A tooth's features, in named groups. It has none if no lesion was found on it."""

    groups: dict[str, list[float]]
    answered: bool = True
    """False where no tooth was found, which is not the same as a sound tooth."""

    @classmethod
    def of(cls, marking: Marking, photo: Path | None = None) -> "Description":
        """The five features and, given the `photo`'s file, the richer ones.

        Sizes are always fractions of the tooth's, so that a classifier can grade a
        photo that has no scale. A detection's specks are left out here, and others'
        by `features.prepare_for_measuring`.
        """
        if isinstance(marking, Detection):
            marking = without_specks(marking, marking.teeth)
        if not (marking.grade and marking.lesions and marking.tooth):
            return cls(groups={}, answered=marking.grade is not None)
        lesions = lesions_in(marking.lesions)
        sizes = measures(overall_shape(lesions), tooth_area(marking))
        groups = {name: [sizes[name]] for name in FIVE_FEATURES}
        if photo is None:
            return cls(groups=groups)
        groups["shape"] = np.log([*sizes.values(), len(lesions)]).tolist()
        groups |= appearance(photo, marking.tooth, marking.lesions)
        if isinstance(marking, Detection) and marking.probabilities:
            groups["detector's grade"] = _log_odds(marking.probabilities)
            groups["detector's embedding"] = list(marking.embedding)
        return cls(groups=groups)


def _log_odds(probabilities: Sequence[float]) -> list[float]:
    """Of cavitated against non-cavitated, and of either against sound."""
    logarithms = np.log(np.maximum(probabilities, SMALLEST_PROBABILITY))
    sound, non_cavitated, cavitated = logarithms.tolist()
    carious = float(np.logaddexp(non_cavitated, cavitated))
    return [cavitated - non_cavitated, carious - sound]


class Teeth(Frozen):
    """Graded teeth. Each list has one entry for each tooth."""

    classes: tuple[str, ...]
    photos: list[str]
    units: list[str]
    """The patient of each, as `Photo.unit`."""
    grades: list[int]
    """Positions in `classes`."""
    descriptions: list[Description]

    @property
    def group_sizes(self) -> dict[str, int]:
        """The number of features in each group."""
        for description in self.descriptions:
            if description.groups:
                groups = description.groups
                return {name: len(values) for name, values in groups.items()}
        return {}

    def only(self, rows: Sequence[int]) -> "Teeth":
        """The teeth at these positions."""
        return Teeth(
            classes=self.classes,
            photos=[self.photos[row] for row in rows],
            units=[self.units[row] for row in rows],
            grades=[self.grades[row] for row in rows],
            descriptions=[self.descriptions[row] for row in rows],
        )

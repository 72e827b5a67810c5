"""Simulated examiners, who differ in what they call caries and in how they outline."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from napari_dental.core.outline import Outline
from napari_dental.sample.fields import noise
from napari_dental.sample.teeth import SyntheticTooth
from napari_dental.study import Reading

# How teeth are perceived, in ICDAS codes.
CLEAN_TOOTH = -1
STAINED_TOOTH = 0.25
GRADE_SD = 0.42
HIGHEST_CODE = 6

# How outlines stray, in the units of `SyntheticTooth.decay`.
MARGIN_SD = 0.05  # the whole outline, outward or inward
WOBBLE_SD = 0.07  # from place to place along it


@dataclass(frozen=True)
class SimulatedExaminer:
    name: str
    severity: float
    """Added to the grade that they perceive, in ICDAS codes."""
    margin: float
    """How far outside a lesion they draw, in the units of `SyntheticTooth.decay`."""

    def read(self, tooth: SyntheticTooth, rng: Generator) -> Reading:
        """Grade and outline a tooth, with this examiner's bias and random errors."""
        perceived = _apparent_grade(tooth) + self.severity + rng.normal(0, GRADE_SD)
        grade = int(np.clip(round(perceived), 0, HIGHEST_CODE))

        perceived_decay = tooth.decay + self.margin + rng.normal(0, MARGIN_SD)
        perceived_decay += WOBBLE_SD * noise(rng, bumps=16)
        outlined = (perceived_decay > 0) & tooth.crown
        lesions = Outline.from_array(outlined).relabel(grade)
        return Reading(
            examiner=self.name,
            status="done",
            grade=lesions.highest,
            lesions=lesions,
            tooth=Outline.from_array(tooth.crown),
            declared_blind=True,
        )


def _apparent_grade(tooth: SyntheticTooth) -> float:
    """The grade that a tooth looks like. A stain may be taken for an early lesion."""
    if tooth.grade > 0:
        return tooth.grade
    return STAINED_TOOTH if tooth.stained else CLEAN_TOOTH


EXAMINERS = (
    SimulatedExaminer("Simulated A", severity=0.0, margin=0.05),
    SimulatedExaminer("Simulated B", severity=0.3, margin=0.2),
    SimulatedExaminer("Simulated C", severity=-0.4, margin=-0.08),
    SimulatedExaminer("Simulated D", severity=-0.1, margin=0.12),
)

"""Simulated examiners, who differ as people do: in what they call caries, and in how they draw."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from napari_dental.core.outline import Outline
from napari_dental.sample.teeth import SyntheticTooth, noise
from napari_dental.study import Reading


@dataclass(frozen=True)
class SimulatedExaminer:
    name: str
    severity: float
    """Added to what they perceive, in ICDAS codes."""
    margin: float
    """How far outside the lesion they draw."""

    def read(self, tooth: SyntheticTooth, rng: Generator) -> Reading:
        looks_like = tooth.grade or (0.25 if tooth.stained else -1)
        grade = int(
            np.clip(round(looks_like + self.severity + rng.normal(0, 0.42)), 0, 6)
        )
        drawn = (
            tooth.decay + self.margin + rng.normal(0, 0.05) + 0.07 * noise(rng, 16) > 0
        )
        lesions = Outline.from_array((drawn & tooth.crown) * grade)
        crown = Outline.from_array(tooth.crown)
        return Reading(
            examiner=self.name,
            status="done",
            grade=lesions.highest,
            lesions=lesions,
            tooth=crown,
            declared_blind=True,
        )


EXAMINERS = (
    SimulatedExaminer("Simulated A", severity=0.0, margin=0.05),
    SimulatedExaminer("Simulated B", severity=0.3, margin=0.2),
    SimulatedExaminer("Simulated C", severity=-0.4, margin=-0.08),
    SimulatedExaminer("Simulated D", severity=-0.1, margin=0.12),
)

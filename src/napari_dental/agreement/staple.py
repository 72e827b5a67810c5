"""STAPLE (Warfield, Zou and Wells 2004): the likeliest true outline, and how well each examiner drew it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from napari_dental.outline import Outline, align

SETTLED = 1e-7
MOST_STEPS = 5000


class Staple(NamedTuple):
    outline: Outline
    sensitivity: NDArray[np.float64]
    """For each examiner, by pixel; NaN if nobody marked anything."""
    specificity: NDArray[np.float64]
    """Likewise; NaN if everybody marked everything."""


def staple(outlines: Sequence[Outline]) -> Staple:
    """Estimate over the whole photo.

    Pixels that the same examiners marked are alike to the algorithm, so it runs over the patterns
    of votes, of which four examiners make sixteen, weighted by how many pixels have each.
    """
    labels, lengths = align(outlines)
    packed = np.ascontiguousarray(np.packbits(labels > 0, axis=0).T)
    _, first, pattern = np.unique(packed.view(f"V{packed.shape[1]}")[:, 0], True, True)
    votes, pixels = labels[:, first] > 0, np.bincount(pattern, lengths)

    lesion = votes.mean(axis=0)
    prior = lesion @ pixels / pixels.sum()
    skill = np.full((2, len(outlines)), np.nan)
    for _ in range(MOST_STEPS if 0 < prior < 1 else 0):
        inside, outside = lesion * pixels, (1 - lesion) * pixels
        before, skill = skill, np.array([votes @ inside / inside.sum(), ~votes @ outside / outside.sum()])
        sensitivity, specificity = skill.clip(0, 1)[:, :, None]
        if_lesion = prior * np.where(votes, sensitivity, 1 - sensitivity).prod(axis=0)
        if_not = (1 - prior) * np.where(votes, 1 - specificity, specificity).prod(axis=0)
        lesion = if_lesion / (if_lesion + if_not)
        if np.abs(skill - before).max() < SETTLED:
            break
    return Staple(Outline.from_runs(outlines[0].shape, (lesion > 0.5)[pattern], lengths), *skill.clip(0, 1))

"""STAPLE (Warfield, Zou and Wells 2004): the likeliest true outline, and how well each examiner drew it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from napari_dental.core.outline import Outline, align

SETTLED = 1e-7
MOST_STEPS = 5000


class Staple(NamedTuple):
    outline: Outline
    sensitivity: NDArray[np.float64]
    """For each examiner, by pixel; NaN if nobody marked anything."""
    specificity: NDArray[np.float64]
    """Likewise; NaN if everybody marked everything."""


def staple(outlines: Sequence[Outline]) -> Staple:
    """Estimate over the whole photo."""
    labels, lengths = align(outlines)
    inside, skill = staple_runs(labels > 0, lengths)
    return Staple(Outline.from_runs(outlines[0].shape, inside, lengths), *skill)


def staple_runs(
    marked: NDArray[np.bool_], lengths: NDArray[np.int64]
) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
    """Which of some aligned runs are lesion, and the examiners' sensitivities and specificities.

    Pixels that the same examiners marked are alike to the algorithm, so it runs over the patterns
    of votes, of which four examiners make sixteen, weighted by how many pixels have each.
    """
    packed = np.ascontiguousarray(np.packbits(marked, axis=0).T)
    rows = packed.view(f"S{packed.shape[1]}")[:, 0]
    _, first, pattern = np.unique(rows, return_index=True, return_inverse=True)
    votes, pixels = marked[:, first], np.bincount(pattern, lengths)

    lesion = votes.mean(axis=0)
    prior = lesion @ pixels / pixels.sum()
    skill = np.full((2, len(marked)), np.nan)
    for _ in range(MOST_STEPS if 0 < prior < 1 else 0):
        inside, outside = lesion * pixels, (1 - lesion) * pixels
        before, skill = (
            skill,
            np.array([votes @ inside / inside.sum(), ~votes @ outside / outside.sum()]),
        )
        sensitivity, specificity = skill.clip(0, 1)[:, :, None]
        if_lesion = prior * np.where(votes, sensitivity, 1 - sensitivity).prod(axis=0)
        if_not = (1 - prior) * np.where(votes, 1 - specificity, specificity).prod(
            axis=0
        )
        lesion = if_lesion / (if_lesion + if_not)
        if np.abs(skill - before).max() < SETTLED:
            break
    return (lesion > 0.5)[pattern], skill.clip(0, 1)

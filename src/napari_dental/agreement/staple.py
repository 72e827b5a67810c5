"""STAPLE: the likeliest true outline, and how well each examiner drew it.

The method is that of Warfield, Zou and Wells (2004).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from napari_dental.core.outline import Outline, align

TOLERANCE = 1e-7
"""It has converged once no sensitivity or specificity moves this far in a step."""
MOST_STEPS = 5000

Booleans = NDArray[np.bool_]
Floats = NDArray[np.float64]


class Staple(NamedTuple):
    outline: Outline
    sensitivity: Floats
    """For each examiner, by pixel; NaN if nobody marked anything."""
    specificity: Floats
    """Likewise; NaN if everybody marked everything."""


class StapleRuns(NamedTuple):
    """As `Staple`, with a boolean for each run in place of the outline."""

    is_lesion: Booleans
    sensitivity: Floats
    specificity: Floats


def staple(outlines: Sequence[Outline]) -> Staple:
    """STAPLE over the whole photo, from one outline for each examiner."""
    labels, lengths = align(outlines)
    estimated = staple_runs(labels > 0, lengths)
    outline = Outline.from_runs(outlines[0].shape, estimated.is_lesion, lengths)
    return Staple(outline, estimated.sensitivity, estimated.specificity)


def staple_runs(marked: Booleans, lengths: NDArray[np.int64]) -> StapleRuns:
    """STAPLE on aligned runs; `marked` is shaped (examiners, runs).

    Pixels that the same examiners marked are alike to the algorithm. So it works on
    the patterns of votes, of which four examiners make sixteen, each weighted by how
    many pixels have it.
    """
    votes, pattern_of_run = _vote_patterns(marked)
    pixels = np.bincount(pattern_of_run, weights=lengths).astype(float)
    probability = votes.mean(axis=0)
    prior = probability @ pixels / pixels.sum()
    # The sensitivities are the first row, and the specificities the second.
    performance = np.full((2, len(marked)), np.nan)
    if 0 < prior < 1:
        for _ in range(MOST_STEPS):
            previous = performance
            performance = _performance(votes, pixels, probability)
            probability = _lesion_probability(votes, performance, prior)
            if np.abs(performance - previous).max() < TOLERANCE:
                break
    sensitivity, specificity = performance
    return StapleRuns(probability[pattern_of_run] > 0.5, sensitivity, specificity)


def _vote_patterns(marked: Booleans) -> tuple[Booleans, NDArray[np.intp]]:
    """The distinct columns of `marked`, and which of them each run has."""
    # Each column becomes a string of bytes, which sort far quicker than columns do.
    packed = np.ascontiguousarray(np.packbits(marked, axis=0).T)
    keys = packed.view(f"S{packed.shape[1]}")[:, 0]
    _, first_run, pattern_of_run = np.unique(
        keys, return_index=True, return_inverse=True
    )
    return marked[:, first_run], pattern_of_run


def _performance(votes: Booleans, pixels: Floats, probability: Floats) -> Floats:
    """The maximisation step: sensitivities and specificities, shaped (2, examiners)."""
    lesion_pixels = probability * pixels
    background_pixels = (1 - probability) * pixels
    sensitivity = votes @ lesion_pixels / lesion_pixels.sum()
    specificity = ~votes @ background_pixels / background_pixels.sum()
    return np.array([sensitivity, specificity]).clip(0, 1)


def _lesion_probability(votes: Booleans, performance: Floats, prior: float) -> Floats:
    """The expectation step: how likely a pixel with each pattern is to be lesion."""
    sensitivity, specificity = performance[:, :, None]
    votes_if_lesion = np.where(votes, sensitivity, 1 - sensitivity).prod(axis=0)
    votes_if_background = np.where(votes, 1 - specificity, specificity).prod(axis=0)
    lesion = prior * votes_if_lesion
    background = (1 - prior) * votes_if_background
    return lesion / (lesion + background)

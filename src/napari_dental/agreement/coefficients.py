"""The coefficients' formulas. Each gives a value, or else NaN, for every row of bootstrap weights.

`counts` is shaped (photos, grades): how many examiners gave each photo each grade.
`credit` is shaped (grades, grades): how far two grades count as agreeing, from 0 to 1.
"""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from napari_dental.core.estimate import Weights

Array = NDArray[Any]
Weighting = Literal["plain", "linear", "quadratic"]

MISSING = -1


def credit_for(grades: int, weighting: Weighting) -> Array:
    """Over the whole scale, whichever grades were used: 2 and 5 are three steps apart."""
    apart = np.abs(np.subtract.outer(range(grades), range(grades))) / (grades - 1)
    return (
        1 - {"plain": np.sign(apart), "linear": apart, "quadratic": apart**2}[weighting]
    )


def counts_of(ratings: Array, grades: int) -> Array:
    """From grades shaped (photos, examiners), with `MISSING` for none."""
    return (ratings[:, :, None] == np.arange(grades)).sum(axis=1)


def pairable(counts: Array) -> Array:
    """Without any reading that is its photo's only one."""
    return counts * (counts.sum(axis=1, keepdims=True) > 1)


def observed(counts: Array, credit: Array) -> Array:
    """Each photo's mean credit over its pairs of readings; 0 where it has no pair."""
    readings = counts.sum(axis=1)
    return (counts * (counts @ credit - 1)).sum(axis=1) / np.maximum(
        readings * (readings - 1), 1
    )


def cohen_kappa(tables: Array, credit: Array) -> Array:
    """From cross-tables shaped (samples, grades, grades)."""
    by_chance = np.einsum(
        "si,ij,sj->s", tables.sum(axis=2), 1 - credit, tables.sum(axis=1), optimize=True
    )
    return (
        1
        - tables.sum(axis=(1, 2)) * (tables * (1 - credit)).sum(axis=(1, 2)) / by_chance
    )


def fleiss_kappa(weights: Weights, counts: Array) -> Array:
    """In Gwet's form, which allows missing readings and is Fleiss' own where none is."""
    agreement, shares = _agreement_and_shares(weights, counts, np.eye(counts.shape[1]))
    varied = np.count_nonzero(weights @ pairable(counts), axis=1) > 1
    return np.where(varied, _beyond_chance(agreement, (shares**2).sum(axis=1)), np.nan)


def gwet_ac(weights: Weights, counts: Array, credit: Array) -> Array:
    """AC1 with plain credit, AC2 with any other."""
    agreement, shares = _agreement_and_shares(weights, counts, credit)
    return _beyond_chance(agreement, gwet_chance(shares, credit))


def gwet_chance(shares: Array, credit: Array) -> Array:
    """From each grade's share of the readings, along the last axis."""
    grades = len(credit)
    return credit.sum() / (grades**2 - grades) * (shares - shares**2).sum(axis=-1)


def krippendorff_alpha(weights: Weights, counts: Array, *, ordinal: bool) -> Array:
    readings, grades = counts.sum(axis=1), counts.shape[1]
    counts = pairable(counts)
    # The diagonal, where a reading is paired with itself, is left wrong: its distance is 0.
    pairs = (
        counts[:, :, None]
        * counts[:, None, :]
        / np.maximum(readings - 1, 1)[:, None, None]
    )
    coincidences = (weights @ pairs.reshape(-1, grades**2)).reshape(-1, grades, grades)
    totals = weights @ counts
    ranks = totals.cumsum(axis=1) - totals / 2
    distance = (
        (ranks[:, :, None] - ranks[:, None, :]) ** 2 if ordinal else 1 - np.eye(grades)
    )
    by_chance = (totals[:, :, None] * totals[:, None, :] * distance).sum(axis=(1, 2))
    return (
        1
        - (totals.sum(axis=1) - 1)
        * (coincidences * distance).sum(axis=(1, 2))
        / by_chance
    )


def icc(weights: Weights, values: Array) -> Array:
    """Shrout and Fleiss' ICC(2,1), from complete values shaped (photos, examiners)."""
    n, k = weights.sum(axis=1), values.shape[1]
    values = (
        values - values[:1, :1]
    )  # so that values which never vary leave exactly no variance
    examiner_means = weights @ values / n[:, None]
    centre = n * k * examiner_means.mean(axis=1) ** 2
    photos = k * weights @ values.mean(axis=1) ** 2 - centre
    examiners = n * (examiner_means**2).sum(axis=1) - centre
    error = (weights @ (values**2).sum(axis=1) - centre - photos - examiners) / (
        (n - 1) * (k - 1)
    )
    photos, examiners = photos / (n - 1), examiners / (k - 1)
    total = photos + (k - 1) * error + k * (examiners - error) / n
    return np.where(n > 1, (photos - error) / total, np.nan)


def _agreement_and_shares(
    weights: Weights, counts: Array, credit: Array
) -> tuple[Array, Array]:
    """A photo with one reading adds to the grades' shares, though not to the agreement."""
    readings = counts.sum(axis=1)
    shares = (
        weights
        @ (counts / np.maximum(readings, 1)[:, None])
        / (weights @ (readings > 0))[:, None]
    )
    return weights @ observed(counts, credit) / (weights @ (readings > 1)), shares


def _beyond_chance(agreement: Array, chance: Array) -> Array:
    return (agreement - chance) / (1 - chance)

"""A figure with its 95% interval, from one seeded bootstrap over patients."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from napari_dental.frozen import Frozen

SAMPLES = 2000
Z = 1.959963984540054

Weights = NDArray[np.float64]
"""Shaped (samples, photos): how often each bootstrap sample holds each photo."""


class Estimate(Frozen):
    """A value, its interval and the number of cases; or why there is no value."""

    value: float | None
    low: float | None = None
    high: float | None = None
    n: int
    why: str | None = None

    @classmethod
    def undefined(cls, why: str, n: int = 0) -> Self:
        return cls(value=None, n=n, why=why)

    def __format__(self, spec: str) -> str:
        """``f"{kappa}"`` is "0.71 (0.62 to 0.80)", and ``f"{accuracy:.0%}"`` gives percentages."""
        spec = spec or ".2f"
        if self.value is None:
            return f"undefined: {self.why}"
        interval = "" if self.low is None else f" ({self.low:{spec}} to {self.high:{spec}})"
        return f"{self.value:{spec}}{interval}"


def wilson(hits: int, n: int) -> Estimate:
    """A proportion with Wilson's score interval."""
    centre, spread = hits + Z**2 / 2, Z * np.sqrt(hits * (n - hits) / n + Z**2 / 4)
    low, high = np.clip(np.array([centre - spread, centre + spread]) / (n + Z**2), 0, 1)
    return Estimate(value=hits / n, low=low, high=high, n=n)


class Bootstrap:
    """Resamples whole patients, given the patient of each photo."""

    def __init__(self, patients: Sequence[str], seed: int) -> None:
        names, patient = np.unique(patients, return_inverse=True)
        number = max(len(names), 1)
        drawn = np.random.default_rng(seed).multinomial(number, np.full(number, 1 / number), SAMPLES)
        self._weights = np.vstack([np.ones(number), drawn])[:, patient]  # the first row is the data itself

    def estimate(self, statistic: Callable[[Weights], NDArray[Any]], n: int, why: str) -> Estimate:
        """`statistic` gives one value for each row of weights, and NaN (for the reason `why`) if it can't."""
        with np.errstate(invalid="ignore", divide="ignore"):
            values = statistic(self._weights)
        if not np.isfinite(values[0]):
            return Estimate.undefined(why, n)
        low, high = np.quantile(values[np.isfinite(values)], [0.025, 0.975])
        return Estimate(value=values[0], low=low, high=high, n=n)

    def mean(self, values: ArrayLike, why: str) -> Estimate:
        """The mean of one value for each photo, leaving out those that are NaN."""
        known = ~np.isnan(np.asarray(values, float))
        filled = np.where(known, values, 0.0)
        return self.estimate(lambda weights: weights @ filled / (weights @ known), int(known.sum()), why)

    def proportion(self, hit: ArrayLike, among: ArrayLike, why: str) -> Estimate:
        """The share of the photos in `among` that are in `hit`; both have a boolean for each photo."""
        hits, n = int(np.sum(np.logical_and(hit, among))), int(np.sum(among))
        return wilson(hits, n) if n and hits in (0, n) else self.mean(np.where(among, hit, np.nan), why)

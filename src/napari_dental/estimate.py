"""A figure with its 95% interval, from one seeded bootstrap over patients."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from napari_dental.frozen import Frozen

SAMPLES = 2000
BLOCK = 500_000  # weights that are worked on at once, so that memory stays level
Z = 1.959963984540054

Weights = NDArray[np.float64]
"""Shaped (samples, photos): how often each bootstrap sample holds each photo."""
Statistic = Callable[[Weights], NDArray[Any]]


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
        interval = (
            "" if self.low is None else f" ({self.low:{spec}} to {self.high:{spec}})"
        )
        return f"{self.value:{spec}}{interval}"


def wilson(hits: int, n: int) -> Estimate:
    """A proportion with Wilson's score interval."""
    centre, spread = hits + Z**2 / 2, Z * np.sqrt(hits * (n - hits) / n + Z**2 / 4)
    low, high = np.clip(np.array([centre - spread, centre + spread]) / (n + Z**2), 0, 1)
    return Estimate(value=hits / n, low=low, high=high, n=n)


@lru_cache(2)
def _drawn(patients: int, seed: int) -> NDArray[np.uint8]:
    """How often each sample holds each patient. Row 0 is the data itself."""
    rng, counts = (
        np.random.default_rng(seed),
        np.ones((1 + SAMPLES, patients), np.uint8),
    )
    for block in np.array_split(counts[1:], 1 + counts.size // BLOCK):
        block[:] = rng.multinomial(
            patients, np.full(patients, 1 / patients), len(block)
        )
    return counts


class Bootstrap:
    """Resamples whole patients, given the patient of each photo."""

    def __init__(self, patients: Sequence[str], seed: int) -> None:
        names, self._patient = np.unique(patients, return_inverse=True)
        self._counts = _drawn(max(len(names), 1), seed).take(self._patient, axis=1)

    def estimate(
        self, statistic: Statistic, n: int, why: str, among: NDArray[Any] | None = None
    ) -> Estimate:
        """`statistic` gives one value for each row of weights, and NaN (for the reason `why`) if it can't.

        `among` has a boolean for each photo, where the statistic rests on only some of them.
        """
        with np.errstate(invalid="ignore", divide="ignore"):
            blocks = np.array_split(self._counts, 1 + self._counts.size // BLOCK)
            values = np.concatenate(
                [statistic(block.astype(float)) for block in blocks]
            )
        if not np.isfinite(values[0]):
            return Estimate.undefined(why, n)
        if len(np.unique(self._patient if among is None else self._patient[among])) < 2:
            return Estimate(value=values[0], n=n, why="one patient gives no interval")
        low, high = np.quantile(values[np.isfinite(values)], [0.025, 0.975])
        return Estimate(value=values[0], low=low, high=high, n=n)

    def mean(self, values: ArrayLike, why: str) -> Estimate:
        """The mean of one value for each photo, leaving out those that are NaN."""
        known = ~np.isnan(np.asarray(values, float))
        return self.ratio(np.where(known, values, 0.0), known, why)

    def proportion(self, hit: ArrayLike, among: ArrayLike, why: str) -> Estimate:
        """The share of the photos in `among` that are in `hit`; both have a boolean for each photo."""
        return self.share(np.logical_and(hit, among), np.asarray(among, bool), why)

    def share(self, part: NDArray[Any], whole: NDArray[Any], why: str) -> Estimate:
        """A `ratio` that lies between 0 and 1."""
        n = int(np.count_nonzero(whole))
        if n and (not part.any() or np.array_equal(part, whole)):
            return wilson(n * bool(part.any()), n)
        return self.ratio(part, whole, why)

    def ratio(self, part: NDArray[Any], whole: NDArray[Any], why: str) -> Estimate:
        """The sum of the photos' `part` over the sum of their `whole`."""
        among = whole > 0
        return self.estimate(
            lambda weights: weights @ part / (weights @ whole),
            int(among.sum()),
            why,
            among,
        )

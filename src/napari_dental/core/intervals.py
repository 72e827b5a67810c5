"""95% intervals for proportions and the AUC, which hold near 0 and 100%.

Resampling fails there: 29 of 30 can only be resampled into scores close to it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Z = 1.959963984540054

# A handful of errors cannot show how alike one patient's teeth are. Until there are
# more, they are taken to correlate this much, and that guess counts for as much as
# this many errors. Both were chosen by simulating coverage.
ASSUMED_CORRELATION = 0.4
WEIGHT_OF_ASSUMPTION = 2.5

Floats = NDArray[np.float64]


class Interval(NamedTuple):
    low: float
    high: float


def wilson_interval(proportion: float, size: float) -> Interval:
    """Wilson's score interval, for a proportion of `size` independent cases."""
    centre = proportion * size + Z**2 / 2
    spread = Z * np.sqrt(size * proportion * (1 - proportion) + Z**2 / 4)
    low = 0.0 if proportion == 0 else (centre - spread) / (size + Z**2)
    high = 1.0 if proportion == 1 else (centre + spread) / (size + Z**2)
    return Interval(float(low), float(high))


def clustered_interval(
    hits: Floats, trials: Floats, patients: NDArray[np.intp]
) -> Interval:
    """Wilson's interval on the effective number of cases, given each photo's patient.

    The effective number is the true one over Kish's design effect.
    """
    total = trials.sum()
    proportion = hits.sum() / total
    assumed_effect = _assumed_design_effect(trials, patients)
    design_effect = assumed_effect

    # One error alone says nothing of whether errors come together.
    evidence = min(hits.sum(), total - hits.sum()) - 1
    if evidence > 0:
        measured_effect = _measured_design_effect(hits, trials, patients)
        design_effect = np.average(
            [measured_effect, assumed_effect], weights=[evidence, WEIGHT_OF_ASSUMPTION]
        )
        # A patient's teeth never tell more than as many strangers' teeth would.
        each_photo_alone = np.arange(len(trials))
        independent_effect = _measured_design_effect(hits, trials, each_photo_alone)
        design_effect = max(design_effect, min(independent_effect, 1))

    interval = wilson_interval(proportion, total / design_effect)
    # A score with errors in it is never vouched for above a faultless one.
    faultless = wilson_interval(1, total / assumed_effect)
    return Interval(
        low=min(interval.low, faultless.low),
        high=max(interval.high, 1 - faultless.low),
    )


def residuals_by_patient(
    hits: Floats, trials: Floats, patients: NDArray[np.intp]
) -> Floats:
    """How many more hits each patient has than the overall proportion would give."""
    proportion = hits.sum() / trials.sum()
    return np.bincount(patients, hits - proportion * trials).astype(float)


def _assumed_design_effect(trials: Floats, patients: NDArray[np.intp]) -> float:
    trials_by_patient = np.bincount(patients, trials)
    typical_size = (trials_by_patient**2).sum() / trials.sum()
    return 1 + (typical_size - 1) * ASSUMED_CORRELATION


def _measured_design_effect(
    hits: Floats, trials: Floats, patients: NDArray[np.intp]
) -> float:
    """The variance between patients, over that of as many independent cases."""
    total = trials.sum()
    proportion = hits.sum() / total
    variance = (residuals_by_patient(hits, trials, patients) ** 2).sum()
    binomial_variance = total * proportion * (1 - proportion)

    # Residuals about the sample's own mean are too small where patients are few.
    patient_count = np.count_nonzero(np.bincount(patients, trials))
    correction = 1 + (1 - patient_count / total) / max(patient_count - 1, 1)
    return correction * variance / binomial_variance


def auc_score_interval(auc: float, positives: int, negatives: int) -> Interval:
    """Newcombe's score interval: every AUC from which `auc` lies within Z errors.

    Its variance is Hanley and McNeil's, with both groups given their mean size.
    """
    candidates = np.linspace(0, 1, 10_001)
    others = (positives + negatives) / 2 - 1
    pairing = (1 - candidates) / (2 - candidates) + candidates / (1 + candidates)
    variance = candidates * (1 - candidates) * (1 + others * pairing)
    variance /= positives * negatives
    plausible = candidates[(candidates - auc) ** 2 <= Z**2 * variance]
    return Interval(
        low=float(plausible.min(initial=auc)), high=float(plausible.max(initial=auc))
    )

"""Agreement on grades, on any ordered scale."""

from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Self

import numpy as np

from napari_dental.agreement import coefficients as formula
from napari_dental.agreement.chance_corrected import NOTHING_SHARED, chance_corrected
from napari_dental.agreement.coefficients import MISSING, Array, Weighting, credit_for
from napari_dental.agreement.consensus import default_quorum, vote
from napari_dental.core.estimate import Bootstrap, Estimate, Statistic
from napari_dental.core.frozen import Frozen
from napari_dental.core.scale import Scale


@dataclass(frozen=True)
class Ratings:
    """Who gave which photo which grade."""

    scale: Scale
    examiners: list[str]
    grades: Array
    """Shaped (photos, examiners), with `MISSING` where there is no reading."""
    retests: dict[int, Array] = field(default_factory=dict)
    """Likewise, for each re-test round."""

    def merged(self) -> Self:
        merging = np.array(
            [*self.scale.merging.values(), MISSING]
        )  # which `MISSING`, being -1, picks
        retests = {round: merging[grades] for round, grades in self.retests.items()}
        return replace(
            self, scale=self.scale.merged, grades=merging[self.grades], retests=retests
        )


class GradeComparison(Frozen):
    """One examiner's grades against a second set of grades."""

    examiner: str
    against: str
    photos: int
    percent_agreement: Estimate
    kappa: Estimate
    linear_kappa: Estimate
    quadratic_kappa: Estimate
    cross_table: list[list[int]]
    """The examiner's grades are the rows."""


class GradeAgreement(Frozen):
    scale: str
    grades: tuple[str, ...]
    percent_agreement: Estimate
    all_agree: Estimate
    fleiss_kappa: Estimate
    krippendorff_alpha_nominal: Estimate
    krippendorff_alpha_ordinal: Estimate
    gwet_ac1: Estimate
    gwet_ac2_linear: Estimate
    gwet_ac2_quadratic: Estimate
    pairs: list[GradeComparison]
    retests: list[GradeComparison]


def grade_agreement(ratings: Ratings, bootstrap: Bootstrap) -> GradeAgreement:
    size = len(ratings.scale.grades)
    counts = formula.counts_of(ratings.grades, size)
    paired = counts.sum(axis=1) > 1
    totals = formula.pairable(counts).sum(axis=0)
    shares = totals / max(totals.sum(), 1)
    plain = credit_for(size, "plain")
    agreeing = formula.observed(counts, plain)

    def estimate(statistic: Statistic) -> Estimate:
        chance = float(shares @ shares)
        return chance_corrected(bootstrap, statistic, paired, agreeing, chance)

    def gwet(weighting: Weighting) -> Estimate:
        credit = credit_for(size, weighting)
        return chance_corrected(
            bootstrap,
            lambda weights: formula.gwet_ac(weights, counts, credit),
            paired,
            agreeing,
            float(formula.gwet_chance(shares, plain)),
        )

    by_examiner = dict(zip(ratings.examiners, ratings.grades.T, strict=True))
    return GradeAgreement(
        scale=ratings.scale.name,
        grades=ratings.scale.names,
        percent_agreement=bootstrap.share(agreeing, paired, NOTHING_SHARED),
        all_agree=bootstrap.proportion(agreeing == 1, paired, NOTHING_SHARED),
        fleiss_kappa=estimate(lambda w: formula.fleiss_kappa(w, counts)),
        krippendorff_alpha_nominal=estimate(
            lambda w: formula.krippendorff_alpha(w, counts, ordinal=False)
        ),
        krippendorff_alpha_ordinal=estimate(
            lambda w: formula.krippendorff_alpha(w, counts, ordinal=True)
        ),
        gwet_ac1=gwet("plain"),
        gwet_ac2_linear=gwet("linear"),
        gwet_ac2_quadratic=gwet("quadratic"),
        pairs=[
            compare_grades(
                first, second, by_examiner[first], by_examiner[second], size, bootstrap
            )
            for first, second in combinations(ratings.examiners, 2)
        ],
        retests=[
            compare_grades(
                who, f"round {round}", by_examiner[who], again, size, bootstrap
            )
            for round, grades in ratings.retests.items()
            for who, again in zip(ratings.examiners, grades.T, strict=True)
            if (again != MISSING).any()
        ],
    )


def against_others(ratings: Ratings, bootstrap: Bootstrap) -> list[GradeComparison]:
    """Each examiner against the class that the rest agree on, where they agree on one."""
    ratings = ratings.merged()
    quorum, size = default_quorum(len(ratings.examiners) - 1), len(ratings.scale.grades)

    def agreed(others: list[int]) -> int:
        given = [grade for grade in others if grade != MISSING]
        grade = vote(given)[1] if len(given) >= quorum else None
        return MISSING if grade is None else grade

    comparisons = []
    for column, who in enumerate(ratings.examiners):
        others = np.array(
            [agreed(row) for row in np.delete(ratings.grades, column, axis=1).tolist()],
            int,
        )
        comparisons.append(
            compare_grades(
                who, "the others", ratings.grades[:, column], others, size, bootstrap
            )
        )
    return comparisons


def compare_grades(
    who: str, against: str, own: Array, other: Array, size: int, bootstrap: Bootstrap
) -> GradeComparison:
    """Two sets of grades of the same photos, on a scale of `size` grades."""
    shared = (own != MISSING) & (other != MISSING)
    cells = (own * size + other)[:, None] == np.arange(size**2)
    cells[~shared] = False
    cross_table = cells.sum(axis=0).reshape(size, size)
    shares = cross_table / max(cross_table.sum(), 1)

    def kappa(weighting: Weighting) -> Estimate:
        credit = credit_for(size, weighting)
        return chance_corrected(
            bootstrap,
            lambda weights: formula.cohen_kappa(
                (weights @ cells).reshape(-1, size, size), credit
            ),
            shared,
            (own == other).astype(float),
            shares.sum(axis=1) @ shares.sum(axis=0),
        )

    return GradeComparison(
        examiner=who,
        against=against,
        photos=shared.sum(),
        percent_agreement=bootstrap.proportion(own == other, shared, NOTHING_SHARED),
        kappa=kappa("plain"),
        linear_kappa=kappa("linear"),
        quadratic_kappa=kappa("quadratic"),
        cross_table=cross_table.tolist(),
    )

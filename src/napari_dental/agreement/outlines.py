"""Agreement on lesion outlines, over a study's photos."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

import numpy as np

from napari_dental.agreement.coefficients import Array, icc
from napari_dental.agreement.consensus import REMEMBERED, vote
from napari_dental.agreement.likeness import Likeness, likenesses
from napari_dental.agreement.staple import staple_runs
from napari_dental.estimate import Bootstrap, Estimate
from napari_dental.frozen import Frozen
from napari_dental.marking import Marking
from napari_dental.outline import align
from napari_dental.progress import Progress, in_threads
from napari_dental.study import Reading

Sheet = Sequence[Mapping[str, Reading]]
"""For each photo, its readings by examiner."""

NO_LESION = "neither outlined a lesion on a shared photo"
NOT_BOTH = "no photo has a lesion outlined by both"
UNITS = ("mm", "% of the tooth's size", "pixels")
"""The first that every compared photo allows is used, as pixels differ from photo to photo."""


class OutlineComparison(Frozen):
    """Outlines against a second set of outlines, with the photos counted by who drew a lesion."""

    examiner: str
    against: str
    both: int
    one: int
    neither: int
    dice: Estimate
    iou: Estimate
    dice_where_both: Estimate
    hausdorff_95: Estimate
    lesions_matched: Estimate
    area_icc: Estimate


class Specificity(Estimate):
    """Nearly all of a photo is background, so examiners differ only in the later decimals."""

    def __format__(self, spec: str) -> str:
        return super().__format__(spec or ".4f")


class Skill(Frozen):
    """STAPLE's estimate for an examiner, by pixel, averaged over the carious photos."""

    examiner: str
    sensitivity: Estimate
    specificity: Specificity


class OutlineAgreement(Frozen):
    unit: str
    overall: OutlineComparison
    pairs: list[OutlineComparison]
    retests: list[OutlineComparison]
    staple: list[Skill]


class _Measured(NamedTuple):
    """One photo, with its examiners known by their positions."""

    pairs: dict[tuple[int, int], Likeness]
    areas: Array
    skill: Array
    pixel: tuple[float, ...]
    """A pixel's side in each of the `UNITS`."""


def outline_agreement(
    first: Sheet, retests: Mapping[int, Sheet], bootstrap: Bootstrap, progress: Progress
) -> OutlineAgreement | None:
    """None if there are no two outlines of a photo to compare."""
    examiners = sorted(
        {who for photo in first for who, reading in photo.items() if reading.lesions}
    )

    def measure(photo: Mapping[str, Reading]) -> _Measured:
        rulers = tuple(
            reading.ruler.mm_per_pixel for reading in photo.values() if reading.ruler
        )
        return _measure(
            tuple(_bare(photo[who]) if who in photo else None for who in examiners),
            rulers,
        )

    measured = list(in_threads(measure, first, progress, "Comparing outlines"))
    pairs = {
        (examiners[a], examiners[b]): np.array(
            [photo.pairs.get((a, b), Likeness()) for photo in measured]
        )
        for a, b in combinations(range(len(examiners)), 2)
    }
    repeats = {
        (who, f"round {round}"): np.array(
            [_repeat(*both, who) for both in zip(first, again, strict=True)]
        )
        for round, again in retests.items()
        for who in examiners
        if any(who in photo for photo in again)
    }
    everything = [*pairs.values(), *repeats.values()]
    if np.isnan(everything).all():
        return None
    pixels = np.array([photo.pixel for photo in measured])
    compared = np.any(Likeness(*np.transpose(everything)).lesions > 0, axis=1)
    unit = (
        int(np.isfinite(pixels[compared]).all(axis=0).argmax())
        if compared.any()
        else -1
    )
    summary = _Summary(bootstrap, pixels[:, unit])
    skill = np.array([photo.skill for photo in measured])
    why = "they outlined no photo that most found carious"
    return OutlineAgreement(
        unit=UNITS[unit],
        overall=summary.of(
            ("Everyone", "each other"),
            list(pairs.values()) or [np.array([Likeness()] * len(first))],
            np.array([photo.areas for photo in measured]),
        ),
        pairs=[summary.of(names, [figures]) for names, figures in pairs.items()],
        retests=[summary.of(names, [figures]) for names, figures in repeats.items()],
        staple=[
            Skill(
                examiner=who,
                sensitivity=bootstrap.mean(skill[:, 0, column], why),
                specificity=Specificity(
                    **dict(bootstrap.mean(skill[:, 1, column], why))
                ),
            )
            for column, who in enumerate(examiners)
        ],
    )


@lru_cache(REMEMBERED)
def _measure(
    readings: tuple[Marking | None, ...], rulers: tuple[float, ...]
) -> _Measured:
    outlines = tuple(reading and reading.lesions for reading in readings)
    areas = np.array([outline.area if outline else np.nan for outline in outlines])
    given = [reading for reading in readings if reading]
    skill = np.full((2, len(readings)), np.nan)
    drawn = [outline for outline in outlines if outline]
    if len(drawn) > 1 and vote([bool(reading.grade) for reading in given])[1]:
        labels, lengths = align(drawn)
        skill[:, np.isfinite(areas)] = staple_runs(labels > 0, lengths)[1]
    teeth = [
        100 / area**0.5
        for reading in given
        if reading.tooth and (area := reading.tooth.area)
    ]
    pixel = tuple(fmean(sides or [np.nan]) for sides in (rulers, teeth, [1.0]))
    return _Measured(likenesses(outlines), areas, skill, pixel)


def _bare(reading: Reading) -> Marking:
    """Only what bears on a comparison, so that it can be the key to a remembered one."""
    return Marking.model_construct(
        grade=reading.grade, lesions=reading.lesions, tooth=reading.tooth
    )


def _repeat(
    first: Mapping[str, Reading], again: Mapping[str, Reading], who: str
) -> Likeness:
    if who not in first or who not in again:
        return Likeness()
    return likenesses((first[who].lesions, again[who].lesions)).get((0, 1), Likeness())


class _Summary(NamedTuple):
    bootstrap: Bootstrap
    pixel: Array
    """The side of each photo's pixels, in the study's unit."""

    def of(
        self, names: tuple[str, str], pairs: list[Array], areas: Array | None = None
    ) -> OutlineComparison:
        """Each of `pairs` has a `Likeness` for each photo."""
        dice, iou, hausdorff, lesions, matched, *sizes = np.transpose(
            pairs
        )  # each is (photos, pairs)
        both = np.isfinite(hausdorff)
        return OutlineComparison(
            examiner=names[0],
            against=names[1],
            both=both.sum(),
            one=(np.isfinite(dice) & ~both).sum(),
            neither=(lesions == 0).sum(),
            dice=self._mean(dice, NO_LESION),
            iou=self._mean(iou, NO_LESION),
            dice_where_both=self._mean(np.where(both, dice, np.nan), NOT_BOTH),
            hausdorff_95=self._mean(hausdorff * self.pixel[:, None], NOT_BOTH),
            lesions_matched=self.bootstrap.share(
                np.nansum(matched, 1), np.nansum(lesions, 1), NO_LESION
            ),
            area_icc=self._icc(np.hstack(sizes) if areas is None else areas),
        )

    def _mean(self, figures: Array, why: str) -> Estimate:
        return self.bootstrap.ratio(
            np.nansum(figures, axis=1), np.isfinite(figures).sum(axis=1), why
        )

    def _icc(self, areas: Array) -> Estimate:
        areas = areas * self.pixel[:, None] ** 2
        among = areas.sum(axis=1) > 0  # so not where somebody's is missing, and NaN
        why = "it needs two photos that all outlined, with lesions of different sizes"
        return self.bootstrap.estimate(
            lambda w: icc(w[:, among], areas[among]), int(among.sum()), why, among
        )

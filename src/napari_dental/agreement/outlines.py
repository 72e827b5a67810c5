"""Agreement on lesion outlines, over a study's photos."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

import numpy as np

from napari_dental.agreement.chance_corrected import FEWEST_PHOTOS, TOO_FEW
from napari_dental.agreement.clicked import is_clicked
from napari_dental.agreement.coefficients import Array, icc
from napari_dental.agreement.consensus import REMEMBERED, vote
from napari_dental.agreement.likeness import Likeness, likenesses
from napari_dental.agreement.staple import staple_runs
from napari_dental.core.estimate import Bootstrap, Estimate
from napari_dental.core.frozen import Frozen
from napari_dental.core.marking import Marking
from napari_dental.core.outline import align
from napari_dental.progress import Progress, in_threads
from napari_dental.study import Reading

ReadingsByPhoto = Sequence[Mapping[str, Reading]]
"""For each photo, its readings by examiner."""

NO_LESION = "neither outlined a lesion on a shared photo"
NONE_BY_HAND = "no shared photo has a lesion outlined by hand"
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


class OutlineComparisons(Frozen):
    unit: str
    overall: OutlineComparison
    pairs: list[OutlineComparison]
    retests: list[OutlineComparison]


class OutlineAgreement(OutlineComparisons):
    """Between outlines drawn by hand."""

    staple: list[Skill]
    clicked: OutlineComparisons | None = None
    """Between the pairs of readings of which one or both were clicked."""


class _Measured(NamedTuple):
    """One photo, with its examiners known by their positions."""

    pairs: dict[tuple[int, int], Likeness]
    areas: Array
    skill: Array
    pixel: tuple[float, ...]
    """A pixel's side in each of the `UNITS`."""


Comparisons = dict[tuple[str, str], Array]
"""By the names of what is compared, a `Likeness` for each photo."""


def outline_agreement(
    first: ReadingsByPhoto,
    retests: Mapping[int, ReadingsByPhoto],
    bootstrap: Bootstrap,
    progress: Progress,
) -> OutlineAgreement | None:
    """None if there are no two outlines of a photo to compare."""
    examiners = sorted(
        {who for photo in first for who, reading in photo.items() if reading.lesions}
    )
    measured = _measure_all(first, examiners, progress)
    pairs = _pairs(measured, examiners)
    repeats = _repeats(first, retests, examiners)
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
    summary = _Summary(bootstrap, pixels[:, unit], NO_LESION)

    def compare(
        summary: _Summary, pairs: Comparisons, repeats: Comparisons, areas: Array
    ) -> OutlineComparisons:
        every_pair = list(pairs.values()) or [np.array([Likeness()] * len(first))]
        return OutlineComparisons(
            unit=UNITS[unit],
            overall=summary.of(("Everyone", "each other"), every_pair, areas),
            pairs=[summary.of(names, [each]) for names, each in pairs.items()],
            retests=[summary.of(names, [each]) for names, each in repeats.items()],
        )

    clicked = None
    hand_first = _drawn_by_hand(first)
    hand_retests = {round: _drawn_by_hand(sheet) for round, sheet in retests.items()}
    if hand_first != list(first) or hand_retests != retests:
        by_hand = _measure_all(hand_first, examiners, progress)
        hand_pairs = _pairs(by_hand, examiners)
        hand_repeats = _repeats(hand_first, hand_retests, examiners)
        clicked_areas = _areas(measured)
        clicked_areas[np.isfinite(_areas(by_hand)).all(axis=1)] = np.nan
        clicked = compare(
            summary,
            _without(pairs, hand_pairs),
            _without(repeats, hand_repeats),
            clicked_areas,
        )
        measured = by_hand
        pairs = hand_pairs
        repeats = hand_repeats
        summary = summary._replace(no_lesion=NONE_BY_HAND)
    return OutlineAgreement(
        **dict(compare(summary, pairs, repeats, _areas(measured))),
        staple=_skills(measured, examiners, bootstrap),
        clicked=clicked,
    )


def _drawn_by_hand(sheet: ReadingsByPhoto) -> ReadingsByPhoto:
    """The same readings, with the outline taken off those that were clicked.

    A sound reading goes with most of its examiner's outlines. Otherwise one who always
    clicks would be compared only where they saw nothing, and get a Dice of 0.
    """
    outlined: Counter[str] = Counter()
    clicked: Counter[str] = Counter()
    for photo in sheet:
        for who, reading in photo.items():
            outlined[who] += bool(reading.grade and reading.lesions)
            clicked[who] += is_clicked(reading)

    def by_hand(who: str, reading: Reading) -> Reading:
        mostly_clicks = 2 * clicked[who] > outlined[who]
        if is_clicked(reading) or (reading.grade == 0 and mostly_clicks):
            return reading.model_copy(update={"lesions": None})
        return reading

    return [
        {who: by_hand(who, reading) for who, reading in photo.items()}
        for photo in sheet
    ]


def _without(comparisons: Comparisons, others: Comparisons) -> Comparisons:
    """Each comparison on the photos that the same one among `others` lacks."""
    remaining = {}
    for names, figures in comparisons.items():
        taken = np.isfinite(others[names]).any(axis=1, keepdims=True)
        remaining[names] = np.where(taken, np.nan, figures)
    return remaining


def _measure_all(
    sheet: ReadingsByPhoto, examiners: list[str], progress: Progress
) -> list[_Measured]:
    def measure(photo: Mapping[str, Reading]) -> _Measured:
        rulers = tuple(
            reading.ruler.mm_per_pixel for reading in photo.values() if reading.ruler
        )
        return _measure(
            tuple(_bare(photo[who]) if who in photo else None for who in examiners),
            rulers,
        )

    return list(in_threads(measure, sheet, progress, "Comparing outlines"))


def _pairs(measured: list[_Measured], examiners: list[str]) -> Comparisons:
    return {
        (examiners[a], examiners[b]): np.array(
            [photo.pairs.get((a, b), Likeness()) for photo in measured]
        )
        for a, b in combinations(range(len(examiners)), 2)
    }


def _repeats(
    first: ReadingsByPhoto, retests: Mapping[int, ReadingsByPhoto], examiners: list[str]
) -> Comparisons:
    return {
        (who, f"round {round}"): np.array(
            [_repeat(*both, who) for both in zip(first, again, strict=True)]
        )
        for round, again in retests.items()
        for who in examiners
        if any(who in photo for photo in again)
    }


def _areas(measured: list[_Measured]) -> Array:
    return np.array([photo.areas for photo in measured], float)


def _skills(
    measured: list[_Measured], examiners: list[str], bootstrap: Bootstrap
) -> list[Skill]:
    skill = np.array([photo.skill for photo in measured])
    why = "they outlined no photo by hand that most found carious"
    return [
        Skill(
            examiner=who,
            sensitivity=bootstrap.mean(skill[:, 0, column], why),
            specificity=Specificity(**dict(bootstrap.mean(skill[:, 1, column], why))),
        )
        for column, who in enumerate(examiners)
    ]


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
    no_lesion: str
    """Why a comparison may have no Dice."""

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
            dice=self._mean(dice, self.no_lesion),
            iou=self._mean(iou, self.no_lesion),
            dice_where_both=self._mean(np.where(both, dice, np.nan), NOT_BOTH),
            hausdorff_95=self._mean(hausdorff * self.pixel[:, None], NOT_BOTH),
            lesions_matched=self.bootstrap.share(
                np.nansum(matched, 1), np.nansum(lesions, 1), self.no_lesion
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
        if among.sum() < FEWEST_PHOTOS:
            return Estimate.undefined(TOO_FEW, int(among.sum()))
        why = "it needs lesions of different sizes"
        return self.bootstrap.estimate(
            lambda w: icc(w[:, among], areas[among]), int(among.sum()), why, among
        )

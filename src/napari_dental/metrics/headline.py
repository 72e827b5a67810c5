"""The figures that a result leads with. Photos in open dispute make each a range."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

from napari_dental.caries.detection import Detection
from napari_dental.caries.scoring import Scored
from napari_dental.core.estimate import Bootstrap, Estimate
from napari_dental.core.frozen import Frozen
from napari_dental.study import Photo

Rule = Literal["overlap", "presence"]


@dataclass(frozen=True)
class OpenDispute:
    """A photo that has no reference until the panel decides."""

    photo: Photo
    answer: Detection
    settlements: list[Scored]
    """The answer against each reference that the panel could choose."""


class Range(Frozen):
    """A figure with every open dispute settled against the model, and for it.

    However the disputes are settled, the figure lies between the two.
    """

    worst: Estimate
    best: Estimate


class _Result(NamedTuple):
    carious: bool
    correct: bool


class Headline(Frozen):
    by: Rule
    photos: int
    """The disputed ones included."""
    disputed: int
    accuracy: Range
    sensitivity: Range
    specificity: Range

    @classmethod
    def of(
        cls,
        cases: Sequence[Scored],
        disputes: Sequence[OpenDispute],
        by: Rule,
        seed: int,
    ) -> Self:
        """By overlap, every one of `cases` must have an outline to be scored on."""
        possible = [_results([case], by) for case in cases]
        possible += [_results(dispute.settlements, by) for dispute in disputes]
        units = [case.photo.unit for case in cases]
        units += [dispute.photo.unit for dispute in disputes]
        bootstrap = Bootstrap(units, seed)
        return cls(
            by=by,
            photos=len(possible),
            disputed=len(disputes),
            accuracy=_range(possible, (False, True), bootstrap, "none was scored"),
            sensitivity=_range(possible, (True,), bootstrap, "none is positive"),
            specificity=_range(possible, (False,), bootstrap, "none is negative"),
        )


def _results(settlements: Sequence[Scored], by: Rule) -> set[_Result]:
    """Every way in which one photo could be counted."""
    results = set()
    for case in settlements:
        if by == "overlap" and case.correct is not None:
            results.add(_Result(case.carious, case.correct))
            continue
        results.add(_Result(case.carious, case.correct_by_presence))
        if by == "overlap" and case.carious:
            # The outline is still to be drawn, and may lie anywhere.
            results.add(_Result(carious=True, correct=False))
    return results


def _range(
    possible: Sequence[set[_Result]],
    counted: tuple[bool, ...],
    bootstrap: Bootstrap,
    why: str,
) -> Range:
    """The share that is correct, of the photos whose `carious` is in `counted`."""

    def effect(result: _Result) -> int:
        """Whether the photo raises the share, lowers it, or has no part in it."""
        if result.carious not in counted:
            return 0
        return 1 if result.correct else -1

    def settled(choose: Callable[[list[int]], int]) -> Estimate:
        effects = [choose([effect(each) for each in results]) for results in possible]
        correct = [each > 0 for each in effects]
        among = [each != 0 for each in effects]
        return bootstrap.proportion(correct, among, why)

    return Range(worst=settled(min), best=settled(max))

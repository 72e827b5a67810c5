"""What a photo's readings come to, before any discussion."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from napari_dental.agreement.staple import staple_runs
from napari_dental.core.marking import Marking
from napari_dental.core.outline import Outline, align
from napari_dental.core.scale import Scale
from napari_dental.study.protocol import ConsensusMethod

State = Literal[
    "agreed",
    "awaiting readings",
    "tie",
    "tie on presence",
    "tie on class",
    "no shared outline",
]

REMEMBERED = 4096
"""Photos whose outline work is kept, so that a refresh redoes only those whose readings changed."""


class Consensus(Marking):
    """On the merged scale. A tie on class alone has no grade, but has its lesions, labelled 1."""

    state: State

    @property
    def disputed(self) -> bool:
        return self.state not in ("agreed", "awaiting readings")


def default_quorum(examiners: int) -> int:
    """More than half of them."""
    return examiners // 2 + 1


def vote(classes: Collection[int]) -> tuple[State, int | None]:
    """Presence by more than half of all, then the class by more than half of those who saw something."""
    seen = [each for each in classes if each]
    if 2 * len(seen) == len(classes):
        return "tie on presence", None
    if 2 * len(seen) < len(classes):
        return "agreed", 0
    commonest, most = Counter(seen).most_common(1)[0]
    return ("agreed", commonest) if 2 * most > len(seen) else ("tie on class", None)


def merged(marking: Marking, scale: Scale) -> Marking:
    """A marking on `scale`, put on its merged form."""
    grade = None if marking.grade is None else scale.merging[marking.grade]
    lesions = marking.lesions and marking.lesions.relabel(scale.merging)
    return Marking.model_construct(grade=grade, lesions=lesions, tooth=marking.tooth)


def consensus_of(
    readings: Collection[Marking],
    scale: Scale,
    method: ConsensusMethod = "majority",
    quorum: int = 1,
) -> Consensus:
    """The consensus on the lesions of one photo, from its finished readings, which are on `scale`."""
    if len(readings) < quorum:
        return Consensus(state="awaiting readings")
    state, grade = vote([scale.merging[reading.grade or 0] for reading in readings])
    if state == "tie on presence":
        return Consensus(state=state if scale.kind.has_outlines else "tie")
    lesions = shared_lesions(readings, grade, method, scale)
    if grade != 0 and lesions and not lesions.highest:
        return Consensus(state="no shared outline")
    return Consensus(state=state, grade=grade, lesions=lesions)


def shared_lesions(
    readings: Collection[Marking],
    grade: int | None,
    method: ConsensusMethod,
    merge: Scale | None = None,
) -> Outline | None:
    """The outline of those who saw caries, for a tooth of `grade`; None if only grades were given.

    With `merge`, the readings are on that scale while `grade` and the answer are on its merged form.
    """
    outlines = tuple(
        each.lesions for each in readings if each.lesions and (each.grade or grade == 0)
    )
    if not outlines:
        return None
    return (
        Outline.empty(outlines[0].shape)
        if grade == 0
        else _shared(outlines, grade or 1, method, merge)
    )


@lru_cache(REMEMBERED)
def _shared(
    outlines: tuple[Outline, ...],
    grade: int,
    method: ConsensusMethod,
    merge: Scale | None,
) -> Outline:
    """All of it has the tooth's grade, but for the milder lesions of those who chose that grade."""
    labels, lengths = align(outlines)
    inside = (
        staple_runs(labels > 0, lengths)[0]
        if method == "staple"
        else _at_least_half(labels)
    )
    if merge:
        labels = np.take(list(merge.merging.values()), labels)
    downwards = np.arange(
        grade, 0, -1
    )  # so that a tie, or no vote at all, gives the tooth's grade
    support = (labels[labels.max(axis=1) == grade] == downwards[:, None, None]).sum(
        axis=1
    )
    grades = inside * downwards[support.argmax(axis=0)]
    return Outline.from_runs(
        outlines[0].shape, grades if grade in grades else inside * grade, lengths
    )


def votes(outlines: Sequence[Outline]) -> Outline:
    """Each pixel labelled with how many of the outlines mark it."""
    labels, lengths = align(outlines)
    return Outline.from_runs(
        outlines[0].shape, np.count_nonzero(labels, axis=0), lengths
    )


@lru_cache(REMEMBERED)
def majority(outlines: tuple[Outline, ...]) -> Outline:
    labels, lengths = align(outlines)
    return Outline.from_runs(outlines[0].shape, _at_least_half(labels), lengths)


def _at_least_half(labels: NDArray[np.int64]) -> NDArray[np.bool_]:
    return 2 * np.count_nonzero(labels, axis=0) >= len(labels)

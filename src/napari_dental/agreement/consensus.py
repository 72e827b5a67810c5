"""What a photo's readings come to, before any discussion."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Literal

import numpy as np

from napari_dental.agreement.staple import staple
from napari_dental.marking import Marking
from napari_dental.outline import Outline, align
from napari_dental.scales import Scale
from napari_dental.study.protocol import ConsensusMethod

State = Literal["agreed", "awaiting readings", "tie on presence", "tie on class", "no shared outline"]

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


def bare(reading: Marking) -> Marking:
    """Without all that has no bearing on a comparison, so that it can be the key to a remembered one."""
    return Marking.model_construct(grade=reading.grade, lesions=reading.lesions, tooth=reading.tooth)


def merged(marking: Marking, scale: Scale) -> Marking:
    """A marking on `scale`, put on its merged form."""
    grade = None if marking.grade is None else scale.merging[marking.grade]
    lesions = marking.lesions and marking.lesions.relabel(scale.merging)
    return Marking.model_construct(grade=grade, lesions=lesions, tooth=marking.tooth)


def consensus_of(
    readings: Collection[Marking], scale: Scale, method: ConsensusMethod = "majority", quorum: int = 1
) -> Consensus:
    """The consensus of one photo's finished readings, which are on `scale`."""
    if len(readings) < quorum:
        return Consensus(state="awaiting readings")
    return _consensus(tuple(map(bare, readings)), scale, method)


@lru_cache(REMEMBERED)
def _consensus(readings: tuple[Marking, ...], scale: Scale, method: ConsensusMethod) -> Consensus:
    markings = [merged(reading, scale) for reading in readings]
    state, grade = vote([marking.grade or 0 for marking in markings])
    teeth = [marking.tooth for marking in markings if marking.tooth]
    tooth = majority(teeth) if teeth else None
    if state == "tie on presence":
        return Consensus(state=state, tooth=tooth)
    lesions = shared_lesions(markings, grade, method)
    if grade != 0 and lesions and not lesions.area:
        return Consensus(state="no shared outline", tooth=tooth)
    return Consensus(state=state, grade=grade, lesions=lesions, tooth=tooth)


def shared_lesions(markings: Sequence[Marking], grade: int | None, method: ConsensusMethod) -> Outline | None:
    """The outline of those who saw caries, for a tooth of `grade`; None if only grades were given."""
    drawn = [(each.grade, each.lesions) for each in markings if each.lesions and (each.grade or grade == 0)]
    if not drawn:
        return None
    outlines = [lesions for _, lesions in drawn]
    if grade == 0:
        return Outline.empty(outlines[0].shape)
    region = staple(outlines).outline if method == "staple" else majority(outlines)
    return _graded(region, [lesions for given, lesions in drawn if given == grade], grade or 1)


def _graded(region: Outline, outlines: Sequence[Outline], grade: int) -> Outline:
    """Give a region the tooth's grade, but for the milder lesions of those who chose that grade."""
    labels, lengths = align([region, *outlines])
    downwards = np.arange(grade, 0, -1)  # so that a tie, or no vote at all, gives the tooth's grade
    support = (labels[1:] == downwards[:, None, None]).sum(axis=1)
    grades = labels[0] * downwards[support.argmax(axis=0)]
    return Outline.from_runs(region.shape, grades, lengths) if grade in grades else region.relabel(grade)


def votes(outlines: Sequence[Outline]) -> Outline:
    """Each pixel labelled with how many of the outlines mark it."""
    labels, lengths = align(outlines)
    return Outline.from_runs(outlines[0].shape, np.count_nonzero(labels, axis=0), lengths)


def majority(outlines: Sequence[Outline]) -> Outline:
    """What at least half of the outlines mark."""
    labels, lengths = align(outlines)
    return Outline.from_runs(outlines[0].shape, 2 * np.count_nonzero(labels, axis=0) >= len(labels), lengths)

"""Who has read what."""

from collections import Counter
from dataclasses import dataclass

from napari_dental.progress import Progress, silent
from napari_dental.study.folder import Study
from napari_dental.study.photos import Photo
from napari_dental.study.worklist import FINISHED, Standing, Worklist

COLUMNS: tuple[Standing, ...] = ("done", "draft", "cannot assess", "not read")


@dataclass(frozen=True)
class Overview:
    """It tells how far everybody is, and nothing of their answers."""

    cases: list[Photo]
    set_aside: int
    rounds: dict[int, dict[str, Counter[Standing]]]
    """By round, then by examiner."""

    def rows(self) -> list[tuple[object, ...]]:
        """Examiner, round, and a count for each of `COLUMNS`."""
        return [
            (examiner, round, *(counts[standing] for standing in COLUMNS))
            for round, examiners in self.rounds.items()
            for examiner, counts in examiners.items()
        ]

    @property
    def unfinished(self) -> int:
        """How many readings of round 1 the examiners so far have still to give."""
        return sum(
            n
            for counts in self.rounds.get(1, {}).values()
            for how, n in counts.items()
            if how not in FINISHED
        )

    def problems(self) -> list[str]:
        return [
            f"{examiner}, round {round}: {counts[trouble]} {words}, to settle from their photo list."
            for round, examiners in self.rounds.items()
            for examiner, counts in examiners.items()
            for trouble, words in _TROUBLES.items()
            if counts[trouble]
        ]


_TROUBLES: dict[Standing, str] = {
    "conflict": "in conflict with another copy",
    "damaged": "damaged",
}


def overview(study: Study, progress: Progress = silent) -> Overview:
    cases, examiners = study.cases(), study.readings.examiners()
    progress("Loading readings", 0, 0)
    rounds = {
        round: {
            who: Counter(Worklist(study, who, round).standings(progress).values())
            for who in examiners
        }
        for round in (*([1] if cases else []), *study.rounds())
    }
    return Overview(cases, len(study.photos.ids()) - len(cases), rounds)

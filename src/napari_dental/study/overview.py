"""Who has read what."""

from collections import Counter
from dataclasses import dataclass, field

from napari_dental.progress import Progress, silent
from napari_dental.study.damage import (
    photo_record_problems,
    picture_problems,
    tag_problems,
)
from napari_dental.study.decisions import DecisionLog, describe_doubt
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
    damage: list[str] = field(default_factory=list)
    """Sentences on damaged or conflicting photos, decisions and tags."""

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
        ] + self.damage


_TROUBLES: dict[Standing, str] = {
    "conflict": "in conflict with another copy",
    "damaged": "damaged",
}


def overview(study: Study, progress: Progress = silent) -> Overview:
    cases, examiners = study.cases(), study.readings.examiners()
    progress("Loading readings", 0, 0)
    photos = {photo.id for photo in study.photos.all()}
    numbers = [1] if cases else []
    for number, plan in study.rounds().items():
        if photos.intersection(plan.photos):
            numbers.append(number)
    rounds = {
        round: {
            who: Counter(Worklist(study, who, round).standings(progress).values())
            for who in examiners
        }
        for round in numbers
    }
    minutes = DecisionLog(study)
    doubts = [(photo, minutes.doubt(photo.id)) for photo in cases]
    damage = [
        *photo_record_problems(study),
        *picture_problems(study),
        *(describe_doubt(doubt, photo.name) for photo, doubt in doubts if doubt),
        *tag_problems(study),
    ]
    return Overview(cases, len(photos) - len(cases), rounds, damage)

"""The photos that one examiner has to read in one round, in that examiner's own order."""

import hashlib
from typing import Literal

from napari_dental.errors import UserError
from napari_dental.progress import Progress, silent
from napari_dental.study.examiners import name_key
from napari_dental.study.files import Damaged
from napari_dental.study.folder import Study
from napari_dental.study.photos import Photo
from napari_dental.study.readings import Status

Standing = Status | Literal["not read", "conflict", "damaged"]
FINISHED = ("done", "cannot assess")


def shuffled(photos: list[Photo], *seed: object) -> list[Photo]:
    """A seeded order in which adding photos never reorders the others."""
    return sorted(
        photos, key=lambda photo: hashlib.sha256(f"{seed}{photo.id}".encode()).digest()
    )


class Worklist:
    def __init__(self, study: Study, name: str, round: int = 1) -> None:
        self.study, self.round = study, round
        self.examiner = study.readings.examiner(name)
        self.plan = study.rounds().get(round)
        """None in the first round."""
        if self.plan:
            planned = set(self.plan.photos)
            photos = [photo for photo in study.photos.all() if photo.id in planned]
        else:
            photos = study.cases()
        self.photos = shuffled(
            photos,
            study.protocol.seed,
            name_key(self.examiner),
            round,
        )
        if not self.photos or (round != 1 and not self.plan):
            raise UserError(
                f"Round {round} of {study.folder.name} has no photos; add some under Study."
            )

    def standings(self, progress: Progress = silent) -> dict[str, Standing]:
        """How each photo stands, by id."""
        standings: dict[str, Standing] = {photo.id: "not read" for photo in self.photos}
        readings = self.study.readings.of(self.examiner, self.round, progress)
        for id in standings.keys() & readings.keys():
            reading = readings[id]
            standings[id] = (
                "damaged" if isinstance(reading, Damaged) else reading.status
            )
        conflicts = standings.keys() & self.study.readings.conflicts(
            self.examiner, self.round
        )
        return standings | dict.fromkeys(conflicts, "conflict")

    def resume(self) -> int:
        """The position at which the examiner stopped. It opens one file, however large the study."""
        ids, last = (
            [photo.id for photo in self.photos],
            self.study.readings.last_saved(self.examiner, self.round),
        )
        start = ids.index(last) if last in ids else 0
        if self._standing(ids[start]) not in FINISHED:
            return start
        opened = set(self.study.readings.photos_opened(self.examiner, self.round))
        onward = [*range(start, len(ids)), *range(start)]
        return next(
            (position for position in onward if ids[position] not in opened), start
        )

    def _standing(self, photo: str) -> Standing:
        try:
            reading = self.study.readings.get(self.examiner, photo, self.round)
        except Damaged:
            return "damaged"
        return reading.status if reading else "not read"

"""Choosing the photos of a re-test or a calibration round."""

from collections import defaultdict
from statistics import median_high

from napari_dental.errors import UserError
from napari_dental.study.folder import Study
from napari_dental.study.photos import Photo
from napari_dental.study.rounds import Round
from napari_dental.study.worklist import shuffled


def plan_retest(study: Study, share: float = 0.1) -> int:
    """Add a round with a `share` of the photos read so far, and return its number."""
    answers = study.readings.answers()
    graded = {
        photo.id: median_high(reading.grade or 0 for reading in done.values())
        for photo in study.cases()
        if (done := answers.done(photo.id))
    }
    if not graded:
        raise UserError(
            "Nobody has finished a reading yet, so there is nothing to re-test."
        )
    return study.add_round(
        Round(
            kind="re-test",
            photos=_stratified(study, graded, round(share * len(graded))),
        )
    )


def plan_calibration(study: Study, benchmark: str, photos: int = 20) -> int:
    """Add a round of `photos` that the `benchmark` examiner has read, and return its number.

    Those photos leave the study proper.
    """
    benchmark, answers = study.readings.examiner(benchmark), study.readings.answers()
    graded = {
        photo.id: reading.grade or 0
        for photo in study.cases()
        if (reading := answers.done(photo.id).get(benchmark))
    }
    if len(graded) < photos:
        raise UserError(
            f"{benchmark} has finished {len(graded)} photos; choose no more than that."
        )
    return study.add_round(
        Round(
            kind="calibration",
            photos=_stratified(study, graded, photos),
            benchmark=benchmark,
        )
    )


def _stratified(study: Study, graded: dict[str, int], size: int) -> tuple[str, ...]:
    """A seeded sample in which each merged class has its share, and one photo at least if it fits."""
    cases = [photo for photo in study.cases() if photo.id in graded]
    classes: dict[int, list[Photo]] = defaultdict(list)
    for photo in shuffled(cases, study.protocol.seed, "round", len(study.rounds())):
        classes[study.scale.merging[graded[photo.id]]].append(photo)
    depth = {
        photo.id: rank / len(members)
        for members in classes.values()
        for rank, photo in enumerate(members)
    }
    return tuple(sorted(sorted(depth, key=depth.__getitem__)[: max(size, 1)]))

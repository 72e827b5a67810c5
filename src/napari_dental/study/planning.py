"""Planning a re-test or a calibration round, and what adding or withdrawing it does."""

from collections import defaultdict
from statistics import median_high

from napari_dental.core.wording import count
from napari_dental.errors import UserError
from napari_dental.study.changes import Change
from napari_dental.study.folder import Study
from napari_dental.study.photos import Photo
from napari_dental.study.rounds import Round
from napari_dental.study.worklist import shuffled


def plan_retest(study: Study, share: float = 0.1) -> int:
    """Add a round with a `share` of the photos read so far, and return its number."""
    return study.add_round(choose_retest(study, share))


def plan_calibration(study: Study, benchmark: str, photos: int = 20) -> int:
    """Add a round of `photos` that the `benchmark` has read, and return its number.

    Those photos leave the study proper.
    """
    return study.add_round(choose_calibration(study, benchmark, photos))


def choose_retest(study: Study, share: float) -> Round:
    """The round that `plan_retest` would add."""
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
    photos = _stratified(study, graded, round(share * len(graded)))
    return Round(kind="re-test", photos=photos)


def choose_calibration(study: Study, benchmark: str, photos: int) -> Round:
    """The round that `plan_calibration` would add."""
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
    chosen = _stratified(study, graded, photos)
    return Round(kind="calibration", photos=chosen, benchmark=benchmark)


def withdraw_round(study: Study, number: int) -> None:
    """Stop a round from counting. Its readings are kept, and it can be restored."""
    if not study.round_files.get(number).withdrawn:
        study.carry_out(Change(round_withdrawn=number))


def restore_round(study: Study, number: int) -> None:
    if study.round_files.get(number).withdrawn:
        study.carry_out(Change(round_added=number))


def effect_of_adding(study: Study, plan: Round) -> str:
    """What a round that does not count yet will do to the study, in sentences."""
    if plan.kind == "re-test":
        return (
            f"Each examiner gets {count(len(plan.photos), 'photo')} to read again. "
            "The results then show how well each agrees with their own first answers."
        )
    cases = {photo.id for photo in study.cases()}
    leaving = cases.intersection(plan.photos)
    read_by_others = {
        photo
        for examiner in study.readings.examiners()
        if examiner != plan.benchmark
        for photo in study.readings.photos_opened(examiner)
    }
    effect = (
        f"Calibration takes {len(leaving)} of the study's {count(len(cases), 'photo')} "
        f"out of every result, which leaves {len(cases - leaving)}."
    )
    already_read = len(leaving & read_by_others)
    if already_read:
        effect += f" Other examiners have already read {already_read} of those."
    return effect


def effect_of_withdrawing(study: Study, number: int) -> str:
    stored = study.round_files.get(number)
    if stored.withdrawn:
        raise UserError(f"Round {number} is withdrawn already.")
    readings = sum(
        len(study.readings.photos_opened(examiner, number))
        for examiner in study.readings.examiners()
    )
    sentences = [f"Round {number} ({stored.describe()}) no longer counts."]
    if stored.calibration_photos:
        sentences.append("The calibration's photos return to the study's results.")
    kept = count(readings, "reading")
    sentences.append(f"It keeps its {kept}, and can be restored.")
    return " ".join(sentences)


def effect_of_restoring(study: Study, number: int) -> str:
    stored = study.round_files.get(number)
    if not stored.withdrawn:
        raise UserError(f"Round {number} is not withdrawn.")
    if not stored.plan:
        return f"Round {number} ({stored.describe()}) is back, but still cannot count."
    effect = effect_of_adding(study, stored.plan)
    return f"Round {number} counts again, with its readings. {effect}"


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

"""Everything that is said about a study's agreement, before any discussion."""

from collections.abc import Mapping, Sequence

import numpy as np

from napari_dental.agreement.cases import Cases, load_cases
from napari_dental.agreement.chance_corrected import FEWEST_PHOTOS
from napari_dental.agreement.coefficients import MISSING, Array
from napari_dental.agreement.grades import (
    GradeAgreement,
    Ratings,
    against_others,
    grade_agreement,
)
from napari_dental.agreement.outlines import (
    OutlineAgreement,
    OutlineComparisons,
    ReadingsByPhoto,
    outline_agreement,
)
from napari_dental.agreement.result import Agreement
from napari_dental.core.estimate import Bootstrap
from napari_dental.core.wording import count, listing
from napari_dental.progress import Progress, silent
from napari_dental.study import Reading, Study

# Landis and Koch's words, each with the kappa up to which it holds.
STRENGTHS = {
    0.2: "slight",
    0.4: "fair",
    0.6: "moderate",
    0.8: "substantial",
    1.0: "almost perfect",
}


def analyse(study: Study, progress: Progress = silent) -> Agreement:
    return analyse_cases(load_cases(study, progress), progress)


def analyse_cases(cases: Cases, progress: Progress = silent) -> Agreement:
    study = cases.study
    notes = list(cases.problems)
    real = [
        case
        for case in cases.all
        if study.kind.has_outlines or not case.photo.generated
    ]
    if generated := len(cases.all) - len(real):
        notes.append(
            f"Left out {count(generated, 'generated photo')}, as such are for training only."
        )
    read = [case for case in real if case.readings or case.blind]
    latest: dict[int, ReadingsByPhoto] = {1: [case.readings for case in read]}
    blind: dict[int, ReadingsByPhoto] = {1: [case.blind for case in read]}
    for number, round in study.rounds().items():
        if round.kind == "re-test":
            answers = study.readings.answers(number, progress)
            # A file on any other photo is a stray from another round.
            asked = set(round.photos)
            ids = [case.photo.id for case in read]
            latest[number] = [answers.done(id) if id in asked else {} for id in ids]
            blind[number] = [answers.blind(id) if id in asked else {} for id in ids]
            notes += answers.problems

    counted = _all_readings(blind)
    unblinded = sum(not reading.blind for reading in _all_readings(latest))
    if unblinded:
        notes.append(
            f"Left out {count(unblinded, 'reading')} made after seeing somebody else's answer."
        )
    edited = sum(bool(reading.blind_answer) for reading in _all_readings(latest))
    if edited:
        notes.append(
            f"For {count(edited, 'reading')} changed after seeing somebody else's "
            "answer, the earlier answer counts."
        )
    unknown = sum(reading.blindness == "unknown" for reading in counted)
    if unknown:
        notes.append(
            f"The figures include {count(unknown, 'reading')} made outside the "
            "plugin, whose blindness is not known."
        )
    if aside := len(study.set_aside()):
        notes.append(
            f"Left out {count(aside, 'photo')} used for calibration or split into teeth."
        )
    first = blind.pop(1)
    examiners = [who for who in cases.examiners if any(who in photo for photo in first)]
    if absent := [who for who in cases.examiners if who not in examiners]:
        notes.append(f"No reading by {listing(absent)} counts.")
    notes += _unpaired(sum(len(photo) > 1 for photo in first), len(real))
    notes += _unlinked(sum(not case.photo.patient for case in read), len(read))

    bootstrap = Bootstrap([case.photo.unit for case in read], study.protocol.seed)
    outlines = outline_agreement(first, blind, bootstrap, progress)
    if outlines and (bare := sum(not reading.lesions for reading in counted)):
        notes.append(
            f"The figures on outlines leave out {count(bare, 'reading')} with a grade alone."
        )
    if outlines and outlines.clicked:
        notes.append(_clicked_note(outlines, outlines.clicked))
    retests = {number: _grades(sheet, examiners) for number, sheet in blind.items()}
    ratings = Ratings(study.scale, examiners, _grades(first, examiners), retests)
    return _assemble(ratings, bootstrap, notes, outlines, unblinded).with_changes(
        synthetic=study.protocol.synthetic,
        readings_of_unknown_blindness=unknown,
        edited_readings=edited,
    )


def analyse_ratings(
    ratings: Ratings, photos: Sequence[str], patients: Sequence[str | None]
) -> Agreement:
    """From grades alone, as a spreadsheet holds them."""
    units = [
        f"patient {who}" if who else f"photo {name}"
        for name, who in zip(photos, patients, strict=True)
    ]
    notes = _unpaired(
        int(((ratings.grades != MISSING).sum(axis=1) > 1).sum()), len(units)
    )
    notes += _unlinked(sum(not patient for patient in patients), len(units))
    return _assemble(ratings, Bootstrap(units, seed=0), notes)


def _assemble(
    ratings: Ratings,
    bootstrap: Bootstrap,
    notes: list[str],
    outlines: OutlineAgreement | None = None,
    unblinded: int = 0,
) -> Agreement:
    own = grade_agreement(ratings, bootstrap)
    merges = ratings.scale.merged != ratings.scale
    return Agreement(
        headline=_headline(ratings, own),
        notes=notes,
        examiners=ratings.examiners,
        unblinded_readings=unblinded,
        own=own,
        merged=grade_agreement(ratings.merged(), bootstrap) if merges else None,
        against_others=against_others(ratings, bootstrap) if own.fleiss_kappa.n else [],
        outlines=outlines,
    )


def _all_readings(rounds: Mapping[int, ReadingsByPhoto]) -> list[Reading]:
    return [
        reading
        for sheet in rounds.values()
        for photo in sheet
        for reading in photo.values()
    ]


def _clicked_note(hand_drawn: OutlineAgreement, clicked: OutlineComparisons) -> str:
    return (
        "Clicked outlines agree more closely than hands do, so they are kept apart. "
        f"Dice between hand-drawn outlines: {hand_drawn.overall.dice}. "
        f"With a clicked outline: {clicked.overall.dice}."
    )


def _grades(sheet: ReadingsByPhoto, examiners: list[str]) -> Array:
    grades = [
        [photo[who].grade if who in photo else MISSING for who in examiners]
        for photo in sheet
    ]
    return np.array(grades, int).reshape(len(sheet), len(examiners))


def _unpaired(paired: int, photos: int) -> list[str]:
    said = f"Fewer than two readings count on {photos - paired:,} of {count(photos, 'photo')}."
    return [said] if 0 < paired < photos else []


def _unlinked(unlinked: int, photos: int) -> list[str]:
    which = (
        "each photo" if unlinked == photos else f"each of {count(unlinked, 'photo')}"
    )
    return (
        [f"With no patient given, {which} counts as a patient of its own."]
        if unlinked
        else []
    )


def _headline(ratings: Ratings, grades: GradeAgreement) -> str:
    kappa, examiners = grades.fleiss_kappa, len(ratings.examiners)
    if examiners < 2:
        who = f"Only {ratings.examiners[0]} has" if examiners else "Nobody has"
        return (
            f"{who} finished a reading that counts, and agreement needs two examiners."
        )
    if not kappa.n:
        return "No photo has been read by two examiners, so there is no agreement to measure yet."
    photos = count(kappa.n, "photo")
    if kappa.n < FEWEST_PHOTOS:
        return (
            f"Two examiners or more have read {photos}, which is too few for kappa: "
            f"it needs {FEWEST_PHOTOS}."
        )
    if kappa.value is None:
        return f"All readings of {photos} give the same grade, so kappa cannot tell agreement from chance."
    shown, grade = (
        round(kappa.value, 2),
        "ICDAS code" if ratings.scale.name == "icdas" else "grade",
    )
    strength = next(word for most, word in STRENGTHS.items() if shown <= most)
    return (
        f"The {examiners} examiners' agreement on {photos} is "
        f"{strength if shown > 0 else 'no better than chance'}: Fleiss' kappa is {kappa}, "
        f"and any two give the same {grade} {grades.percent_agreement.value:.0%} of the time."
    )

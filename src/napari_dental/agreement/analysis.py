"""Measuring agreement: every figure, with the notes that must go with them."""

from collections.abc import Sequence

import numpy as np

from napari_dental.agreement.cases import Cases, load_cases
from napari_dental.agreement.coefficients import MISSING
from napari_dental.agreement.counted_readings import counted_readings
from napari_dental.agreement.grades import Ratings, against_others, grade_agreement
from napari_dental.agreement.headline import agreement_headline
from napari_dental.agreement.outlines import OutlineAgreement, outline_agreement
from napari_dental.agreement.result import Agreement
from napari_dental.core.estimate import Bootstrap
from napari_dental.core.wording import count
from napari_dental.progress import Progress, silent
from napari_dental.study import Reading, Study

SEED_WITHOUT_A_STUDY = 0


def analyse(study: Study, progress: Progress = silent) -> Agreement:
    """How far a study's examiners agree, on grades and on outlines.

    Only blind answers count, and the panel's decisions never do.
    """
    return analyse_cases(load_cases(study, progress), progress)


def analyse_cases(cases: Cases, progress: Progress = silent) -> Agreement:
    """The same as `analyse`, for a study whose cases are already loaded."""
    protocol = cases.study.protocol
    counted = counted_readings(cases, progress)
    ratings = counted.ratings()
    bootstrap = Bootstrap([photo.unit for photo in counted.photos], protocol.seed)
    outlines = outline_agreement(
        counted.first_round, counted.retests, bootstrap, progress
    )

    notes = counted.notes()
    eligible_photos = len(cases.all) - counted.generated_photos
    notes += _note_on_unshared_photos(ratings, eligible_photos)
    notes += _note_on_missing_patients([photo.patient for photo in counted.photos])
    if outlines:
        notes += _notes_on_outlines(outlines, counted.readings)

    return _on_grades(ratings, bootstrap, notes).with_changes(
        outlines=outlines,
        synthetic=protocol.synthetic,
        unblinded_readings=counted.unblinded,
        readings_of_unknown_blindness=counted.of_unknown_blindness,
        edited_readings=counted.edited,
    )


def analyse_ratings(
    ratings: Ratings, photos: Sequence[str], patients: Sequence[str | None]
) -> Agreement:
    """Agreement on grades alone, given the photo and the patient of each row."""
    units = []
    for photo, patient in zip(photos, patients, strict=True):
        units.append(f"patient {patient}" if patient else f"photo {photo}")
    notes = _note_on_unshared_photos(ratings, len(photos))
    notes += _note_on_missing_patients(patients)
    return _on_grades(ratings, Bootstrap(units, SEED_WITHOUT_A_STUDY), notes)


def _on_grades(ratings: Ratings, bootstrap: Bootstrap, notes: list[str]) -> Agreement:
    own = grade_agreement(ratings, bootstrap)
    merged = None
    if ratings.scale.merged != ratings.scale:
        merged = grade_agreement(ratings.merged(), bootstrap)
    has_shared_photos = own.fleiss_kappa.n > 0
    return Agreement(
        headline=agreement_headline(ratings, own),
        notes=notes,
        examiners=ratings.examiners,
        unblinded_readings=0,
        own=own,
        merged=merged,
        against_others=against_others(ratings, bootstrap) if has_shared_photos else [],
        outlines=None,
    )


def _note_on_unshared_photos(ratings: Ratings, photos: int) -> list[str]:
    readings_by_photo = np.count_nonzero(ratings.grades != MISSING, axis=1)
    shared = np.count_nonzero(readings_by_photo > 1)
    # Where no photo is shared, the headline says so.
    if shared in (0, photos):
        return []
    unshared = f"{photos - shared:,} of {count(photos, 'photo')}"
    return [f"Fewer than two readings count on {unshared}."]


def _note_on_missing_patients(patients: Sequence[str | None]) -> list[str]:
    missing = sum(not patient for patient in patients)
    if missing == 0:
        return []
    if missing == len(patients):
        which = "each photo"
    else:
        which = f"each of {count(missing, 'photo')}"
    return [f"With no patient given, {which} counts as a patient of its own."]


def _notes_on_outlines(
    outlines: OutlineAgreement, readings: Sequence[Reading]
) -> list[str]:
    notes = []
    without_outline = sum(reading.lesions is None for reading in readings)
    if without_outline:
        notes.append(
            f"The figures on outlines leave out {count(without_outline, 'reading')} "
            "with a grade alone."
        )
    if outlines.clicked:
        notes.append(
            "Clicked outlines agree more closely than others, so they are kept apart. "
            f"Dice between unclicked outlines: {outlines.overall.dice}. "
            f"With a clicked outline: {outlines.clicked.overall.dice}."
        )
    return notes

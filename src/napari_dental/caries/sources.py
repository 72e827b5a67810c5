"""Anybody's markings on a study's photos, asked for by name."""

from collections.abc import Mapping
from dataclasses import dataclass

from napari_dental.agreement.reference import references
from napari_dental.caries.batch import TRAINED_ON, detect_study
from napari_dental.core.marking import Marking
from napari_dental.core.scale import Scale
from napari_dental.core.wording import listing
from napari_dental.errors import UserError
from napari_dental.progress import Progress, silent
from napari_dental.study import Study
from napari_dental.study.examiners import name_key

SHARED = ("detector", "reference", "consensus")


@dataclass(frozen=True)
class Markings:
    of: str
    """An examiner as the study spells them, or one of `SHARED`."""
    scale: Scale
    by_photo: Mapping[str, Marking]
    left_out: dict[str, str]
    """Why each of the study's other photos has none, in a few words."""
    problems: list[str]
    """A sentence for each file that could not be read."""


def sources(study: Study) -> list[str]:
    return [*SHARED, *study.readings.examiners()]


def markings_of(study: Study, of: str, progress: Progress = silent) -> Markings:
    """An examiner's finished readings of round 1, or the answers of one of `SHARED`."""
    known = sources(study)
    if not (
        name := next((name for name in known if name_key(name) == name_key(of)), None)
    ):
        raise UserError(
            f"{study.folder} has no examiner called '{of}'; choose from {listing(known, 20)}."
        )
    if name == "detector":
        found = detect_study(study, progress=progress)
        left_out = study.set_aside() | dict.fromkeys(found.unreadable, "unreadable")
        left_out |= dict.fromkeys(found.trained_on, TRAINED_ON)
        return Markings(
            name,
            study.scale.merged,
            found.by_photo,
            left_out,
            list(found.unreadable.values()),
        )
    if name in SHARED:
        agreed = references(study, progress, panel=name == "reference")
        return Markings(
            name, study.scale.merged, agreed.by_photo, agreed.left_out, agreed.problems
        )
    answers, by_photo, left_out = (
        study.readings.answers(1, progress),
        {},
        study.set_aside(),
    )
    for photo in study.cases():
        reading = answers.by_photo.get(photo.id, {}).get(name)
        if reading and reading.status == "done":
            by_photo[photo.id] = reading
        else:
            status = reading.status if reading else ""
            left_out[photo.id] = {
                "draft": "unfinished",
                "cannot assess": "not assessable",
            }.get(status, "not read")
    return Markings(name, study.scale, by_photo, left_out, answers.problems)

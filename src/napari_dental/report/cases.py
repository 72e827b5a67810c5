"""One scored photo of either kind, in words and as a small picture."""

from collections.abc import Mapping

from napari_dental.caries.cutout import Cutout
from napari_dental.caries.differences import (
    describe_detection,
    tooth_thumbnail,
)
from napari_dental.core.outline import Outline
from napari_dental.imaging import Pixels
from napari_dental.report.evaluation import StudyCase
from napari_dental.smile.classifier import NO_TEETH
from napari_dental.smile.evaluation import ScoredSmile
from napari_dental.study import Reading, Study


def caption(study: Study, case: StudyCase) -> str:
    """Two sentences: the reference, and the model's answer."""
    grade = case.reference.grade
    class_names = study.scale.merged.names
    reference = "caries, class tied" if grade is None else class_names[grade]
    if not isinstance(case, ScoredSmile):
        answer = describe_detection(case)
    elif case.answered:
        answer = f"CNN: {case.answer.label}, probability of gummy {case.score:.2f}."
    else:
        answer = f"The CNN found {NO_TEETH}."
    return f"Reference: {reference}. {answer}"


def describe_readings(study: Study, by_examiner: Mapping[str, Reading]) -> str:
    """The examiners' answers on one photo, as "Ana: sound; Ben: caries (a note)"."""
    return "; ".join(
        f"{examiner}: {_describe_reading(study, reading)}"
        for examiner, reading in by_examiner.items()
    )


def _describe_reading(study: Study, reading: Reading) -> str:
    if reading.status == "done":
        answer = study.scale.names[reading.grade or 0]
    else:
        answer = reading.status
    remarks = [remark for remark in (reading.gum_display, reading.note) if remark]
    if remarks:
        return f"{answer} ({', '.join(remarks)})"
    return answer


def thumbnail(study: Study, case: StudyCase, side: int) -> Pixels:
    """A square of `side` pixels: a whole smile, or a tooth with its lesions tinted."""
    if isinstance(case, ScoredSmile):
        path = study.photos.path(case.photo)
        # With nothing outlined, the cutout is of the whole photo.
        return Cutout.of(path, [Outline.empty(case.photo.shape)], side).pixels
    return tooth_thumbnail(study, case, side)

"""One scored photo of either kind, in words."""

from collections.abc import Mapping

from napari_dental.caries.differences import describe_detection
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
        answer = f"The model said: {case.answer}"
    else:
        answer = f"The model found {NO_TEETH}."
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

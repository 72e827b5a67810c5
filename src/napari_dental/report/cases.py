"""One scored photo, in words."""

from collections import defaultdict
from collections.abc import Mapping

from napari_dental.metrics.scored_case import ScoredCase
from napari_dental.study import Reading, Study


def caption(study: Study, case: ScoredCase, model: str = "") -> str:
    """Two sentences: the reference, and the answer of the model with that heading."""
    answer = case.answer.in_words(study.scale)
    if case.probability is not None:
        # A few hundred photos cannot calibrate anything finer than a per cent.
        shown = min(max(case.probability, 0.01), 0.99)
        answer += f", with a probability of {shown:.0%} for {study.scale.condition}"
    if case.called_positive and case.overlap is not None:
        answer += f", overlap {case.overlap:.0%}"
    return f"Reference: {_reference(study, case)}. {model or 'Answer'}: {answer}."


def _reference(study: Study, case: ScoredCase) -> str:
    scale = study.scale
    reference = case.reference
    if reference.grade is None:
        return f"{scale.condition}, with no agreement on how severe"
    words = scale.grouped().label(reference.grade)
    if scale.groupings and reference.full_grade is not None:
        words += f" ({scale.label(reference.full_grade)})"
    return words


def describe_readings(
    study: Study, by_examiner: Mapping[str, Reading], *, with_names: bool = True
) -> str:
    """The examiners' answers on one photo, as "2 said mild: Ana, Ben.".

    Each answer has a line, and the commonest comes first.
    """
    given_by = defaultdict(list)
    for examiner, reading in by_examiner.items():
        given_by[_describe_reading(study, reading)].append(examiner)
    answers = sorted(given_by, key=lambda answer: -len(given_by[answer]))
    lines = []
    for answer in answers:
        examiners = given_by[answer]
        names = f": {', '.join(examiners)}" if with_names else ""
        lines.append(f"{len(examiners)} said {answer}{names}.")
    return "\n".join(lines)


def _describe_reading(study: Study, reading: Reading) -> str:
    if reading.status == "done":
        answer = study.scale.label(reading.grade or 0)
    else:
        answer = reading.status
    remarks = [remark for remark in (reading.gum_display, reading.note) if remark]
    if remarks:
        return f"{answer} ({', '.join(remarks)})"
    return answer

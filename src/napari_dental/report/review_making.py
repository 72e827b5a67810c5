"""Turning an evaluation into what the Review step shows."""

from collections.abc import Collection, Mapping

from pydantic_core import to_jsonable_python

from napari_dental.caries.differences import differences
from napari_dental.core.wording import count
from napari_dental.metrics.evaluation import ModelEvaluation
from napari_dental.metrics.outcomes import Outcome
from napari_dental.metrics.predictions import Predictions
from napari_dental.metrics.scored_case import ScoredCase
from napari_dental.progress import Progress, track
from napari_dental.report.cases import caption, describe_readings
from napari_dental.report.review import (
    CellPosition,
    Review,
    ReviewCase,
    ReviewCell,
    ReviewMatrix,
)
from napari_dental.report.summaries import poorly_outlined_sentence
from napari_dental.study import Reading

ROWS = "A row is the reference: the answer that the examiners or the panel settled on."
VERDICTS = {
    (0, Outcome.FOUND.value): "false alarm",
    (1, Outcome.NOTHING.value): "missed",
    (0, "Counted positive"): "false alarm",
    (1, "Counted negative"): "not found in place",
}
"""By a cell's row and column, where there is a plainer word than its heading."""


def make_review(
    evaluation: ModelEvaluation, matrices: Mapping[str, Predictions], progress: Progress
) -> Review:
    """`matrices` is by title, and may hold trained classifiers' too."""
    study = evaluation.study
    first_round = study.readings.answers(1, progress).by_photo
    cases = {}
    for case in track(evaluation.cases, progress, "Comparing the answers"):
        readings = first_round.get(case.photo.id, {})
        cases[case.photo.id] = _review_case(evaluation, case, readings)
    return Review(
        left_out=_left_out(evaluation),
        matrices={
            title: _review_matrix(title, matrices[title], evaluation)
            for title in _in_order(matrices, evaluation)
        },
        cases=cases,
        model_identity=to_jsonable_python(evaluation.model.identity),
        model_title=evaluation.model.title,
        has_outlines=evaluation.has_outlines,
    )


def _in_order(titles: Collection[str], evaluation: ModelEvaluation) -> list[str]:
    """Where examiners give nothing but a grade, the mistakes are wrong grades."""
    if evaluation.study.scale.has_outlines:
        return list(titles)
    by_grade = evaluation.matrix_title("grade")
    return sorted(titles, key=lambda title: title != by_grade)


def _left_out(evaluation: ModelEvaluation) -> str:
    sentences = [evaluation.undisputed_omissions]
    if evaluation.disputes:
        photos = count(len(evaluation.disputes), "photo")
        sentences.append(f"Waiting for the panel, as the examiners disagree: {photos}.")
    return " ".join(filter(None, sentences))


def _review_case(
    evaluation: ModelEvaluation, case: ScoredCase, readings: Mapping[str, Reading]
) -> ReviewCase:
    study = evaluation.study
    in_words = ReviewCase(
        caption=caption(study, case, evaluation.model.heading),
        readings=describe_readings(study, readings),
        tally=describe_readings(study, readings, with_names=False),
    )
    if not evaluation.has_outlines:
        return in_words
    tooth = case.outlined_tooth
    return in_words.with_changes(
        tooth=tooth.box if tooth else None, difference_runs=differences(case).runs
    )


def _explanation(title: str, evaluation: ModelEvaluation) -> str:
    if not evaluation.has_outlines:
        return ROWS
    finding = evaluation.study.scale.finding
    cut_off = f"{100 * evaluation.protocol.overlap_above:g}%"
    overlaps = f"overlaps the reference's by more than {cut_off}"
    poorly_outlined = poorly_outlined_sentence(evaluation)
    if poorly_outlined:
        poorly_outlined = f"The mistakes are counted by overlap. {poorly_outlined}"
    particulars = {
        evaluation.outcomes_title: (
            f"An outline is poor unless it {overlaps}. {poorly_outlined}"
        ),
        evaluation.matrix_title("overlap"): (
            f"A tooth with {evaluation.study.scale.condition} is counted positive only "
            f"if the model's outline {overlaps}. {poorly_outlined}"
        ),
        evaluation.matrix_title("presence"): (
            f"Any {finding} on a tooth counts, wherever it was outlined."
        ),
    }
    return f"{ROWS} {particulars.get(title, '')}".strip()


def _review_matrix(
    title: str, predictions: Predictions, evaluation: ModelEvaluation
) -> ReviewMatrix:
    columns = range(len(predictions.columns))
    rows = [
        [_review_cell(predictions, truth, predicted) for predicted in columns]
        for truth in range(len(predictions.classes))
    ]
    ungraded = ""
    missing = len(evaluation.cases) - len(predictions.photos)
    if missing and title in evaluation.grade_matrices:
        ungraded = f"Not here, as no grade is agreed: {count(missing, 'photo')}."
    return ReviewMatrix(
        model=_model_and_rule(title, evaluation),
        explanation=" ".join(filter(None, [_explanation(title, evaluation), ungraded])),
        headings=predictions.short_columns,
        rows=rows,
    )


def _model_and_rule(title: str, evaluation: ModelEvaluation) -> str:
    """Such as "By overlap, the detector"."""
    model = evaluation.model
    if title not in evaluation.matrices:
        return "This classifier"
    if title == evaluation.outcomes_title:
        return f"By overlap, {model.title}"
    rule = title.removeprefix(evaluation.matrix_title(""))
    return model.heading if rule == title else f"By {rule}, {model.title}"


def _review_cell(predictions: Predictions, truth: int, predicted: int) -> ReviewCell:
    return ReviewCell(
        position=CellPosition(truth, predicted),
        reference=predictions.classes[truth],
        answer=predictions.columns[predicted],
        is_right=predictions.is_right(truth, predicted),
        verdict=_verdict(predictions, truth, predicted),
        photos=predictions.cell(truth, predicted),
    )


def _verdict(predictions: Predictions, truth: int, predicted: int) -> str:
    heading = predictions.columns[predicted]
    is_by_presence = type(predictions) is Predictions and len(predictions.classes) == 2
    if is_by_presence and predicted == 1 - truth:
        return "missed" if truth else "false alarm"
    return VERDICTS.get((truth, heading), heading[0].lower() + heading[1:])

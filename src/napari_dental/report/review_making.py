"""Turning an evaluation into what the Review step shows."""

from collections.abc import Mapping

from pydantic_core import to_jsonable_python

from napari_dental.caries.differences import differences
from napari_dental.caries.evaluation import (
    BY_OVERLAP_TITLE,
    BY_PRESENCE_TITLE,
    OUTCOMES_TITLE,
)
from napari_dental.caries.outcomes import Outcome
from napari_dental.caries.scoring import ScoredTooth
from napari_dental.metrics.predictions import Predictions
from napari_dental.progress import Progress, track
from napari_dental.report.cases import caption, describe_readings
from napari_dental.report.evaluation import StudyCase, StudyEvaluation
from napari_dental.report.review import (
    CellPosition,
    Review,
    ReviewCase,
    ReviewCell,
    ReviewMatrix,
)
from napari_dental.study import Reading, Study

ROWS_AND_COLUMNS = (
    "A row is the reference: the answer that the examiners or the panel settled on. "
    "A column is what the model said."
)
VERDICTS = {
    ("sound", Outcome.FOUND.value): "false alarm",
    ("caries", Outcome.NO_LESION.value): "missed",
    ("sound", "Counted positive"): "false alarm",
    ("caries", "Counted negative"): "not found in place",
    ("sound", "Called caries"): "false alarm",
    ("caries", "Called sound"): "missed",
}
"""By a cell's row and column, where there is a plainer word than its heading."""


def make_review(
    evaluation: StudyEvaluation, matrices: Mapping[str, Predictions], progress: Progress
) -> Review:
    """`matrices` is by title, and may hold trained classifiers' too."""
    study = evaluation.study
    first_round = study.readings.answers(1, progress).by_photo
    scored: list[StudyCase] = list(evaluation.cases)
    cases = {}
    for case in track(scored, progress, "Comparing the answers"):
        readings = first_round.get(case.photo.id, {})
        cases[case.photo.id] = _review_case(study, case, readings)
    return Review(
        left_out=evaluation.references.omissions(),
        matrices={
            title: _review_matrix(title, predictions, evaluation)
            for title, predictions in matrices.items()
        },
        cases=cases,
        model_identity=to_jsonable_python(evaluation.model_identity),
    )


def _review_case(
    study: Study, case: StudyCase, readings: Mapping[str, Reading]
) -> ReviewCase:
    in_words = ReviewCase(
        caption=caption(study, case), readings=describe_readings(study, readings)
    )
    if not isinstance(case, ScoredTooth):
        return in_words
    tooth = case.outlined_tooth
    return in_words.with_changes(
        tooth=tooth.box if tooth else None, difference_runs=differences(case).runs
    )


def _explanation(title: str, evaluation: StudyEvaluation) -> str:
    cut_off = f"{100 * evaluation.protocol.overlap_above:g}%"
    particulars = {
        OUTCOMES_TITLE: (
            "A lesion is poorly outlined unless the detector's outline overlaps the "
            f"reference's by more than {cut_off}."
        ),
        BY_OVERLAP_TITLE: (
            "A carious tooth is counted positive only if the detector's outline "
            f"overlaps the reference's by more than {cut_off}."
        ),
        BY_PRESENCE_TITLE: "Any lesion on a tooth counts, wherever it was outlined.",
    }
    return f"{ROWS_AND_COLUMNS} {particulars.get(title, '')}".strip()


def _review_matrix(
    title: str, predictions: Predictions, evaluation: StudyEvaluation
) -> ReviewMatrix:
    columns = range(len(predictions.columns))
    rows = [
        [_review_cell(predictions, truth, predicted) for predicted in columns]
        for truth in range(len(predictions.classes))
    ]
    if title not in evaluation.matrices:
        model = "This classifier"
    elif evaluation.study.kind.has_outlines:
        model = "The detector"
    else:
        model = "The model"
    explanation = _explanation(title, evaluation)
    return ReviewMatrix(model=model, explanation=explanation, rows=rows)


def _review_cell(predictions: Predictions, truth: int, predicted: int) -> ReviewCell:
    reference = predictions.classes[truth]
    answer = predictions.columns[predicted]
    return ReviewCell(
        position=CellPosition(truth, predicted),
        reference=reference,
        answer=answer,
        is_right=predictions.is_right(truth, predicted),
        verdict=VERDICTS.get((reference, answer), answer.lower()),
        photos=predictions.cell(truth, predicted),
    )

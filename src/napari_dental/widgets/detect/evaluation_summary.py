"""The detector against the reference, within the Detect step."""

from functools import partial

from qtpy.QtWidgets import QWidget

from napari_dental.caries.evaluation import OUTCOMES_TITLE, DetectorEvaluation
from napari_dental.report import summaries, tables
from napari_dental.report.evaluation import StudyEvaluation
from napari_dental.widgets.common.controls import (
    heading,
    set_text_or_hide,
    stack,
    text_label,
)
from napari_dental.widgets.common.matrix_view import MatrixView
from napari_dental.widgets.common.stored_results import evaluation_or_reason
from napari_dental.widgets.common.table_view import TableView
from napari_dental.widgets.common.workspace import Workspace


class EvaluationSummary(QWidget):
    """The headline, the matrix of outcomes, three figures and the notes."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._headline = heading()
        self.matrix = MatrixView()
        self.figures = TableView()
        self._notes = text_label()
        self.matrix.lead_to_review()
        stack(self, self._headline, self.matrix, self.figures, self._notes, hidden=True)

    def refresh(self) -> None:
        """Score the study's detector, detecting where that is not yet done."""
        evaluate = partial(evaluation_or_reason, self._workspace.study)
        self._workspace.tasks.run(evaluate, self._present, key="scores")

    def _present(self, evaluation: StudyEvaluation | str) -> None:
        if isinstance(evaluation, str):
            for widget in (self._headline, self.matrix, self.figures):
                widget.hide()
            set_text_or_hide(self._notes, evaluation)
            return
        assert isinstance(
            evaluation, DetectorEvaluation
        )  # a smile study has no Detect step
        set_text_or_hide(self._headline, summaries.headline_sentence(evaluation))
        self.matrix.present(OUTCOMES_TITLE, evaluation.matrices[OUTCOMES_TITLE])
        if evaluation.disputes:
            table = tables.disputes_table(evaluation)
        else:
            table = tables.detection_table(evaluation)
        self.figures.fill(table.header, table.text()[: len(tables.HEADLINE_METRICS)])
        notes = [
            summaries.outcomes_sentence(evaluation),
            *summaries.overlap_sentences(evaluation),
            "Positive class: caries. Click a count to review it.",
            *evaluation.notes,
        ]
        set_text_or_hide(self._notes, " ".join(notes).strip())

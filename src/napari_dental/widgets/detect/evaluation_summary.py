"""The detector against the reference, within the Detect step."""

from qtpy.QtWidgets import QWidget

from napari_dental.caries.evaluation import Evaluation
from napari_dental.metrics.evaluation import NothingToScore
from napari_dental.progress import Progress
from napari_dental.report import tables
from napari_dental.report.evaluation import evaluate_study
from napari_dental.widgets.common.controls import heading, stack, tell, text
from napari_dental.widgets.common.matrix_view import MatrixView
from napari_dental.widgets.common.table_view import TableView
from napari_dental.widgets.common.workspace import Workspace


def scored(workspace: Workspace, progress: Progress) -> Evaluation | str:
    """The study's evaluation, with its figures worked out, or why there is none. Not for the GUI thread."""
    workspace.study.reload_protocol()  # takes in a rule that a colleague has changed
    try:
        evaluation = evaluate_study(workspace.study, progress)
    except NothingToScore as nothing:
        return str(nothing)
    tables.detection_summary(evaluation)  # which works out the slow figures
    evaluation.matrices  # noqa: B018
    evaluation.by_presence  # noqa: B018
    return evaluation


class EvaluationSummary(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._headline = heading()
        self.matrix = MatrixView()
        self.figures = TableView()
        self._notes = text()
        self.matrix.lead_to_review()
        stack(self, self._headline, self.matrix, self.figures, self._notes, hidden=True)

    def refresh(self) -> None:
        """Score the study's detector, detecting where that is not yet done."""
        self._workspace.tasks.run(
            lambda progress: scored(self._workspace, progress),
            self._present,
            key="scores",
        )

    def _present(self, evaluation: Evaluation | str) -> None:
        if isinstance(evaluation, str):
            for widget in (self._headline, self.matrix, self.figures):
                widget.hide()
            tell(self._notes, evaluation)
            return
        tell(self._headline, tables.headline_sentence(evaluation))
        self.matrix.present(*next(iter(evaluation.matrices.items())))
        ranges = tables.disputes(evaluation)
        table = ranges if ranges.rows else tables.detection(evaluation)
        self.figures.fill(table.header, table.text()[:3])
        notes = [
            tables.outcomes_sentence(evaluation),
            *tables.overlap_sentences(evaluation),
            "Positive class: caries. Click a count to review it.",
            *evaluation.notes,
        ]
        tell(self._notes, " ".join(notes).strip())

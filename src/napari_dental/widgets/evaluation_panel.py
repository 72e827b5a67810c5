"""The detector against the reference, within the Detect step."""

from qtpy.QtWidgets import QWidget

from napari_dental.caries.evaluation import Evaluation, NothingToScore
from napari_dental.progress import Progress
from napari_dental.report import tables
from napari_dental.smile.evaluation import evaluate_study
from napari_dental.widgets.controls import heading, stack, tell, text
from napari_dental.widgets.results.matrix import Matrix
from napari_dental.widgets.table import Table
from napari_dental.widgets.workspace import Workspace


def scored(workspace: Workspace, progress: Progress) -> Evaluation | str:
    """The study's evaluation, with its figures worked out, or why there is none. Not for the GUI thread."""
    workspace.study.amend()  # takes in a rule that a colleague has changed
    try:
        evaluation = evaluate_study(workspace.study, progress)
    except NothingToScore as nothing:
        return str(nothing)
    evaluation.matrices  # noqa: B018
    return evaluation


class EvaluationPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._rule, self.matrix, self.figures, self._notes = (
            heading(),
            Matrix(),
            Table(),
            text(),
        )
        self.matrix.lead_to_review()
        stack(self, self._rule, self.matrix, self.figures, self._notes, hidden=True)

    def refresh(self) -> None:
        """Score the study's detector, detecting where that is not yet done."""
        self._workspace.tasks.run(
            lambda progress: scored(self._workspace, progress),
            self._present,
            key="scores",
        )

    def _present(self, evaluation: Evaluation | str) -> None:
        if isinstance(evaluation, str):
            for widget in (self._rule, self.matrix, self.figures):
                widget.hide()
            tell(self._notes, evaluation)
            return
        tell(self._rule, f"Against the reference, by {evaluation.rule}")
        self.matrix.present(*next(iter(evaluation.matrices.items())))
        table = tables.detection(evaluation)
        self.figures.fill(table.header, table.text()[:3])
        tell(
            self._notes,
            " ".join(
                [
                    "Positive class: caries. Click a count to review it.",
                    *evaluation.notes,
                ]
            ),
        )

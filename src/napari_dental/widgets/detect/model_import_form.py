"""Adding the answers of a model that was run elsewhere."""

from functools import partial
from pathlib import Path

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QCheckBox, QLineEdit, QWidget

from napari_dental.core.wording import count
from napari_dental.errors import UserError
from napari_dental.formats.grades.questions import TableQuestion
from napari_dental.formats.models.importing import plan_model_import
from napari_dental.formats.models.plan import LONGEST_NAME, ModelPlan
from napari_dental.formats.models.table import WhichColumn
from napari_dental.progress import Progress
from napari_dental.widgets.common.controls import (
    ERROR_STYLE,
    ask_file,
    ask_folder,
    bring_into_view,
    button,
    drop_down,
    quiet_label,
    row,
    set_text_or_hide,
    stack,
    text_label,
)
from napari_dental.widgets.common.import_questions import ImportQuestions, cause_of
from napari_dental.widgets.common.workspace import Workspace

ABOUT = (
    "A table with a photo column and the model's grades or probabilities, or its "
    "masks or shapes. It has no say in the consensus, and examiners do not see it."
)
FILE_KINDS = "Tables and annotations (*.csv *.xlsx *.json *.xml *.zip);;All files (*)"


class ModelImportForm(QWidget):
    """Says what the chosen file holds before anything is written."""

    imported = Signal(str)
    """With the model's name."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._study = workspace.study
        self._tasks = workspace.tasks
        self._source: Path | None = None
        self._plan: ModelPlan | None = None

        self.name = QLineEdit(
            placeholderText="The model's name", maxLength=LONGEST_NAME
        )
        self.name.textChanged.connect(self._check)
        self.replace = QCheckBox("Replace its earlier answers")
        self.replace.toggled.connect(self._check)
        self.column = drop_down()
        self.column.setPlaceholderText("The column of its grades…")
        self.column.activated.connect(self._check)
        self.questions = ImportQuestions(self._study.scale)
        self.questions.changed.connect(self._check)
        self._outcome = text_label()
        self._fault = text_label(style=ERROR_STYLE)
        self._import = button("", self._carry_out, primary=True)
        stack(
            self,
            quiet_label(ABOUT),
            self.name,
            row(
                button("Choose a file…", self._choose_file),
                button("Choose a folder…", self._choose_folder),
            ),
            self.replace,
            self._outcome,
            self._fault,
            self.column,
            self.questions,
            self._import,
        )
        self._use(None)

    def _choose_file(self) -> None:
        chosen = ask_file(self, "The model's answers", FILE_KINDS)
        if chosen:
            self._use(chosen)

    def _choose_folder(self) -> None:
        chosen = ask_folder(self, "The folder of the model's masks or shapes")
        if chosen:
            self._use(chosen)

    def _use(self, source: Path | None) -> None:
        self._source = None  # so that clearing the questions checks nothing
        self.questions.clear()
        self.column.clear()
        self.column.hide()
        self._source = source
        self._check()

    def _check(self) -> None:
        self._plan = None
        self._import.hide()
        self._fault.hide()
        self._tasks.cancel("model's answers")
        source = self._source
        name = self.name.text().strip()
        if source is None or not name:
            set_text_or_hide(self._outcome, "Give the model a name." if source else "")
            return
        if not self.questions.answered:
            return
        replies = self.questions.replies()
        plan = partial(
            plan_model_import,
            self._study,
            source,
            name,
            replies.mapping,
            column=self.column.currentText() or None,
            numbers=replies.numbers,
            replace=self.replace.isChecked(),
        )

        def plan_or_error(progress: Progress) -> ModelPlan | UserError:
            try:
                return plan(progress)
            except UserError as error:
                return error

        self._tasks.run(plan_or_error, self._present, key="model's answers")

    def _present(self, outcome: ModelPlan | UserError) -> None:
        if isinstance(outcome, ModelPlan):
            self._plan = outcome
            set_text_or_hide(self._outcome, " ".join(outcome.lines() + outcome.skipped))
            self._import.setText(_action_of(outcome))
            self._import.setVisible(bool(outcome.new))
        elif isinstance(outcome, TableQuestion):
            set_text_or_hide(self._outcome, cause_of(outcome, self._source))
            self._ask(outcome)
        else:
            self._outcome.hide()
            set_text_or_hide(self._fault, f"Nothing was added. {outcome}")
        bring_into_view(self)

    def _ask(self, question: TableQuestion) -> None:
        if isinstance(question, WhichColumn):
            self.column.clear()
            self.column.addItems(question.columns)
            self.column.show()
        else:
            self.questions.ask(question)

    def _carry_out(self) -> None:
        plan = self._plan
        if plan is None:
            return
        self._use(None)
        self.replace.setChecked(False)

        def finish(_: int) -> None:
            self._tasks.show_message(
                f"{_outcome_of(plan)} You can undo that under 1 Study."
            )
            self.imported.emit(plan.name)

        self._tasks.run(lambda _: plan.carry_out(), finish)


def _action_of(plan: ModelPlan) -> str:
    if not plan.replaces:
        return "Add these answers"
    if plan.earlier:
        return f"Replace its answers on {count(len(plan.new), 'photo')}"
    return "Replace all its answers with these"


def _outcome_of(plan: ModelPlan) -> str:
    if not plan.replaces:
        return f"{plan.name}'s answers are added."
    if plan.earlier:
        photos = count(len(plan.new), "photo")
        return f"{plan.name}'s answers on {photos} are replaced."
    return f"All of {plan.name}'s earlier answers are replaced."

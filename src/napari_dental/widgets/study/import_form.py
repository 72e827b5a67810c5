"""Importing readings from another tool's files, or from a table."""

from pathlib import Path
from typing import TYPE_CHECKING

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QCheckBox, QSpinBox, QWidget

from napari_dental.core.wording import count, listing
from napari_dental.formats.classes import Unmapped
from napari_dental.formats.grades.questions import TableQuestion
from napari_dental.progress import Progress
from napari_dental.study.history import Signature, undoing
from napari_dental.study.readings.import_record import ReadingsImported
from napari_dental.widgets.common.controls import (
    ask_file,
    ask_folder,
    bring_into_view,
    button,
    column,
    confirm,
    drop_down,
    row,
    set_text_or_hide,
    stack,
    text_label,
)
from napari_dental.widgets.common.import_questions import (
    ImportQuestions,
    Question,
    cause_of,
)
from napari_dental.widgets.common.signing import ask_signature, remembered_author
from napari_dental.widgets.common.workspace import Workspace
from napari_dental.widgets.study.choice_with_effect import ChoiceWithEffect

if TYPE_CHECKING:
    from napari_dental.formats.reading_import import ImportPlan

ANNOTATION_FILES = (
    "Annotations or grades "
    "(*.json *.xml *.yaml *.xlsx *.xlsm *.csv *.tsv *.txt *.png *.tif *.tiff)"
)
MOST_SKIPPED_SHOWN = 5
NOBODY = 0  # the empty entry in the list of examiners


class ImportForm(QWidget):
    """Choose a source, answer any questions, read the plan, and only then import."""

    imported = Signal()
    """An import was made, replaced or undone."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._study = workspace.study
        self._tasks = workspace.tasks
        self._source: Path | None = None
        self._plan: ImportPlan | None = None

        self.examiner = drop_down()
        self.examiner.setEditable(True)
        self.examiner.lineEdit().setPlaceholderText("Whose readings?")
        self.examiner.setToolTip(
            "Leave this empty for a table that names its examiners."
        )
        self.examiner.editTextChanged.connect(self._change_examiner)
        self.round = QSpinBox(prefix="Round ", minimum=1)
        self.round.valueChanged.connect(self._discard_plan)
        self.blind = QCheckBox("Blind: they had seen nobody else's answer")
        self.blind.setToolTip("Otherwise the study records that this is not known.")
        self.blind.toggled.connect(self._plan_anew)
        self.replace = QCheckBox("It corrects an earlier import: replace that")
        self.replace.setToolTip(
            "The old readings are kept aside. Any saved in this window stay in force."
        )
        self.replace.toggled.connect(self._plan_anew)
        self._message = text_label()
        self._cause_of_question = ""
        self.questions = ImportQuestions(self._study.scale)
        self.questions.changed.connect(self._discard_plan)
        self._proceed_button = button("", self._proceed, primary=True)
        self._pending = column(
            self._message,
            self.questions,
            text_label("About these readings:"),
            self.blind,
            self.replace,
            row(self._proceed_button, button("Close", self._close)),
        )
        self._pending.hide()

        examiner_row = row(self.examiner, self.round)
        examiner_row.layout().setStretch(0, 1)
        from_folder = button("From a folder…", self._ask_for_folder)
        sources = row(from_folder, button("From a file…", self._ask_for_file))
        from_folder.setVisible(self._study.scale.has_outlines)
        undo = button("Take back an import…", self._undo)
        stack(self, examiner_row, sources, self._pending, undo)

    def _ask_for_folder(self) -> None:
        self._choose(ask_folder(self, "Masks, YOLO or LabelMe files"))

    def _ask_for_file(self) -> None:
        self._choose(ask_file(self, "COCO, CVAT or grades", ANNOTATION_FILES))

    def _choose(self, source: Path | None) -> None:
        if source:
            self._close()
            self._source = source
            self._pending.show()
            self._proceed()

    def _close(self) -> None:
        self._source = None
        self._cause_of_question = ""
        self.questions.clear()
        self.blind.setChecked(False)
        self.replace.setChecked(False)
        self._discard_plan()
        self._pending.hide()

    def _change_examiner(self) -> None:
        # One examiner's column, left ticked, would be imported under the next's name.
        self.questions.forget_examiners()
        self._discard_plan()

    def _plan_anew(self) -> None:
        """A tick must not take away the button that the user is about to press."""
        if self._source and (self._plan or self._tasks.running("import plan")):
            self._check(self._source)

    def _discard_plan(self) -> None:
        """Call when a choice changes: a plan holds only for those it was made with."""
        self._tasks.cancel("import plan")
        self._plan = None
        self._proceed_button.setText("Check what will be imported")
        self._proceed_button.setEnabled(self.questions.answered)
        if self._cause_of_question:
            set_text_or_hide(self._message, self._cause_of_question)
        else:
            set_text_or_hide(self._message, self._source.name if self._source else "")

    def _proceed(self) -> None:
        """Import the plan that is on show, or else make one."""
        self._tasks.show_message("")
        if self._plan:
            self._import(self._plan)
        elif self._source:
            self._check(self._source)

    def _import(self, plan: "ImportPlan") -> None:
        for name, similar in plan.similar_names.items():
            question = (
                f"The study already has {listing(similar)}, which is much like {name}. "
                f"Is {name} really somebody else?"
            )
            if not confirm(self, question, "Yes, a new examiner"):
                return
        signature = self._signature_for(plan)
        if signature:
            self._close()
            # Or the next file would be imported under the same name.
            self.examiner.setCurrentIndex(NOBODY)
            self.examiner.clearEditText()
            self._tasks.run(
                lambda progress: plan.carry_out(progress, signature), self._report
            )

    def _signature_for(self, plan: "ImportPlan") -> Signature | None:
        """Only a replacement asks who makes it and why. None means Cancel."""
        if not plan.replaced and not plan.removed:
            return Signature(who=remembered_author())
        return ask_signature(
            self,
            self._workspace,
            "Replace the earlier import?",
            "\n".join(_lines_of(plan)),
            "Replace",
        )

    def _undo(self) -> None:
        study = self._study
        entries = []
        descriptions = []
        for entry, record in reversed(study.history.entries_in_force(ReadingsImported)):
            if record.still_holds(study):
                when = f"{entry.when.astimezone():%d %b %Y, %H:%M}"
                entries.append(entry)
                descriptions.append(
                    f"No. {entry.number}, {when}. {record.describe(study)}"
                )
        if not entries:
            self._tasks.show_message(
                "The study's history has no import to take back. An older one can be "
                "replaced: import the corrected file, and tick that it corrects it."
            )
            return
        choice = ChoiceWithEffect(
            descriptions, lambda row: undoing.effect_of_undoing(study, entries[row])
        )
        signature = ask_signature(
            self,
            self._workspace,
            "Which import is to be taken back?",
            "Nothing is deleted, and the study's history can bring it back.",
            "Take it back",
            content=choice,
        )
        if signature:
            chosen = entries[choice.chosen]
            self._tasks.run(
                lambda _: undoing.undo(study, chosen, signature), self._tell
            )

    def _check(self, source: Path) -> None:
        self._discard_plan()
        examiner = self.examiner.currentText().strip()
        round_number = self.round.value()
        blind = self.blind.isChecked()
        replace = self.replace.isChecked()
        replies = self.questions.replies()

        def check(progress: Progress) -> "ImportPlan | Question":
            from napari_dental.formats.reading_import import plan_import

            try:
                return plan_import(
                    self._study,
                    source,
                    examiner,
                    round_number,
                    mapping=replies.mapping,
                    progress=progress,
                    examiners=replies.examiners,
                    numbers=replies.numbers,
                    blind=blind,
                    replace=replace,
                )
            except (Unmapped, TableQuestion) as question:
                return question

        def show(outcome: "ImportPlan | Question") -> None:
            if isinstance(outcome, Question):
                self._ask(outcome)
            else:
                self._show_plan(outcome)
            bring_into_view(self._proceed_button)

        self._tasks.run(check, show, key="import plan")

    def _ask(self, question: Question) -> None:
        self._cause_of_question = cause_of(question, self._source)
        self.questions.ask(question)
        self._discard_plan()

    def _show_plan(self, plan: "ImportPlan") -> None:
        self._cause_of_question = ""
        # Show how a table was understood, so that the user can correct that.
        table = plan.table
        if table and len(table.columns) > 1:
            self.questions.offer_examiners(table.columns, table.examiners)
        if table and table.numbers:
            self.questions.offer_every_scale(table.numbers)
        self._plan = plan
        lines = [*_lines_of(plan), *plan.skipped[:MOST_SKIPPED_SHOWN]]
        if plan.kept:
            lines.append(self._advice_on_correcting(plan))
        set_text_or_hide(self._message, "\n".join(lines))
        if plan.replaced or plan.removed:
            self._proceed_button.setText("Replace the import…")
        else:
            self._proceed_button.setText(f"Import {count(len(plan.new), 'reading')}")
        self._proceed_button.setEnabled(plan.changes_anything)

    def _advice_on_correcting(self, plan: "ImportPlan") -> str:
        typed = self.examiner.currentText().strip()
        given = plan.table.examiners if plan.table else [typed]
        names = listing(self._study.readings.examiner(name) for name in given)
        return (
            f"Tick the box below only if this file corrects {names}'s readings, which "
            "it would replace. If it is somebody else's, change the name."
        )

    def _report(self, readings: int) -> None:
        self._tell(f"Imported {count(readings, 'reading')}.")

    def _tell(self, outcome: str) -> None:
        self.imported.emit()
        self._tasks.show_message(outcome)


def _lines_of(plan: "ImportPlan") -> list[str]:
    """What an import will do. Whose readings it replaces, if any, comes first."""
    outdated = [*plan.replaced, *plan.removed]
    if not outdated:
        return plan.lines()
    names = listing(dict.fromkeys(key.examiner for key in outdated))
    return [f"This replaces readings by {names}.", *plan.lines()]

"""Importing readings from another tool's files, or from a table."""

from pathlib import Path
from typing import TYPE_CHECKING

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QCheckBox, QSpinBox, QWidget

from napari_dental.core.wording import count
from napari_dental.formats.classes import Unmapped
from napari_dental.formats.grades.questions import TableQuestion
from napari_dental.progress import Progress
from napari_dental.widgets.common.controls import (
    ask_file,
    ask_folder,
    button,
    choice,
    column,
    row,
    stack,
    tell,
    text,
)
from napari_dental.widgets.common.import_questions import (
    ImportQuestions,
    Question,
    cause_of,
)
from napari_dental.widgets.common.workspace import Workspace

if TYPE_CHECKING:
    from napari_dental.formats.reading_import import ImportPlan

_ANNOTATIONS = (
    "Annotations or grades "
    "(*.json *.xml *.yaml *.xlsx *.xlsm *.csv *.tsv *.txt *.png *.tif *.tiff)"
)


class ImportForm(QWidget):
    """Choose a source, answer any questions, read the plan, and only then import."""

    imported = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._study, self._tasks = workspace.study, workspace.tasks
        self._source: Path | None = None
        self._plan: ImportPlan | None = None

        self.examiner = choice()
        self.examiner.setEditable(True)
        self.examiner.lineEdit().setPlaceholderText("Examiner (a table names its own)")
        self.examiner.editTextChanged.connect(self._change_examiner)
        self.round = QSpinBox(prefix="Round ", minimum=1)
        self.round.valueChanged.connect(self._unplan)
        self.blind = QCheckBox("Blind: they had seen nobody else's answer")
        self.blind.setToolTip("Otherwise the study records that this is not known.")
        self.blind.toggled.connect(self._unplan)
        self._said = text()
        self._asked = ""
        self.questions = ImportQuestions(self._study.scale)
        self.questions.changed.connect(self._unplan)
        self._go_on = button("", self._proceed, primary=True)
        self._pending = column(
            self._said,
            self.questions,
            self.blind,
            row(self._go_on, button("Close", self._close)),
        )
        self._pending.hide()

        first = row(self.examiner, self.round)
        first.layout().setStretch(0, 1)
        sources = row(
            button(
                "From a folder…",
                lambda: self._choose(ask_folder(self, "Masks, YOLO or LabelMe files")),
            ),
            button(
                "From a file…",
                lambda: self._choose(
                    ask_file(self, "COCO, CVAT or grades", _ANNOTATIONS)
                ),
            ),
        )
        stack(self, first, sources, self._pending)

    def _choose(self, source: Path | None) -> None:
        if source:
            self._close()
            self._source = source
            self._pending.show()
            self._proceed()

    def _close(self) -> None:
        self._source = None
        self._asked = ""
        self.questions.clear()
        self.blind.setChecked(False)
        self._unplan()
        self._pending.hide()

    def _change_examiner(self) -> None:
        # One examiner's column, left ticked, would be imported under the next's name.
        self.questions.forget_examiners()
        self._unplan()

    def _unplan(self) -> None:
        """A plan holds only for the choices that it was made with."""
        self._tasks.cancel("import plan")
        self._plan = None
        self._go_on.setText("Check what will be imported")
        self._go_on.setEnabled(self.questions.answered)
        tell(self._said, self._asked or (self._source.name if self._source else ""))

    def _proceed(self) -> None:
        self._tasks.say("")
        if self._plan:
            plan = self._plan
            self._close()
            self._tasks.run(plan.carry_out, self._report)
        elif self._source:
            self._check(self._source)

    def _check(self, source: Path) -> None:
        self._unplan()
        examiner = self.examiner.currentText().strip()
        round = self.round.value()
        blind = self.blind.isChecked()
        replies = self.questions.replies()

        def check(progress: Progress) -> "ImportPlan | Question":
            from napari_dental.formats.reading_import import plan_import

            try:
                return plan_import(
                    self._study,
                    source,
                    examiner,
                    round,
                    replies.mapping,
                    progress,
                    examiners=replies.examiners,
                    numbers=replies.numbers,
                    blind=blind,
                )
            except (Unmapped, TableQuestion) as question:
                return question

        self._tasks.run(check, self._show, key="import plan")

    def _show(self, checked: "ImportPlan | Question") -> None:
        if isinstance(checked, Question):
            self._asked = cause_of(checked, self._source)
            self.questions.ask(checked)
            self._unplan()
            return
        self._asked = ""
        table = checked.table
        if table and len(table.columns) > 1:
            self.questions.offer_examiners(table.columns, table.examiners)
        if table and table.numbers:
            self.questions.offer_every_scale(table.numbers.name)
        self._plan = checked
        tell(self._said, "\n".join([*checked.lines(), *checked.skipped[:5]]))
        self._go_on.setText(f"Import {count(len(checked.new), 'reading')}")
        self._go_on.setEnabled(bool(checked.new))

    def _report(self, readings: int) -> None:
        self.imported.emit()
        self._tasks.say(f"Imported {count(readings, 'reading')}.")

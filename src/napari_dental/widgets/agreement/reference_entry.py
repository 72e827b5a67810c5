"""Entering an outside reference, such as histology, from a table."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from qtpy.QtWidgets import QLineEdit, QWidget

from napari_dental.formats.grades.questions import TableQuestion
from napari_dental.progress import Progress
from napari_dental.widgets.common.controls import (
    ask_file,
    button,
    column,
    row,
    stack,
    text_label,
)
from napari_dental.widgets.common.import_questions import ImportQuestions, cause_of
from napari_dental.widgets.common.workspace import Workspace

if TYPE_CHECKING:
    from napari_dental.agreement.outside_reference import EnteredReference


class ReferenceEntry(QWidget):
    """A plain table is entered at once. Any other waits for its questions' answers."""

    def __init__(self, workspace: Workspace, refresh: Callable[[], None]) -> None:
        super().__init__()
        self._study = workspace.study
        self._tasks = workspace.tasks
        self._refresh = refresh
        self._table = Path()
        self._withdraw = False

        self.enterer = QLineEdit(placeholderText="Who is entering it")
        self._cause = text_label()
        self.questions = ImportQuestions(self._study.scale)
        self._go_on_button = button("Go on", self._enter, primary=True)
        self.questions.changed.connect(self._enable_go_on)
        self._pending = column(
            self._cause,
            self.questions,
            row(self._go_on_button, button("Close", self._close)),
        )
        stack(
            self,
            text_label(
                "Grades that come from outside the study overrule the examiners'. "
                "Choose a table with one column of photo names and one of grades."
            ),
            self.enterer,
            row(
                button("Enter a table…", lambda: self._choose(withdraw=False)),
                button("Take a table back…", lambda: self._choose(withdraw=True)),
            ),
            self._pending,
        )
        self._pending.hide()

    def _choose(self, *, withdraw: bool) -> None:
        table = ask_file(self, "The outside reference", "Tables (*.xlsx *.csv)")
        if table:
            self._close()
            self._table = table
            self._withdraw = withdraw
            self._enter()

    def _close(self) -> None:
        self._pending.hide()
        self.questions.clear()

    def _enable_go_on(self) -> None:
        self._go_on_button.setEnabled(self.questions.answered)

    def _enter(self) -> None:
        table = self._table
        withdraw = self._withdraw
        who = self.enterer.text()
        replies = self.questions.replies()

        def enter(progress: Progress) -> "EnteredReference | TableQuestion":
            from napari_dental.agreement.outside_reference import enter_reference

            try:
                return enter_reference(
                    self._study,
                    table,
                    who,
                    progress=progress,
                    mapping=replies.mapping,
                    column=replies.reference,
                    numbers=replies.numbers,
                    withdraw=withdraw,
                )
            except TableQuestion as question:
                return question

        self._tasks.show_message("")
        self._tasks.run(enter, self._show)

    def _show(self, outcome: "EnteredReference | TableQuestion") -> None:
        if isinstance(outcome, TableQuestion):
            self._cause.setText(cause_of(outcome, self._table))
            self.questions.ask(outcome)
            self._enable_go_on()
            self._pending.show()
        else:
            self._close()
            self._tasks.show_message(outcome.summary())
            self._refresh()

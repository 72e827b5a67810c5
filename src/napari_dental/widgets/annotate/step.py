"""Step 2: say who you are, and read."""

from collections.abc import Callable
from functools import partial

from qtpy.QtWidgets import QComboBox, QWidget

from napari_dental.progress import Progress
from napari_dental.study.exposure import known_people
from napari_dental.study.worklist import Worklist
from napari_dental.widgets.annotate.outline_form import OutlineForm
from napari_dental.widgets.annotate.reading_form import ReadingForm
from napari_dental.widgets.common.controls import (
    ALARM,
    button,
    column,
    heading,
    row,
    tell,
    text,
)
from napari_dental.widgets.common.step import Step
from napari_dental.widgets.common.workspace import Workspace


class AnnotateStep(Step):
    def __init__(self, workspace: Workspace, *choices: QWidget) -> None:
        super().__init__(workspace)
        self.reading_form: ReadingForm | None = None
        self.name, self.round = (
            QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert),
            QComboBox(),
        )
        self.name.setCompleter(
            None
        )  # or a new "Ana" would become the "Anabel" who is already there
        self.name.lineEdit().setPlaceholderText("Choose your name, or type it")
        self.name.lineEdit().returnPressed.connect(self._start)
        self._problems = text(style=ALARM)
        self._signing_in = column(
            heading("Who is reading?"),
            self.name,
            self.round,
            self._problems,
            *choices,
            button("Start reading", self._start, primary=True),
            text(
                "Reading blind, you see no file names, and nothing of your colleagues' or "
                f"{self.study.kind.model}'s answers. Every change is saved at once, and you carry on where "
                "you stopped."
            ),
        )
        self._who = text()
        self._signed_in = row(
            self._who, button("Change", self._sign_out, tip="Another examiner or round")
        )
        self._signed_in.layout().setStretch(0, 1)
        self.stack(self._signing_in, self._signed_in)

    def enter(self) -> None:
        # Even in the same open_reading a colleague may have taken the chair, so the name is asked again.
        self._close_desk()
        self.name.clear()
        self.name.addItems(known_people(self.study))
        self.name.setEditText(self.workspace.examiner)
        chosen = self.round.currentData()
        self.round.clear()
        self.round.addItem("Round 1: the study", 1)
        for number, round in self.study.rounds().items():
            self.round.addItem(f"Round {number}: {round.kind}", number)
        self.round.setCurrentIndex(max(self.round.findData(chosen), 0))
        self.round.setVisible(self.round.count() > 1)
        tell(self._problems, "\n".join(self.study.problems()))

    def leave(self) -> bool:
        return self.reading_form is None or self.reading_form.leave()

    def forget(self) -> None:
        self._close_desk()

    def _start(self) -> None:
        name, round = self.name.currentText(), self.round.currentData()
        if not name.strip():
            self.tasks.complain("Type your name first.")
            return

        def prepare(progress: Progress) -> Callable[[], ReadingForm]:
            self.study.reload_protocol()  # a colleague may have changed the rules
            self.study.round_files.check_usable(round)
            return self._prepare_desk(Worklist(self.study, name, round), progress)

        self.tasks.run(prepare, self._open_desk, key="photo")

    def _prepare_desk(
        self, worklist: Worklist, progress: Progress
    ) -> Callable[[], ReadingForm]:
        """Do the slow part off the GUI thread, and return what makes the reading_form."""
        return partial(OutlineForm, self.workspace, worklist, worklist.resume())

    def _open_desk(self, make: Callable[[], ReadingForm]) -> None:
        self.name.clearFocus()
        self.tasks.hold()  # or a detection begun in another step could be drawn over a blind reading
        self.workspace.lookers.forget()
        self.reading_form = make()
        self.workspace.examiner = self.reading_form.worklist.examiner
        self._who.setText(f"{self.workspace.examiner}. {self.round.currentText()}")
        self.layout().insertWidget(2, self.reading_form)
        self._signing_in.hide()
        self._signed_in.show()

    def _sign_out(self) -> None:
        if self.leave():
            self.tasks.say("")
            self.enter()

    def _close_desk(self) -> None:
        if self.reading_form:
            self.reading_form.close_down()
            self.workspace.canvas.blank()
            self.tasks.release()
        self.reading_form = None
        self._signed_in.hide()
        self._signing_in.show()

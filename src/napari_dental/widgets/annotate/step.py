"""The Annotate step: an examiner signs in, and gets the reading form."""

from collections.abc import Callable
from functools import partial

from qtpy.QtWidgets import QComboBox, QWidget

from napari_dental.errors import UserError
from napari_dental.metrics.drafting import drafts_by
from napari_dental.progress import Progress
from napari_dental.study.readings.worklist import Worklist
from napari_dental.study.rounds.assisted import check_blind_readings_are_done
from napari_dental.widgets.annotate.draft_chooser import DraftChooser
from napari_dental.widgets.annotate.grade_form import GradeForm
from napari_dental.widgets.annotate.how_to_read import HowToRead
from napari_dental.widgets.annotate.name_chooser import NameChooser
from napari_dental.widgets.annotate.outline_form import OutlineForm
from napari_dental.widgets.annotate.reading_form import ReadingForm
from napari_dental.widgets.common.controls import (
    ERROR_STYLE,
    button,
    column,
    heading,
    quiet_label,
    row,
    set_text_or_hide,
    text_label,
)
from napari_dental.widgets.common.step import Step
from napari_dental.widgets.common.workspace import Workspace


class AnnotateStep(Step):
    def __init__(self, workspace: Workspace, *options: QWidget) -> None:
        """A subclass may put `options` of its own above the button that starts."""
        super().__init__(workspace)
        self.reading_form: ReadingForm | None = None
        self._name_chooser = NameChooser(self.study)
        self._name_chooser.submitted.connect(self._sign_in)
        self.names = self._name_chooser.names
        self.new_name = self._name_chooser.new_name
        self.round = QComboBox()
        self.drafts = DraftChooser(workspace)
        self.round.currentIndexChanged.connect(self._offer_drafts)
        self._problems = text_label(style=ERROR_STYLE)
        explanation = quiet_label(
            "You see no file names and none of your colleagues' answers. Unless you "
            "chose drafts or an assisted round, you see no model's either. Everything "
            "is saved as you go, so you can stop at any time and carry on later."
        )
        self._sign_in_form = column(
            heading("Who is reading?"),
            self._name_chooser,
            self.round,
            self.drafts,
            self._problems,
            *options,
            button("Start reading", self._sign_in, primary=True),
            explanation,
        )
        self._examiner_label = text_label()
        change = button("Change", self._sign_out, tip="Another examiner or round")
        self._signed_in_row = row(self._examiner_label, change)
        self._signed_in_row.layout().setStretchFactor(self._examiner_label, 1)
        self.stack(self._sign_in_form, self._signed_in_row)
        self._how_to_read = HowToRead(self.study)
        self.show_wide(self._how_to_read)

    def enter(self) -> None:
        # A colleague may be at the keyboard by now, so the name is asked again.
        self._close_form()
        self._name_chooser.refresh()
        self._how_to_read.refresh()
        self._list_rounds()
        set_text_or_hide(self._problems, "\n".join(self.study.problems()))

    def leave(self) -> bool:
        return self.reading_form is None or self.reading_form.leave()

    def forget(self) -> None:
        self._close_form()

    def _list_rounds(self) -> None:
        chosen_number = self.round.currentData()
        self.round.clear()
        self.round.addItem("Round 1: the study", 1)
        for number, plan in self.study.rounds().items():
            self.round.addItem(f"Round {number}: {plan.kind}", number)
        chosen_index = self.round.findData(chosen_number)  # -1 if it has gone
        self.round.setCurrentIndex(max(chosen_index, 0))
        self.round.setVisible(self.round.count() > 1)

    def _offer_drafts(self) -> None:
        self.drafts.refresh(self.round.currentData())

    def _sign_in(self) -> None:
        try:
            name = self._name_chooser.settle()
        except (UserError, OSError) as error:
            self.tasks.show_error(error)
            return
        if name is None:
            return
        self.tasks.show_message("")
        round_number = self.round.currentData()
        model = self.drafts.model

        def prepare(progress: Progress) -> Callable[[], ReadingForm]:
            self.study.reload_protocol()  # a colleague may have changed the rules
            self.study.round_files.check_usable(round_number)
            worklist = Worklist(self.study, name, round_number)
            check_blind_readings_are_done(worklist)
            if model and self.study.protocol.purpose == "label":
                worklist.take_drafts(drafts_by(model, worklist.photos, progress))
            return self._prepare_form(worklist, progress)

        self.tasks.run(prepare, self._open_form, key="photo")

    def _prepare_form(
        self, worklist: Worklist, progress: Progress
    ) -> Callable[[], ReadingForm]:
        """Do the slow part off the GUI thread, and return what makes the form."""
        form = OutlineForm if self.study.scale.has_outlines else GradeForm
        if worklist.drafts:
            start = worklist.first_unfinished(progress)
        else:
            start = worklist.resume()
        return partial(form, self.workspace, worklist, start)

    def _open_form(self, make_form: Callable[[], ReadingForm]) -> None:
        self.names.clearFocus()
        self.new_name.clearFocus()
        # Or a detection begun in another step could be drawn over a blind reading.
        self.tasks.hold()
        self.workspace.people_looking.forget()
        self.reading_form = make_form()
        examiner = self.reading_form.worklist.examiner
        self.workspace.examiner = examiner
        self._examiner_label.setText(f"{examiner}. {self.round.currentText()}")
        below_name = self.layout().indexOf(self._signed_in_row) + 1
        self.layout().insertWidget(below_name, self.reading_form)
        self._sign_in_form.hide()
        self._signed_in_row.show()

    def _sign_out(self) -> None:
        if self.leave():
            self.tasks.show_message("")
            self.enter()

    def _close_form(self) -> None:
        if self.reading_form:
            self.reading_form.dispose()
            self.workspace.canvas.blank()
            self.tasks.release()
        self.reading_form = None
        self._signed_in_row.hide()
        self._sign_in_form.show()

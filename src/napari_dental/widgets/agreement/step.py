"""Step 3: how far the examiners agree, and the panel meeting that settles the rest."""

from functools import partial

from napari_dental.agreement.analysis import analyse_cases
from napari_dental.agreement.cases import Case, Cases, load_cases
from napari_dental.progress import Progress
from napari_dental.widgets.agreement.decision_form import DecisionForm
from napari_dental.widgets.agreement.figures import AgreementFigures
from napari_dental.widgets.agreement.queue import QueueList
from napari_dental.widgets.common.controls import button, column, row, text_label
from napari_dental.widgets.common.step import Step
from napari_dental.widgets.common.workspace import Workspace

TASK_KEY = "agreement"
"""Shared by this step's background work, so that a newer task cancels an older one."""


class AgreementStep(Step):
    """Shows either the overview, with the figures and the queue, or the meeting."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._cases: Cases | None = None
        self._agenda: list[str] = []
        """The ids of the meeting's photos."""
        self._position = 0

        self.figures = AgreementFigures(self.tasks)
        self.queue = QueueList(workspace, self._start_meeting, self.refresh)
        self._overview = column(self.figures, self.queue)

        self.decision_form = DecisionForm(workspace, self._continue_meeting)
        self._position_label = text_label()
        navigation = row(
            button("Back to the list", self._end_meeting),
            button("‹ Previous", lambda: self._go_to(self._position - 1)),
            button("Next ›", lambda: self._go_to(self._position + 1)),
            self._position_label,
        )
        self._meeting = column(navigation, self.decision_form)
        self.stack(self._overview, self._meeting)

    def enter(self) -> None:
        self._meeting.hide()
        self._overview.show()
        self.refresh()

    def leave(self) -> bool:
        if not self.decision_form.leave():
            return False
        self.tasks.cancel(TASK_KEY)
        return True

    def forget(self) -> None:
        self._cases = None
        self.queue.forget()
        if self.workspace.people_looking.in_meeting:
            self.workspace.people_looking.forget()

    def refresh(self) -> None:
        """Load the study again, and show the queue and then the slower figures."""

        def load(progress: Progress) -> Cases:
            self.study.reload_protocol()  # takes in a rule that a colleague has changed
            return load_cases(self.study, progress)

        def loaded(cases: Cases) -> None:
            self._cases = cases
            self.decision_form.views.examiners = cases.examiners
            self.queue.present(cases)
            analyse = partial(analyse_cases, cases)
            self.tasks.run(analyse, self.figures.present, key=TASK_KEY)

        self.tasks.run(load, loaded, key=TASK_KEY)

    def _start_meeting(self, position: int) -> None:
        self.tasks.cancel(TASK_KEY)
        # The agenda is fixed now, so that a photo just decided is still one step back.
        self._agenda = [case.photo.id for case in self.queue.listed]
        self._go_to(position)

    def _continue_meeting(self, was_settled: bool) -> None:
        """Take in what was just recorded, and move on if that settled the photo."""
        cases = self._cases
        if cases is None:
            return

        def updated(latest: Cases) -> None:
            self._cases = latest
            self._go_to(self._position + 1 if was_settled else self._position)

        self.tasks.run(
            lambda _progress: cases.with_latest_decisions(), updated, key=TASK_KEY
        )

    def _end_meeting(self) -> None:
        if self.decision_form.leave():
            self._return_to_overview()

    def _go_to(self, position: int) -> None:
        """Open a photo of the agenda, or go back to the list from beyond either end."""
        if self._cases is None or not self.decision_form.leave():
            return
        case = self._case_at(position, self._cases)
        if case is None or not self.workspace.people_looking.ask(meeting=True):
            self._return_to_overview()
            return
        self._position = position
        self._position_label.setText(f"{position + 1} of {len(self._agenda)}")
        self._overview.hide()
        self._meeting.show()
        self.decision_form.open(case)

    def _case_at(self, position: int, cases: Cases) -> Case | None:
        """None beyond either end of the agenda, or if the photo has left the study."""
        if not 0 <= position < len(self._agenda):
            return None
        cases_by_id = {case.photo.id: case for case in cases.all}
        return cases_by_id.get(self._agenda[position])

    def _return_to_overview(self) -> None:
        self.tasks.cancel("photo")
        self.workspace.canvas.blank()
        self.enter()

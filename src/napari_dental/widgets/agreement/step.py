"""Step 3: how far the examiners agree, and the panel meeting that settles the rest."""

from napari_dental.agreement.analysis import analyse_cases
from napari_dental.agreement.cases import Cases, load_cases
from napari_dental.progress import Progress
from napari_dental.widgets.agreement.decision_form import DecisionForm
from napari_dental.widgets.agreement.figures import Figures
from napari_dental.widgets.agreement.queue import Queue
from napari_dental.widgets.common.controls import button, column, row, text
from napari_dental.widgets.common.step import Step
from napari_dental.widgets.common.workspace import Workspace


class AgreementStep(Step):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._cases: Cases | None = None
        self._agenda: list[str] = []
        self._place = 0
        self.figures = Figures(self.tasks)
        self.queue = Queue(workspace, self._start_meeting, self.refresh)
        self.decision_form = DecisionForm(workspace, self._go_on)
        self._count = text()
        self._overview = column(self.figures, self.queue)
        self._meeting = column(
            row(
                button("Back to the list", lambda: self._sit(-1)),
                button("‹ Previous", lambda: self._sit(self._place - 1)),
                button("Next ›", lambda: self._sit(self._place + 1)),
                self._count,
            ),
            self.decision_form,
        )
        self.stack(self._overview, self._meeting)

    def enter(self) -> None:
        self._meeting.hide()
        self._overview.show()
        self.refresh()

    def leave(self) -> bool:
        if self.decision_form.leave():
            self.tasks.cancel("agreement")
            return True
        return False

    def forget(self) -> None:
        self._cases = None
        self.queue.forget()
        if self.workspace.lookers.in_meeting:
            self.workspace.lookers.forget()

    def refresh(self) -> None:
        def load(progress: Progress) -> Cases:
            self.study.reload_protocol()  # takes in a rule that a colleague has changed
            return load_cases(self.study, progress)

        def analyse(cases: Cases) -> None:
            self._cases, self.decision_form.views.examiners = cases, cases.examiners
            self.queue.present(cases)
            self.tasks.run(
                lambda progress: analyse_cases(cases, progress),
                self.figures.present,
                key="agreement",
            )

        self.tasks.run(load, analyse, key="agreement")

    def _go_on(self, settled: bool) -> None:
        def sit(cases: Cases) -> None:
            self._cases = cases
            self._sit(self._place + settled)

        if cases := self._cases:
            self.tasks.run(
                lambda _: cases.with_latest_decisions(), sit, key="agreement"
            )

    def _start_meeting(self, place: int) -> None:
        """The agenda is fixed now, so that a photo just decided is still one step back."""
        self.tasks.cancel("agreement")
        self._agenda = [case.photo.id for case in self.queue.listed]
        self._sit(place)

    def _sit(self, place: int) -> None:
        """Open a photo of the agenda, or go back to the list from beyond either end."""
        if not self._cases or not self.decision_form.leave():
            return
        by_id = {case.photo.id: case for case in self._cases.all}
        is_listed = 0 <= place < len(self._agenda) and self._agenda[place] in by_id
        if is_listed and self.workspace.lookers.ask(meeting=True):
            self._place = place
            self._count.setText(f"{place + 1} of {len(self._agenda)}")
            self._overview.hide()
            self._meeting.show()
            self.decision_form.open(by_id[self._agenda[place]])
        else:
            self.tasks.cancel("photo")
            self.workspace.canvas.blank()
            self.enter()

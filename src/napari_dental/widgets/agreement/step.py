"""Step 3: how far the examiners agree, and the panel meeting that settles the rest."""

from collections.abc import Iterator
from functools import partial

from napari_dental.agreement.cases import Case, Cases, load_cases
from napari_dental.progress import Progress
from napari_dental.report.drawn import DrawnPage
from napari_dental.report.links import ExaminerPair
from napari_dental.study.saved_results import SavedResult
from napari_dental.widgets.agreement.assisted_page import load_assisted_page
from napari_dental.widgets.agreement.decision_form import DecisionForm
from napari_dental.widgets.agreement.differences import (
    PairDifferences,
    PairListing,
    list_differences,
)
from napari_dental.widgets.agreement.figures import (
    AgreementFigures,
    draw_figures,
    export_figures,
    saved_figures,
)
from napari_dental.widgets.agreement.planner import planner_button
from napari_dental.widgets.agreement.queue import QueueList, is_settled
from napari_dental.widgets.common.controls import (
    CHECKED_STYLE,
    ask_save,
    button,
    column,
    row,
    text_label,
)
from napari_dental.widgets.common.results_view import ResultsView
from napari_dental.widgets.common.step import Step
from napari_dental.widgets.common.workspace import Workspace

PAIR_KEY = "differences"
ASSISTED_KEY = "assisted"
HOW_TO_ASSIST = (
    "Each examiner finishes round 1, and then chooses the assisted round in Annotate."
)
TASK_KEY = "agreement"
"""Shared by this step's background work, so that a newer task cancels an older one."""

SavedFigures = SavedResult[AgreementFigures]


class AgreementStep(Step):
    """Shows either the overview, with the figures and the queue, or the meeting."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._cases: Cases | None = None
        self._has_latest_cases = False
        self._agenda: list[str] = []
        """The ids of the meeting's photos."""
        self._position = 0

        self._figures: AgreementFigures | None = None
        self._pair_to_open: ExaminerPair | None = None
        """Clicked while the readings were still being loaded."""

        self.results = ResultsView()
        self.results.chosen.connect(self._open_pair)
        self.differences = PairDifferences(workspace, self._return_to_figures)
        self.queue = QueueList(workspace, self._start_meeting, self.refresh)
        self.queue.settled.connect(self.report_done)
        self._export_button = button(
            "Export to Excel…", self._export, tip="Save every table of this page."
        )
        refresh_button = button(
            "Refresh", self.refresh, tip="Take in colleagues' new readings."
        )
        self.assisted_results = ResultsView()
        self._assisted_button = button(
            "With and without AI",
            self.refresh,
            tip="Compare the assisted round with the blind one. Press again to return.",
        )
        self._assisted_button.setCheckable(True)
        self._assisted_button.setStyleSheet(CHECKED_STYLE)
        self._overview = column(
            row(refresh_button, self._export_button),
            self._assisted_button,
            self.queue,
            planner_button(self),
        )
        self.differences.photo_opened.connect(self._overview.hide)

        self.decision_form = DecisionForm(workspace, self._continue_meeting)
        self._position_label = text_label()
        navigation = row(
            button("Back to the list", self._end_meeting),
            button("‹ Previous", lambda: self._go_to(self._position - 1)),
            button("Next ›", lambda: self._go_to(self._position + 1)),
            self._position_label,
        )
        self._meeting = column(navigation, self.decision_form)
        self.stack(self.differences, self._overview, self._meeting)

    @property
    def awaits_photo(self) -> bool:
        return self._meeting.isVisible()

    def enter(self) -> None:
        self._meeting.hide()
        self._overview.show()
        self.rearranged.emit()
        self.refresh()

    def leave(self) -> bool:
        if not self.decision_form.leave():
            return False
        self._stop_loading()
        return True

    def forget(self) -> None:
        self._cases = None
        self.queue.forget()
        self.differences.forget()
        if self.workspace.people_looking.in_meeting:
            self.workspace.people_looking.forget()

    def back_to_overview(self) -> None:
        if not self._meeting.isHidden():
            self._end_meeting()
            return
        self.differences.hide()
        self._overview.show()
        super().back_to_overview()

    def refresh(self) -> None:
        """Show the figures at once if they are saved, and else after the queue."""
        self._stop_loading()
        self._figures = None
        self._has_latest_cases = False
        self._export_button.setEnabled(False)
        self.differences.forget()
        super().back_to_overview()
        self.show_notice(
            "How far do the examiners agree?", "The answer will appear here."
        )
        kinds = [plan.kind for plan in self.study.rounds().values()]
        self._assisted_button.setVisible("assisted" in kinds)
        if "assisted" not in kinds:
            self._assisted_button.setChecked(False)
        if self._assisted_button.isChecked():
            self._show_assisted()

        def look_up(_: Progress) -> tuple[SavedFigures, AgreementFigures | None]:
            saved = saved_figures(self.study)
            return saved, saved.get()

        def looked_up(
            found: tuple[SavedFigures, AgreementFigures | None],
        ) -> Iterator[None]:
            saved, figures = found
            if figures:
                yield from self._show_figures(figures)
            load = partial(load_cases, self.study)
            self.tasks.run(load, partial(self._take_cases, saved), key=TASK_KEY)

        self.tasks.run(look_up, looked_up, key=TASK_KEY)

    def _stop_loading(self) -> None:
        self.tasks.cancel(TASK_KEY)
        self.tasks.cancel(PAIR_KEY)
        self.tasks.cancel(ASSISTED_KEY)
        self._pair_to_open = None

    def _take_cases(self, saved: SavedFigures, cases: Cases) -> None:
        def draw_and_save(progress: Progress) -> AgreementFigures:
            figures = draw_figures(cases, progress)
            saved.put(figures)
            return figures

        self._cases = cases
        self._has_latest_cases = True
        self.decision_form.views.examiners = cases.examiners
        self.queue.present(cases)
        if self._figures is None:
            self.tasks.run(draw_and_save, self._show_figures, key=TASK_KEY)
        elif self._pair_to_open:
            self._open_pair(self._pair_to_open)

    def _show_figures(self, figures: AgreementFigures) -> Iterator[None]:
        self._figures = figures
        if self._assisted_button.isChecked():
            return
        self._export_button.setEnabled(figures.page is not None)
        if figures.page is None:
            words = " ".join([figures.agreement.headline, *figures.agreement.notes])
            self.show_notice("No agreement to measure yet", words)
            return
        self.show_wide(self.results)
        yield from self.results.present(figures.page)

    def _show_assisted(self) -> None:
        def show(page: DrawnPage) -> Iterator[None]:
            if not page.pieces:
                self.show_notice("No assisted reading to compare yet", HOW_TO_ASSIST)
                return
            self.show_wide(self.assisted_results)
            yield from self.assisted_results.present(page)

        self.show_notice("Do the drafts help?", "The answer will appear here.")
        self.tasks.run(partial(load_assisted_page, self.study), show, key=ASSISTED_KEY)

    def _export(self) -> None:
        figures = self._figures
        path = ask_save(self, "Export", "agreement.xlsx", "Excel (*.xlsx)")
        if figures and path:
            self.tasks.run(
                lambda _: export_figures(figures.agreement, path),
                self.tasks.show_message,
            )

    def _open_pair(self, pair: ExaminerPair) -> None:
        """Show the photos behind a cell of the heat map."""

        def show(listing: PairListing) -> None:
            self.differences.present(listing)
            self.show_wide(self.differences.gallery)

        if not self.workspace.people_looking.ask():
            return
        if self._cases is None or not self._has_latest_cases:
            self._pair_to_open = pair
            return
        self.back_label = "Back to all their differences"
        self.tasks.run(partial(list_differences, self._cases, pair), show, key=PAIR_KEY)

    def _return_to_figures(self) -> None:
        self.differences.forget()
        self.show_wide(self.results)

    def _start_meeting(self, position: int) -> None:
        self._stop_loading()
        self.differences.forget()
        self.back_label = ""  # the meeting has its own way back
        # The agenda is fixed now, so that a photo just decided is still one step back.
        self._agenda = [case.photo.id for case in self.queue.listed]
        self._go_to(position)

    def _continue_meeting(self, was_settled: bool) -> None:
        """Take in what was just recorded, and move on if that settled the photo."""
        cases = self._cases
        if cases is None:
            return

        def update(_: Progress) -> tuple[Cases, bool]:
            latest = cases.with_latest_decisions()
            return latest, is_settled(latest)

        def updated(found: tuple[Cases, bool]) -> None:
            self._cases, has_no_dispute = found
            self.report_done(has_no_dispute)
            self._go_to(self._position + 1 if was_settled else self._position)

        self.tasks.run(update, updated, key=TASK_KEY)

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
        self.rearranged.emit()
        self.decision_form.open(case)

    def _case_at(self, position: int, cases: Cases) -> Case | None:
        """None beyond either end of the agenda, or if the photo has left the study."""
        if not 0 <= position < len(self._agenda):
            return None
        cases_by_id = {case.photo.id: case for case in cases.all}
        return cases_by_id.get(self._agenda[position])

    def _return_to_overview(self) -> None:
        self.enter()

"""Step 1: who has read what, and all that comes into the study or goes out of it."""

from napari_dental.core.study_kind import SMILE
from napari_dental.core.wording import count, listing
from napari_dental.progress import Progress
from napari_dental.study.overview import COLUMNS, Overview, overview
from napari_dental.study.rules.change_log import Change
from napari_dental.study.rules.undoing import last_change
from napari_dental.widgets.common.controls import (
    ERROR_STYLE,
    CollapsibleSection,
    heading,
    set_text_or_hide,
    text_label,
)
from napari_dental.widgets.common.step import Step
from napari_dental.widgets.common.table_view import TableView
from napari_dental.widgets.common.workspace import Workspace
from napari_dental.widgets.study.chooser import SCALE_CHOICES
from napari_dental.widgets.study.exchange_form import ExchangeForm
from napari_dental.widgets.study.packs_form import PacksForm
from napari_dental.widgets.study.rounds_form import RoundsForm
from napari_dental.widgets.study.rules_form import RulesForm
from napari_dental.widgets.study.undo_form import UndoForm


class StudyStep(Step):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._summary = text_label()
        self.progress = TableView()
        self._problems = text_label(style=ERROR_STYLE)
        self._problems.hide()
        self.rules = RulesForm(workspace)
        self.undo = UndoForm(workspace)
        self.exchange = ExchangeForm(workspace)
        self.rounds = RoundsForm(workspace)
        self.packs = PacksForm(workspace)
        for form in (self.exchange, self.rounds, self.packs, self.rules, self.undo):
            form.changed.connect(self.enter)
        if self.study.kind is SMILE:  # its photos are added under Crop
            exchange_title = "Import, export"
        else:
            exchange_title = "Add photos, import, export"
        self.stack(
            heading(self.study.folder.name),
            self._summary,
            self.progress,
            self._problems,
            self.undo,
            CollapsibleSection(exchange_title, self.exchange),
            CollapsibleSection("Re-test and calibration rounds", self.rounds),
            CollapsibleSection("Examiners with no shared drive", self.packs),
            CollapsibleSection("Rules", self.rules),
        )

    def enter(self) -> None:
        def load(progress: Progress) -> tuple[Overview, list[str], Change | None]:
            self.study.reload_protocol()  # takes in a rule that a colleague has changed
            loaded = overview(self.study, progress)
            problems = [*self.study.problems(), *loaded.problems()]
            return loaded, problems, last_change(self.study)

        self.rounds.refresh()
        self.packs.refresh()
        self.tasks.run(load, lambda loaded: self._show(*loaded), key="overview")

    def leave(self) -> bool:
        self.tasks.cancel("overview")
        return True

    def _show(self, loaded: Overview, problems: list[str], last: Change | None) -> None:
        self.rules.refresh()
        self.undo.present(last)
        self._summary.setText(f"{self._describe(loaded)} {self._next_step(loaded)}")
        header = ["Examiner", "Round", *(name.capitalize() for name in COLUMNS)]
        self.progress.fill(header, loaded.rows())
        set_text_or_hide(self._problems, "\n".join(problems))
        # The photo is only decoration, and must not hide the user's own layers.
        canvas_is_free = not self.workspace.canvas.shows_other_layers
        if loaded.cases and self.isVisible() and canvas_is_free:
            self.workspace.show(loaded.cases[0], reveals=None)

    def _describe(self, loaded: Overview) -> str:
        """The study's number of photos, and its scale."""
        photos = count(len(loaded.cases), "photo")
        if loaded.set_aside:
            photos += f" ({loaded.set_aside} more set aside)"
        scale_titles = {name: title for title, name in SCALE_CHOICES.items()}
        return f"{photos}. Scale: {scale_titles[self.study.scale.name]}."

    def _next_step(self, loaded: Overview) -> str:
        """A sentence on what is to be done next, and where."""
        step = self.study.kind.reading_step
        if not loaded.cases:
            if self.study.kind is SMILE:
                return "Go to Crop to add some."
            return "Add some below."
        if not loaded.rows():
            return f"Nobody has read a photo yet: go to {step}."
        unfinished = loaded.unfinished_by_round
        if unfinished:
            return f"{_describe_unfinished(unfinished)}, under {step}."
        return (
            f"These examiners have finished. Another can begin under {step}, "
            "or else go to Agreement."
        )


def _describe_unfinished(by_round: dict[int, int]) -> str:
    """How many readings are still to do and, unless all are in round 1, where."""
    readings_are = count(sum(by_round.values()), "reading is", "readings are")
    numbers = sorted(by_round)
    if numbers == [1]:
        return f"{readings_are} still to do"
    rounds = "round" if len(numbers) == 1 else "rounds"
    return f"{readings_are} still to do in {rounds} {listing(map(str, numbers))}"

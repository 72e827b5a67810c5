"""Step 1: who has read what, and all that comes into the study or goes out of it."""

from napari_dental.core.wording import count
from napari_dental.progress import Progress
from napari_dental.study.changes import Change
from napari_dental.study.overview import COLUMNS, Overview, overview
from napari_dental.study.undoing import last_change
from napari_dental.widgets.common.controls import ALARM, Fold, heading, tell, text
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
        self._summary, self._problems, self.progress = (
            text(),
            text(style=ALARM),
            TableView(),
        )
        self._problems.hide()
        self.rules = RulesForm(workspace)
        self.undo = UndoForm(workspace)
        self.exchange, self.rounds, self.packs = (
            ExchangeForm(workspace),
            RoundsForm(workspace),
            PacksForm(workspace),
        )
        for panel in (self.exchange, self.rounds, self.packs, self.rules, self.undo):
            panel.changed.connect(self.enter)
        self.stack(
            heading(self.study.folder.name),
            self._summary,
            self.progress,
            self._problems,
            self.undo,
            Fold(
                "Add photos, import, export"
                if self.study.kind.has_outlines
                else "Import, export",
                self.exchange,
            ),
            Fold("Re-test and calibration rounds", self.rounds),
            Fold("Examiners with no shared drive", self.packs),
            Fold("Rules", self.rules),
        )

    def enter(self) -> None:
        def load(progress: Progress) -> tuple[Overview, list[str], Change | None]:
            self.study.reload_protocol()  # takes in a rule that a colleague has changed
            standing = overview(self.study, progress)
            problems = [*self.study.problems(), *standing.problems()]
            return standing, problems, last_change(self.study)

        self.rounds.refresh()
        self.packs.refresh()
        self.tasks.run(load, lambda loaded: self._show(*loaded), key="overview")

    def leave(self) -> bool:
        self.tasks.cancel("overview")
        return True

    def _show(self, study: Overview, problems: list[str], last: Change | None) -> None:
        self.rules.refresh()
        self.undo.present(last)
        scale = next(
            words
            for words, name in SCALE_CHOICES.items()
            if name == self.study.scale.name
        )
        aside = f" ({study.set_aside} more set aside)" if study.set_aside else ""
        self._summary.setText(
            f"{count(len(study.cases), 'photo')}{aside}. Scale: {scale}. {self._advice(study)}"
        )
        self.progress.fill(
            ["Examiner", "Round", *map(str.capitalize, COLUMNS)], study.rows()
        )
        tell(self._problems, "\n".join(problems))
        # The photo is only decoration, and must not hide the user's own layers.
        is_free = not self.workspace.canvas.shows_other_layers
        if study.cases and self.isVisible() and is_free:
            self.workspace.show(study.cases[0], reveals=None)

    def _advice(self, study: Overview) -> str:
        step = "Annotate" if self.study.kind.has_outlines else "Label"
        if not study.cases:
            return (
                "Add some below."
                if self.study.kind.has_outlines
                else "Go to Crop to add some."
            )
        if not study.rows():
            return f"Nobody has read a photo yet: go to {step}."
        if study.unfinished:
            return f"{count(study.unfinished, 'reading is', 'readings are')} still to do, under {step}."
        return f"These examiners have finished. Another can begin under {step}, or else go to Agreement."

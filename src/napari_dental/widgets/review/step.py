"""Step 6: page through the cases behind any cell of any confusion matrix, and say what went wrong."""

from typing import TYPE_CHECKING, NamedTuple

from qtpy.QtWidgets import QComboBox, QLabel

from napari_dental.caries.differences import (
    DIFFERENCE_COLOURS,
    DIFFERENCE_NAMES,
    differences,
)
from napari_dental.caries.peers import beside_examiners
from napari_dental.caries.scoring import Scored
from napari_dental.progress import Progress
from napari_dental.report.cases import caption
from napari_dental.report.evaluation import StudyCase
from napari_dental.study import Reading
from napari_dental.study.tags import Tag, Tags
from napari_dental.widgets.common.canvas import Area
from napari_dental.widgets.common.controls import (
    button,
    column,
    row,
    swatches,
    tell,
    text,
)
from napari_dental.widgets.common.keys import keyed
from napari_dental.widgets.common.matrix_view import MatrixView
from napari_dental.widgets.common.report_button import report_button
from napari_dental.widgets.common.section_window import open_sheet
from napari_dental.widgets.common.step import Step
from napari_dental.widgets.common.stored_results import Stored, look_up
from napari_dental.widgets.common.workspace import Workspace
from napari_dental.widgets.detect.evaluation_summary import scored
from napari_dental.widgets.review.gallery import Gallery
from napari_dental.widgets.review.tagger import Tagger

if TYPE_CHECKING:
    from collections.abc import Iterator

    from napari_dental.report.parts import Part


class _Loaded(NamedTuple):
    stored: Stored
    said: dict[str, str]
    """What the examiners said, by photo id."""
    tags: Tags
    tagged: dict[str, Tag]
    tagged_for_others: dict[str, str]


class ReviewStep(Step):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._loaded: _Loaded | None = None
        self._wanted: tuple[str, int, int] | None = None
        self._cases: list[StudyCase] = []
        self._place = 0
        self.which, self.matrix = QComboBox(), MatrixView()
        self.gallery, self.tagger = Gallery(workspace), Tagger(workspace)
        self.which.activated.connect(lambda: self._choose_matrix())
        self.matrix.chosen.connect(self.open_cell)
        self.gallery.chosen.connect(self._turn_to)
        self._advice, self._position, self._verdict, self._said = (
            text(),
            text(),
            text(),
            text(),
        )
        legend = QLabel(
            swatches(
                (DIFFERENCE_COLOURS[label], kind)
                for label, kind in DIFFERENCE_NAMES.items()
            )
        )
        charts = button("Grades, cut-off, examiners…", self._open_charts)
        self._position.setWordWrap(False)
        self._case = column(
            self.gallery,
            row(
                keyed("Back", "Left", lambda: self._turn_to(self._place - 1)),
                keyed("Next", "Right", lambda: self._turn_to(self._place + 1)),
                self._position,
                legend,
            ),
            self._verdict,
            self._said,
            self.tagger,
        )
        self._top = column(self.which, self.matrix)
        self._foot = column(
            self.tagger.chart,
            row(charts, report_button(workspace, primary=True)),
        )
        self.stack(self._top, self._advice, self._case, self._foot)
        for for_caries in (legend, charts):
            for_caries.setVisible(self.study.kind.has_outlines)

    def enter(self) -> None:
        def load(progress: Progress) -> _Loaded | str:
            stored = look_up(scored(self.workspace, progress))
            if isinstance(stored, str):
                return stored
            tags = Tags(self.study, stored.evaluation.model_identity)
            said = {
                photo: "; ".join(
                    f"{who}: {self._answer(each)}" for who, each in readings.items()
                )
                for photo, readings in self.study.readings.answers(
                    1, progress
                ).by_photo.items()
            }
            return _Loaded(stored, said, tags, tags.all(), tags.of_other_detectors())

        for part in (self._top, self._advice, self._case, self._foot):
            part.hide()
        self.tasks.run(load, self._present, key="review")

    def leave(self) -> bool:
        self.tagger.turn_to(None)
        for key in ("review", "thumbnails"):
            self.tasks.cancel(key)
        return True

    def forget(self) -> None:
        self._loaded, self._wanted, self._cases = None, None, []

    def open_cell(self, title: str, truth: int, called: int) -> None:
        """Show one cell's cases, as soon as the study's results are loaded."""
        if not self._loaded:
            self._wanted = title, truth, called
            return
        if not (predictions := self._loaded.stored.matrices.get(title)):
            return  # the study has changed since that matrix was drawn
        self.which.setCurrentText(title)
        self._choose_matrix()
        self.matrix.setCurrentCell(truth, called + 1)
        by_id = {case.photo.id: case for case in self._loaded.stored.evaluation.cases}
        self._cases = [by_id[id] for id in predictions.cell(truth, called)]
        tell(self._advice, "" if self._cases else "No photo is in that cell.")
        self._turn_to(0)

    def _present(self, loaded: _Loaded | str) -> None:
        if isinstance(loaded, str):
            tell(self._advice, loaded)
            return
        self._loaded, chosen = loaded, self.which.currentText()
        self.tagger.use(loaded.tags, loaded.tagged)
        self.which.clear()
        self.which.addItems(loaded.stored.matrices)
        self.which.setCurrentText(chosen)
        self._top.show()
        self._foot.show()
        self._choose_matrix()
        if self._wanted:
            self.open_cell(*self._wanted)

    def _choose_matrix(self) -> None:
        if self._loaded:
            self.tagger.turn_to(None)
            self.tasks.cancel("photo")
            self._case.hide()
            self.matrix.present(
                title := self.which.currentText(), self._loaded.stored.matrices[title]
            )
            tell(
                self._advice,
                "Click a count to see its photos, the most confident first.",
            )

    def _turn_to(self, place: int) -> None:
        if not self._loaded or not 0 <= place < len(self._cases):
            return
        if not self.workspace.lookers.ask():
            self._choose_matrix()
            return
        self._place, case = place, self._cases[place]
        said = self._loaded.said.get(case.photo.id, "")
        cause = self._loaded.tagged_for_others.get(case.photo.id)
        earlier = f" Tagged for another model: {cause}." if cause else ""

        def shown() -> None:
            self._verdict.setText(
                f"{case.photo.name}. {caption(self.study, case)}{earlier}"
            )
            self._said.setText(said)
            self.tagger.turn_to(case.photo.id)

        self.tagger.turn_to(None)
        self._case.show()
        self._position.setText(f"{place + 1} of {len(self._cases)}")
        self.gallery.present(self._cases, place)
        overlays = []
        if isinstance(case, Scored):
            overlays.append(
                Area("missed, extra, agreed", differences(case), DIFFERENCE_COLOURS)
            )
        self.workspace.show(
            case.photo, overlays, reveals=self.study.kind.model, then=shown
        )

    def _answer(self, reading: Reading) -> str:
        answer = (
            self.study.scale.names[reading.grade or 0]
            if reading.status == "done"
            else reading.status
        )
        remarks = ", ".join(filter(None, [reading.gum_display, reading.note]))
        return f"{answer} ({remarks})" if remarks else answer

    def _open_charts(self) -> None:
        if not (loaded := self._loaded):
            return

        def parts(progress: Progress) -> "Iterator[Part]":
            from napari_dental.report.sections import detection_parts

            return detection_parts(
                loaded.stored.evaluation,
                beside_examiners(loaded.stored.evaluation, progress),
            )

        open_sheet(self, self.tasks, "Detection", parts)

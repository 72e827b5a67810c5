"""Step 6: page through the photos of a confusion matrix's cell, and tag the errors."""

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from qtpy.QtWidgets import QComboBox, QLabel

from napari_dental.caries.differences import (
    DIFFERENCE_COLOURS,
    difference_legend,
    differences,
)
from napari_dental.caries.evaluation import DetectorEvaluation
from napari_dental.caries.peers import beside_examiners
from napari_dental.caries.scoring import ScoredTooth
from napari_dental.progress import Progress
from napari_dental.report.cases import caption, describe_readings
from napari_dental.report.evaluation import StudyCase
from napari_dental.study.tags import Tag, Tags
from napari_dental.widgets.common.controls import (
    button,
    colour_legend,
    column,
    row,
    set_text_or_hide,
    text_label,
)
from napari_dental.widgets.common.keys import button_with_key
from napari_dental.widgets.common.matrix_view import MatrixView
from napari_dental.widgets.common.overlays import Area
from napari_dental.widgets.common.report_button import report_button
from napari_dental.widgets.common.section_window import open_section_window
from napari_dental.widgets.common.step import Step
from napari_dental.widgets.common.stored_results import StoredResults, results_or_reason
from napari_dental.widgets.common.workspace import Workspace
from napari_dental.widgets.review.gallery import Gallery
from napari_dental.widgets.review.tagger import Tagger

if TYPE_CHECKING:
    from collections.abc import Iterator

    from napari_dental.report.parts import Part


class _ReviewData(NamedTuple):
    """What the step reads when it comes into view. The dicts are by photo id."""

    results: StoredResults
    readings: dict[str, str]
    """What the examiners answered, in words."""
    tags: Tags
    tagged: dict[str, Tag]
    causes_for_other_models: dict[str, str]


class ReviewStep(Step):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._data: _ReviewData | None = None
        self._cell_to_open: tuple[str, int, int] | None = None
        self._cases: list[StudyCase] = []
        self._position = 0

        self.which = QComboBox()
        self.which.activated.connect(lambda: self._show_matrix())
        self.matrix = MatrixView()
        self.matrix.chosen.connect(self.open_cell)
        self._matrix_area = column(self.which, self.matrix)
        self._advice = text_label()

        self.gallery = Gallery(workspace)
        self.gallery.chosen.connect(self._open_case)
        self._counter = text_label()
        self._counter.setWordWrap(False)
        legend = QLabel(colour_legend(difference_legend()))
        navigation = row(
            button_with_key(
                "Back", "Left", lambda: self._open_case(self._position - 1)
            ),
            button_with_key(
                "Next", "Right", lambda: self._open_case(self._position + 1)
            ),
            self._counter,
            legend,
        )
        self._caption = text_label()
        self._readings = text_label()
        self.tagger = Tagger(workspace)
        self._case_area = column(
            self.gallery, navigation, self._caption, self._readings, self.tagger
        )

        charts = button("Grades, cut-off, examiners…", self._open_charts)
        self._footer = column(
            self.tagger.chart, row(charts, report_button(workspace, primary=True))
        )
        self.stack(self._matrix_area, self._advice, self._case_area, self._footer)
        legend.setVisible(self.study.kind.has_outlines)
        charts.setVisible(self.study.kind.has_outlines)

    def enter(self) -> None:
        for area in (self._matrix_area, self._advice, self._case_area, self._footer):
            area.hide()
        self.tasks.run(self._load, self._present, key="review")

    def leave(self) -> bool:
        self.tagger.set_photo(None)
        self.tasks.cancel("review")
        self.tasks.cancel("thumbnails")
        return True

    def forget(self) -> None:
        self._data = None
        self._cell_to_open = None
        self._cases = []

    def open_cell(self, title: str, truth: int, predicted: int) -> None:
        """Show one cell's cases, as soon as the study's results are loaded."""
        if not self._data:
            self._cell_to_open = (title, truth, predicted)
            return
        results = self._data.results
        predictions = results.matrices.get(title)
        if predictions is None:
            return  # the study has changed since that matrix was drawn
        self.which.setCurrentText(title)
        self._show_matrix()
        self.matrix.setCurrentCell(truth, predicted + 1)  # after the rows' names
        cases: list[StudyCase] = list(results.evaluation.cases)
        by_id = {case.photo.id: case for case in cases}
        self._cases = [by_id[photo] for photo in predictions.cell(truth, predicted)]
        set_text_or_hide(
            self._advice, "" if self._cases else "No photo is in that cell."
        )
        self._open_case(0)

    def _load(self, progress: Progress) -> _ReviewData | str:
        """The study's results, or a sentence on why there are none."""
        results = results_or_reason(self.study, progress)
        if isinstance(results, str):
            return results
        tags = Tags(self.study, results.evaluation.model_identity)
        first_round = self.study.readings.answers(1, progress)
        readings = {
            photo_id: describe_readings(self.study, by_examiner)
            for photo_id, by_examiner in first_round.by_photo.items()
        }
        return _ReviewData(
            results=results,
            readings=readings,
            tags=tags,
            tagged=tags.all(),
            causes_for_other_models=tags.of_other_detectors(),
        )

    def _present(self, data: _ReviewData | str) -> None:
        if isinstance(data, str):
            set_text_or_hide(self._advice, data)
            return
        self._data = data
        self.tagger.use(data.tags, data.tagged)
        earlier_choice = self.which.currentText()
        self.which.clear()
        self.which.addItems(data.results.matrices)
        self.which.setCurrentText(earlier_choice)
        self._matrix_area.show()
        self._footer.show()
        self._show_matrix()
        if self._cell_to_open:
            self.open_cell(*self._cell_to_open)

    def _show_matrix(self) -> None:
        """Show the chosen matrix, with no case open."""
        if not self._data:
            return
        self.tagger.set_photo(None)
        self.tasks.cancel("photo")
        self._case_area.hide()
        title = self.which.currentText()
        self.matrix.present(title, self._data.results.matrices[title])
        set_text_or_hide(
            self._advice, "Click a count to see its photos, the most confident first."
        )

    def _open_case(self, position: int) -> None:
        if not self._data or not 0 <= position < len(self._cases):
            return
        if not self.workspace.people_looking.ask():
            self._show_matrix()
            return
        self._position = position
        case = self._cases[position]
        self.tagger.set_photo(None)
        self._case_area.show()
        self._counter.setText(f"{position + 1} of {len(self._cases)}")
        self.gallery.present(self._cases, position)
        overlays = []
        if isinstance(case, ScoredTooth):
            name = "missed, extra, agreed"
            overlays.append(Area(name, differences(case), DIFFERENCE_COLOURS))
        self.workspace.show(
            case.photo,
            overlays,
            reveals=self.study.kind.model,
            then=partial(self._describe_case, case, self._data),
        )

    def _describe_case(self, case: StudyCase, data: _ReviewData) -> None:
        """Called once the photo is on the canvas, so that the words go with it."""
        photo = case.photo
        description = f"{photo.name}. {caption(self.study, case)}"
        other_cause = data.causes_for_other_models.get(photo.id)
        if other_cause:
            description += f" Tagged for another model: {other_cause}."
        self._caption.setText(description)
        self._readings.setText(data.readings.get(photo.id, ""))
        self.tagger.set_photo(photo.id)

    def _open_charts(self) -> None:
        evaluation = self._data.results.evaluation if self._data else None
        if not isinstance(evaluation, DetectorEvaluation):
            return

        def parts(progress: Progress) -> "Iterator[Part]":
            from napari_dental.report.sections import detection_parts

            return detection_parts(evaluation, beside_examiners(evaluation, progress))

        open_section_window(self, self.tasks, "Detection", parts)

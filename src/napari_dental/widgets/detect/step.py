"""Step 4: find lesions, and see how well that went."""

from collections.abc import Iterator
from functools import partial

from qtpy.QtWidgets import QComboBox, QLabel, QWidget

from napari_dental.agreement.reference import DETECTOR
from napari_dental.caries.batch import Detections, detect_study, tuned_models
from napari_dental.caries.detection import Detection
from napari_dental.caries.tooth_edge import TOOTH_EDGE, lesions_and_tooth_edge
from napari_dental.core.wording import count
from napari_dental.progress import Progress
from napari_dental.report.links import MatrixCell
from napari_dental.study import Photo
from napari_dental.widgets.common.controls import (
    CollapsibleSection,
    button,
    colour_legend,
    column,
    drop_down,
    heading,
    quiet_label,
    row,
    set_text_or_hide,
    text_label,
)
from napari_dental.widgets.common.hide_outlines import HideOutlines
from napari_dental.widgets.common.key_sheet import KeyGroup, key_sheet_button
from napari_dental.widgets.common.keys import bind_keys
from napari_dental.widgets.common.overlays import Area
from napari_dental.widgets.common.results_view import ResultsView
from napari_dental.widgets.common.step import Step
from napari_dental.widgets.common.waiting_notice import WaitingNotice
from napari_dental.widgets.common.workspace import Workspace
from napari_dental.widgets.detect.fine_tuning_form import FineTuningForm
from napari_dental.widgets.detect.loading import DetectionResults, load_results
from napari_dental.widgets.detect.split_editor import SplitEditor

DETECTION_LAYER = "detection"
TOOTH_COLOUR = "#7fd8c8"
METHOD_TIP = "The way of finding lesions. It is the same for everybody in the study."
DETECT_ALL_TIP = "Look for lesions on every photo, and compare with the examiners."
DETECT_ONE_TIP = "Draw the detector's outlines on this photo, and on those you page to."
SPLIT_TIP = "For a photo of several teeth: make a photo of each tooth."
NETWORK_CAVEAT = (
    "It learnt from public photos of mouths. It has not been checked against ICDAS or "
    "histology, and may miss white spots."
)
WHAT_IT_DOES = (
    "The detector outlines the lesions on each photo. You then see how often it agrees "
    "with the examiners. Nobody's reading is changed."
)
NO_REFERENCE = (
    "To see how good the detector is, examiners must first grade the photos. "
    "Meanwhile, press “Detect this photo” to see what it found."
)
KEYS = KeyGroup(
    "Detect",
    {
        "Left Right": "The photo before, or the next.",
        "H": "Hide or show the outlines.",
        "Esc": "Back to the results.",
    },
)
SHIPPED_METHODS = {
    "network": "Trained network",
    "threshold": "Published threshold method",
}
"""Their titles, by their names in a protocol."""


class DetectStep(Step):
    """Chooses the study's detector, runs it, and shows its answer for each photo."""

    back_label = "Back to the results"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._waiting = WaitingNotice(self)
        self._photos: list[Photo] = []
        # Seeing an answer ends an examiner's blindness, so none is shown unasked.
        self._answers_wanted = False

        self.method = QComboBox(toolTip=METHOD_TIP)
        self.method.activated.connect(self._choose_method)
        self.photo = drop_down()
        self.photo.activated.connect(lambda: self._show_photo())
        self._answer = text_label(style="font-weight: bold;")
        self._hide_outlines = HideOutlines(workspace.canvas, DETECTION_LAYER)
        self._colours = self._make_legend()
        self._legend = column(self._colours, self._hide_outlines)
        self._caveat = quiet_label(NETWORK_CAVEAT)
        self.results = ResultsView()
        self.results.chosen.connect(self._review)
        self.splitter = SplitEditor(workspace)
        self.splitter.ended.connect(self._return_from_split)
        self.tuner = FineTuningForm(workspace)
        self.tuner.tuned.connect(self._list_methods)

        self._detection_controls = column(
            heading("The detector"),
            self.method,
            self._caveat,
            self._detect_all_button(),
            heading("One photo at a time"),
            self._make_photo_chooser(),
            row(
                button("Detect this photo", self._show_answers, tip=DETECT_ONE_TIP),
                button("Split into teeth…", self._begin_split, tip=SPLIT_TIP),
            ),
            self._answer,
            self._legend,
            CollapsibleSection("Fine-tune the detector on this study", self.tuner),
        )
        bind_keys(self._detection_controls, "Escape", self.back_to_overview)
        self.stack(self._detection_controls, self.splitter)

    def _detect_all_button(self) -> QWidget:
        return button(
            "Detect all photos", self._detect_all, primary=True, tip=DETECT_ALL_TIP
        )

    def _make_legend(self) -> QLabel:
        entries = [(TOOTH_COLOUR, "tooth")]
        for grade in self.study.scale.merged.grades[1:]:
            entries.append((grade.colour, grade.name))
        return QLabel(colour_legend(entries))

    def _make_photo_chooser(self) -> QWidget:
        back = self._make_arrow("‹", "Left", -1, "The photo before (←)")
        forward = self._make_arrow("›", "Right", 1, "The next photo (→)")
        chooser = row(back, self.photo, forward, key_sheet_button(self, lambda: [KEYS]))
        chooser.layout().setStretchFactor(self.photo, 1)
        return chooser

    def _make_arrow(self, sign: str, key: str, step: int, tip: str) -> QWidget:
        arrow = button(sign, partial(self._step_through_photos, step), tip=tip)
        arrow.setFixedWidth(36)
        bind_keys(arrow, key, arrow.click, repeat=True)
        return arrow

    def enter(self) -> None:
        def load_photos(_: object) -> list[Photo]:
            self.study.reload_protocol()  # a colleague may have chosen another detector
            return self.study.cases()

        self._detection_controls.show()
        self.splitter.hide()
        self._hide_answer()
        if not self.workspace.people_looking.names:
            self._answers_wanted = False  # whoever asked for them may have gone
        self.tasks.run(load_photos, self._list_photos, key="photos to detect")
        self._refresh_results()

    def leave(self) -> bool:
        self.tasks.cancel("detection")
        if not self.splitter.may_leave():
            return False
        self.tasks.cancel("scores")
        return True

    def back_to_overview(self) -> None:
        if not self.splitter.may_leave():
            return
        self.tasks.cancel("detection")
        self.tasks.cancel("photo")
        self.workspace.canvas.blank(keep=[DETECTION_LAYER])  # a new layer is slow
        self._hide_answer()
        if self.splitter.isVisible():
            self.splitter.abandon()

    def _hide_answer(self) -> None:
        self._answer.hide()
        self._legend.hide()

    def _refresh_results(self, *, may_detect: bool = False) -> None:
        self._waiting.begin(
            "Scoring the detector…", "", try_again=self._refresh_results
        )
        load = partial(load_results, self.study, may_detect=may_detect)
        self.tasks.run(load, self._show_results, key="scores")

    def _show_results(self, results: DetectionResults) -> Iterator[None]:
        self._waiting.end()
        self.report_done(results.photos > 0 and not results.undetected)
        if results.page is not None:
            self.show_wide(self.results)
            yield from self.results.present(results.page)
        elif not results.photos:
            self.show_notice("This study has no photos yet", "Add some under 1 Study.")
        elif results.why_unscored is not None:
            words = f"{NO_REFERENCE}\n\n{results.why_unscored}"
            self.show_notice("There is nothing to compare the detector with yet", words)
        elif results.undetected == results.photos:
            title = "Nothing has been detected yet"
            self.show_notice(title, WHAT_IT_DOES, self._detect_all_button())
        else:
            photos = count(results.photos, "photo")
            title = f"Still to detect: {results.undetected:,} of {photos}"
            self.show_notice(title, WHAT_IT_DOES, self._detect_all_button())

    def _review(self, cell: MatrixCell) -> None:
        self.workspace.go(
            "Review",
            lambda review: review.open_cell(cell.matrix, cell.truth, cell.predicted),
        )

    def _list_methods(self) -> None:
        """Fill the list of methods. Each carries its name, or a tuned model's key."""
        self.method.clear()
        for name, title in SHIPPED_METHODS.items():
            self.method.addItem(title, name)
        for key, tuning in tuned_models(self.study).items():
            made = tuning.made.astimezone()
            self.method.addItem(f"Fine-tuned {made:%d %b %Y, %H:%M}", key)

        protocol = self.study.protocol
        uses_network = protocol.detector == "network"
        uses_tuned_model = uses_network and protocol.tuned_model
        current = protocol.tuned_model if uses_tuned_model else protocol.detector
        self.method.setCurrentIndex(self.method.findData(current))
        self._caveat.setVisible(uses_network)
        self._colours.setVisible(uses_network)  # the other method gives no class

    def _choose_method(self) -> None:
        chosen = self.method.currentData()
        if chosen in SHIPPED_METHODS:
            settings = {"detector": chosen, "tuned_model": None}
        else:
            settings = {"detector": "network", "tuned_model": chosen}
        self.workspace.change_protocol(settings, self._after_choosing_method)

    def _after_choosing_method(self, changed: bool) -> None:
        self._list_methods()  # which puts the old choice back, if it still holds
        if changed:
            self.tasks.cancel("all detections")
            self._refresh_results()
            if self.workspace.canvas.shows_photo:
                self._show_photo()

    def _list_photos(self, photos: list[Photo]) -> None:
        self._list_methods()
        self._photos = photos
        position = max(self.photo.currentIndex(), 0)
        self.photo.clear()
        self.photo.addItems([photo.name for photo in photos])
        self.photo.setCurrentIndex(min(position, len(photos) - 1))

    def _step_through_photos(self, step: int) -> None:
        if not self._photos:
            return
        position = (self.photo.currentIndex() + step) % len(self._photos)
        self.photo.setCurrentIndex(position)
        self._show_photo()

    def _show_answers(self) -> None:
        self._answers_wanted = True
        self._show_photo()

    def _detect_all(self) -> None:
        self.back_to_overview()
        self.tasks.cancel("scores")
        self._waiting.begin(
            "Detecting…",
            "You can work in another step meanwhile. If you cancel, what is done so "
            "far is kept.",
            try_again=self._detect_all,
        )
        self.tasks.run(
            lambda progress: detect_study(self.study, progress=progress),
            self._report_detections,
            key="all detections",
        )

    def _report_detections(self, detections: Detections) -> None:
        if self.isVisible():  # the user may have gone to another step
            self._refresh_results(may_detect=True)
        problems = list(detections.unreadable.values())
        if problems:
            photos = count(len(problems), "photo")
            self.tasks.show_error(f"{photos} could not be read. {problems[0]}")
        else:
            self.tasks.show_message(detections.summary(self.study.scale.merged))

    def _show_photo(self) -> None:
        """Show the chosen photo, with the detector's answer if answers are wanted."""
        if self._answers_wanted and self._photos:
            self._answers_wanted = self.workspace.people_looking.ask()
        set_text_or_hide(
            self._answer, "" if self._photos else "This study has no photos yet."
        )
        self._legend.setVisible(self._answers_wanted)
        if not self._photos:
            return
        photo = self._photos[self.photo.currentIndex()]
        if not self._answers_wanted:
            self.workspace.show(photo, reveals=None)
            return
        self.tasks.run(
            lambda _: detect_study(self.study, photos=[photo]),
            partial(self._show_outcome, photo),
            key="detection",
        )

    def _show_outcome(self, photo: Photo, detections: Detections) -> None:
        """Show a photo's detection, or why it has none."""
        if photo.id in detections.unreadable:
            self.workspace.canvas.blank()
            self.tasks.show_error(detections.unreadable[photo.id])
        elif detections.trained_on:
            set_text_or_hide(
                self._answer,
                "Not detected: this detector learnt from this patient, so "
                "its answer would flatter it.",
            )
            self.workspace.show(photo, reveals=None)
        else:
            self._draw_detection(photo, detections.by_photo[photo.id])

    def _draw_detection(self, photo: Photo, detection: Detection) -> None:
        scale = self.study.scale.merged
        colours = {**scale.colours, TOOTH_EDGE: TOOTH_COLOUR}

        def describe() -> None:
            set_text_or_hide(self._answer, str(detection.answer(scale)))
            self._hide_outlines.reset()

        def make_overlay(_: Progress) -> Area:
            return Area(DETECTION_LAYER, lesions_and_tooth_edge(detection), colours)

        def show(overlay: Area) -> None:
            self.workspace.show(photo, [overlay], reveals=DETECTOR, then=describe)

        self.tasks.run(make_overlay, show, key="detection")

    def _begin_split(self) -> None:
        if not self._photos:
            return
        self.tasks.cancel("detection")
        photo = self._photos[self.photo.currentIndex()]
        self.splitter.begin(photo, on_ready=self._detection_controls.hide)

    def _return_from_split(self, message: str) -> None:
        self.enter()
        self.tasks.show_message(message)

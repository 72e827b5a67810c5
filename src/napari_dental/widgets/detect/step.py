"""Step 4: find lesions, and see how well that went."""

from functools import partial

from qtpy.QtWidgets import QComboBox, QLabel, QWidget

from napari_dental.agreement.reference import DETECTOR
from napari_dental.caries.batch import Detections, detect_study, tuned_models
from napari_dental.caries.card import CAVEAT
from napari_dental.caries.detection import Detection
from napari_dental.core.wording import count
from napari_dental.study import Photo
from napari_dental.widgets.common.controls import (
    CollapsibleSection,
    button,
    colour_legend,
    column,
    drop_down,
    row,
    set_text_or_hide,
    text_label,
)
from napari_dental.widgets.common.overlays import Contours
from napari_dental.widgets.common.step import Step
from napari_dental.widgets.common.workspace import Workspace
from napari_dental.widgets.detect.evaluation_summary import EvaluationSummary
from napari_dental.widgets.detect.fine_tuning_form import FineTuningForm
from napari_dental.widgets.detect.split_editor import SplitEditor

TOOTH_COLOUR = "#7fd8c8"
SPLIT_TIP = "Make a case of each tooth in a photo of an arch."
SHIPPED_METHODS = {
    "network": "Trained network",
    "threshold": "Published threshold method",
}
"""Their titles, by their names in a protocol."""


class DetectStep(Step):
    """Chooses the study's detector, runs it, and shows its answer for each photo."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._photos: list[Photo] = []
        # Seeing an answer ends an examiner's blindness, so none is shown unasked.
        self._answers_wanted = False

        self.method = QComboBox()
        self.method.activated.connect(self._choose_method)
        self.photo = drop_down()
        self.photo.activated.connect(lambda: self._show_photo())
        self._answer = text_label(style="font-weight: bold;")
        self._legend = self._make_legend()
        self._caveat = text_label(CAVEAT, "font-style: italic;")
        self.evaluation = EvaluationSummary(workspace)
        self.splitter = SplitEditor(workspace)
        self.splitter.ended.connect(self._return_from_split)
        self.tuner = FineTuningForm(workspace)
        self.tuner.tuned.connect(self._list_methods)

        self._detection_controls = column(
            row(
                self.method, button("Detect all photos", self._detect_all, primary=True)
            ),
            self._make_photo_chooser(),
            row(
                button("Detect this photo", self._show_answers),
                button("Split into teeth…", self._begin_split, tip=SPLIT_TIP),
            ),
            self._answer,
            self._legend,
            self._caveat,
            self.evaluation,
            CollapsibleSection("Fine-tune the detector on this study", self.tuner),
        )
        self.stack(self._detection_controls, self.splitter)
        self.evaluation.hide()

    def _make_legend(self) -> QLabel:
        entries = [(TOOTH_COLOUR, "tooth")]
        for grade in self.study.scale.merged.grades[1:]:
            entries.append((grade.colour, grade.name))
        return QLabel(colour_legend(entries))

    def _make_photo_chooser(self) -> QWidget:
        back = button("‹", lambda: self._step_through_photos(-1))
        forward = button("›", lambda: self._step_through_photos(1))
        for arrow in (back, forward):
            arrow.setFixedWidth(36)
        return row(back, self.photo, forward)

    def enter(self) -> None:
        def load_photos(_: object) -> list[Photo]:
            self.study.reload_protocol()  # a colleague may have chosen another detector
            return self.study.cases()

        self._detection_controls.show()
        self.splitter.hide()
        if not self.workspace.people_looking.names:
            self._answers_wanted = False  # whoever asked for them may have gone
        self.tasks.run(load_photos, self._list_photos, key="photo")
        if not self.evaluation.isHidden():
            self.evaluation.refresh()  # the reference may have changed

    def leave(self) -> bool:
        self.tasks.cancel("detection")
        return self.splitter.may_leave()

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
            self.evaluation.hide()
            self._show_photo()

    def _list_photos(self, photos: list[Photo]) -> None:
        self._list_methods()
        self._photos = photos
        position = max(self.photo.currentIndex(), 0)
        self.photo.clear()
        self.photo.addItems([photo.name for photo in photos])
        self.photo.setCurrentIndex(min(position, len(photos) - 1))
        self._show_photo()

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
        self.tasks.run(
            lambda progress: detect_study(self.study, progress=progress),
            self._report_detections,
            key="all detections",
        )

    def _report_detections(self, detections: Detections) -> None:
        # The user may have gone to another step, or begun to split a photo.
        if self._detection_controls.isVisible():
            self._show_answers()
            self.evaluation.show()
            self.evaluation.refresh()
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
        uses_network = self.study.protocol.detector == "network"
        self._legend.setVisible(self._answers_wanted and uses_network)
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
                self._answer, "Not detected: this model was tuned on this patient."
            )
            self.workspace.show(photo, reveals=None)
        else:
            self._draw_detection(photo, detections.by_photo[photo.id])

    def _draw_detection(self, photo: Photo, detection: Detection) -> None:
        scale = self.study.scale.merged
        outlines = [(detection.tooth, TOOTH_COLOUR)]
        for grade, colour in scale.colours.items():
            lesions_of_grade = detection.lesions.relabel({grade: 1})
            outlines.append((lesions_of_grade, colour))
        self.workspace.show(
            photo,
            [Contours("detection", outlines)],
            reveals=DETECTOR,
            then=lambda: set_text_or_hide(self._answer, str(detection.answer(scale))),
        )

    def _begin_split(self) -> None:
        if not self._photos:
            return
        self.tasks.cancel("detection")
        photo = self._photos[self.photo.currentIndex()]
        self.splitter.begin(photo, on_ready=self._detection_controls.hide)

    def _return_from_split(self, message: str) -> None:
        self.enter()
        self.tasks.show_message(message)

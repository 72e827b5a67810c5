"""Step 4: find lesions, and see how well that went."""

from qtpy.QtWidgets import QComboBox, QLabel

from napari_dental.agreement.reference import DETECTOR
from napari_dental.caries.batch import Detections, detect_study, tuned_models
from napari_dental.caries.card import CAVEAT
from napari_dental.core.wording import count
from napari_dental.study import Photo
from napari_dental.widgets.common.canvas import Contours
from napari_dental.widgets.common.controls import (
    Fold,
    button,
    choice,
    column,
    row,
    swatches,
    tell,
    text,
)
from napari_dental.widgets.common.step import Step
from napari_dental.widgets.common.workspace import Workspace
from napari_dental.widgets.detect.evaluation_summary import EvaluationSummary
from napari_dental.widgets.detect.fine_tuning_form import FineTuningForm
from napari_dental.widgets.detect.split_editor import SplitEditor

TOOTH_COLOUR = "#7fd8c8"


class DetectStep(Step):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._photos: list[Photo] = []
        self._detecting = False
        self.method, self.photo = QComboBox(), choice()
        self.method.activated.connect(self._choose_method)
        self.photo.activated.connect(lambda: self._show())
        self._caveat, self._verdict = (
            text(CAVEAT, "font-style: italic;"),
            text(style="font-weight: bold;"),
        )
        grades = [
            (grade.colour, grade.name) for grade in self.study.scale.merged.grades[1:]
        ]
        self._legend = QLabel(swatches([(TOOTH_COLOUR, "tooth"), *grades]))
        self.evaluation = EvaluationSummary(workspace)
        self.splitter, self.tuner = SplitEditor(workspace), FineTuningForm(workspace)
        self.splitter.ended.connect(self._resume)
        self.tuner.tuned.connect(self._list_methods)
        back, forward = (
            button("‹", lambda: self._turn(-1)),
            button("›", lambda: self._turn(1)),
        )
        for arrow in (back, forward):
            arrow.setFixedWidth(36)
        self._page = column(
            row(
                self.method, button("Detect all photos", self._detect_all, primary=True)
            ),
            row(back, self.photo, forward),
            row(
                button("Detect this photo", self._detect_one),
                button(
                    "Split into teeth…",
                    self._split,
                    tip="Make a case of each tooth in a photo of an arch.",
                ),
            ),
            self._verdict,
            self._legend,
            self._caveat,
            self.evaluation,
            Fold("Fine-tune the detector on this study", self.tuner),
        )
        self.stack(self._page, self.splitter)
        self.evaluation.hide()

    def enter(self) -> None:
        def load(_: object) -> list[Photo]:
            self.study.reload_protocol()  # takes in a detector that a colleague has chosen
            return self.study.cases()

        self._page.show()
        self.splitter.hide()
        if not self.workspace.lookers.names:
            self._detecting = False  # whoever asked for answers may have gone
        self.tasks.run(load, self._list_photos, key="photo")
        if not self.evaluation.isHidden():
            self.evaluation.refresh()  # the reference may have changed

    def leave(self) -> bool:
        self.tasks.cancel("detection")
        return self.splitter.may_leave()

    def _resume(self, message: str) -> None:
        self.enter()
        self.tasks.say(message)

    def _list_methods(self) -> None:
        self.method.clear()
        self.method.addItem("Trained network", "network")
        self.method.addItem("Published threshold method", "threshold")
        for key, tuning in tuned_models(self.study).items():
            self.method.addItem(
                f"Fine-tuned {tuning.made.astimezone():%d %b %Y, %H:%M}", key
            )
        protocol = self.study.protocol
        network = protocol.detector == "network"
        self.method.setCurrentIndex(
            self.method.findData(
                (network and protocol.tuned_model) or protocol.detector
            )
        )
        self._caveat.setVisible(network)

    def _list_photos(self, photos: list[Photo]) -> None:
        self._list_methods()
        place, self._photos = self.photo.currentIndex(), photos
        self.photo.clear()
        self.photo.addItems([photo.name for photo in photos])
        self.photo.setCurrentIndex(min(max(place, 0), len(photos) - 1))
        self._show()

    def _choose_method(self) -> None:
        choice = self.method.currentData()
        tuned = None if choice in ("network", "threshold") else choice

        def answered(agreed: bool) -> None:
            self._list_methods()
            if agreed:
                self.tasks.cancel("all detections")
                self.evaluation.hide()
                self._show()

        settings = {"detector": "network" if tuned else choice, "tuned_model": tuned}
        self.workspace.change_protocol(settings, answered)

    def _turn(self, by: int) -> None:
        if self._photos:
            self.photo.setCurrentIndex(
                (self.photo.currentIndex() + by) % len(self._photos)
            )
            self._show()

    def _detect_one(self) -> None:
        self._detecting = True
        self._show()

    def _detect_all(self) -> None:
        def done(found: Detections) -> None:
            if self.isVisible() and self._page.isVisible():
                self._detect_one()
                self.evaluation.show()
                self.evaluation.refresh()
            if found.unreadable:
                first = next(iter(found.unreadable.values()))
                self.tasks.complain(
                    f"{count(len(found.unreadable), 'photo')} could not be read. {first}"
                )
            else:
                self.tasks.say(found.summary(self.study.scale.merged))

        self.tasks.run(
            lambda progress: detect_study(self.study, progress=progress),
            done,
            key="all detections",
        )

    def _show(self) -> None:
        """The chosen photo; with the detector's answer only once that was asked for, as it ends blindness."""
        if self._detecting and self._photos:
            self._detecting = self.workspace.lookers.ask()
        tell(self._verdict, "" if self._photos else "This study has no photos yet.")
        self._legend.setVisible(
            self._detecting and self.study.protocol.detector == "network"
        )
        if not self._photos:
            return
        photo = self._photos[self.photo.currentIndex()]
        if self._detecting:
            self.tasks.run(
                lambda _: detect_study(self.study, photos=[photo]),
                lambda found: self._draw(photo, found),
                key="detection",
            )
        else:
            self.workspace.show(photo, reveals=None)

    def _draw(self, photo: Photo, found: Detections) -> None:
        if photo.id in found.unreadable:
            self.workspace.canvas.blank()
            self.tasks.complain(found.unreadable[photo.id])
        elif found.trained_on:
            tell(self._verdict, "Not detected: this model was tuned on this patient.")
            self.workspace.show(photo, reveals=None)
        else:
            detection = found.by_photo[photo.id]
            scale = self.study.scale.merged
            lesions = [
                (detection.lesions.relabel({grade: 1}), colour)
                for grade, colour in scale.colours.items()
            ]
            self.workspace.show(
                photo,
                [Contours("detection", [(detection.tooth, TOOTH_COLOUR), *lesions])],
                reveals=DETECTOR,
                then=lambda: tell(self._verdict, str(detection.answer(scale))),
            )

    def _split(self) -> None:
        if self._photos:
            self.tasks.cancel("detection")
            self.splitter.begin(
                self._photos[self.photo.currentIndex()], self._page.hide
            )

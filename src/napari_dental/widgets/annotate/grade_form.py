"""The reading form of a scale that has no outlines."""

from qtpy.QtWidgets import QWidget

from napari_dental.core.marking import Marking
from napari_dental.imaging import Pixels
from napari_dental.study.readings.open_reading import OpenReading
from napari_dental.study.readings.verdicts import HEALTHY, GradeGiven, Verdict
from napari_dental.widgets.annotate.autosave import Job
from napari_dental.widgets.annotate.loaded_photo import LoadedPhoto
from napari_dental.widgets.annotate.scale_form import ScaleForm
from napari_dental.widgets.common.drawing.grade_buttons import (
    grade_buttons,
    grade_column,
)
from napari_dental.widgets.common.photo_layer import PHOTO


class GradeForm(ScaleForm):
    def _make_controls(self) -> list[QWidget]:
        self._grade_buttons = grade_buttons(
            self.study, self, own_keys=self._buttons_have_keys
        )
        self._grade_buttons.setExclusive(False)
        self._grade_buttons.idClicked.connect(self._grade_pressed)
        self._healthy = self._healthy_button()
        self._healthy.setCheckable(True)
        grades = grade_column([self._healthy, *self._grade_buttons.buttons()])
        return [*self._instructions(), grades, *self._closing_controls(), self.note]

    def _grade_pressed(self, grade: int) -> None:
        """One key finishes the photo, unless there are questions to answer too."""
        if self.study.scale.questions:
            self._press_grade(grade)
            self._choose_grade(grade)
        else:
            self._press_grade(None)
            self._decide(GradeGiven(grade))

    def _press_grade(self, grade: int | None) -> None:
        self._healthy.setChecked(grade == HEALTHY.grade)
        for each in self._grade_buttons.buttons():
            each.setChecked(self._grade_buttons.id(each) == grade)

    def _make_saving_job(
        self, open_reading: OpenReading, verdict: Verdict | None
    ) -> Job:
        note = self.note.text()
        answering = self.questions.snapshot()

        def save() -> None:
            # Outlines that were imported, or drawn while the scale had them, are kept.
            before = open_reading.reading
            is_regraded = (
                isinstance(verdict, GradeGiven) and verdict.grade != before.grade
            )
            lesions = None if is_regraded else before.lesions
            kept = Marking(grade=before.grade, lesions=lesions, tooth=before.tooth)
            open_reading.save(kept, verdict, note=note, **answering(before))

        return save

    def _present(self, loaded: LoadedPhoto, levels: list[Pixels]) -> None:
        self.workspace.canvas.show(levels, loaded.overlays())
        self.workspace.canvas.give_input(PHOTO)  # which blocks napari's own keys
        self._press_grade(loaded.open_reading.reading.grade)
        self.questions.load(loaded.open_reading)

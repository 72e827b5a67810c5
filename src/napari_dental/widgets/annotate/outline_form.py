"""The reading form of a scale that has outlines: the editor and the ruler."""

from collections.abc import Iterator

from qtpy.QtWidgets import QWidget

from napari_dental.caries.stray_paint import StrayPaint
from napari_dental.core.marking import Marking
from napari_dental.imaging import Pixels
from napari_dental.study.readings.open_reading import OpenReading
from napari_dental.study.readings.verdicts import (
    HEALTHY,
    GradeGiven,
    Verdict,
    VerdictRefused,
)
from napari_dental.widgets.annotate.autosave import Job
from napari_dental.widgets.annotate.done_check import DoneCheck
from napari_dental.widgets.annotate.draft_card import DRAFT_LAYER
from napari_dental.widgets.annotate.loaded_photo import LoadedPhoto
from napari_dental.widgets.annotate.scale_form import ScaleForm
from napari_dental.widgets.common.controls import row
from napari_dental.widgets.common.drawing.editor import OutlineEditor
from napari_dental.widgets.common.drawing.ruler import RULER_LAYER, RulerControl
from napari_dental.widgets.common.overlays import Lines
from napari_dental.widgets.common.photo_layer import SMALLEST_LEVEL


class OutlineForm(ScaleForm):
    def _make_controls(self) -> list[QWidget]:
        self.editor = OutlineEditor(
            self.workspace,
            self._healthy_button(),
            own_enter=False,
            own_grade_keys=self._buttons_have_keys,
            also_hidden=[DRAFT_LAYER],
        )
        self.editor.changed.connect(self.autosave.note_change)
        self.editor.grade_chosen.connect(self._choose_grade)
        # From then on the outlines give the grade.
        self.editor.lesions_edited.connect(lambda: self._choose_grade(None))
        self.editor.lesions_edited.connect(self._other_pictures.back_to_photo)
        self.ruler = RulerControl(self.workspace, self.editor)
        self.ruler.changed.connect(self.autosave.note_change)
        # Few studies measure, so the length takes no room until it is wanted.
        self.ruler.hide()
        self.ruler.line.awaiting_click.connect(self.ruler.show)
        note_row = row(self.note, self.ruler.button)
        closing = self._closing_controls()
        return [*self._instructions(), self.editor, *closing, note_row, self.ruler]

    def _make_saving_job(
        self, open_reading: OpenReading, verdict: Verdict | None
    ) -> Job:
        encode_marking = self.editor.snapshot()
        answering = self.questions.snapshot()
        clicked_before = open_reading.reading.clicked_outline
        details = {
            "note": self.note.text(),
            "ruler": self.ruler.ruler,
            "clicked_outline": self.editor.used_clicks or clicked_before,
        }
        done_check = self._done_check
        is_grade = isinstance(verdict, GradeGiven) and verdict != HEALTHY
        confirms_paint = verdict == "done" or is_grade

        def save() -> None:
            marking = encode_marking()
            details.update(answering(open_reading.reading))
            warning = None
            if confirms_paint:
                warning = done_check.warning_for(marking.lesions)
            if warning is None:
                open_reading.save(marking, verdict, done_check.find_slip, **details)
                return
            # With no verdict, the paint is kept as a draft.
            open_reading.save(marking, None, done_check.find_slip, **details)
            done_check.note_warning(marking.lesions)
            raise VerdictRefused(warning)

        return save

    def _set_up_canvas(
        self, loaded: LoadedPhoto, levels: list[Pixels]
    ) -> Iterator[None]:
        yield from super()._set_up_canvas(loaded, levels)
        yield from self.editor.prepare_layer()

    def _present(self, loaded: LoadedPhoto, levels: list[Pixels]) -> None:
        reading = loaded.open_reading.reading
        photo = loaded.open_reading.photo
        reused = [*self.editor.reused_layers, RULER_LAYER]
        self.workspace.canvas.show(levels, loaded.overlays(), keep=reused)
        small_levels = [level for level in levels if max(level.shape) <= SMALLEST_LEVEL]
        own_tooth = photo.place.outline if photo.place else None
        stray_paint = StrayPaint(small_levels[0], own_tooth)
        self._done_check = DoneCheck(stray_paint, reading, self.study.scale)
        self.editor.load(reading, photo.shape)
        self.ruler.load(reading.ruler)
        if reading.ruler:
            self.ruler.show()
        self.questions.load(loaded.open_reading)

    def _press_grade(self, grade: int | None) -> None:
        if grade:
            self.editor.choose_grade(grade)
        else:
            self.editor.withdraw_grade()

    def _has_paint(self) -> bool:
        return self.editor.worst_grade > 0

    def _finish_drawing(self) -> bool:
        return self.editor.finish()

    def _is_typing(self) -> bool:
        return super()._is_typing() or self.ruler.length.hasFocus()

    def _accept_draft(self, draft: Marking) -> None:
        if draft.lesions is None or self._chosen_grade == HEALTHY.grade:
            if draft.grade and self._chosen_grade is None:
                self.editor.choose_grade(draft.grade)  # in case it must be painted
            super()._accept_draft(draft)
        elif self._paint_draft(draft):
            self._decide("done")

    def _paint_draft(self, draft: Marking) -> bool:
        """Turn a draft's outline into paint, of the chosen grade if there is one."""
        self.editor.finish()
        if self.editor.worst_grade:
            self.tasks.show_error(
                "This photo has paint on it already. Press Enter to keep that, or "
                "delete it (D) before you take the draft."
            )
            return False
        grade = self._chosen_grade or draft.grade
        if grade is None or draft.lesions is None:
            self._ask_for_grade()
            return False
        is_regraded = grade != draft.grade
        self.editor.choose_grade(grade)
        self.editor.paint(
            draft.lesions.relabel(grade) if is_regraded else draft.lesions
        )
        self.workspace.canvas.draw(Lines(DRAFT_LAYER, []))
        return True

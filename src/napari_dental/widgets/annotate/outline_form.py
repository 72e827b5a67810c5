"""The reading form of a caries study: the editor, the verdicts and the scale."""

from collections.abc import Iterator
from functools import partial

from qtpy.QtWidgets import QWidget

from napari_dental.caries.stray_paint import StrayPaint
from napari_dental.imaging import Pixels
from napari_dental.study.readings.open_reading import (
    OpenReading,
    Verdict,
    VerdictRefused,
)
from napari_dental.widgets.annotate.autosave import Job
from napari_dental.widgets.annotate.done_check import DoneCheck
from napari_dental.widgets.annotate.loaded_photo import LoadedPhoto
from napari_dental.widgets.annotate.reading_form import ReadingForm
from napari_dental.widgets.common.controls import row
from napari_dental.widgets.common.drawing.editor import REUSED_LAYERS, OutlineEditor
from napari_dental.widgets.common.drawing.ruler import RULER_LAYER, RulerControl
from napari_dental.widgets.common.keys import button_with_key
from napari_dental.widgets.common.photo_layer import SMALLEST_LEVEL


class OutlineForm(ReadingForm):
    def _make_controls(self) -> list[QWidget]:
        self.editor = OutlineEditor(self.workspace, own_enter=False)
        self.editor.changed.connect(self.autosave.note_change)
        self.ruler = RulerControl(self.workspace, self.editor)
        self.ruler.changed.connect(self.autosave.note_change)
        sound = button_with_key(
            "Sound",
            "0",
            partial(self._decide, "sound"),
            tip="The tooth has no lesion. On to the next photo.",
        )
        cannot_assess = button_with_key(
            "Cannot assess",
            "X",
            partial(self._decide, "cannot assess"),
            tip="The photo is too poor to grade. On to the next photo.",
        )
        done = button_with_key(
            "Done",
            "Enter Return",
            self._handle_enter,
            tip="Every lesion is outlined. On to the next photo.",
            primary=True,
        )
        return [self.editor, row(sound, cannot_assess, done), self.note, self.ruler]

    def _make_saving_job(
        self, open_reading: OpenReading, verdict: Verdict | None
    ) -> Job:
        encode_marking = self.editor.snapshot()
        clicked_before = open_reading.reading.clicked_outline
        details = {
            "note": self.note.text(),
            "ruler": self.ruler.ruler,
            "clicked_outline": self.editor.used_clicks or clicked_before,
        }
        stray_paint = self._stray_paint
        done_check = self._done_check

        def save() -> None:
            marking = encode_marking()
            warning = None
            if verdict == "done":
                warning = done_check.warning_for(marking.lesions)
            if warning is None:
                open_reading.save(marking, verdict, stray_paint.find, **details)
                return
            # With no verdict, the paint is kept as a draft.
            open_reading.save(marking, None, stray_paint.find, **details)
            done_check.note_warning(marking.lesions)
            raise VerdictRefused(warning)

        return save

    def _set_up_canvas(self, levels: list[Pixels]) -> Iterator[None]:
        yield from super()._set_up_canvas(levels)
        yield from self.editor.prepare_layer()

    def _present(self, loaded: LoadedPhoto, levels: list[Pixels]) -> None:
        reading = loaded.open_reading.reading
        reused = [*REUSED_LAYERS, RULER_LAYER]
        self.workspace.canvas.show(levels, loaded.overlays(), keep=reused)
        small_levels = [level for level in levels if max(level.shape) <= SMALLEST_LEVEL]
        self._stray_paint = StrayPaint(small_levels[0])
        self._done_check = DoneCheck(self._stray_paint, reading)
        self.editor.load(reading, loaded.open_reading.photo.shape)
        self.ruler.load(reading.ruler)

    def _finish_drawing(self) -> bool:
        return self.editor.finish()

    def _handle_enter(self) -> None:
        """End the typing, or else a half-drawn outline, or else the reading."""
        if self.note.hasFocus() or self.ruler.length.hasFocus():
            self.focusWidget().clearFocus()
            return
        was_half_drawn = self.editor.finish()
        if not was_half_drawn:
            self._decide("done")

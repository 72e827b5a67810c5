"""The reading_form of a caries study: the editor, the millimetre scale and the verdicts."""

from functools import partial

from qtpy.QtWidgets import QWidget

from napari_dental.caries.stray_paint import StrayPaint
from napari_dental.imaging import Pixels
from napari_dental.study.open_reading import OpenReading, Verdict
from napari_dental.widgets.annotate.autosave import Job
from napari_dental.widgets.annotate.loaded_photo import LoadedPhoto
from napari_dental.widgets.annotate.reading_form import ReadingForm
from napari_dental.widgets.common.canvas import SMALLEST_LEVEL
from napari_dental.widgets.common.controls import row
from napari_dental.widgets.common.drawing.editor import LAYERS, OutlineEditor
from napari_dental.widgets.common.drawing.ruler import RulerControl
from napari_dental.widgets.common.keys import keyed


class OutlineForm(ReadingForm):
    def _controls(self) -> list[QWidget]:
        self.editor = OutlineEditor(self.workspace, own_enter=False)
        self.ruler = RulerControl(self.workspace, self.editor)
        for signal in (self.editor.changed, self.ruler.changed):
            signal.connect(self.autosave.touch)
        verdicts = row(
            keyed(
                "Sound",
                "0",
                partial(self._decide, "sound"),
                "No lesion; go to the next photo.",
            ),
            keyed("Cannot assess", "X", partial(self._decide, "cannot assess")),
            keyed(
                "Done",
                "Enter Return",
                self._done,
                "The lesions are outlined; go on.",
                primary=True,
            ),
        )
        return [self.editor, verdicts, self.note, self.ruler]

    def _saving(self, open_reading: OpenReading, verdict: Verdict | None) -> Job:
        drawn, clicked = (
            self.editor.snapshot(),
            self.editor.used_clicks or open_reading.reading.clicked_outline,
        )
        details = {
            "note": self.note.text(),
            "ruler": self.ruler.ruler,
            "clicked_outline": clicked,
        }
        find_stray_paint = self._stray_paint.find
        return lambda: open_reading.save(drawn(), verdict, find_stray_paint, **details)

    def _present(self, page: LoadedPhoto, levels: list[Pixels]) -> None:
        self.workspace.canvas.show(levels, page.overlays(), keep=LAYERS)
        small = [level for level in levels if max(level.shape) <= SMALLEST_LEVEL]
        self._stray_paint = StrayPaint(small[0])
        self.editor.load(page.open_reading.reading, page.open_reading.photo.shape)
        self.ruler.load(page.open_reading.reading.ruler)

    def _finish(self) -> bool:
        return self.editor.finish()

    def _done(self) -> None:
        if (
            self.note.hasFocus() or self.ruler.length.hasFocus()
        ):  # Enter only ends the typing
            self.focusWidget().clearFocus()
        elif not self.editor.finish():
            self._decide("done")

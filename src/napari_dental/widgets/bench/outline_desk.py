"""The desk of a caries study: the editor, the millimetre scale and the verdicts."""

from functools import partial

from qtpy.QtWidgets import QWidget

from napari_dental.caries.stray_paint import StrayPaint
from napari_dental.imaging import Pixels
from napari_dental.study.sitting import Sitting, Verdict
from napari_dental.widgets.bench.autosave import Job
from napari_dental.widgets.bench.desk import Desk
from napari_dental.widgets.bench.editor import LAYERS, OutlineEditor
from napari_dental.widgets.bench.keys import keyed
from napari_dental.widgets.bench.page import Page
from napari_dental.widgets.bench.ruler import RulerControl
from napari_dental.widgets.canvas import SMALLEST_LEVEL
from napari_dental.widgets.controls import row


class OutlineDesk(Desk):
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

    def _saving(self, sitting: Sitting, verdict: Verdict | None) -> Job:
        drawn, clicked = (
            self.editor.snapshot(),
            self.editor.used_clicks or sitting.reading.clicked_outline,
        )
        details = {
            "note": self.note.text(),
            "ruler": self.ruler.ruler,
            "clicked_outline": clicked,
        }
        find_stray_paint = self._stray_paint.find
        return lambda: sitting.save(drawn(), verdict, find_stray_paint, **details)

    def _present(self, page: Page, levels: list[Pixels]) -> None:
        self.workspace.canvas.show(levels, page.overlays(), keep=LAYERS)
        small = [level for level in levels if max(level.shape) <= SMALLEST_LEVEL]
        self._stray_paint = StrayPaint(small[0])
        self.editor.load(page.sitting.reading, page.sitting.photo.shape)
        self.ruler.load(page.sitting.reading.ruler)

    def _finish(self) -> bool:
        return self.editor.finish()

    def _done(self) -> None:
        if (
            self.note.hasFocus() or self.ruler.length.hasFocus()
        ):  # Enter only ends the typing
            self.focusWidget().clearFocus()
        elif not self.editor.finish():
            self._decide("done")

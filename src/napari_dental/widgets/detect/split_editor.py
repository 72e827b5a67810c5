"""Correcting the outlines of an arch's teeth, before each becomes a case."""

from collections.abc import Callable, Iterator
from functools import partial

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QButtonGroup, QWidget

from napari_dental.caries.splitting import propose_teeth, split_into_teeth
from napari_dental.core.outline import Outline
from napari_dental.core.wording import count
from napari_dental.study import Photo
from napari_dental.widgets.common.controls import (
    PRESSED,
    button,
    heading,
    row,
    stack,
    text,
)
from napari_dental.widgets.common.drawing.paint_layer import PaintLayer, Point
from napari_dental.widgets.common.keys import keyed
from napari_dental.widgets.common.workspace import Workspace

TOOLS = {
    "Brush": ("B", "paint"),
    "Eraser": ("E", "erase"),
    "Delete a tooth": ("D", "pan_zoom"),
}


class SplitEditor(QWidget):
    ended = Signal(str)
    """With a sentence that says what happened."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._tasks = workspace, workspace.tasks
        self._photo: Photo | None = None
        self._corrected = False
        self._sheet = PaintLayer(workspace.canvas, "teeth", {1: "#00c8a0"}, 0.4)
        self._sheet.changed.connect(self._note_change)
        self._sheet.clicked.connect(self._click)
        self._sheet.mode_wanted.connect(self._use_mode)
        self._title, self._tools = heading(), QButtonGroup(self)
        tools = [
            keyed(name, key, partial(self._use, mode))
            for name, (key, mode) in TOOLS.items()
        ]
        for tool in tools:
            tool.setCheckable(True)
            tool.setStyleSheet(PRESSED)
            self._tools.addButton(tool)
        stack(
            self,
            self._title,
            text(
                "Each green area becomes a photo of its own, for the same patient. Paint what is missing, "
                "and rub out a line between teeth that touch. Hold Space to move the photo."
            ),
            row(*tools),
            text(
                "The whole photo then leaves the queues and the statistics. This cannot be undone."
            ),
            row(
                keyed("Undo", "Ctrl+Z", self._undo),
                button("Don't split", lambda: self._end("")),
                button("Make the cases", self._split, primary=True),
            ),
        )

    def begin(self, photo: Photo, started: Callable[[], object]) -> None:
        def load(teeth: Outline) -> Iterator[None]:
            yield
            self._sheet.load(teeth, photo.shape)
            self._photo, self._corrected = photo, False
            self._title.setText(f"Split {photo.name} into teeth")
            self._sheet.layer.brush_size = max(max(photo.shape) // 80, 3)
            self._tools.buttons()[0].click()
            self._tasks.say(
                "" if teeth.area else "No tooth found; paint each tooth yourself."
            )
            started()
            self.show()

        self._tasks.run(
            lambda _: propose_teeth(self._workspace.study, photo),
            lambda teeth: self._workspace.show(
                photo, reveals=None, then=lambda: load(teeth)
            ),
            key="photo",
        )

    def may_leave(self) -> bool:
        if unsaved := self._photo is not None and self._corrected:
            self._tasks.complain(
                "Your corrections are not saved yet; press Make the cases, or Don't split."
            )
        return not unsaved

    def _use(self, mode: str) -> None:
        self._sheet.use(mode, 1)

    def _use_mode(self, mode: str) -> None:
        """napari's own brush and eraser buttons choose ours."""
        brush, eraser, _ = self._tools.buttons()
        if mode == "paint":
            brush.click()
        elif mode == "erase":
            eraser.click()

    def _undo(self) -> None:
        if self._sheet.on_canvas:
            self._sheet.layer.undo()

    def _note_change(self) -> None:
        self._corrected = True

    def _click(self, point: Point, _: bool) -> None:
        if self._tools.checkedButton() is self._tools.buttons()[
            -1
        ] and self._sheet.label_at(point):
            self._sheet.recolour(point, 0)

    def _split(self) -> None:
        if (photo := self._photo) and not self._tasks.busy:
            study, teeth = self._workspace.study, self._sheet.snapshot()
            self._tasks.run(
                lambda progress: split_into_teeth(
                    study, photo, teeth() or Outline.empty(photo.shape), progress
                ),
                lambda cases: self._end(
                    f"Split {photo.name} into {count(len(cases), 'tooth', 'teeth')}."
                ),
            )

    def _end(self, message: str) -> None:
        self._photo = None
        self._workspace.canvas.blank()
        self.ended.emit(message)

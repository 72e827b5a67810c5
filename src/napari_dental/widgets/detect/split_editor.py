"""Correcting the outlines of an arch's teeth, before each becomes a case."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QAbstractButton, QButtonGroup, QWidget

from napari_dental.caries.splitting import propose_teeth, split_into_teeth
from napari_dental.core.outline import Outline
from napari_dental.core.wording import count
from napari_dental.progress import Progress
from napari_dental.study import Photo
from napari_dental.widgets.common.controls import (
    button,
    heading,
    row,
    stack,
    text_label,
)
from napari_dental.widgets.common.drawing import tools
from napari_dental.widgets.common.drawing.brush_size import BrushSize
from napari_dental.widgets.common.drawing.paint_layer import PaintLayer, Point
from napari_dental.widgets.common.drawing.tool_button import ToolButton
from napari_dental.widgets.common.workspace import Workspace

INSTRUCTIONS = (
    "Each green area becomes a photo of its own, for the same patient. Paint what is "
    "missing, and rub out a line between teeth that touch. "
    "Hold Space to move the photo."
)
WARNING = (
    "The whole photo is then no longer graded or counted. You can undo that under "
    "1 Study."
)
NO_TOOTH = "No tooth found; paint each tooth yourself."
NOT_SAVED = "Your corrections are not saved yet; press Save the teeth, or Don't split."

UNPAINTED = 0
TOOTH = 1
COLOURS = {TOOTH: "#00c8a0"}
BRUSH = replace(tools.BRUSH, tip="Paint what is missing of a tooth.")
DELETE = replace(tools.DELETE, tip="Click a tooth to leave it out.")


class SplitEditor(QWidget):
    """Painting tools for the teeth that the detector proposes in one photo."""

    ended = Signal(str)
    """With a sentence that says what happened, which is empty if nothing did."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._tasks = workspace.tasks
        self._photo: Photo | None = None
        self._corrected = False

        self._paint_layer = PaintLayer(workspace.canvas, "teeth", COLOURS)
        self._paint_layer.changed.connect(self._note_correction)
        self._paint_layer.clicked.connect(self._delete_clicked_tooth)
        self._paint_layer.mode_wanted.connect(self._follow_napari_mode)

        self._title = heading()
        self._tools = QButtonGroup(self)
        self._brush = self._add_tool(BRUSH)
        self._eraser = self._add_tool(tools.ERASER)
        self._delete_tool = self._add_tool(DELETE)
        undo = ToolButton(tools.UNDO, self._undo, checkable=False)
        self._brush_size = BrushSize(self._paint_layer)
        stack(
            self,
            self._title,
            text_label(INSTRUCTIONS),
            row(self._brush, self._eraser, self._delete_tool, undo),
            self._brush_size,
            text_label(WARNING),
            row(
                button("Don't split", self.abandon),
                button("Save the teeth", self._split, primary=True),
            ),
        )

    def _add_tool(self, tool: tools.Tool) -> QAbstractButton:
        use = partial(self._paint_layer.use, tool.napari_mode, TOOTH)
        tool_button = ToolButton(tool, use)
        self._tools.addButton(tool_button)
        return tool_button

    def begin(self, photo: Photo, on_ready: Callable[[], object]) -> None:
        """Find a photo's teeth, then call `on_ready` and show the editor."""

        def show_photo(teeth: Outline) -> None:
            load = partial(self._load, photo, teeth, on_ready)
            self._workspace.show(photo, reveals=None, then=load)

        self._tasks.run(
            lambda _: propose_teeth(self._workspace.study, photo),
            show_photo,
            key="photo",
        )

    def may_leave(self) -> bool:
        """Whether no corrections would be lost. If some would, the user is told."""
        if self._photo is not None and self._corrected:
            self._tasks.show_error(NOT_SAVED)
            return False
        return True

    def abandon(self) -> None:
        """Close the editor, and leave the photo whole."""
        self._end("")

    def _load(
        self, photo: Photo, teeth: Outline, on_ready: Callable[[], object]
    ) -> Iterator[None]:
        yield  # lets the window respond between showing the photo and the teeth
        yield from self._paint_layer.prepare_layer()
        self._paint_layer.load(teeth, photo.shape)
        self._photo = photo
        self._corrected = False
        self._title.setText(f"Split {photo.name} into teeth")
        self._brush_size.fit_to(photo.shape)
        self._brush.click()
        self._tasks.show_message("" if teeth.area else NO_TOOTH)
        on_ready()
        self.show()

    def _follow_napari_mode(self, mode: str) -> None:
        """Choose our brush or eraser when napari's own button for it is pressed."""
        if mode == "paint":
            self._brush.click()
        elif mode == "erase":
            self._eraser.click()

    def _undo(self) -> None:
        if self._paint_layer.on_canvas:
            self._paint_layer.layer.undo()

    def _note_correction(self) -> None:
        self._corrected = True

    def _delete_clicked_tooth(self, point: Point, _: bool) -> None:
        if self._delete_tool.isChecked() and self._paint_layer.label_at(point):
            self._paint_layer.recolour(point, UNPAINTED)

    def _split(self) -> None:
        photo = self._photo
        if photo is None or self._tasks.busy:
            return
        study = self._workspace.study
        painted_teeth = self._paint_layer.snapshot()

        def split(progress: Progress) -> list[Photo]:
            teeth = painted_teeth()
            if teeth is None:
                teeth = Outline.empty(photo.shape)
            return split_into_teeth(study, photo, teeth, progress)

        def report(cases: list[Photo]) -> None:
            self._end(f"Split {photo.name} into {count(len(cases), 'tooth', 'teeth')}.")

        self._tasks.run(split, report)

    def _end(self, message: str) -> None:
        self._photo = None
        self._workspace.canvas.blank()
        self.ended.emit(message)

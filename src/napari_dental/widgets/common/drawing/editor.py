"""Outlining lesions and the tooth: the grades, the tools and their keys."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from qtpy.QtCore import Qt, Signal
from qtpy.QtGui import QColor, QIcon, QPainter, QPixmap
from qtpy.QtWidgets import QButtonGroup, QPushButton, QWidget

from napari_dental.core.marking import Marking
from napari_dental.core.outline import Shape
from napari_dental.core.scale import Scale
from napari_dental.widgets.common.controls import PRESSED, row, stack, text
from napari_dental.widgets.common.drawing.click_tool import PROPOSAL, ClickTool
from napari_dental.widgets.common.drawing.paint_layer import PaintLayer, Point
from napari_dental.widgets.common.keys import bind, keyed
from napari_dental.widgets.common.workspace import Workspace

LESIONS, TOOTH = "lesions", "tooth"
LAYERS = (LESIONS, PROPOSAL)
"""Those that are worth keeping from one photo to the next."""


class Tool(NamedTuple):
    key: str
    mode: str
    """napari's mode. Tools that work by a click leave it at pan and zoom."""
    tip: str


TOOLS = {
    "Click": Tool(
        "C",
        "pan_zoom",
        "Click inside a lesion for its outline; Shift+click cuts from it.",
    ),
    "Brush": Tool(
        "B", "paint", "Paint; [ and ] change the size. Hold Space to move the photo."
    ),
    "Polygon": Tool(
        "P", "polygon", "Click around the lesion, and double-click to close it."
    ),
    "Fill": Tool("F", "pan_zoom", "Click inside a closed outline."),
    "Eraser": Tool("E", "erase", "Rub out; [ and ] change the size."),
    "Regrade": Tool("G", "pan_zoom", "Click a lesion to give it the chosen grade."),
    "Delete": Tool("D", "pan_zoom", "Click a lesion to remove it."),
    "Move": Tool("Z", "pan_zoom", "Drag the photo; the wheel zooms."),
}
TOOL_OF_MODE = {
    "paint": "Brush",
    "polygon": "Polygon",
    "fill": "Fill",
    "erase": "Eraser",
    "pan_zoom": "Move",
}
"""What napari's own tool buttons stand for. The others do nothing."""


class OutlineEditor(QWidget):
    """Edits a `Marking` over the photo on the canvas. Grades are on `scale`, by default the study's."""

    changed = Signal()
    clicked = Signal(object)
    """A click, as (row, column), that no tool has a use for."""

    def __init__(
        self,
        workspace: Workspace,
        scale: Scale | None = None,
        *,
        own_enter: bool = True,
    ) -> None:
        """Without `own_enter`, the owner binds Enter and tries `finish` first."""
        super().__init__()
        self._workspace, self._canvas = workspace, workspace.canvas
        scale = scale or workspace.study.scale
        self._lesions = PaintLayer(self._canvas, LESIONS, scale.colours, 0.55)
        self._tooth = PaintLayer(self._canvas, TOOTH, {1: "#7fd8c8"}, 0.3)
        for sheet in (self._lesions, self._tooth):
            sheet.changed.connect(self.changed)
            sheet.clicked.connect(self._click)
            sheet.mode_wanted.connect(self._use_mode)
        self._lesions.label_wanted.connect(self.choose_grade)
        self._shape: Shape | None = None
        self._tool, self._clicks, self._clicks_on = (
            "Brush",
            ClickTool(workspace),
            self._lesions,
        )
        self.used_clicks = False
        """Whether a proposed outline has been accepted on this photo."""

        layout = stack(self)
        layout.setSpacing(2)
        self.setStyleSheet(PRESSED)
        self._grades = QButtonGroup(self)
        for code, grade in list(enumerate(scale.grades))[1:]:
            name = "" if grade.name == str(code) else f"{grade.name.capitalize()}: "
            choice = QPushButton(
                _swatch(grade.colour),
                f"{code}  {name}{grade.description}",
                checkable=True,
            )
            choice.setStyleSheet("text-align: left; padding: 2px 4px; min-width: 40px;")
            choice.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            self._grades.addButton(choice, code)
            bind(choice, str(code), choice.click)
            layout.addWidget(choice)
        self._grades.button(1).setChecked(True)
        self._grades.idClicked.connect(self._choose_grade)

        self._tools = {
            name: keyed(name, tool.key, partial(self.use, name), tool.tip)
            for name, tool in TOOLS.items()
        }
        self._on_tooth = keyed(
            "Tooth",
            "T",
            self._apply,
            "Work on the tooth's outline instead of its lesions.",
        )
        self._hidden = keyed(
            "Hide", "H", self._show_outlines, "Look at the photo without the outlines."
        )
        for toggle in (*self._tools.values(), self._on_tooth, self._hidden):
            toggle.setCheckable(True)
        undo = keyed("Undo", "Ctrl+Z", lambda: self._step_through_history("undo"))
        redo = keyed(
            "Redo", "Ctrl+Y Ctrl+Shift+Z", lambda: self._step_through_history("redo")
        )
        tools = [*self._tools.values(), self._on_tooth]
        for line in (tools[:4], tools[4:8], (tools[8], self._hidden, undo, redo)):
            layout.addWidget(row(*line))
        self._offer_clicks()
        bind(self, "Esc", self._drop)
        if own_enter:
            bind(self, "Enter Return", self.finish)
        layout.addWidget(
            text(
                "[ and ] size the brush. Hold Space and drag to move; the wheel zooms.",
                "font-size: 11px;",
            )
        )
        bind(self, "[", lambda: self._resize_brush(0.8), repeat=True)
        bind(self, "]", lambda: self._resize_brush(1.25), repeat=True)

    def load(self, marking: Marking, shape: Shape) -> None:
        """Start on a photo that the canvas is showing."""
        fresh = self._canvas.layer(LESIONS) is None or self._shape != shape
        self._shape, self.used_clicks = shape, False
        self._clicks.take()
        self._offer_clicks()
        self._canvas.remove(
            TOOTH
        )  # shown only on request, as its tint would mislead the eye
        self._tooth.load(marking.tooth, shape)
        self._lesions.load(marking.lesions, shape)
        if fresh:
            self._lesions.layer.brush_size = max(max(shape) // 60, 3)
        self._on_tooth.setChecked(False)
        self._apply()

    def snapshot(self) -> Callable[[], Marking]:
        """A function that gives `marking` from any thread."""
        lesions, tooth = self._lesions.snapshot(), self._tooth.snapshot()

        def encode() -> Marking:
            painted, crown = lesions(), tooth()
            grade = painted.highest if painted else None
            return Marking(
                grade=grade,
                lesions=painted,
                tooth=crown if crown and crown.area else None,
            )

        return encode

    def marking(self) -> Marking:
        """What is drawn now, graded by its worst lesion."""
        return self.snapshot()()

    def finish(self) -> bool:
        """Accept a proposed outline or close a half-drawn polygon, and say whether there was one."""
        if self._clicks.active:
            if proposal := self._clicks.take():
                sheet, self.used_clicks = self._clicks_on, True
                sheet.stamp(
                    *proposal, 1 if sheet is self._tooth else self._grades.checkedId()
                )
            return True
        return self._sheet.close_polygon()

    def use(self, tool: str | None = None) -> None:
        """Take up a tool, or the present one again after another layer was selected."""
        self._tool = tool or self._tool
        self._apply()

    def choose_grade(self, grade: int) -> None:
        self._grades.button(grade).click()

    @property
    def _sheet(self) -> PaintLayer:
        return self._tooth if self._on_tooth.isChecked() else self._lesions

    @property
    def _label(self) -> int:
        return 1 if self._sheet is self._tooth else self._grades.checkedId()

    def _offer_clicks(self) -> None:
        """The key of a hidden button does nothing either."""
        offered = self._workspace.study.protocol.offers_click_to_outline
        self._tools["Click"].setVisible(offered)
        if self._tool == "Click" and not offered:
            self._tool = "Brush"

    def _use_mode(self, mode: str) -> None:
        self.use(TOOL_OF_MODE.get(mode))

    def _drop(self) -> None:
        self._clicks.take()
        self._sheet.drop_polygon()

    def _apply(self) -> None:
        """Bring the buttons and the layer into line with the chosen tool and grade."""
        if self._clicks.active and (
            self._tool != "Click" or self._clicks_on is not self._sheet
        ):
            self.finish()  # so that the brush can go on from it
        for sheet in (self._lesions, self._tooth):
            if self._tool != "Polygon" or sheet is not self._sheet:
                sheet.close_polygon()
        for name, toggle in self._tools.items():
            toggle.setChecked(name == self._tool)
        if not self._sheet.on_canvas:
            return
        tooth = self._canvas.layer(TOOTH)
        if self._sheet is not self._tooth and tooth is not None:
            tooth.visible = False
        if self._hidden.isChecked():
            self._hidden.click()
        if self._tool == "Click":
            self._clicks.prepare()
        self._sheet.use(TOOLS[self._tool].mode, self._label, editable=self.isEnabled())

    def _choose_grade(self) -> None:
        self._on_tooth.setChecked(False)
        self.use("Brush" if self._tool in ("Eraser", "Delete", "Move") else self._tool)

    def _click(self, point: Point, modified: bool) -> None:
        sheet = self._sheet
        label = 0 if self._tool == "Delete" else self._label
        if self._tool == "Click":
            self._clicks_on = sheet
            self._clicks.click(
                point, inside=not modified, whole_tooth=sheet is self._tooth
            )
        elif self._tool == "Fill" and not sheet.recolour(point, label):
            self._workspace.tasks.say(
                "Nothing to fill there: draw a closed outline, then click inside it."
            )
        elif self._tool in ("Regrade", "Delete") and sheet.label_at(point):
            sheet.recolour(point, label)
        elif self._tool == "Move":
            self.clicked.emit(point)

    def _step_through_history(self, direction: str) -> None:
        if self._clicks.active:
            self._drop()
        elif self._sheet.on_canvas and not self._canvas.mouse_down:
            self._apply()  # a hidden layer would change without a word
            getattr(self._sheet.layer, direction)()

    def _resize_brush(self, factor: float) -> None:
        if not self._sheet.on_canvas:
            return
        layer = self._sheet.layer
        layer.brush_size = max(round(layer.brush_size * factor) + (factor > 1), 1)

    def _show_outlines(self) -> None:
        for name in (LESIONS, self._sheet.name):
            if (layer := self._canvas.layer(name)) is not None:
                layer.visible = not self._hidden.isChecked()


def _swatch(colour: str) -> QIcon:
    patch = QPixmap(14, 14)
    patch.fill(QColor("white"))
    painter = QPainter(patch)
    painter.fillRect(1, 1, 12, 12, QColor(colour))
    painter.end()
    icon = QIcon(patch)
    icon.addPixmap(patch, QIcon.Mode.Disabled)
    return icon

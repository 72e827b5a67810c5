"""Outlining lesions and the tooth: the grades, the tools and their keys."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from napari.layers import Labels
from qtpy.QtCore import Signal
from qtpy.QtWidgets import QWidget

from napari_dental.core.marking import Marking
from napari_dental.core.outline import Outline, Shape
from napari_dental.widgets.common.controls import (
    CHECKED_STYLE,
    quiet_label,
    row,
    stack,
)
from napari_dental.widgets.common.drawing import tools
from napari_dental.widgets.common.drawing.brush_size import BrushSize
from napari_dental.widgets.common.drawing.click_tool import (
    PROPOSAL,
    ClickTool,
    offers_clicks,
)
from napari_dental.widgets.common.drawing.grade_buttons import (
    grade_buttons,
    grade_column,
)
from napari_dental.widgets.common.drawing.paint_layer import PaintLayer, Point
from napari_dental.widgets.common.drawing.tool_button import ToolButton
from napari_dental.widgets.common.keys import bind_keys
from napari_dental.widgets.common.workspace import Workspace

TOOTH = "tooth"
TOOTH_LABEL = 1
TOOTH_COLOUR = "#7fd8c8"
BUTTONS_PER_ROW = 6


class OutlineEditor(QWidget):
    """Edits a `Marking` over the photo on the canvas."""

    changed = Signal()
    grade_chosen = Signal(int)
    lesions_edited = Signal()
    clicked = Signal(object)
    """A click, as (row, column), that no tool has a use for."""

    def __init__(
        self,
        workspace: Workspace,
        above_grades: QWidget | None = None,
        *,
        own_enter: bool = True,
        own_grade_keys: bool = True,
        also_hidden: Sequence[str] = (),
    ) -> None:
        """`above_grades` takes the place of the words that head the grades' buttons.

        Without `own_enter`, the owner binds Enter and tries `finish` first.
        Without `own_grade_keys`, it binds those too.
        `also_hidden` names the owner's overlays that are hidden with the paint.
        """
        super().__init__()
        scale = workspace.study.scale
        if above_grades is None:
            above_grades = quiet_label("Outline with this grade:")
        self.used_clicks = False
        """Whether a proposed outline has been accepted on this photo."""
        self._workspace = workspace
        self._canvas = workspace.canvas
        self._tool = tools.BRUSH
        self._also_hidden = also_hidden

        self._lesions = PaintLayer(self._canvas, f"{scale.finding}s", scale.colours)
        tooth_colours = {TOOTH_LABEL: TOOTH_COLOUR}
        self._tooth = PaintLayer(self._canvas, TOOTH, tooth_colours)
        for paint in (self._lesions, self._tooth):
            paint.changed.connect(self.changed)
            paint.clicked.connect(self._handle_click)
            paint.mode_wanted.connect(self._follow_napari_mode)
        self._lesions.label_wanted.connect(self.choose_grade)
        self.brush_size = BrushSize(self._lesions, self._tooth)
        self._click_tool = ClickTool(workspace)
        self._proposal_target = self._lesions

        self._grade_buttons = grade_buttons(
            workspace.study, self, own_keys=own_grade_keys
        )
        self._grade_buttons.button(1).setChecked(True)
        self._grade_buttons.idClicked.connect(self._start_painting_grade)
        self._grade_buttons.idClicked.connect(self.grade_chosen)
        self._lesions.painted.connect(self.lesions_edited)
        self._make_toggle_buttons()
        self._lay_out(above_grades)
        self._offer_click_tool_if_allowed()
        bind_keys(self, "Esc", self._drop_unfinished_outline)
        if own_enter:
            bind_keys(self, "Enter Return", self.finish)

    @property
    def reused_layers(self) -> tuple[str, ...]:
        """The names of those that are worth keeping from one photo to the next."""
        return self._lesions.name, TOOTH, PROPOSAL

    def prepare_layer(self) -> Iterator[None]:
        """Do the slow parts of the first `load`, and yield after each."""
        return self._lesions.prepare_layer()

    def load(self, marking: Marking, shape: Shape) -> None:
        """Start on the photo that the canvas is showing, of this (height, width)."""
        self.used_clicks = False
        self._click_tool.reset()
        self._offer_click_tool_if_allowed()
        # The tooth is shown only on request, as its tint would mislead the eye.
        self._hide_tooth()
        self._tooth.load(marking.tooth, shape)
        self._lesions.load(marking.lesions, shape)
        self.brush_size.fit_to(shape)
        self._tooth_button.setChecked(False)
        self._take_grade_of(marking)
        if self._tool is tools.REGRADE:  # or a stroke here would draw nothing
            self._tool = tools.BRUSH
        self._frame_grade(True)  # it is the brush's, and was not chosen on this photo
        self._apply_tool()

    def snapshot(self) -> Callable[[], Marking]:
        """A function that gives `marking` from any thread."""
        encode_lesions = self._lesions.snapshot()
        encode_tooth = self._tooth.snapshot()

        def encode() -> Marking:
            lesions = encode_lesions()
            grade = lesions.highest if lesions else None
            tooth = encode_tooth()
            if tooth and not tooth.area:
                tooth = None
            return Marking(grade=grade, lesions=lesions, tooth=tooth)

        return encode

    def marking(self) -> Marking:
        """What is drawn now, graded by its worst lesion."""
        encode = self.snapshot()
        return encode()

    @property
    def worst_grade(self) -> int:
        """That of `marking`, far more quickly. With no lesion it is 0."""
        return self._lesions.highest_label

    def show_outlines(self) -> None:
        """Undo a press of Hide."""
        if self._hide_button.isChecked():
            self._hide_button.click()

    def finish(self) -> bool:
        """Accept a proposed outline or close a half-drawn polygon. False if neither."""
        if not self._click_tool.has_clicks:
            return self._active_paint.close_polygon()
        proposal = self._click_tool.take_proposal()
        if proposal:
            self.used_clicks = True
            label = self._label_for(self._proposal_target)
            self._proposal_target.stamp(proposal.region, proposal.box, label)
        return True

    def choose_grade(self, grade: int) -> None:
        self._grade_buttons.button(grade).click()

    def withdraw_grade(self) -> None:
        """Show that the brush's grade is no longer the one that was chosen."""
        self._frame_grade(True)

    def paint(self, lesions: Outline) -> None:
        """Add lesions that were outlined elsewhere, as paint that can be undone."""
        box = lesions.box
        if box is None:
            return
        labels = lesions.to_array(box)
        for grade in range(1, lesions.highest + 1):
            region = labels == grade
            if region.any():
                self._lesions.stamp(region, box, grade)

    def take_mouse(self) -> None:
        """Take up the present tool again, after another layer was selected."""
        self._apply_tool()

    def pass_clicks_on(self) -> None:
        """Put the tool down, so that each click is emitted as `clicked`."""
        self._choose_tool(tools.MOVE)

    def _make_toggle_buttons(self) -> None:
        self._tool_buttons: dict[tools.Tool, ToolButton] = {}
        for tool in tools.TOOLS:
            choose = partial(self._choose_tool, tool)
            # The editor owns the keys, so that a hidden tool's can say why it is off.
            self._tool_buttons[tool] = ToolButton(tool, choose, key_owner=self)
        self._tooth_button = ToolButton(tools.TOOTH, self._apply_tool)
        self._hide_button = ToolButton(tools.HIDE, self._show_or_hide_outlines)

    def _lay_out(self, above_grades: QWidget) -> None:
        undo = partial(self._undo_or_redo, Labels.undo)
        redo = partial(self._undo_or_redo, Labels.redo)
        buttons = [
            *self._tool_buttons.values(),
            self._tooth_button,
            self._hide_button,
            ToolButton(tools.UNDO, undo, checkable=False),
            ToolButton(tools.REDO, redo, checkable=False),
        ]
        self.setStyleSheet(CHECKED_STYLE)
        grades = grade_column([above_grades, *self._grade_buttons.buttons()])
        layout = stack(self, grades)
        for first in range(0, len(buttons), BUTTONS_PER_ROW):
            layout.addWidget(row(*buttons[first : first + BUTTONS_PER_ROW]))
        layout.addWidget(self.brush_size)

    @property
    def _active_paint(self) -> PaintLayer:
        """The tooth's or the lesions', whichever the tools work on."""
        return self._tooth if self._tooth_button.isChecked() else self._lesions

    def _label_for(self, paint: PaintLayer) -> int:
        if paint is self._tooth:
            return TOOTH_LABEL
        return self._grade_buttons.checkedId()

    def _offer_click_tool_if_allowed(self) -> None:
        allowed = offers_clicks(self._workspace.study)
        self._tool_buttons[tools.CLICK].setVisible(allowed)
        if self._tool is tools.CLICK and not allowed:
            self._tool = tools.BRUSH

    def _choose_tool(self, tool: tools.Tool) -> None:
        if tool is tools.CLICK and not offers_clicks(self._workspace.study):
            self._check_tool_button()
            self._explain_why_clicks_are_off()
            return
        self._tool = tool
        self._apply_tool()

    def _explain_why_clicks_are_off(self) -> None:
        study = self._workspace.study
        if not study.scale.has_caries_tools:
            reason = f"it has not learnt to outline {study.scale.condition}"
        elif study.protocol.purpose == "measure":
            reason = (
                "this study's purpose is to measure, so each outline must be your own"
            )
        else:
            reason = "this study's rules say so"
        self._workspace.tasks.show_error(
            f"Click to outline is off: {reason}. Your tool is still {self._tool.name}; "
            "outline with the Brush (B) or the Polygon (P)."
        )

    def _follow_napari_mode(self, mode: str) -> None:
        self._choose_tool(tools.TOOL_OF_NAPARI_MODE.get(mode, self._tool))

    def _take_grade_of(self, marking: Marking) -> None:
        """The worst paint grades the tooth, so a touch-up must have its grade."""
        painted_grade = marking.lesions.highest if marking.lesions else 0
        grade = painted_grade or marking.grade
        if grade:
            self._grade_buttons.button(grade).setChecked(True)

    def _frame_grade(self, only_framed: bool) -> None:
        for grade_button in self._grade_buttons.buttons():
            grade_button.set_only_framed(only_framed)

    def _start_painting_grade(self) -> None:
        self._frame_grade(False)
        self._tooth_button.setChecked(False)
        if self._tool in (tools.ERASER, tools.DELETE, tools.MOVE):
            self._tool = tools.BRUSH
        self._apply_tool()

    def _apply_tool(self) -> None:
        """Bring the buttons and the layers into line with the chosen tool and grade."""
        self._finish_outlines_of_other_tools()
        self._check_tool_button()
        paint = self._active_paint
        if not paint.on_canvas:
            return
        if paint is self._lesions:
            self._hide_tooth()
        self.show_outlines()
        if self._tool is tools.CLICK:
            self._click_tool.prepare()
        label = self._label_for(paint)
        paint.use(self._tool.napari_mode, label, editable=self.isEnabled())

    def _hide_tooth(self) -> None:
        layer = self._canvas.layer(TOOTH)
        if layer is not None and layer.visible:
            layer.visible = False

    def _check_tool_button(self) -> None:
        for tool, tool_button in self._tool_buttons.items():
            tool_button.setChecked(tool is self._tool)

    def _finish_outlines_of_other_tools(self) -> None:
        """Paint what the last tool left half done, so the next can go on from it."""
        if self._click_tool.has_clicks:
            same_target = self._proposal_target is self._active_paint
            if self._tool is not tools.CLICK or not same_target:
                self.finish()
        for paint in (self._lesions, self._tooth):
            if self._tool is not tools.POLYGON or paint is not self._active_paint:
                paint.close_polygon()

    def _drop_unfinished_outline(self) -> None:
        self._click_tool.reset()
        self._active_paint.drop_polygon()

    def _handle_click(self, point: Point, modifier_held: bool) -> None:
        paint = self._active_paint
        if self._tool is tools.CLICK:
            self._proposal_target = paint
            self._click_tool.add_click(
                point, inside=not modifier_held, whole_tooth=paint is self._tooth
            )
        elif self._tool is tools.FILL:
            self._fill(point)
        elif self._tool is tools.REGRADE and paint.label_at(point):
            paint.recolour(point, self._label_for(paint))
        elif self._tool is tools.DELETE and paint.label_at(point):
            paint.recolour(point, label=0)
        elif self._tool is tools.MOVE:
            self.clicked.emit(point)

    def _fill(self, point: Point) -> None:
        paint = self._active_paint
        was_closed = paint.recolour(point, self._label_for(paint))
        if not was_closed:
            self._workspace.tasks.show_message(
                "Nothing to fill there: draw a closed outline, then click inside it."
            )

    def _undo_or_redo(self, action: Callable[[Labels], object]) -> None:
        if self._click_tool.has_clicks:
            self._drop_unfinished_outline()
        elif self._active_paint.on_canvas and not self._canvas.mouse_down:
            self._apply_tool()  # which shows a hidden layer, or it would change unseen
            action(self._active_paint.layer)
            if self._active_paint is self._lesions:
                self.lesions_edited.emit()

    def _show_or_hide_outlines(self) -> None:
        for name in (self._lesions.name, self._active_paint.name, *self._also_hidden):
            layer = self._canvas.layer(name)
            if layer is not None:
                layer.visible = not self._hide_button.isChecked()

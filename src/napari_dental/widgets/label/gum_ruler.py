"""Measuring the gum that a smile shows, in millimetres."""

from typing import Any

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QCheckBox, QWidget

from napari_dental.study import Reading
from napari_dental.widgets.common.controls import heading, row, stack, text_label
from napari_dental.widgets.common.drawing.ruler import MeasuringLine, RulerControl
from napari_dental.widgets.common.keys import button_with_key
from napari_dental.widgets.common.layer_input import Position
from napari_dental.widgets.common.photo_layer import PHOTO
from napari_dental.widgets.common.workspace import Workspace

GUM_LAYER = "gum display"
INCISOR_WIDTH = 8.5  # millimetres: usual for an upper central incisor


class GumRuler(QWidget):
    """The scale, and the line from the gum margin to the lip.

    It is the `ClickSource` of both lines.
    """

    changed = Signal()
    clicked = Signal(object)
    """A click on the photo, as (row, column)."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._canvas = workspace.canvas
        self._gum_ends: tuple[Position, Position] | None = None
        self.scale = RulerControl(workspace, self)
        self._gum_line = MeasuringLine(
            self._canvas, self, name=GUM_LAYER, colour="cyan"
        )
        self.assumed = QCheckBox("This length is a guess for this patient")
        self._status = text_label()
        measuring = row(
            button_with_key(
                "Measure gum",
                "D",
                self._begin_gum_line,
                tip="Click the gum margin, and then the edge of the upper lip.",
            ),
            self._status,
        )
        measuring.layout().setStretchFactor(self._status, 1)
        advice = text_label(
            "If in doubt, measure. First set the scale on a known length, such as the "
            "width of a central incisor."
        )
        stack(
            self,
            heading("Measuring (optional)"),
            advice,
            self.scale,
            self.assumed,
            measuring,
        )

        # Redrawing gives up a gum line that was begun: a click is for one line only.
        self.scale.line.awaiting_click.connect(self._redraw)
        self._gum_line.awaiting_click.connect(self._ask_for_click)
        self._gum_line.drawn.connect(self._set_gum_ends)
        self.scale.changed.connect(self._announce_change)
        self.assumed.clicked.connect(self._announce_change)

    def load(self, reading: Reading) -> None:
        """Show a reading's measurement, on the photo that the canvas is showing."""
        self._gum_ends = reading.gum
        self.scale.load(reading.ruler)
        if reading.ruler:
            self.assumed.setChecked(reading.ruler.assumed)
        else:
            # A length that was known for the last patient says nothing about this one.
            self.scale.length.setValue(INCISOR_WIDTH)
            self.assumed.setChecked(True)
        self._redraw()
        self.take_mouse()

    def details(self) -> dict[str, Any]:
        """The measurement, as fields of a reading."""
        ruler = self.scale.ruler
        if ruler:
            ruler = ruler.with_changes(assumed=self.assumed.isChecked())
        return {"ruler": ruler, "gum": self._gum_ends}

    def measured(self) -> Reading:
        """A draft that holds only the measurement."""
        return Reading(examiner="", status="draft", **self.details())

    def take_mouse(self) -> None:
        if self._canvas.layer(PHOTO) is not None:
            self._canvas.give_input(PHOTO, self._emit_click)

    def pass_clicks_on(self) -> None:
        self.take_mouse()  # there is no tool to put down

    def _emit_click(self, position: Position, modifier_held: bool) -> None:
        # A hundredth of a pixel is plenty, and keeps the reading's file short.
        self.clicked.emit((round(position[0], 2), round(position[1], 2)))

    def _begin_gum_line(self) -> None:
        self.scale.load(self.scale.ruler)  # gives up a scale that was begun
        self._gum_line.begin()

    def _ask_for_click(self, clicks_made: int) -> None:
        if clicks_made:
            self._status.setText("Click the edge of the upper lip.")
        else:
            self._status.setText("Click the gum margin.")

    def _set_gum_ends(self, margin: Position, lip: Position) -> None:
        self._gum_ends = (margin, lip)
        self._announce_change()

    def _announce_change(self) -> None:
        self._redraw()
        self.changed.emit()

    def _redraw(self) -> None:
        self._gum_line.show(self._gum_ends)
        gum_display = self.measured().gum_display
        if gum_display:
            self._status.setText(gum_display)
        elif self._gum_ends:
            self._status.setText("Set the scale, to have millimetres.")
        else:
            self._status.setText("")

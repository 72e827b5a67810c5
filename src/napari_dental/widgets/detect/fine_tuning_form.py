"""The form that fine-tunes the detector, and compares it with the shipped model."""

from collections.abc import Sequence

import numpy as np
from qtpy.QtCore import QPointF, Qt, Signal
from qtpy.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from qtpy.QtWidgets import QWidget

from napari_dental.caries.batch import tuned_models
from napari_dental.caries.card import Tuning
from napari_dental.progress import Progress
from napari_dental.widgets.common.controls import (
    button,
    set_text_or_hide,
    stack,
    text_label,
)
from napari_dental.widgets.common.table_view import TableView
from napari_dental.widgets.common.tooltips import statistics_tooltip
from napari_dental.widgets.common.workspace import Workspace

CURVE_COLOUR = "#56b4e9"
# In pixels.
CURVE_HEIGHT = 100
TITLE_HEIGHT = 22
MARGIN = 2
SMOOTHING_ONE_IN = 15
"""Each point of the curve is a mean over one in so many of the steps."""


class LossCurve(QWidget):
    """The training loss by step.

    It is painted directly, as redrawing a matplotlib figure at every step would stall
    the window.
    """

    def __init__(self) -> None:
        super().__init__()
        self.losses: list[float] = []
        self.setFixedHeight(CURVE_HEIGHT)
        self.setToolTip(statistics_tooltip("Loss"))
        self.hide()

    def extend(self, losses: Sequence[float]) -> None:
        self.losses += losses
        self.show()
        self.update()

    def clear(self) -> None:
        self.losses = []

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.losses:
            return
        steps = len(self.losses)
        window = 1 + steps // SMOOTHING_ONE_IN
        smooth = np.convolve(self.losses, np.full(window, 1 / window), "valid")
        xs = np.linspace(MARGIN, self.width() - MARGIN, len(smooth))
        bottom = self.height() - MARGIN
        ys = np.interp(smooth, [0, smooth.max()], [bottom, TITLE_HEIGHT])
        points = [QPointF(x, y) for x, y in zip(xs, ys, strict=True)]
        title = f"Its error while learning: {smooth[0]:.2f}, then {smooth[-1]:.2f}"
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignTop, title)
            painter.drawLine(self.rect().bottomLeft(), self.rect().bottomRight())
            painter.setPen(QPen(QColor(CURVE_COLOUR), 2))
            painter.drawPolyline(QPolygonF(points))


class FineTuningForm(QWidget):
    tuned = Signal()
    _losses_arrived = Signal(list)
    """Carries losses from the background task to the window's thread."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.curve = LossCurve()
        self.table = TableView()
        self._note = text_label()
        self._losses_arrived.connect(self.curve.extend)
        stack(
            self,
            text_label(
                "Teaches the detector your own photos, in up to 10 minutes. It learns "
                "from the examiners' outlines of three patients in four, and is then "
                "tested on the others."
            ),
            button("Start fine-tuning", self._start),
            self.curve,
            self.table,
            self._note,
        )
        newest_first = list(tuned_models(workspace.study).values())
        if newest_first:
            self._show_tuning(newest_first[0])

    def _start(self) -> None:
        self.curve.clear()
        self.table.hide()
        self._note.hide()
        self._workspace.tasks.run(self._fine_tune, self._finish, key="fine-tuning")

    def _fine_tune(self, progress: Progress) -> Tuning:
        """Runs in the background."""
        from napari_dental.networks.fine_tuning import fine_tune  # slow to load

        def on_loss(loss: float) -> None:
            self._losses_arrived.emit([loss])

        _, tuning = fine_tune(self._workspace.study, progress, on_loss)
        return tuning

    def _finish(self, tuning: Tuning) -> None:
        self._show_tuning(tuning)
        self.tuned.emit()

    def _show_tuning(self, tuning: Tuning) -> None:
        self.curve.clear()
        self.curve.extend(tuning.losses)
        self.table.fill(*tuning.table())
        for row, statistic in enumerate(tuning.figures):
            self.table.item(row, 0).setToolTip(statistics_tooltip(statistic))
        set_text_or_hide(
            self._note,
            f"{tuning.note} To use it, choose it at the top of this step.",
        )

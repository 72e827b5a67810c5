"""Fine-tuning the detector: one button, the loss as it falls, and the verdict beside the shipped model."""

from collections.abc import Sequence

import numpy as np
from qtpy.QtCore import QPointF, Qt, Signal
from qtpy.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from qtpy.QtWidgets import QWidget

from napari_dental.caries.batch import tuned_models
from napari_dental.caries.card import Tuning
from napari_dental.networks.fine_tuning import fine_tune
from napari_dental.widgets.common.controls import button, stack, tell, text
from napari_dental.widgets.common.table_view import TableView
from napari_dental.widgets.common.workspace import Workspace


class LossCurve(QWidget):
    """Painted directly: redrawing a matplotlib figure at every step would stall the window."""

    def __init__(self) -> None:
        super().__init__()
        self.losses: list[float] = []
        self.setFixedHeight(100)
        self.hide()

    def extend(self, losses: Sequence[float]) -> None:
        self.losses += losses
        self.show()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.losses:
            return
        span = 1 + len(self.losses) // 15
        smooth = np.convolve(self.losses, np.full(span, 1 / span), "valid")
        xs = np.linspace(2, self.width() - 2, len(smooth))
        ys = np.interp(smooth, [0, smooth.max()], [self.height() - 2, 22])
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            title = f"Training loss {smooth[0]:.2f} to {smooth[-1]:.2f} in {len(self.losses)} steps"
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignTop, title)
            painter.drawLine(self.rect().bottomLeft(), self.rect().bottomRight())
            painter.setPen(QPen(QColor("#56b4e9"), 2))
            painter.drawPolyline(QPolygonF(list(map(QPointF, xs, ys))))


class FineTuningForm(QWidget):
    tuned = Signal()
    _stepped = Signal(list)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.curve, self.table, self._verdict = LossCurve(), TableView(), text()
        self._stepped.connect(self.curve.extend)
        stack(
            self,
            text(
                "Learns from the reference outlines of three patients in four, in up to 10 minutes."
            ),
            button("Start fine-tuning", self._start),
            self.curve,
            self.table,
            self._verdict,
        )
        if newest := next(iter(tuned_models(workspace.study).values()), None):
            self._present(newest)

    def _start(self) -> None:
        def done(made: tuple[str, Tuning]) -> None:
            self._present(made[1])
            self.tuned.emit()

        self.curve.losses = []
        self.table.hide()
        self._verdict.hide()
        self._workspace.tasks.run(
            lambda progress: fine_tune(
                self._workspace.study, progress, lambda loss: self._stepped.emit([loss])
            ),
            done,
            key="fine-tuning",
        )

    def _present(self, tuning: Tuning) -> None:
        self.curve.losses = []
        self.curve.extend(tuning.losses)
        self.table.fill(*tuning.table())
        tell(
            self._verdict,
            f"{tuning.note} To use it, choose it at the top of this step.",
        )

"""A bar for each examiner, which shows how much of a round they have read."""

import html
from collections import Counter

from qtpy.QtCore import QRectF, Qt
from qtpy.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from qtpy.QtWidgets import QComboBox, QGridLayout, QSizePolicy, QWidget

from napari_dental.core.wording import count
from napari_dental.study.overview import Overview
from napari_dental.study.readings.worklist import FINISHED, ReadingState
from napari_dental.widgets.common.controls import ACCENT_COLOUR, stack

FINISHED_COLOUR = "#00805e"
TRACK_COLOUR = QColor(128, 128, 128, 70)  # suits the dark theme and the light one
BAR_HEIGHT = 6  # pixels
GAP = 4  # pixels
COLUMN_GAP = 24  # pixels
MOST_COLUMNS = 4


class ExaminerBar(QWidget):
    """A name and a count, over a thin bar."""

    def __init__(self, name: str, states: Counter[ReadingState]) -> None:
        super().__init__()
        self.name = name
        self._finished = sum(states[state] for state in FINISHED)
        self._total = states.total()
        self.words = f"{self._finished:,} of {self._total:,}"
        self.setToolTip(f"<b>{html.escape(name)}</b><br>{_breakdown(states)}")
        self.setAccessibleName(f"{name}: {self.words}")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Minimum)
        self.setMinimumHeight(self.fontMetrics().height() + 2 * GAP + BAR_HEIGHT)

    def full_width(self) -> int:
        """In pixels, with the whole name."""
        metrics = self.fontMetrics()
        name_width = metrics.horizontalAdvance(self.name)
        return int(name_width + metrics.horizontalAdvance(self.words)) + 3 * GAP

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics = self.fontMetrics()
        line = QRectF(0, 0, self.width(), metrics.height())
        room_for_name = self.width() - metrics.horizontalAdvance(self.words) - 2 * GAP
        name = metrics.elidedText(
            self.name, Qt.TextElideMode.ElideMiddle, room_for_name
        )
        track = QRectF(0, line.bottom() + GAP, self.width(), BAR_HEIGHT)
        filled = QRectF(track)
        filled.setWidth(track.width() * self._finished / max(self._total, 1))
        has_finished = self._finished == self._total
        radius = BAR_HEIGHT / 2
        with QPainter(self) as painter:
            painter.drawText(line, Qt.AlignmentFlag.AlignLeft, name)
            painter.drawText(line, Qt.AlignmentFlag.AlignRight, self.words)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(TRACK_COLOUR)
            painter.drawRoundedRect(track, radius, radius)
            painter.setBrush(QColor(FINISHED_COLOUR if has_finished else ACCENT_COLOUR))
            painter.drawRoundedRect(filled, radius, radius)


class ExaminerProgress(QWidget):
    """The bars of one round. Its owner places `round`, the list that chooses which."""

    def __init__(self) -> None:
        super().__init__()
        self.round = QComboBox()
        self.round.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.round.activated.connect(self._show_round)
        self.bars: list[ExaminerBar] = []
        self._rounds: dict[int, dict[str, Counter[ReadingState]]] = {}
        self._columns = 0
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(COLUMN_GAP)
        stack(self).addLayout(self._grid)

    def present(self, overview: Overview) -> None:
        """Show the round that was chosen before, or else the first."""
        self._rounds = overview.rounds
        chosen = self.round.currentData()
        self.round.clear()
        for number in overview.rounds:
            self.round.addItem(_round_title(number, overview), number)
        self.round.setCurrentIndex(max(self.round.findData(chosen), 0))
        self.round.setVisible(self.round.count() > 1)
        self._show_round()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._columns_that_fit() != self._columns:
            self._arrange()

    def _show_round(self) -> None:
        for bar in self.bars:
            self._grid.removeWidget(bar)
            bar.hide()
            bar.deleteLater()
        examiners = self._rounds.get(self.round.currentData(), {})
        self.bars = [ExaminerBar(name, states) for name, states in examiners.items()]
        for bar in self.bars:
            bar.setParent(self)
            bar.show()  # which gives it the font that its width depends on
        self._arrange()

    def _columns_that_fit(self) -> int:
        widest = max((bar.full_width() for bar in self.bars), default=0)
        fitting = (self.width() + COLUMN_GAP) // (widest + COLUMN_GAP)
        return int(min(max(fitting, 1), MOST_COLUMNS))

    def _arrange(self) -> None:
        self._columns = self._columns_that_fit()
        for column in range(MOST_COLUMNS):
            self._grid.setColumnStretch(column, 1 if column < self._columns else 0)
        for position, bar in enumerate(self.bars):
            self._grid.removeWidget(bar)
            self._grid.addWidget(bar, *divmod(position, self._columns))


def _round_title(number: int, overview: Overview) -> str:
    if number == 1:
        return "Round 1: the study"
    kind = "calibration" if number in overview.benchmarks else "re-test"
    return f"Round {number}: {kind}"


def _breakdown(states: Counter[ReadingState]) -> str:
    lines = [
        f"{count(states['done'], 'photo')} read",
        f"{states['cannot assess']:,} that could not be assessed",
        f"{states['draft']:,} begun but not finished",
        f"{states['not read']:,} not opened yet",
    ]
    return "<br>".join(lines)

"""The report's chart of the causes of error, in the dock."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from qtpy.QtWidgets import QWidget

from napari_dental.progress import Progress
from napari_dental.widgets.common.controls import heading, stack
from napari_dental.widgets.common.tasks import Tasks

if TYPE_CHECKING:
    from napari_dental.report.drawn import DrawnFigure

TITLE = "Causes so far"


class CauseChart(QWidget):
    """It takes no room until a photo has been tagged."""

    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self._tasks = tasks
        self._drawn: Counter[str] = Counter()
        self._title = heading(TITLE)
        self.figure_view: QWidget | None = None
        stack(self, self._title, hidden=True)

    def count(self, causes: Iterable[str]) -> None:
        """Draw a bar for each cause. `causes` has one entry for each tagged photo."""
        photos_by_cause = Counter(causes)
        self._tasks.cancel("causes")
        if photos_by_cause != self._drawn:
            draw = partial(_draw, photos_by_cause)
            self._tasks.run(draw, partial(self._show, photos_by_cause), key="causes")

    def _show(self, counted: Counter[str], figure: "DrawnFigure | None") -> None:
        from napari_dental.widgets.common.figure_view import FigureView

        self._drawn = counted
        if self.figure_view is not None:
            self.figure_view.hide()
            self.figure_view.deleteLater()
            self.figure_view = None
        self._title.setVisible(figure is not None)
        if figure is not None:
            self.figure_view = FigureView(figure)
            self.layout().addWidget(self.figure_view)


def _draw(photos_by_cause: Counter[str], _: Progress) -> "DrawnFigure | None":
    # Only here, as matplotlib is slow to load.
    from napari_dental.report import charts
    from napari_dental.report.drawn import draw_figure
    from napari_dental.report.parts import Plot

    if not photos_by_cause:
        return None
    return draw_figure(Plot("causes", TITLE, partial(charts.causes, photos_by_cause)))

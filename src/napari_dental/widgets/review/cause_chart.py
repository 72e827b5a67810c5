"""The report's chart of the causes of error, in the dock."""

from collections import Counter
from collections.abc import Iterable
from functools import partial

from qtpy.QtWidgets import QWidget

from napari_dental.progress import Progress
from napari_dental.report.drawn import DrawnFigure, draw_figure
from napari_dental.study import Study
from napari_dental.study.saved_results import saved_or_made
from napari_dental.study.storage.records import names_in
from napari_dental.widgets.common.controls import heading, stack
from napari_dental.widgets.common.figure_view import FigureView
from napari_dental.widgets.common.workspace import Workspace

TITLE = "Causes so far"


class CauseChart(QWidget):
    """It takes no room until a photo has been tagged."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._tasks = workspace.tasks
        self._study = workspace.study
        self._drawn: Counter[str] = Counter()
        self._title = heading(TITLE)
        self.figure_view: QWidget | None = None
        stack(self, self._title, hidden=True)

    def count(self, causes: Iterable[str]) -> None:
        """Draw a bar for each cause. `causes` has one entry for each tagged photo."""
        photos_by_cause = Counter(causes)
        self._tasks.cancel("causes")
        if photos_by_cause != self._drawn:
            draw = partial(_saved_or_drawn, self._study, photos_by_cause)
            self._tasks.run(draw, partial(self._show, photos_by_cause), key="causes")

    def _show(self, counted: Counter[str], figure: DrawnFigure | None) -> None:
        self._drawn = counted
        if self.figure_view is not None:
            self.figure_view.hide()
            self.figure_view.deleteLater()
            self.figure_view = None
        self._title.setVisible(figure is not None)
        if figure is not None:
            self.figure_view = FigureView(figure)
            self.layout().addWidget(self.figure_view)


def _saved_or_drawn(
    study: Study, photos_by_cause: Counter[str], _: Progress
) -> DrawnFigure | None:
    if not photos_by_cause:
        return None
    return saved_or_made(
        study,
        "causes",
        DrawnFigure,
        partial(_draw, photos_by_cause),
        settings=sorted(photos_by_cause.items()),
        ignoring=names_in(study.folder),  # it depends on the counts alone
    )


def _draw(photos_by_cause: Counter[str]) -> DrawnFigure:
    # Only here, as matplotlib is slow to load.
    from napari_dental.report import charts
    from napari_dental.report.parts import Plot

    return draw_figure(Plot("causes", TITLE, partial(charts.causes, photos_by_cause)))

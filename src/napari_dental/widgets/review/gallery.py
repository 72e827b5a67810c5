"""Thumbnails of one cell's cases, a page at a time."""

from qtpy.QtCore import QSize, Qt, Signal
from qtpy.QtWidgets import QListView, QListWidget

from napari_dental.errors import UserError
from napari_dental.imaging import Pixels
from napari_dental.progress import Progress, in_threads
from napari_dental.report.cases import thumbnail
from napari_dental.report.evaluation import StudyCase
from napari_dental.widgets.common.controls import ACCENT, icon
from napari_dental.widgets.common.workspace import Workspace

SIDE, COLUMNS, PAGE = 68, 5, 10
REFERENCE = "the reference"


class Gallery(QListWidget):
    """Only the page in view is drawn, as a thumbnail ends its viewer's blindness to that photo."""

    chosen = Signal(int)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._page = workspace, list[StudyCase]()
        self._first = 0
        self._drawn_for: tuple[str, ...] = ()
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setIconSize(QSize(SIDE, SIDE))
        self.setGridSize(QSize(SIDE + 8, SIDE + 8))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setStyleSheet(f"QListView::item:selected {{ background: {ACCENT}; }}")
        self.itemClicked.connect(
            lambda item: self.chosen.emit(self._first + self.row(item))
        )

    def present(self, cases: list[StudyCase], place: int) -> None:
        """Show the page that has the case at `place`."""
        self._first = place - place % PAGE
        page = cases[self._first : self._first + PAGE]
        lookers = self._workspace.lookers.names
        if page != self._page or lookers != self._drawn_for or not self._drawn():
            self._page = page
            self._drawn_for = lookers
            self.clear()
            self.addItems([""] * len(page))
            for number in range(len(page)):
                self.item(number).setSizeHint(QSize(SIDE + 6, SIDE + 6))
            self.setFixedHeight(-(-len(page) // COLUMNS) * (SIDE + 8) + 8)
            self._workspace.tasks.run(
                lambda progress: self._load(page, progress),
                self._draw,
                key="thumbnails",
            )
        self.setCurrentRow(place - self._first)

    def _drawn(self) -> bool:
        """Or on its way: a page whose loading was cancelled is loaded again."""
        return (
            self._workspace.tasks.running("thumbnails")
            or not self.item(0).icon().isNull()
        )

    def _load(self, page: list[StudyCase], progress: Progress) -> list[Pixels | None]:
        def load(case: StudyCase) -> Pixels | None:
            for what in (self._workspace.study.kind.model, REFERENCE):
                self._workspace.reveal(case.photo, what)
            try:
                return thumbnail(self._workspace.study, case, 2 * SIDE)
            except UserError:
                return None  # opening the case says what is wrong with its photo

        return list(in_threads(load, page, progress, "Drawing"))

    def _draw(self, thumbnails: list[Pixels | None]) -> None:
        for number, pixels in enumerate(thumbnails):
            if pixels is not None:
                self.item(number).setIcon(icon(pixels))

"""Thumbnails of one cell's cases, a page at a time."""

import math
from functools import partial

from qtpy.QtCore import QSize, Qt, Signal
from qtpy.QtWidgets import QListView, QListWidget, QListWidgetItem

from napari_dental.errors import UserError
from napari_dental.imaging import Pixels
from napari_dental.progress import Progress, in_threads
from napari_dental.report.cases import thumbnail
from napari_dental.report.evaluation import StudyCase
from napari_dental.widgets.common.controls import ACCENT_COLOUR, to_icon
from napari_dental.widgets.common.workspace import Workspace

ICON_SIDE = 68
DRAWN_SIDE = 2 * ICON_SIDE  # for high-density displays
ITEM_SIDE = ICON_SIDE + 6  # the selection's colour shows around the icon
GRID_SIDE = ICON_SIDE + 8
MARGIN = 8
COLUMNS = 5
CASES_PER_PAGE = 10
REFERENCE = "the reference"


class Gallery(QListWidget):
    """One page of thumbnails.

    No other is drawn ahead, as a thumbnail ends its viewer's blindness to that photo.
    """

    chosen = Signal(int)
    """A thumbnail was clicked: its position among all the cases."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._page: list[StudyCase] = []
        self._page_start = 0
        self._drawn_for: tuple[str, ...] = ()
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setIconSize(QSize(ICON_SIDE, ICON_SIDE))
        self.setGridSize(QSize(GRID_SIDE, GRID_SIDE))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setStyleSheet(
            f"QListView::item:selected {{ background: {ACCENT_COLOUR}; }}"
        )
        self.itemClicked.connect(self._clicked)

    def present(self, cases: list[StudyCase], position: int) -> None:
        """Show the page that has the case at `position`, and select that case."""
        self._page_start = position - position % CASES_PER_PAGE
        page = cases[self._page_start : self._page_start + CASES_PER_PAGE]
        viewers = self._workspace.people_looking.names
        same_page = page == self._page and viewers == self._drawn_for
        if not (same_page and self._is_drawn_or_loading()):
            self._page = page
            self._drawn_for = viewers
            self._start_drawing()
        self.setCurrentRow(position - self._page_start)

    def _clicked(self, item: QListWidgetItem) -> None:
        self.chosen.emit(self._page_start + self.row(item))

    def _is_drawn_or_loading(self) -> bool:
        """False for a page whose loading was cancelled."""
        loading = self._workspace.tasks.running("thumbnails")
        return loading or not self.item(0).icon().isNull()

    def _start_drawing(self) -> None:
        self.clear()
        for _ in self._page:
            item = QListWidgetItem("", self)
            item.setSizeHint(QSize(ITEM_SIDE, ITEM_SIDE))
        rows = math.ceil(len(self._page) / COLUMNS)
        self.setFixedHeight(rows * GRID_SIDE + MARGIN)
        load = partial(self._load, self._page)
        self._workspace.tasks.run(load, self._set_icons, key="thumbnails")

    def _load(self, page: list[StudyCase], progress: Progress) -> list[Pixels | None]:
        study = self._workspace.study

        def load(case: StudyCase) -> Pixels | None:
            self._workspace.reveal(case.photo, study.kind.model)
            self._workspace.reveal(case.photo, REFERENCE)
            try:
                return thumbnail(study, case, DRAWN_SIDE)
            except UserError:
                return None  # opening the case says what is wrong with its photo

        return list(in_threads(load, page, progress, "Drawing"))

    def _set_icons(self, thumbnails: list[Pixels | None]) -> None:
        for row, pixels in enumerate(thumbnails):
            if pixels is not None:
                self.item(row).setIcon(to_icon(pixels))

"""An examiner's photos by number, with how each stands. Names often give the diagnosis away."""

from collections.abc import Sequence
from typing import Any, get_args

from qtpy.QtCore import QAbstractListModel, QModelIndex, Qt, Signal
from qtpy.QtWidgets import QComboBox, QListView, QWidget

from napari_dental.study.readings import Status
from napari_dental.study.worklist import FINISHED
from napari_dental.widgets.common.controls import stack

ALL = "all photos"


class _Rows(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.standings: list[str] = []
        self.shown: list[int] = []

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return len(self.shown)

    def data(self, index: QModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        position = self.shown[index.row()]
        return (
            f"Photo {position + 1}: {self.standings[position]}"
            if role == Qt.ItemDataRole.DisplayRole
            else None
        )


class PhotoList(QWidget):
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._rows = _Rows()
        self.filter = QComboBox()
        self.filter.addItems(
            [ALL, "not read", *get_args(Status), "conflict", "damaged"]
        )
        self.filter.currentIndexChanged.connect(self._refilter)
        self.view = QListView(uniformItemSizes=True, focusPolicy=Qt.FocusPolicy.NoFocus)
        self.view.setModel(self._rows)
        self.view.setFixedHeight(130)
        self.view.clicked.connect(
            lambda index: self.chosen.emit(self._rows.shown[index.row()])
        )
        stack(self, self.filter, self.view)

    @property
    def finished(self) -> int:
        return sum(map(self._rows.standings.count, FINISHED))

    def start(self, photos: int) -> None:
        self._rows.standings = ["…"] * photos
        self._refilter()

    def fill_in(self, standings: Sequence[str]) -> None:
        """Give standings to the photos that have none yet; those that do are more recent."""
        self._rows.standings = [
            standings[n] if old == "…" else old
            for n, old in enumerate(self._rows.standings)
        ]
        self._refilter()

    def mark(self, position: int, standing: str) -> None:
        if self._rows.standings[position] != standing:
            self._rows.standings[position] = standing
            self._refilter()
        if position in self._rows.shown:
            self.view.setCurrentIndex(
                self._rows.index(self._rows.shown.index(position))
            )

    def beside(self, position: int, step: int) -> int | None:
        """The next (`step` 1) or previous (-1) photo that the filter lets through."""
        return next(
            (
                other
                for other in self._rows.shown[::step]
                if (other - position) * step > 0
            ),
            None,
        )

    def unfinished(self, but: int) -> int | None:
        standings = enumerate(self._rows.standings)
        return next(
            (n for n, standing in standings if standing not in FINISHED and n != but),
            None,
        )

    def _refilter(self) -> None:
        wanted = self.filter.currentText()
        self._rows.beginResetModel()
        self._rows.shown = [
            n
            for n, standing in enumerate(self._rows.standings)
            if wanted in (ALL, standing)
        ]
        self._rows.endResetModel()

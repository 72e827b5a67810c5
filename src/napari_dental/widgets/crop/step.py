"""Adding photos to a smile study: a contact sheet of their crops, to check before anything is stored."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from napari.layers import Points
from qtpy.QtCore import QSize
from qtpy.QtWidgets import QCheckBox, QListView, QListWidget

from napari_dental.core.wording import count
from napari_dental.formats.photo_import import Added
from napari_dental.imaging import Pixels, read_photo
from napari_dental.smile.intake import ProposedCrop, add_crops, propose
from napari_dental.smile.mouth import Mouth
from napari_dental.study import Study
from napari_dental.widgets.common.canvas import pyramid
from napari_dental.widgets.common.controls import (
    ACCENT,
    ask_file,
    ask_folder,
    button,
    column,
    icon,
    row,
    text,
)
from napari_dental.widgets.common.step import Step
from napari_dental.widgets.common.workspace import Workspace

CORNERS = "mouth corners"
ADVICE = "Click a crop to correct it on the original."


class CropStep(Step):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._source: tuple[Path, Path | None] | None = None
        self._proposals: list[ProposedCrop] = []
        self._shown: tuple[int, Pixels] | None = None
        self.cropped = QCheckBox("The files are mouth crops already")
        self.cropped.clicked.connect(
            lambda: self._source and self.look_at(*self._source)
        )
        self.generated = QCheckBox("These photos are generated: for training only")
        self.sheet = QListWidget(
            viewMode=QListView.ViewMode.IconMode, wordWrap=True, minimumHeight=380
        )
        self.sheet.setMovement(QListView.Movement.Static)
        self.sheet.setResizeMode(QListView.ResizeMode.Adjust)
        self.sheet.setIconSize(QSize(84, 84))
        self.sheet.setGridSize(QSize(94, 124))
        self.sheet.setStyleSheet(
            f"QListView {{ font-size: 10px; }} QListView::item:selected {{ background: {ACCENT}; }}"
        )
        self.sheet.currentRowChanged.connect(self._open)
        self._advice, self._store = text(), button("", self._keep, primary=True)
        actions = row(button("Leave this one out", self._leave_out), self._store)
        self._checking = column(self.sheet, self._advice, self.generated, actions)
        self._checking.hide()
        self.stack(
            text(
                "Only the mouth is stored, at full resolution. Faces never enter the study."
            ),
            row(
                button("Add photos…", lambda: self._choose(with_table=False)),
                button(
                    "Add photos with a table…", lambda: self._choose(with_table=True)
                ),
            ),
            self.cropped,
            self._checking,
        )

    def enter(self) -> None:
        self.sheet.setCurrentRow(-1)

    def look_at(self, folder: Path, table: Path | None) -> None:
        def present(proposals: list[ProposedCrop]) -> Iterator[None]:
            self.sheet.clear()
            self._source, self._proposals = (folder, table), proposals
            self.sheet.addItems([""] * len(proposals))
            self._advice.setText(ADVICE)
            self._count()
            self._checking.show()
            for number in range(len(proposals)):
                self._picture(number)
                if number % 500 == 499:
                    yield

        self.tasks.say("")
        cropped = self.cropped.isChecked()
        self.tasks.run(
            lambda progress: propose(folder, cropped=cropped, progress=progress),
            present,
            key="crops",
        )

    def _choose(self, *, with_table: bool) -> None:
        if folder := ask_folder(self, "The folder with the photos"):
            table = (
                ask_file(self, "Photo table", "Tables (*.xlsx *.csv)")
                if with_table
                else None
            )
            if table or not with_table:
                self.look_at(folder, table)

    def _put(self, number: int, proposal: ProposedCrop) -> None:
        self._proposals[number] = proposal
        self._picture(number)
        self._count()

    def _picture(self, number: int) -> None:
        proposal, item = self._proposals[number], self.sheet.item(number)
        blank = np.full((84, 84, 3), 60, np.uint8)
        item.setIcon(icon(blank if proposal.thumbnail is None else proposal.thumbnail))
        item.setText(proposal.remark)

    def _count(self) -> None:
        kept = sum(bool(each.mouth) for each in self._proposals)
        self._store.setText(f"Store {count(kept, 'crop')}")
        self._store.setEnabled(bool(kept))

    def _open(self, number: int) -> None:
        self._shown = None
        self.tasks.cancel("photo")
        if number < 0:
            self.workspace.canvas.blank()
            self._advice.setText(ADVICE)
            return
        path = self._proposals[number].path

        def draw(levels: list[Pixels]) -> Iterator[None]:
            self._shown = number, levels[0]
            self.workspace.canvas.show(levels)
            yield
            self._advice.setText(
                f"{path.name}: drag the two dots to the corners of the mouth."
            )
            height, width = levels[0].shape[:2]
            middle = Mouth(
                complex(width / 4, height / 2), complex(3 * width / 4, height / 2)
            )
            corners = [
                (corner.imag, corner.real)
                for corner in (self._proposals[number].mouth or middle)[:2]
            ]
            dots = Points(
                corners, name=CORNERS, size=max(height, width) / 70, face_color="cyan"
            )
            dots.mouse_drag_callbacks.append(self._drag)
            self.workspace.canvas.add(dots).editable = False
            dots.mouse_pan = False
            self.workspace.canvas.give_input(CORNERS)

        self.tasks.run(lambda _: pyramid(read_photo(path)), draw, key="photo")

    def _drag(self, dots: Any, event: Any) -> Iterator[None]:
        """The nearer dot follows the mouse."""
        corners = dots.data.copy()
        nearer = np.linalg.norm(corners - event.position[-2:], axis=1).argmin()
        while shown := self._shown:
            corners[nearer] = np.clip(event.position[-2:], 0, shown[1].shape[:2])
            dots.data = corners
            if event.type == "mouse_release":
                left, right = (
                    complex(x, y) for y, x in corners[corners[:, 1].argsort()]
                )
                self._correct(*shown, Mouth(left, right))
                return
            yield

    def _correct(self, number: int, pixels: Pixels, mouth: Mouth) -> None:
        def put(corrected: ProposedCrop) -> None:
            if sheet is self._proposals:  # and not another folder's, chosen meanwhile
                self._put(number, corrected)

        sheet = self._proposals
        self.tasks.run(
            lambda _: ProposedCrop.at(sheet[number].path, pixels, mouth),
            put,
            key=f"crop {number}",
        )

    def _leave_out(self) -> None:
        if (number := self.sheet.currentRow()) >= 0:
            self._put(
                number, ProposedCrop(self._proposals[number].path, remark="not wanted")
            )

    def _keep(self) -> None:
        if not self._source or self.tasks.busy:
            return
        (folder, table), proposals, generated = (
            self._source,
            list(self._proposals),
            self.generated.isChecked(),
        )

        def report(result: tuple[Study, Added]) -> None:
            self.tasks.cancel("crops")
            self.sheet.clear()
            self._source, self._proposals, added = None, [], result[1]
            self._checking.hide()
            self.generated.setChecked(False)
            said = f"{added.summary()} Next, go to Label."
            (self.tasks.complain if added.unreadable else self.tasks.say)(said)

        self.tasks.run(
            lambda progress: add_crops(
                self.study, folder, proposals, table, progress, generated=generated
            ),
            report,
        )

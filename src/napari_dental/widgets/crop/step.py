"""Adding photos to a smile study, whose crops are checked before any is stored."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from napari.layers import Points
from qtpy.QtCore import QSize
from qtpy.QtWidgets import QCheckBox, QListView, QListWidget

from napari_dental.core.wording import count
from napari_dental.formats.photo_import import Added
from napari_dental.imaging import Pixels, read_photo
from napari_dental.smile.intake import ProposedCrop, add_crops, propose_crops
from napari_dental.smile.mouth import Mouth
from napari_dental.study import Study
from napari_dental.widgets.common.controls import (
    ACCENT_COLOUR,
    ask_file,
    ask_folder,
    button,
    column,
    row,
    text_label,
    to_icon,
)
from napari_dental.widgets.common.photo_layer import pyramid
from napari_dental.widgets.common.step import Step
from napari_dental.widgets.common.workspace import Workspace

CORNERS_LAYER = "mouth corners"
PRIVACY = "Only the mouth is stored, at full resolution. Faces never enter the study."
ADVICE = "Click a crop to correct it on the original."
DOT_SHARE = 1 / 70  # of the photo's longer side
ICON_SIDE = 84  # pixels
NO_THUMBNAIL = np.full((ICON_SIDE, ICON_SIDE, 3), 60, np.uint8)
THUMBNAILS_AT_ONCE = 500  # before the window gets a turn to respond


class _PhotoSource(NamedTuple):
    folder: Path
    table: Path | None


class _OriginalOnCanvas(NamedTuple):
    """The photo whose crop is being corrected, and that crop's place in the list."""

    position: int
    pixels: Pixels


class CropStep(Step):
    """Lists the crops proposed for a folder, to be corrected, left out or stored."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._source: _PhotoSource | None = None
        self._proposals: list[ProposedCrop] = []
        self._original: _OriginalOnCanvas | None = None

        self.cropped = QCheckBox("The files are mouth crops already")
        self.cropped.clicked.connect(self._propose_again)
        self.generated = QCheckBox("These photos are generated: for training only")
        self.thumbnails = _make_thumbnail_list()
        self.thumbnails.currentRowChanged.connect(self._show_original)
        self._advice = text_label()
        self._store_button = button("", self._store, primary=True)
        self._checking_controls = column(
            self.thumbnails,
            self._advice,
            self.generated,
            row(button("Leave this one out", self._leave_out), self._store_button),
        )
        self._checking_controls.hide()
        self.stack(
            text_label(PRIVACY),
            row(
                button("Add photos…", self._choose_folder),
                button("Add photos with a table…", self._choose_folder_and_table),
            ),
            self.cropped,
            self._checking_controls,
        )

    def enter(self) -> None:
        self.thumbnails.setCurrentRow(-1)

    def look_at(self, folder: Path, table: Path | None) -> None:
        """Propose a crop for each photo in a folder. Nothing is stored yet."""
        self.tasks.show_message("")
        cropped = self.cropped.isChecked()
        self.tasks.run(
            lambda progress: propose_crops(folder, cropped=cropped, progress=progress),
            partial(self._list_proposals, _PhotoSource(folder, table)),
            key="crops",
        )

    def _choose_folder(self) -> None:
        folder = ask_folder(self, "The folder with the photos")
        if folder is not None:
            self.look_at(folder, table=None)

    def _choose_folder_and_table(self) -> None:
        folder = ask_folder(self, "The folder with the photos")
        if folder is None:
            return
        table = ask_file(self, "Photo table", "Tables (*.xlsx *.csv)")
        if table is not None:
            self.look_at(folder, table)

    def _propose_again(self) -> None:
        if self._source is not None:
            self.look_at(self._source.folder, self._source.table)

    def _list_proposals(
        self, source: _PhotoSource, proposals: list[ProposedCrop]
    ) -> Iterator[None]:
        self.thumbnails.clear()
        self._source = source
        self._proposals = proposals
        self.thumbnails.addItems([""] * len(proposals))
        self._advice.setText(ADVICE)
        self._update_store_button()
        self._checking_controls.show()
        for position in range(len(proposals)):
            self._update_thumbnail(position)
            if (position + 1) % THUMBNAILS_AT_ONCE == 0:
                yield

    def _replace_proposal(self, position: int, proposal: ProposedCrop) -> None:
        self._proposals[position] = proposal
        self._update_thumbnail(position)
        self._update_store_button()

    def _update_thumbnail(self, position: int) -> None:
        proposal = self._proposals[position]
        thumbnail = NO_THUMBNAIL if proposal.thumbnail is None else proposal.thumbnail
        item = self.thumbnails.item(position)
        item.setIcon(to_icon(thumbnail))
        item.setText(proposal.remark)

    def _update_store_button(self) -> None:
        crops = sum(proposal.mouth is not None for proposal in self._proposals)
        self._store_button.setText(f"Store {count(crops, 'crop')}")
        self._store_button.setEnabled(crops > 0)

    def _show_original(self, position: int) -> None:
        """Put the selected crop's photo on the canvas. With no selection, clear it."""
        self._original = None
        self.tasks.cancel("photo")
        if position < 0:
            self.workspace.canvas.blank()
            self._advice.setText(ADVICE)
            return
        path = self._proposals[position].path

        def show(levels: list[Pixels]) -> Iterator[None]:
            full_size = levels[0]
            self._original = _OriginalOnCanvas(position, full_size)
            self.workspace.canvas.show(levels)
            yield
            self._advice.setText(
                f"{path.name}: drag the two dots to the corners of the mouth."
            )
            self._add_corner_dots(full_size, self._proposals[position].mouth)

        self.tasks.run(lambda _: pyramid(read_photo(path)), show, key="photo")

    def _add_corner_dots(self, pixels: Pixels, mouth: Mouth | None) -> None:
        """Put a dot on each corner of the mouth, or mid-photo if none was found."""
        height, width = pixels.shape[:2]
        if mouth is None:
            corners = [(height / 2, width / 4), (height / 2, 3 * width / 4)]
        else:
            corners = [(point.imag, point.real) for point in (mouth.left, mouth.right)]
        size = DOT_SHARE * max(height, width)
        dots = Points(corners, name=CORNERS_LAYER, size=size, face_color="cyan")
        dots.mouse_drag_callbacks.append(self._drag_nearer_dot)
        self.workspace.canvas.add(dots)
        dots.editable = False
        dots.mouse_pan = False
        self.workspace.canvas.give_input(CORNERS_LAYER)

    def _drag_nearer_dot(self, dots: Points, event: Any) -> Iterator[None]:
        """A napari drag callback, which is resumed each time that the mouse moves."""
        corners = dots.data.copy()
        nearer = np.linalg.norm(corners - event.position[-2:], axis=1).argmin()
        while self._original is not None:
            original = self._original
            shape = original.pixels.shape[:2]
            corners[nearer] = np.clip(event.position[-2:], 0, shape)
            dots.data = corners
            if event.type == "mouse_release":
                self._crop_again(original, _mouth_between(corners))
                return
            yield

    def _crop_again(self, original: _OriginalOnCanvas, mouth: Mouth) -> None:
        proposals = self._proposals
        path = proposals[original.position].path

        def replace(corrected: ProposedCrop) -> None:
            # Another folder may have been chosen meanwhile.
            if self._proposals is proposals:
                self._replace_proposal(original.position, corrected)

        self.tasks.run(
            lambda _: ProposedCrop.at(path, original.pixels, mouth),
            replace,
            key=f"crop {original.position}",
        )

    def _leave_out(self) -> None:
        position = self.thumbnails.currentRow()
        if position < 0:
            return
        path = self._proposals[position].path
        self._replace_proposal(position, ProposedCrop(path, remark="not wanted"))

    def _store(self) -> None:
        if self._source is None or self.tasks.busy:
            return
        folder, table = self._source
        proposals = list(self._proposals)
        generated = self.generated.isChecked()
        self.tasks.run(
            lambda progress: add_crops(
                self.study, folder, proposals, table, progress, generated=generated
            ),
            self._finish_storing,
        )

    def _finish_storing(self, result: tuple[Study, Added]) -> None:
        self.tasks.cancel("crops")
        self.thumbnails.clear()
        self._source = None
        self._proposals = []
        self._checking_controls.hide()
        self.generated.setChecked(False)

        _, added = result
        message = f"{added.summary()} Next, go to Label."
        if added.unreadable:
            self.tasks.show_error(message)
        else:
            self.tasks.show_message(message)


def _make_thumbnail_list() -> QListWidget:
    thumbnails = QListWidget(
        viewMode=QListView.ViewMode.IconMode, wordWrap=True, minimumHeight=380
    )
    thumbnails.setMovement(QListView.Movement.Static)
    thumbnails.setResizeMode(QListView.ResizeMode.Adjust)
    thumbnails.setIconSize(QSize(ICON_SIDE, ICON_SIDE))
    thumbnails.setGridSize(QSize(ICON_SIDE + 10, ICON_SIDE + 40))  # room for a remark
    thumbnails.setStyleSheet(
        "QListView { font-size: 10px; } "
        f"QListView::item:selected {{ background: {ACCENT_COLOUR}; }}"
    )
    return thumbnails


def _mouth_between(dots: np.ndarray) -> Mouth:
    """The mouth whose corners are two (row, column) points, in either order."""
    corners = [complex(x, y) for y, x in dots]
    left, right = sorted(corners, key=lambda corner: corner.real)
    return Mouth(left, right)

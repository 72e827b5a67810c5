"""Shows what a new study would hold, before anything is made."""

from pathlib import Path
from typing import TYPE_CHECKING

from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import QWidget

from napari_dental.errors import UserError, explain
from napari_dental.imaging import Pixels, read_photo
from napari_dental.progress import Progress
from napari_dental.widgets.common.controls import (
    ERROR_STYLE,
    advice_label,
    button,
    row,
    set_text_or_hide,
    stack,
    text_label,
)
from napari_dental.widgets.common.table_view import TableView
from napari_dental.widgets.common.tasks import Tasks
from napari_dental.widgets.common.thumbnail_grid import Thumbnail, ThumbnailGrid

if TYPE_CHECKING:
    from napari_dental.formats.photo_preview import PhotoPreview

TASK_KEY = "preview"
THUMBNAIL_SIDE = 110  # pixels
DROP_HERE = (
    "Drop your folder of photos here.\n\nYou will see what the study reads from the "
    "photos and their table before anything is made."
)


class NewStudyPreview(QWidget):
    again_wanted = Signal()

    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self._tasks = tasks
        self._drop_zone = text_label()
        self._drop_zone.setObjectName("drop_zone")
        self._drop_zone.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._fault = text_label(style=ERROR_STYLE)
        self._summary = text_label(style="font-size: 16px; font-weight: bold;")
        self._doubts = advice_label()
        self.table = TableView(most_rows=8)
        self.thumbnails = ThumbnailGrid(side=THUMBNAIL_SIDE)
        again = button(
            "Read again",
            self.again_wanted.emit,
            tip="After you have corrected and saved the table, or changed the folder.",
        )
        self._first_line = row(self._summary, again)
        self._first_line.layout().setStretch(0, 1)
        layout = stack(self, self._first_line, self._fault, self._doubts, self.table)
        layout.setSpacing(8)
        layout.addWidget(self.thumbnails, stretch=1)
        layout.addWidget(self._drop_zone, stretch=1)
        self.clear()

    def look_at(self, photos: Path, table: Path | None) -> None:
        """Read the folder and the table in the background, and show the outcome."""

        def read(progress: Progress) -> "PhotoPreview | str":
            from napari_dental.formats.photo_preview import preview_photos

            try:
                return preview_photos(photos, table, progress)
            except (UserError, OSError) as error:
                return explain(error)

        self.clear("Looking at the photos…")
        self._first_line.show()  # the look may be cancelled
        self._tasks.run(read, self._show, key=TASK_KEY)

    def clear(self, words: str = DROP_HERE) -> None:
        """Show only these words."""
        self._tasks.cancel(TASK_KEY)
        self.thumbnails.clear()
        self.table.fill([], [])
        self._summary.clear()
        for part in (self._first_line, self._fault, self._doubts, self.thumbnails):
            part.hide()
        set_text_or_hide(self._drop_zone, words)

    def _show(self, preview: "PhotoPreview | str") -> None:
        if isinstance(preview, str):
            self._summary.setText("Correct this first")
            self._drop_zone.setText(DROP_HERE)
            set_text_or_hide(self._fault, preview)
            return
        self._drop_zone.hide()
        self._summary.setText(preview.summary)
        set_text_or_hide(self._doubts, "\n".join(preview.doubts))
        self.table.fill(preview.header, preview.rows)
        thumbnails = [Thumbnail(str(file), file.name) for file in preview.files]
        self.thumbnails.show()
        self.thumbnails.present(thumbnails, _small_photo)


def _small_photo(file: str, side: int) -> Pixels:
    return read_photo(Path(file), side)

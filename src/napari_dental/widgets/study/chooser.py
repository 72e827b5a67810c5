"""Opening a study, or making one from a folder of photos."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QComboBox, QFormLayout, QLineEdit, QRadioButton, QWidget

from napari_dental.imaging import find_photos
from napari_dental.study import Protocol, Study
from napari_dental.study.packs import PACK_SUFFIX, unpack_photos
from napari_dental.widgets.common.controls import (
    CollapsibleSection,
    ask_file,
    ask_folder,
    button,
    column,
    heading,
    row,
    stack,
    text_label,
)
from napari_dental.widgets.common.tasks import Tasks
from napari_dental.widgets.common.workspace import local_settings

if TYPE_CHECKING:
    from napari_dental.formats.photo_import import Added
    from napari_dental.progress import Progress

PACK_FILES = f"Reading packs (*{PACK_SUFFIX})"
PHOTO_TABLES = "Tables (*.xlsx *.csv)"
SCALE_CHOICES = {
    "ICDAS codes 0–6": "icdas",
    "Sound, non-cavitated, cavitated": "merged",
    "Sound, caries": "binary",
    "Normal or gummy smile": "smile",
}
MOST_LETTERS_OF_NAME = 40


class StudyChooser(QWidget):
    to_crop = Signal(object, object)
    """Carries the photos and table of a new smile study, which is empty until its
    crops have been checked."""

    def __init__(self, tasks: Tasks, opened: Callable[[Study], None]) -> None:
        super().__init__()
        self._tasks = tasks
        self._opened = opened
        self.photos = QLineEdit(placeholderText="The folder with the photos")
        self.table = QLineEdit(placeholderText="Optional: photo, patient, tooth")
        self.folder = QLineEdit(
            placeholderText="A new folder that all examiners can reach"
        )
        self.scale = QComboBox()
        self.scale.addItems(SCALE_CHOICES)
        self.measuring = QRadioButton("To measure examiners or a model", checked=True)
        self.labelling = QRadioButton("To label photos quickly, to train a model")

        self._new = CollapsibleSection(
            "New study",
            self._lay_out_fields(),
            self._lay_out_purpose(),
            text_label(
                "The photos are copied into the study; your originals are never "
                "changed."
            ),
            button("Make the study", self._make, primary=True),
        )
        self._welcome = self._lay_out_welcome()
        ways_to_open = row(
            button("Open a study…", self._ask_for_study),
            button("Open a reading pack…", self._unpack),
        )
        stack(self, self._welcome, ways_to_open, self._new)

    def _lay_out_fields(self) -> QWidget:
        ask_photos = partial(ask_folder, self, "The folder with the photos")
        ask_table = partial(ask_file, self, "Photo table", PHOTO_TABLES)
        ask_study = partial(ask_folder, self, "A new, empty folder for the study")
        fields = QWidget()
        layout = QFormLayout(fields)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addRow("Photos", _with_browse_button(self.photos, ask_photos))
        layout.addRow("Table", _with_browse_button(self.table, ask_table))
        layout.addRow("Study", _with_browse_button(self.folder, ask_study))
        layout.addRow("Scale", self.scale)
        return fields

    def _lay_out_purpose(self) -> QWidget:
        return column(
            heading("What is the study for?"),
            self.measuring,
            text_label(
                "Examiners read blind and unaided, so the figures can be published."
            ),
            self.labelling,
            text_label(
                "The computer may propose outlines and labels. That is faster, but it "
                "flatters both the examiners and the model."
            ),
        )

    def _lay_out_welcome(self) -> QWidget:
        """What a study is, and a button for the one that was open last."""
        last_study = local_settings().value("last study", "", str)
        name = Path(last_study).name[:MOST_LETTERS_OF_NAME]
        reopen = button(
            f"Go on with {name}", lambda: self._open(Path(last_study)), primary=True
        )
        explanation = text_label(
            "A study is a folder that its examiners share. Open one, or make one from "
            "your photos."
        )
        welcome = column(explanation, reopen)
        reopen.setVisible(bool(last_study))
        return welcome

    def make_room_for(self, study: Study) -> None:
        """Shrink to make room for the open `study`, and offer it the next time."""
        self._welcome.hide()
        self._new.collapse()
        local_settings().setValue("last study", str(study.folder))

    def _ask_for_study(self) -> None:
        folder = ask_folder(self, "The study's folder")
        if folder:
            self._open(folder)

    def _open(self, folder: Path) -> None:
        self._tasks.run(lambda _: Study(folder), self._opened)

    def _unpack(self) -> None:
        pack = ask_file(self, "The reading pack", PACK_FILES)
        if pack is None:
            return
        folder = ask_folder(self, "A new folder for it, or that of an earlier pack")
        if folder is None:
            return
        self._tasks.run(
            lambda progress: unpack_photos(pack, folder, progress), self._opened
        )

    def _make(self) -> None:
        photos = _typed_path(self.photos)
        table = _typed_path(self.table)
        folder = _typed_path(self.folder)
        if not photos or not folder:
            self._tasks.show_error(
                "Choose the folder of photos and a new folder for the study."
            )
            return
        protocol = Protocol(
            scale=SCALE_CHOICES[self.scale.currentText()],
            purpose="label" if self.labelling.isChecked() else "measure",
        )
        if protocol.scale == "smile":
            self._make_smile_study(folder, protocol, photos, table)
        else:
            self._make_caries_study(folder, protocol, photos, table)

    def _make_caries_study(
        self, folder: Path, protocol: Protocol, photos: Path, table: Path | None
    ) -> None:
        def make(progress: "Progress") -> "tuple[Study, Added]":
            from napari_dental.formats.photo_import import new_study

            return new_study(folder, photos, table, protocol, progress)

        def made(result: "tuple[Study, Added]") -> None:
            study, added = result
            self._opened(study)
            report_added(self._tasks, added)

        self._tasks.run(make, made)

    def _make_smile_study(
        self, folder: Path, protocol: Protocol, photos: Path, table: Path | None
    ) -> None:
        def make(_: "Progress") -> Study:
            find_photos(photos)  # so that a mistyped folder leaves no study behind
            return Study.create(folder, protocol)

        def made(study: Study) -> None:
            self._opened(study)
            self.to_crop.emit(photos, table)

        self._tasks.run(make, made)


def report_added(tasks: Tasks, added: "Added") -> None:
    """Say how many photos were added, as a complaint if some could not be read."""
    if added.unreadable:
        tasks.show_error(added.summary())
    else:
        tasks.show_message(added.summary())


def _with_browse_button(line: QLineEdit, ask: Callable[[], Path | None]) -> QWidget:
    def browse() -> None:
        chosen = ask()
        if chosen:
            line.setText(str(chosen))

    return row(line, button("Browse…", browse))


def _typed_path(line: QLineEdit) -> Path | None:
    typed = line.text().strip().strip('"')  # Windows' "Copy as path" adds the quotes
    return Path(typed).expanduser() if typed else None

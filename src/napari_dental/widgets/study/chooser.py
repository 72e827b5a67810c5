"""Opening a study, or making one from a folder of photos."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QComboBox, QFormLayout, QLineEdit, QRadioButton, QWidget

from napari_dental.imaging import find_photos
from napari_dental.study import Protocol, Study
from napari_dental.study.packs import SUFFIX, unpack_photos
from napari_dental.widgets.common.controls import (
    Fold,
    ask_file,
    ask_folder,
    button,
    column,
    heading,
    row,
    stack,
    text,
)
from napari_dental.widgets.common.tasks import Tasks
from napari_dental.widgets.common.workspace import settings

if TYPE_CHECKING:
    from napari_dental.formats.photo_import import Added
    from napari_dental.progress import Progress

PACKS = f"Reading packs (*{SUFFIX})"
SCALE_CHOICES = {
    "ICDAS codes 0–6": "icdas",
    "Sound, non-cavitated, cavitated": "merged",
    "Sound, caries": "binary",
    "Normal or gummy smile": "smile",
}


class StudyChooser(QWidget):
    to_crop = Signal(object, object)
    """With the photos and table of a new smile study, which is empty until its crops have been checked."""

    def __init__(self, tasks: Tasks, opened: Callable[[Study], None]) -> None:
        super().__init__()
        self._tasks, self._opened = tasks, opened
        self.photos = QLineEdit(placeholderText="The folder with the photos")
        self.table = QLineEdit(placeholderText="Optional: photo, patient, tooth")
        self.folder = QLineEdit(
            placeholderText="A new folder that all examiners can reach"
        )
        self.scale = QComboBox()
        self.scale.addItems(SCALE_CHOICES)

        fields = QWidget()
        form = QFormLayout(fields)
        form.setContentsMargins(0, 0, 0, 0)
        for label, line, ask in (
            (
                "Photos",
                self.photos,
                lambda: ask_folder(self, "The folder with the photos"),
            ),
            (
                "Table",
                self.table,
                lambda: ask_file(self, "Photo table", "Tables (*.xlsx *.csv)"),
            ),
            (
                "Study",
                self.folder,
                lambda: ask_folder(self, "A new, empty folder for the study"),
            ),
        ):
            form.addRow(label, row(line, _browse(line, ask)))
        form.addRow("Scale", self.scale)

        self.measuring = QRadioButton("To measure examiners or a model", checked=True)
        self.labelling = QRadioButton("To label photos quickly, to train a model")
        purpose = column(
            heading("What is the study for?"),
            self.measuring,
            text("Examiners read blind and unaided, so the figures can be published."),
            self.labelling,
            text(
                "The computer may propose outlines and labels. That is faster, but it "
                "flatters both the examiners and the model."
            ),
        )
        advice = text(
            "The photos are copied into the study; your originals are never changed."
        )
        self._new = Fold(
            "New study",
            fields,
            purpose,
            advice,
            button("Make the study", self._make, primary=True),
        )
        last = settings().value("last study", "", str)
        again = button(
            f"Go on with {Path(last).name[:40]}",
            lambda: self._open(Path(last)),
            primary=True,
        )
        self._welcome = column(
            text(
                "A study is a folder that its examiners share. Open one, or make one from your photos."
            ),
            again,
        )
        again.setVisible(bool(last))
        stack(
            self,
            self._welcome,
            row(
                button(
                    "Open a study…",
                    lambda: self._open(ask_folder(self, "The study's folder")),
                ),
                button("Open a reading pack…", self._unpack),
            ),
            self._new,
        )

    def put_away(self, study: Study) -> None:
        """`study` is open, and will be offered the next time."""
        self._welcome.hide()
        self._new.toggle.setChecked(False)
        settings().setValue("last study", str(study.folder))

    def _open(self, folder: Path | None) -> None:
        if folder:
            self._tasks.run(lambda _: Study(folder), self._opened)

    def _unpack(self) -> None:
        pack = ask_file(self, "The reading pack", PACKS)
        if pack and (
            folder := ask_folder(
                self, "A new folder for it, or that of an earlier pack"
            )
        ):
            self._tasks.run(
                lambda progress: unpack_photos(pack, folder, progress), self._opened
            )

    def _make(self) -> None:
        photos, table, folder = (
            _path(line) for line in (self.photos, self.table, self.folder)
        )
        if not photos or not folder:
            self._tasks.complain(
                "Choose the folder of photos and a new folder for the study."
            )
            return
        protocol = Protocol(
            scale=SCALE_CHOICES[self.scale.currentText()],
            purpose="label" if self.labelling.isChecked() else "measure",
        )
        if protocol.scale == "smile":
            self._make_for_smiles(folder, protocol, photos, table)
            return

        def make(progress: "Progress") -> "tuple[Study, Added]":
            from napari_dental.formats.photo_import import new_study

            return new_study(folder, photos, table, protocol, progress)

        def made(result: "tuple[Study, Added]") -> None:
            study, added = result
            self._opened(study)
            (self._tasks.complain if added.unreadable else self._tasks.say)(
                added.summary()
            )

        self._tasks.run(make, made)

    def _make_for_smiles(
        self, folder: Path, protocol: Protocol, photos: Path, table: Path | None
    ) -> None:
        def make(_: "Progress") -> Study:
            find_photos(photos)  # so that a mistyped folder leaves no study behind
            return Study.create(folder, protocol)

        def made(study: Study) -> None:
            self._opened(study)
            self.to_crop.emit(photos, table)

        self._tasks.run(make, made)


def _browse(line: QLineEdit, ask: Callable[[], Path | None]) -> QWidget:
    return button("Browse…", lambda: line.setText(str(ask() or line.text())))


def _path(line: QLineEdit) -> Path | None:
    typed = line.text().strip().strip('"')  # Windows' "Copy as path" adds the quotes
    return Path(typed).expanduser() if typed else None

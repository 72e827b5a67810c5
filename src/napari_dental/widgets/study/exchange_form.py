"""Adding photos to a study, importing readings and exporting outlines."""

from itertools import count as numbers
from typing import TYPE_CHECKING

from qtpy.QtCore import Signal
from qtpy.QtGui import QShowEvent
from qtpy.QtWidgets import QComboBox, QWidget

from napari_dental.progress import Progress
from napari_dental.study.examiners import RESERVED
from napari_dental.widgets.common.controls import (
    ask_file,
    ask_folder,
    button,
    choice,
    heading,
    row,
    stack,
)
from napari_dental.widgets.common.workspace import Workspace
from napari_dental.widgets.study.import_form import ImportForm

if TYPE_CHECKING:
    from napari_dental.formats.export import Export, ExportFormat
    from napari_dental.formats.photo_import import Added

EXPORT_FORMATS: "dict[str, ExportFormat]" = {
    "Mask files": "masks",
    "COCO": "coco",
    "YOLO": "yolo",
    "LabelMe": "labelme",
    "CVAT": "cvat",
}


class ExchangeForm(QWidget):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._study, self._tasks = workspace.study, workspace.tasks
        self.importer = ImportForm(workspace)
        self.importer.imported.connect(self.refresh)
        self.importer.imported.connect(self.changed)
        self.of, self.format = choice(), QComboBox()
        self.format.addItems(EXPORT_FORMATS)

        adding = row(
            button("Add photos…", lambda: self._add(with_table=False)),
            button("Add photos with a table…", lambda: self._add(with_table=True)),
        )
        stack(
            self,
            adding,
            heading("Import readings"),
            self.importer,
            heading(
                "Export outlines" if self._study.kind.has_outlines else "Export labels"
            ),
            row(self.of, self.format, button("Export…", self._export)),
        )
        for for_caries in (adding, self.format):
            for_caries.setVisible(self._study.kind.has_outlines)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        examiners = self._study.readings.examiners()
        shared = [
            name
            for name in RESERVED
            if self._study.kind.has_outlines or name != "detector"
        ]
        for box, names in (
            (self.of, [*shared, *examiners]),
            (self.importer.examiner, ["", *examiners]),
        ):
            chosen = box.currentText()
            box.blockSignals(True)
            box.clear()
            box.addItems(names)
            box.setCurrentText(chosen)
            box.blockSignals(False)

    def _add(self, *, with_table: bool) -> None:
        if not (folder := ask_folder(self, "The folder with the photos")):
            return
        table = (
            ask_file(self, "Photo table", "Tables (*.xlsx *.csv)")
            if with_table
            else None
        )

        def add(progress: Progress) -> "Added":
            from napari_dental.formats.photo_import import add_photos

            return add_photos(self._study, folder, table, progress)

        def report(added: "Added") -> None:
            self.changed.emit()
            (self._tasks.complain if added.unreadable else self._tasks.say)(
                added.summary()
            )

        if table or not with_table:
            self._tasks.run(add, report)

    def _export(self) -> None:
        if not (parent := ask_folder(self, "Where to put the export's folder")):
            return
        of, format = self.of.currentText(), EXPORT_FORMATS[self.format.currentText()]
        what = format if self._study.kind.has_outlines else "labels"

        def export(progress: Progress) -> "tuple[Export, list[str]]":
            from napari_dental.caries.sources import markings_of
            from napari_dental.formats.export import export_markings

            found = markings_of(self._study, of, progress)
            ending = ".zip" if what == "cvat" else ""  # CVAT uploads one file
            folders = (
                parent / f"{of} {what}{f' {n}' if n > 1 else ''}{ending}"
                for n in numbers(1)
            )
            out = next(folder for folder in folders if not folder.exists())
            done = export_markings(
                self._study,
                found.by_photo,
                found.scale,
                out,
                format,
                found.left_out,
                progress,
            )
            return done, found.problems

        def report(result: "tuple[Export, list[str]]") -> None:
            done, problems = result
            (self._tasks.complain if problems else self._tasks.say)(
                " ".join(done.lines() + problems[:3])
            )

        self._tasks.run(export, report)

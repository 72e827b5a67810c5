"""Adding photos to a study, importing readings and exporting outlines."""

from pathlib import Path
from typing import TYPE_CHECKING

from qtpy.QtCore import Signal
from qtpy.QtGui import QShowEvent
from qtpy.QtWidgets import QCheckBox, QComboBox, QWidget

from napari_dental.core.study_kind import SMILE
from napari_dental.progress import Progress
from napari_dental.study.readings.examiner_names import RESERVED_NAMES
from napari_dental.widgets.common.controls import (
    ask_file,
    ask_folder,
    button,
    drop_down,
    heading,
    row,
    stack,
)
from napari_dental.widgets.common.workspace import Workspace
from napari_dental.widgets.study.chooser import PHOTO_TABLES, report_added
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
    "Table of grades": "grades",
}
MOST_PROBLEMS_SHOWN = 3


class ExchangeForm(QWidget):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._study = workspace.study
        self._tasks = workspace.tasks
        self.importer = ImportForm(workspace)
        self.importer.imported.connect(self.refresh)
        self.importer.imported.connect(self.changed)
        self.of = drop_down()
        """Whose markings to export."""
        self.format = QComboBox()
        self.format.addItems(EXPORT_FORMATS)
        self.whole_photos = QCheckBox("Split teeth on their whole photos")
        self.whole_photos.setToolTip(
            "Otherwise each tooth that was split from a photo is a picture of its own."
        )

        adding = row(
            button("Add photos…", self.add_photos),
            button(
                "Add photos with a table…", lambda: self.add_photos(with_table=True)
            ),
        )
        has_outlines = self._study.kind.has_outlines
        stack(
            self,
            adding,
            heading("Import readings"),
            self.importer,
            heading("Export outlines or grades" if has_outlines else "Export labels"),
            self.of,
            row(self.format, button("Export…", self._export)),
            self.whole_photos,
        )
        adding.setVisible(self._study.kind is not SMILE)  # smiles are added under Crop
        self.format.setVisible(has_outlines)
        self.whole_photos.setVisible(has_outlines)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        """List the study's examiners anew."""
        examiners = self._study.readings.examiners()
        computed_sources = list(RESERVED_NAMES)
        if not self._study.scale.has_caries_tools:
            computed_sources.remove("detector")
        _replace_entries(self.of, [*computed_sources, *examiners])
        _replace_entries(self.importer.examiner, ["", *self._study.roster.names()])

    def add_photos(self, *, with_table: bool = False) -> None:
        """Ask for a folder, and add its photos to the study."""
        folder = ask_folder(self, "The folder with the photos")
        if folder is None:
            return
        table = None
        if with_table:
            table = ask_file(self, "Photo table", PHOTO_TABLES)
            if table is None:
                return

        def add(progress: Progress) -> "Added":
            from napari_dental.formats.photo_import import add_photos

            return add_photos(self._study, folder, table, progress)

        def report(added: "Added") -> None:
            self.changed.emit()
            report_added(self._tasks, added)

        self._tasks.run(add, report)

    def _export(self) -> None:
        parent = ask_folder(self, "Where to put the export's folder")
        if parent is None:
            return
        source = self.of.currentText()
        export_format = EXPORT_FORMATS[self.format.currentText()]
        contents = export_format if self._study.kind.has_outlines else "labels"
        in_source = self.whole_photos.isChecked()
        ending = ".zip" if contents == "cvat" else ""  # CVAT uploads one file

        def export(progress: Progress) -> "tuple[Export, list[str]]":
            from napari_dental.caries.sources import markings_of
            from napari_dental.formats.export import export_markings

            markings = markings_of(
                self._study, source, progress, grades_only=contents == "grades"
            )
            out = _unused_path(parent, f"{source} {contents}", ending)
            exported = export_markings(
                self._study,
                markings.by_photo,
                markings.scale,
                out,
                export_format,
                left_out=markings.left_out,
                progress=progress,
                in_source=in_source,
            )
            return exported, markings.problems

        def report(result: "tuple[Export, list[str]]") -> None:
            exported, problems = result
            message = " ".join(exported.lines() + problems[:MOST_PROBLEMS_SHOWN])
            if problems:
                self._tasks.show_error(message)
            else:
                self._tasks.show_message(message)

        self._tasks.run(export, report)


def _replace_entries(box: QComboBox, entries: list[str]) -> None:
    """Keep what is chosen, and signal no change."""
    chosen = box.currentText()
    box.blockSignals(True)
    box.clear()
    box.addItems(entries)
    box.setCurrentText(chosen)
    box.blockSignals(False)


def _unused_path(parent: Path, name: str, ending: str) -> Path:
    """The first of "name", "name 2", "name 3" and so on that `parent` does not hold."""
    path = parent / f"{name}{ending}"
    number = 1
    while path.exists():
        number += 1
        path = parent / f"{name} {number}{ending}"
    return path

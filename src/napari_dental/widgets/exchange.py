"""Adding photos to a study, importing readings and exporting outlines."""

from itertools import count as numbers
from pathlib import Path
from typing import TYPE_CHECKING

from qtpy.QtCore import Signal
from qtpy.QtGui import QShowEvent
from qtpy.QtWidgets import QComboBox, QFormLayout, QSpinBox, QVBoxLayout, QWidget

from napari_dental.formats.classes import Unmapped, choices
from napari_dental.progress import Progress
from napari_dental.study.examiners import RESERVED
from napari_dental.widgets.controls import ask_file, ask_folder, button, column, heading, row, tell, text
from napari_dental.widgets.workspace import Workspace
from napari_dental.wording import count

if TYPE_CHECKING:
    from napari_dental.formats.export import Export, ExportFormat
    from napari_dental.formats.photo_import import Added
    from napari_dental.formats.reading_import import ImportPlan

EXPORT_FORMATS: "dict[str, ExportFormat]" = {
    "Mask files": "masks",
    "COCO": "coco",
    "YOLO": "yolo",
    "LabelMe": "labelme",
}
_ANNOTATIONS = "Annotations or grades (*.json *.xml *.yaml *.xlsx *.csv *.txt *.png *.tif *.tiff)"


class ExchangePanel(QWidget):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._study, self._tasks = workspace.study, workspace.tasks
        self.importer = _Importer(workspace)
        self.importer.imported.connect(self.refresh)
        self.importer.imported.connect(self.changed)
        self.of, self.format = _names(), QComboBox()
        self.format.addItems(EXPORT_FORMATS)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        adding = row(
            button("Add photos…", lambda: self._add(with_table=False)),
            button("Add photos with a table…", lambda: self._add(with_table=True)),
        )
        for widget in (
            adding,
            heading("Import readings"),
            self.importer,
            heading("Export outlines" if self._study.scale.outlined else "Export labels"),
            row(self.of, self.format, button("Export…", self._export)),
        ):
            layout.addWidget(widget)
        for for_caries in (adding, self.format):
            for_caries.setVisible(self._study.scale.outlined)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        examiners = self._study.readings.examiners()
        shared = [name for name in RESERVED if self._study.scale.outlined or name != "detector"]
        for box, names in ((self.of, [*shared, *examiners]), (self.importer.examiner, ["", *examiners])):
            chosen = box.currentText()
            box.blockSignals(True)
            box.clear()
            box.addItems(names)
            box.setCurrentText(chosen)
            box.blockSignals(False)

    def _add(self, *, with_table: bool) -> None:
        if not (folder := ask_folder(self, "The folder with the photos")):
            return
        table = ask_file(self, "Photo table", "Tables (*.xlsx *.csv)") if with_table else None

        def add(progress: Progress) -> "Added":
            from napari_dental.formats.photo_import import add_photos

            return add_photos(self._study, folder, table, progress)

        def report(added: "Added") -> None:
            self.changed.emit()
            (self._tasks.complain if added.unreadable else self._tasks.say)(added.summary())

        if table or not with_table:
            self._tasks.run(add, report)

    def _export(self) -> None:
        if not (parent := ask_folder(self, "Where to put the export's folder")):
            return
        of, format = self.of.currentText(), EXPORT_FORMATS[self.format.currentText()]
        what = format if self._study.scale.outlined else "labels"

        def export(progress: Progress) -> "tuple[Export, list[str]]":
            from napari_dental.caries.sources import markings_of
            from napari_dental.formats.export import export_markings

            found = markings_of(self._study, of, progress)
            folders = (parent / f"{of} {what}{f' {n}' if n > 1 else ''}" for n in numbers(1))
            out = next(folder for folder in folders if not folder.exists())
            done = export_markings(
                self._study, found.by_photo, found.scale, out, format, found.left_out, progress
            )
            return done, found.problems

        def report(result: "tuple[Export, list[str]]") -> None:
            done, problems = result
            (self._tasks.complain if problems else self._tasks.say)(" ".join(done.lines() + problems[:3]))

        self._tasks.run(export, report)


class _Importer(QWidget):
    """Choose a source, say what its classes mean if need be, read the plan, and only then import."""

    imported = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._study, self._tasks = workspace.study, workspace.tasks
        self._source: Path | None = None
        self._plan: ImportPlan | None = None
        self.meanings: dict[str, QComboBox] = {}

        self.examiner = _names()
        self.examiner.setEditable(True)
        self.examiner.lineEdit().setPlaceholderText("Examiner (a table names its own)")
        self.examiner.editTextChanged.connect(self._unplan)
        self.round = QSpinBox(prefix="Round ", minimum=1)
        self.round.valueChanged.connect(self._unplan)
        self._said, classes = text(), QWidget()
        self._classes = QFormLayout(classes)
        self._classes.setContentsMargins(0, 0, 0, 0)
        self._go_on = button("", self._proceed, primary=True)
        self._pending = column(self._said, classes, row(self._go_on, button("Close", self._close)))
        self._pending.hide()

        first = row(self.examiner, self.round)
        first.layout().setStretch(0, 1)
        sources = row(
            button("From a folder…", lambda: self._choose(ask_folder(self, "Masks, YOLO or LabelMe files"))),
            button(
                "From a file…", lambda: self._choose(ask_file(self, "COCO, CVAT or grades", _ANNOTATIONS))
            ),
        )
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(column(first, sources, self._pending))

    def _choose(self, source: Path | None) -> None:
        if source:
            self._close()
            self._source = source
            self._pending.show()
            self._proceed()

    def _close(self) -> None:
        self._source = None
        self._unplan()
        self._pending.hide()
        self.meanings.clear()
        while self._classes.rowCount():
            self._classes.removeRow(0)

    def _unplan(self) -> None:
        """A plan holds only for the choices that it was made with."""
        self._tasks.cancel("import plan")
        self._plan = None
        self._go_on.setText("Check what will be imported")
        self._go_on.setEnabled(all(box.currentIndex() >= 0 for box in self.meanings.values()))
        question = "What does each of these classes or values stand for?"
        tell(self._said, question if self.meanings else self._source.name if self._source else "")

    def _proceed(self) -> None:
        self._tasks.say("")
        if plan := self._plan:
            self._close()
            self._tasks.run(plan.carry_out, self._report)
        elif source := self._source:
            self._unplan()
            examiner, round = self.examiner.currentText().strip(), self.round.value()
            mapping = {name: box.currentText() for name, box in self.meanings.items()}

            def check(progress: Progress) -> "ImportPlan | Unmapped":
                from napari_dental.formats.reading_import import plan_import

                try:
                    return plan_import(self._study, source, examiner, round, mapping, progress)
                except Unmapped as question:
                    return question

            self._tasks.run(check, self._show, key="import plan")

    def _show(self, checked: "ImportPlan | Unmapped") -> None:
        if isinstance(checked, Unmapped):
            for name in checked.classes:
                box = self.meanings[name] = QComboBox(placeholderText="Choose…")
                box.addItems(choices(self._study.scale))
                box.currentIndexChanged.connect(self._unplan)
                self._classes.addRow(text(name), box)
            self._unplan()
        else:
            self._plan = checked
            tell(self._said, "\n".join(checked.lines()))
            self._go_on.setText(f"Import {count(len(checked.new), 'reading')}")
            self._go_on.setEnabled(bool(checked.new))

    def _report(self, readings: int) -> None:
        self.imported.emit()
        self._tasks.say(f"Imported {count(readings, 'reading')}.")


def _names() -> QComboBox:
    """A list of people, which a long name cannot make wider than the dock."""
    box = QComboBox(minimumContentsLength=10)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return box

"""Importing readings from another tool's files, or from a table."""

from pathlib import Path
from typing import TYPE_CHECKING

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QComboBox, QFormLayout, QSpinBox, QWidget

from napari_dental.formats.classes import Unmapped, choices
from napari_dental.progress import Progress
from napari_dental.widgets.controls import (
    ask_file,
    ask_folder,
    button,
    choice,
    column,
    row,
    stack,
    tell,
    text,
)
from napari_dental.widgets.workspace import Workspace
from napari_dental.wording import count

if TYPE_CHECKING:
    from napari_dental.formats.reading_import import ImportPlan

_ANNOTATIONS = (
    "Annotations or grades (*.json *.xml *.yaml *.xlsx *.csv *.txt *.png *.tif *.tiff)"
)


class Importer(QWidget):
    """Choose a source, say what its classes mean if need be, read the plan, and only then import."""

    imported = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._study, self._tasks = workspace.study, workspace.tasks
        self._source: Path | None = None
        self._plan: ImportPlan | None = None
        self.meanings: dict[str, QComboBox] = {}

        self.examiner = choice()
        self.examiner.setEditable(True)
        self.examiner.lineEdit().setPlaceholderText("Examiner (a table names its own)")
        self.examiner.editTextChanged.connect(self._unplan)
        self.round = QSpinBox(prefix="Round ", minimum=1)
        self.round.valueChanged.connect(self._unplan)
        self._said, classes = text(), QWidget()
        self._classes = QFormLayout(classes)
        self._classes.setContentsMargins(0, 0, 0, 0)
        self._go_on = button("", self._proceed, primary=True)
        self._pending = column(
            self._said, classes, row(self._go_on, button("Close", self._close))
        )
        self._pending.hide()

        first = row(self.examiner, self.round)
        first.layout().setStretch(0, 1)
        sources = row(
            button(
                "From a folder…",
                lambda: self._choose(ask_folder(self, "Masks, YOLO or LabelMe files")),
            ),
            button(
                "From a file…",
                lambda: self._choose(
                    ask_file(self, "COCO, CVAT or grades", _ANNOTATIONS)
                ),
            ),
        )
        stack(self, first, sources, self._pending)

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
        self._go_on.setEnabled(
            all(box.currentIndex() >= 0 for box in self.meanings.values())
        )
        question = "What does each of these classes or values stand for?"
        tell(
            self._said,
            question if self.meanings else self._source.name if self._source else "",
        )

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
                    return plan_import(
                        self._study, source, examiner, round, mapping, progress
                    )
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

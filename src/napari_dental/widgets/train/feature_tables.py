"""The feature tables. Selecting a row shows its lesion."""

from collections.abc import Callable

from qtpy.QtWidgets import QComboBox, QWidget

from napari_dental.caries.features import MEASURED, FeatureRow, Features, features_of
from napari_dental.caries.sources import COMPUTED_SOURCES, sources
from napari_dental.core.wording import listing
from napari_dental.formats.tables import write_tables
from napari_dental.progress import Progress
from napari_dental.widgets.common.canvas import Area, Contours
from napari_dental.widgets.common.controls import (
    ask_save,
    button,
    choice,
    row,
    stack,
    tell,
    text,
)
from napari_dental.widgets.common.table_view import TableView
from napari_dental.widgets.common.workspace import Workspace

TABLES = "Excel workbook (*.xlsx);;CSV (*.csv)"


class FeatureTables(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._tasks = workspace, workspace.tasks
        self._features: Features | None = None
        self.source, self.level, self.table, self._summary = (
            choice(),
            QComboBox(),
            TableView(7),
            text(),
        )
        self.level.addItems(["Each tooth", "Each lesion"])
        self.source.activated.connect(lambda: self._measure(self._present))
        self.level.activated.connect(lambda: self._present(self._features))
        self.table.currentCellChanged.connect(lambda number, *_: self._show(number))
        buttons = (
            button("Measure", lambda: self._measure(self._present)),
            button("Export…", self._export),
        )
        stack(
            self, row(self.source, self.level), row(*buttons), self._summary, self.table
        )

    def reset(self) -> None:
        """The study may have changed."""

        def offer(names: list[str]) -> None:
            chosen = self.source.currentText()
            self.source.clear()
            self.source.addItems(names)
            self.source.setCurrentText(chosen)

        self.forget()
        self._tasks.run(lambda _: sources(self._workspace.study), offer)

    def forget(self) -> None:
        self._present(None)

    @property
    def _rows(self) -> list[FeatureRow]:
        if not self._features:
            return []
        return (
            self._features.lesions
            if self.level.currentIndex()
            else self._features.teeth
        )

    def _measure(self, then: Callable[[Features], object]) -> None:
        # The table gives away a grade for each photo.
        if not self._workspace.lookers.ask():
            return
        of = self.source.currentText()

        def measure(progress: Progress) -> Features:
            features = features_of(self._workspace.study, of, progress)
            photos = [each.photo for each in features.teeth]
            self._workspace.reveal_all(photos, _whose(features))
            return features

        self._present(None)
        self._tasks.run(measure, then, key="features")

    def _present(self, features: Features | None) -> None:
        self.table.setRowCount(0)
        self._features = features
        tell(
            self._summary,
            " ".join([features.summary(), *features.problems[:1]]) if features else "",
        )
        rows = [
            [
                each.photo.name,
                each.cells["grade"],
                *(_short(each.cells[name]) for name in MEASURED),
            ]
            for each in self._rows
        ]
        self.table.fill(
            [
                name.replace("_", " ").capitalize()
                for name in ("photo", "grade", *MEASURED)
            ],
            rows,
        )

    def _show(self, number: int) -> None:
        if not self._features or number < 0:
            return
        photo, marking, lesion, _ = self._rows[number]
        shown = lesion.outline if lesion else marking.lesions
        edges = Contours(
            "outlines", [(marking.tooth, "white"), (marking.lesions, "white")]
        )
        selected = [Area("lesion", shown, "#00b4ff")] if shown else []
        self._workspace.show(
            photo,
            [*selected, edges],
            reveals=_whose(self._features),
        )

    def _export(self) -> None:
        if not (out := ask_save(self, "Export the features", "features.xlsx", TABLES)):
            return

        def write(features: Features) -> None:
            def work(_: Progress) -> str:
                return f"Wrote {listing(file.name for file in write_tables(out, features.tables()))}."

            self._present(features)
            self._tasks.run(work, self._tasks.say)

        self._measure(write)


def _whose(features: Features) -> str:
    """As it is named in what an examiner has seen."""
    return f"the {features.of}" if features.of in COMPUTED_SOURCES else features.of


def _short(value: float) -> str:
    return f"{value:.3f}".replace("nan", "")

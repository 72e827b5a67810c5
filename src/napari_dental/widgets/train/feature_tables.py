"""The feature tables. A click on a row shows its lesion.

Measuring needs pandas, which is slow to load and so is imported off the GUI thread.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from qtpy.QtWidgets import QComboBox, QWidget

from napari_dental.caries.sources import COMPUTED_SOURCES, sources
from napari_dental.core.wording import listing
from napari_dental.progress import Progress
from napari_dental.widgets.common.controls import (
    ask_save,
    button,
    drop_down,
    row,
    stack,
    text_label,
)
from napari_dental.widgets.common.overlays import Area, Contours
from napari_dental.widgets.common.tooltips import statistics_tooltip
from napari_dental.widgets.train.step import TrainStep
from napari_dental.widgets.train.wide_table import WideTable

if TYPE_CHECKING:
    from napari_dental.caries.features import FeatureRow, Features

TABLE_FILES = "Excel workbook (*.xlsx);;CSV (*.csv)"
SELECTED_COLOUR = "#00b4ff"


class FeatureTables(QWidget):
    def __init__(self, step: TrainStep) -> None:
        super().__init__()
        self._step = step
        self._workspace = step.workspace
        self._tasks = step.tasks
        self._features: Features | None = None
        self.source = drop_down()
        self.level = QComboBox()
        self._wide = WideTable("The size and shape of the lesions", step.show_results)
        step.wide.add(self._wide)
        self.table = self._wide.table
        self.level.addItems(["Each tooth", "Each lesion"])
        self.source.activated.connect(lambda: self._measure(self._present))
        self.level.activated.connect(lambda: self._present(self._features))
        self.table.cellClicked.connect(lambda number, _: self._show_lesion(number))
        buttons = row(
            button("Measure", lambda: self._measure(self._present)),
            button("Export…", self._export),
        )
        advice = text_label("Choose whose outlines to measure.")
        stack(self, advice, self.source, self.level, buttons)

    def reset(self) -> None:
        """Empty the table and list the sources anew, as the study may have changed."""

        def offer(names: list[str]) -> None:
            chosen = self.source.currentText()
            self.source.clear()
            self.source.addItems(names)
            self.source.setCurrentText(chosen)

        self.forget()
        self._tasks.run(lambda _: sources(self._workspace.study), offer)

    def forget(self) -> None:
        self._tasks.cancel("features")
        self._present(None)

    @property
    def _rows(self) -> list[FeatureRow]:
        if not self._features:
            return []
        if self.level.currentText() == "Each lesion":
            return self._features.lesions
        return self._features.teeth

    def _measure(self, then: Callable[[Features], object]) -> None:
        # The table gives away a grade for each photo.
        if not self._workspace.people_looking.ask():
            return
        source = self.source.currentText()

        def measure(progress: Progress) -> Features:
            from napari_dental.caries.features import features_of

            features = features_of(self._workspace.study, source, progress)
            photos = [each.photo for each in features.teeth]
            self._workspace.reveal_all(photos, _exposure_name(features))
            return features

        self._present(None)
        self._step.show_results()
        self._tasks.run(measure, then, key="features")

    def _present(self, features: Features | None) -> None:
        self.table.setRowCount(0)
        self._features = features
        if features is None:
            return
        from napari_dental.caries.features import MEASURED

        advice = "Click a row to see its lesion."
        sentences = [features.summary(), *features.problems[:1], advice]
        self._wide.words.setText(" ".join(sentences))
        columns = ("photo", "grade", *MEASURED)
        header = [name.replace("_", " ").capitalize() for name in columns]
        self.table.fill(header, [_cells_shown(each) for each in self._rows])
        for column, words in enumerate(header):
            tooltip = statistics_tooltip(words)
            self.table.horizontalHeaderItem(column).setToolTip(tooltip)
        self._step.back_to_overview()
        self._step.show_wide(self._wide)

    def _show_lesion(self, row_number: int) -> None:
        """Show a row's photo with its lesion filled in, or with all of a tooth's."""
        if not self._features or row_number < 0:
            return
        selected = self._rows[row_number]
        marking = selected.marking
        filled = selected.lesion.outline if selected.lesion else marking.lesions
        edges = Contours(
            "outlines", [(marking.tooth, "white"), (marking.lesions, "white")]
        )
        areas = [Area("lesion", filled, SELECTED_COLOUR)] if filled else []
        self._workspace.show(
            selected.photo, [*areas, edges], reveals=_exposure_name(self._features)
        )

    def _export(self) -> None:
        out = ask_save(self, "Export the features", "features.xlsx", TABLE_FILES)
        if out is None:
            return

        def write(features: Features) -> str:
            from napari_dental.formats.tables import write_tables

            files = write_tables(out, features.tables())
            return f"Wrote {listing(file.name for file in files)}."

        def measured(features: Features) -> None:
            self._present(features)
            self._tasks.run(lambda _: write(features), self._tasks.show_message)

        self._measure(measured)


def _exposure_name(features: Features) -> str:
    """The source of the outlines, as the record of what an examiner saw names it."""
    if features.of in COMPUTED_SOURCES:
        return f"the {features.of}"
    return features.of


def _cells_shown(feature_row: FeatureRow) -> list[str]:
    from napari_dental.caries.features import MEASURED

    cells = [feature_row.photo.name, feature_row.cells["grade"]]
    for name in MEASURED:
        value = feature_row.cells[name]
        cells.append("" if math.isnan(value) else f"{value:.3f}")
    return cells

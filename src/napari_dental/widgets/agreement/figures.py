"""How far the examiners agree: one sentence and a heat map, with the rest a click away."""

from html import escape
from itertools import product

from qtpy.QtCore import Qt
from qtpy.QtGui import QColor
from qtpy.QtWidgets import QComboBox, QWidget

from napari_dental.agreement.chance_corrected import TOO_FEW
from napari_dental.agreement.result import Agreement
from napari_dental.agreement.spreadsheets import agreement_sheets
from napari_dental.core.estimate import Estimate
from napari_dental.core.result_table import ResultTable
from napari_dental.core.wording import count, listing
from napari_dental.progress import Progress
from napari_dental.widgets.common.controls import (
    ask_save,
    button,
    column,
    heading,
    row,
    stack,
    tell,
    text,
)
from napari_dental.widgets.common.section_window import open_sheet
from napari_dental.widgets.common.table_view import TableView
from napari_dental.widgets.common.tasks import Tasks

NAMES_ACROSS = 4  # more would not fit, so their columns are numbered


def _in_brief(figure: Estimate) -> str:
    if figure.value is not None:
        return f"{figure.value:.2f}"
    return "too few" if figure.why == TOO_FEW else "–"


class Figures(QWidget):
    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self._tasks = tasks
        self._agreement: Agreement | None = None
        self._headline, self._notes = heading(), text()
        self.measure = QComboBox()
        self.measure.activated.connect(self._colour)
        self.heat_map = TableView(10, even=True)
        self.heat_map.setSelectionMode(TableView.SelectionMode.NoSelection)
        self.heat_map.verticalHeader().show()
        widest = self.fontMetrics().horizontalAdvance("-0.00")
        self.heat_map.horizontalHeader().setMinimumSectionSize(widest + 10)
        self.heat_map.cellClicked.connect(self._explain)
        self._details = column(
            row(
                self.measure,
                button("All figures…", self._show_all),
                button("Export…", self._export),
            ),
            self.heat_map,
        )
        self._details.hide()
        stack(self, self._headline, self._details, self._notes)

    def present(self, agreement: Agreement) -> None:
        self._agreement = agreement
        self._headline.setText(agreement.headline)
        tell(self._notes, " ".join(agreement.notes))
        chosen = self.measure.currentText()
        self.measure.clear()
        self.measure.addItems(agreement.matrices())
        self.measure.setCurrentText(chosen)
        self._details.setVisible(
            bool(agreement.own.fleiss_kappa.n or agreement.own.retests)
        )
        self._colour()

    def _colour(self) -> None:
        assert self._agreement
        examiners, matrix = (
            self._agreement.examiners,
            self._agreement.matrices()[self.measure.currentText()],
        )
        across = down = examiners
        if len(examiners) > NAMES_ACROSS:
            across = [str(number + 1) for number in range(len(examiners))]
            down = [
                f"{number} {name}"
                for number, name in zip(across, examiners, strict=True)
            ]
        self.heat_map.fill(across, [[""] * len(examiners)] * len(examiners))
        self.heat_map.setVerticalHeaderLabels(down)
        for (r, first), (c, second) in product(enumerate(examiners), repeat=2):
            cell, figure = self.heat_map.item(r, c), matrix.get((first, second))
            cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            if figure:
                cell.setText(_in_brief(figure))
                cell.setData(
                    Qt.ItemDataRole.UserRole,
                    said := self._sentence(first, second, figure),
                )
                cell.setToolTip(f"<p>{escape(said)}</p>")
            if figure and figure.value is not None:
                depth = max(figure.value, 0)
                cell.setBackground(QColor.fromHslF(0.57, 0.8, 0.97 - 0.72 * depth))
                cell.setForeground(QColor("white" if depth > 0.72 else "black"))

    def _sentence(self, first: str, second: str, figure: Estimate) -> str:
        who = f"{first} on re-test" if first == second else f"{first} and {second}"
        return f"{who}, on {count(figure.n, 'photo')}: {self.measure.currentText()} is {figure}."

    def _explain(self, row: int, column: int) -> None:
        self._tasks.say(
            self.heat_map.item(row, column).data(Qt.ItemDataRole.UserRole) or ""
        )

    def _show_all(self) -> None:
        assert self._agreement
        titled = self._agreement.tables() | self._agreement.cross_tables()
        parts: list[str | ResultTable] = [
            "Each figure is followed by its 95% interval.",
            *titled.values(),
        ]
        open_sheet(self, self._tasks, "Agreement", lambda _: parts)

    def _export(self) -> None:
        agreement = self._agreement
        if not agreement or not (
            path := ask_save(self, "Export", "agreement.xlsx", "Excel (*.xlsx)")
        ):
            return

        def write(_: Progress) -> str:
            from napari_dental.formats.tables import write_tables

            return f"Wrote {listing(write_tables(path, agreement_sheets(agreement)))}."

        self._tasks.run(write, self._tasks.say)

"""How far the examiners agree: a sentence, a heat map, and the rest a click away."""

from html import escape

from qtpy.QtCore import Qt
from qtpy.QtGui import QColor
from qtpy.QtWidgets import QComboBox, QTableWidgetItem, QWidget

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
    set_text_or_hide,
    stack,
    text_label,
)
from napari_dental.widgets.common.section_window import open_section_window
from napari_dental.widgets.common.table_view import TableView
from napari_dental.widgets.common.tasks import Tasks

MOST_NAMES_ACROSS = 4  # more would not fit, so their columns are numbered
CELL_PADDING = 10  # pixels
SENTENCE_ROLE = Qt.ItemDataRole.UserRole
"""Where a cell of the heat map keeps its figure in words."""

# A cell is blue, and the darker the higher its figure is.
HUE = 0.57
SATURATION = 0.8
LIGHTNESS_AT_0 = 0.97
LIGHTNESS_AT_1 = 0.25
WHITE_TEXT_ABOVE = 0.72


class AgreementFigures(QWidget):
    """Shows an `Agreement`, and exports it."""

    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self._tasks = tasks
        self._agreement: Agreement | None = None
        self._headline = heading()
        self._notes = text_label()
        self.measure = QComboBox()
        self.measure.activated.connect(self._fill_heat_map)

        self.heat_map = TableView(most_rows=10, even=True)
        self.heat_map.setSelectionMode(TableView.SelectionMode.NoSelection)
        self.heat_map.verticalHeader().show()
        widest = self.fontMetrics().horizontalAdvance("-0.00")
        self.heat_map.horizontalHeader().setMinimumSectionSize(widest + CELL_PADDING)
        self.heat_map.cellClicked.connect(self._explain_cell)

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
        set_text_or_hide(self._notes, " ".join(agreement.notes))
        chosen = self.measure.currentText()
        self.measure.clear()
        self.measure.addItems(agreement.matrices())
        self.measure.setCurrentText(chosen)
        has_pairs = agreement.own.fleiss_kappa.n > 0
        self._details.setVisible(has_pairs or bool(agreement.own.retests))
        self._fill_heat_map()

    def _fill_heat_map(self) -> None:
        assert self._agreement
        examiners = self._agreement.examiners
        measure = self.measure.currentText()
        matrix = self._agreement.matrices()[measure]
        self._clear_heat_map(examiners)
        for (first, second), figure in matrix.items():
            cell = self.heat_map.item(examiners.index(first), examiners.index(second))
            who = f"{first} on re-test" if first == second else f"{first} and {second}"
            sentence = f"{who}, on {count(figure.n, 'photo')}: {measure} is {figure}."
            _fill_cell(cell, figure, sentence)

    def _clear_heat_map(self, examiners: list[str]) -> None:
        """Give it an empty row and column for each examiner."""
        across = examiners
        down = examiners
        if len(examiners) > MOST_NAMES_ACROSS:
            numbered = list(enumerate(examiners, start=1))
            across = [str(number) for number, _ in numbered]
            down = [f"{number} {name}" for number, name in numbered]
        empty_row = ["" for _ in across]
        self.heat_map.fill(across, [empty_row for _ in down])
        self.heat_map.setVerticalHeaderLabels(down)

    def _explain_cell(self, row_index: int, column_index: int) -> None:
        sentence = self.heat_map.item(row_index, column_index).data(SENTENCE_ROLE)
        self._tasks.show_message(sentence if sentence else "")

    def _show_all(self) -> None:
        assert self._agreement
        parts: list[str | ResultTable] = [
            "Each figure is followed by its 95% interval.",
            *self._agreement.tables().values(),
            *self._agreement.cross_tables().values(),
        ]
        open_section_window(self, self._tasks, "Agreement", lambda _progress: parts)

    def _export(self) -> None:
        agreement = self._agreement
        assert agreement
        path = ask_save(self, "Export", "agreement.xlsx", "Excel (*.xlsx)")
        if path is None:
            return

        def write(_: Progress) -> str:
            from napari_dental.formats.tables import write_tables

            files = write_tables(path, agreement_sheets(agreement))
            return f"Wrote {listing(files)}."

        self._tasks.run(write, self._tasks.show_message)


def _fill_cell(cell: QTableWidgetItem, figure: Estimate, sentence: str) -> None:
    cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
    cell.setData(SENTENCE_ROLE, sentence)
    cell.setToolTip(f"<p>{escape(sentence)}</p>")
    if figure.value is None:
        cell.setText("too few" if figure.why == TOO_FEW else "–")
        return
    cell.setText(f"{figure.value:.2f}")
    strength = max(figure.value, 0)
    lightness = LIGHTNESS_AT_0 + strength * (LIGHTNESS_AT_1 - LIGHTNESS_AT_0)
    cell.setBackground(QColor.fromHslF(HUE, SATURATION, lightness))
    cell.setForeground(QColor("white" if strength > WHITE_TEXT_ABOVE else "black"))

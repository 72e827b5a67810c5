"""The figure of how far each pair of examiners agrees."""

from collections.abc import Mapping, Sequence
from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from napari_dental.agreement.chance_corrected import TOO_FEW
from napari_dental.agreement.result import Agreement, Matrix
from napari_dental.core.estimate import Estimate
from napari_dental.core.wording import count
from napari_dental.report.charts import PAGE_WIDTH, text_colour_on_blues
from napari_dental.report.glossary import explain_statistics
from napari_dental.report.links import ExaminerPair
from napari_dental.report.marked_areas import mark_area

TITLES = {"Cohen's kappa": "Grades (Cohen's kappa)", "Dice": "Outlines (Dice)"}
MOST_SIDE_BY_SIDE = 4  # examiners; with more, one map goes above the other
MOST_WITH_INTERVALS = 6  # examiners; with more, the cells are too narrow
LONGEST_NAME_ACROSS = 12  # characters; longer ones are numbered instead
NAME_WIDTH = 22  # characters
EMPTY_CELL = "#f1f1f1"


def heat_map(agreement: Agreement) -> Figure:
    """Cohen's kappa and, where there are outlines, Dice, for each pair of examiners.

    The diagonal is each examiner's re-test.
    """
    matrices = agreement.matrices()
    measures = [measure for measure in TITLES if measure in matrices]
    examiners = agreement.examiners
    if len(examiners) <= MOST_SIDE_BY_SIDE:
        width = PAGE_WIDTH if len(measures) > 1 else 4.6
        height = 0.7 + 0.5 * max(len(examiners), 3)
        figure = Figure((width, height), layout="constrained")
        subplots = figure.subplots(1, len(measures), squeeze=False, sharey=True)
    else:
        height = max(0.6 + 0.32 * len(examiners), 3.2) * len(measures)
        figure = Figure((PAGE_WIDTH, height), layout="constrained")
        subplots = figure.subplots(len(measures), 1, squeeze=False)
    for axes, measure in zip(subplots.flat, measures, strict=True):
        _draw_matrix(axes, examiners, matrices[measure])
        _name_examiners(axes, examiners)
        _mark_cells(axes, examiners, matrices, measure)
        axes.set_title(TITLES[measure], size=10)
    return figure


def _draw_matrix(axes: Axes, examiners: Sequence[str], by_pair: Matrix) -> None:
    side = max(len(examiners), 1)
    values = np.full((side, side), np.nan)
    for (first, second), estimate in by_pair.items():
        row = examiners.index(first)
        column = examiners.index(second)
        if estimate.value is not None:
            values[row, column] = estimate.value
        _label_cell(axes, row, column, estimate, side <= MOST_WITH_INTERVALS)
    edges = np.arange(side + 1) - 0.5
    axes.pcolormesh(edges, edges, values, cmap="Blues", vmin=0, vmax=1)
    axes.hlines(edges, edges[0], edges[-1], color="white")
    axes.vlines(edges, edges[0], edges[-1], color="white")
    axes.set(xlim=(edges[0], edges[-1]), ylim=(edges[-1], edges[0]))
    axes.set_facecolor(EMPTY_CELL)
    axes.tick_params(length=0, labelsize=8)
    axes.spines[:].set_visible(False)


def _name_examiners(axes: Axes, examiners: Sequence[str]) -> None:
    across = list(examiners)
    down = list(examiners)
    has_long_name = any(len(name) > LONGEST_NAME_ACROSS for name in examiners)
    if has_long_name or len(examiners) > MOST_WITH_INTERVALS:
        across = [str(number) for number in range(1, len(examiners) + 1)]
        numbered = [f"{number}. {name}" for number, name in enumerate(examiners, 1)]
        down = [
            fill(name, NAME_WIDTH, max_lines=2, placeholder="…") for name in numbered
        ]
    ticks = range(len(examiners))
    axes.set_xticks(ticks, across, parse_math=False, size=7.5)
    axes.set_yticks(ticks, down, parse_math=False)


def _label_cell(
    axes: Axes, row: int, column: int, estimate: Estimate, has_room: bool
) -> None:
    if estimate.value is None:
        words = "too few" if estimate.why == TOO_FEW else "–"
        axes.text(column, row, words, ha="center", va="center", size=7)
        return
    colour = text_colour_on_blues(estimate.value)
    value = f"{estimate.value:.2f}"
    if estimate.low is None or not has_room:
        axes.text(column, row, value, ha="center", va="center", color=colour, size=9)
        return
    axes.text(column, row, value, ha="center", color=colour, size=11)
    interval = f"{estimate.low:.2f} to {estimate.high:.2f}"
    axes.text(
        column, row + 0.1, interval, ha="center", va="top", color=colour, size=6.3
    )


def _mark_cells(
    axes: Axes, examiners: Sequence[str], matrices: Mapping[str, Matrix], measure: str
) -> None:
    for (first, second), estimate in matrices[measure].items():
        who = f"{first} on re-test" if first == second else f"{first} and {second}"
        photos = count(estimate.n, "photo")
        paragraphs = [f"{who}, on {photos}: {measure} is {estimate}."]
        link = None
        if estimate.n:
            paragraphs.append("Click to see the photos on which the readings differ.")
            on_outlines = measure == "Dice"
            link = ExaminerPair(first=first, second=second, on_outlines=on_outlines)
        paragraphs.append(explain_statistics(measure))
        centre = (examiners.index(second), examiners.index(first))
        mark_area(axes, centre, "\n\n".join(paragraphs), link)

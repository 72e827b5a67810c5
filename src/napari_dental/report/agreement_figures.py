"""The figure of how far each pair of examiners agrees."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from napari_dental.agreement.chance_corrected import TOO_FEW
from napari_dental.agreement.result import Agreement, Matrix
from napari_dental.core.estimate import Estimate
from napari_dental.core.wording import count
from napari_dental.report.charts import PAGE_WIDTH, most_lines, wrapped_names
from napari_dental.report.glossary import explain_statistics
from napari_dental.report.links import ExaminerPair
from napari_dental.report.marked_areas import mark_area

TITLES = {"Cohen's kappa": "Grades (Cohen's kappa)", "Dice": "Outlines (Dice)"}
MOST_SIDE_BY_SIDE = 4  # examiners; with more, one map goes above the other
MOST_WITH_INTERVALS = 6  # examiners; with more, the cells are too narrow
LONGEST_NAME_ACROSS = 12  # characters; longer ones are numbered instead
LINE_HEIGHT = 0.16  # inches, of a name
EMPTY_CELL = "#f1f1f1"
# Pale throughout, so that one ink can be read on every square in either theme.
SHADES = LinearSegmentedColormap.from_list("agreement", ["white", "#d3ebf9", "#56b4e9"])


def heat_map(agreement: Agreement) -> Figure:
    """Cohen's kappa and, where there are outlines, Dice, for each pair of examiners.

    The diagonal is each examiner's re-test.
    """
    matrices = agreement.matrices()
    measures = [measure for measure in TITLES if measure in matrices]
    examiners = agreement.examiners
    across, down = _axis_labels(examiners)
    if len(examiners) <= MOST_SIDE_BY_SIDE and not _has_long_name(examiners):
        width = PAGE_WIDTH if len(measures) > 1 else 4.6
        height = 0.7 + 0.5 * max(len(examiners), 3)
        figure = Figure((width, height), layout="constrained")
        subplots = figure.subplots(1, len(measures), squeeze=False, sharey=True)
    else:
        row_height = LINE_HEIGHT * max(most_lines(down), 2)
        least_height = min(0.7 + 0.5 * max(len(examiners), 3), 3.2)
        height = max(0.6 + row_height * len(examiners), least_height) * len(measures)
        figure = Figure((PAGE_WIDTH, height), layout="constrained")
        subplots = figure.subplots(len(measures), 1, squeeze=False)
    for axes, measure in zip(subplots.flat, measures, strict=True):
        _draw_matrix(axes, examiners, matrices[measure])
        axes.set_xticks(range(len(examiners)), across, parse_math=False, size=7.5)
        axes.set_yticks(range(len(examiners)), down, parse_math=False)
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
    axes.pcolormesh(edges, edges, values, cmap=SHADES, vmin=0, vmax=1)
    axes.hlines(edges, edges[0], edges[-1], color="white")
    axes.vlines(edges, edges[0], edges[-1], color="white")
    axes.set(xlim=(edges[0], edges[-1]), ylim=(edges[-1], edges[0]))
    axes.set_facecolor(EMPTY_CELL)
    axes.tick_params(length=0, labelsize=8)
    axes.spines[:].set_visible(False)


def _has_long_name(examiners: Sequence[str]) -> bool:
    return any(len(name) > LONGEST_NAME_ACROSS for name in examiners)


def _axis_labels(examiners: Sequence[str]) -> tuple[list[str], list[str]]:
    """Those across, and those down."""
    if len(examiners) <= MOST_WITH_INTERVALS and not _has_long_name(examiners):
        return list(examiners), list(examiners)
    numbers = [str(number) for number in range(1, len(examiners) + 1)]
    numbered = [f"{number}. {name}" for number, name in enumerate(examiners, 1)]
    return numbers, wrapped_names(numbered)


def _label_cell(
    axes: Axes, row: int, column: int, estimate: Estimate, has_room: bool
) -> None:
    if estimate.value is None:
        words = "too few" if estimate.why == TOO_FEW else "–"
        axes.text(column, row, words, ha="center", va="center", size=7)
        return
    value = f"{estimate.value:.2f}"
    if estimate.low is None or not has_room:
        axes.text(column, row, value, ha="center", va="center", size=9)
        return
    axes.text(column, row, value, ha="center", size=11)
    interval = f"{estimate.low:.2f} to {estimate.high:.2f}"
    axes.text(column, row + 0.1, interval, ha="center", va="top", size=6.3)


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

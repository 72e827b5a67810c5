"""The figure of how far each pair of examiners agrees."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from napari_dental.agreement.chance_corrected import TOO_FEW
from napari_dental.agreement.result import Agreement
from napari_dental.core.estimate import Estimate
from napari_dental.report.charts import text_colour_on_blues


def heat_map(agreement: Agreement) -> Figure:
    """Cohen's kappa and, where there are outlines, Dice, for each pair of examiners.

    The diagonal is each examiner's re-test.
    """
    matrices = agreement.matrices()
    titles = [title for title in ("Cohen's kappa", "Dice") if title in matrices]
    inches = 1.2 + 0.8 * max(len(agreement.examiners), 2)
    figure = Figure(figsize=(inches * len(titles), inches), layout="constrained")
    subplots = figure.subplots(1, len(titles), squeeze=False)
    for axes, title in zip(subplots.flat, titles, strict=True):
        _draw_matrix(axes, agreement.examiners, matrices[title])
        axes.set_title(title)
    return figure


def _draw_matrix(
    axes: Axes, examiners: Sequence[str], by_pair: Mapping[tuple[str, str], Estimate]
) -> None:
    side = max(len(examiners), 1)
    values = np.full((side, side), np.nan)
    for (first, second), estimate in by_pair.items():
        row = examiners.index(first)
        column = examiners.index(second)
        if estimate.value is not None:
            values[row, column] = estimate.value
        _label_cell(axes, row, column, estimate)
    axes.imshow(values, cmap="Blues", vmin=0, vmax=1)
    ticks = range(len(examiners))
    axes.set_xticks(ticks, examiners, parse_math=False, rotation=30, ha="right")
    axes.set_yticks(ticks, examiners, parse_math=False)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _label_cell(axes: Axes, row: int, column: int, estimate: Estimate) -> None:
    if estimate.why == TOO_FEW:
        axes.text(column, row, "too few", ha="center", va="center", size=8)
    if estimate.value is None:
        return
    colour = text_colour_on_blues(estimate.value)
    axes.text(column, row, f"{estimate.value:.2f}", ha="center", color=colour, size=11)
    if estimate.low is not None:
        interval = f"{estimate.low:.2f} to {estimate.high:.2f}"
        below = row + 0.1
        axes.text(
            column, below, interval, ha="center", va="top", color=colour, size=6.5
        )

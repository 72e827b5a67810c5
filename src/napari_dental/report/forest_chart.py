"""The figure of differences in accuracy, each with its interval."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from napari_dental.core.estimate import Estimate
from napari_dental.report.charts import (
    BLUE,
    GREY,
    ORANGE,
    PAGE_WIDTH,
    most_lines,
    styled_subplots,
    values_and_intervals,
    wrapped_names,
)

ROW_HEIGHT = 0.26  # inches
LINE_HEIGHT = 0.1  # inches more, for each further line of a name


def forest_chart(
    names: Sequence[str], differences: Mapping[str, Sequence[Estimate]], what: str
) -> Figure:
    """A forest plot for each measure. The last of several `names` is the mean's.

    `what` says what is taken from what.
    """
    labels = wrapped_names(names)
    row_height = ROW_HEIGHT + LINE_HEIGHT * (most_lines(labels) - 1)
    height = 0.9 + row_height * len(names)
    figure, subplots = styled_subplots(
        PAGE_WIDTH, height, columns=len(differences), sharex=True, sharey=True
    )
    rows = np.arange(len(names))
    is_mean = (rows == rows[-1]) & (len(names) > 1)
    for axes, (title, estimates) in zip(subplots, differences.items(), strict=True):
        values, lows, highs = 100 * values_and_intervals(estimates)
        axes.axvline(0, color=GREY, linewidth=0.8)
        for chosen, colour, marker in ((~is_mean, BLUE, "o"), (is_mean, ORANGE, "D")):
            axes.hlines(rows[chosen], lows[chosen], highs[chosen], colors=colour)
            axes.plot(values[chosen], rows[chosen], marker, color=colour, markersize=5)
        axes.set_title(title, size=9)
        axes.spines["left"].set_visible(False)
        axes.tick_params(left=False)
    subplots[0].set_yticks(rows, labels, parse_math=False)
    subplots[0].set_ylim(len(names) - 0.5, -0.5)
    figure.supxlabel(f"{what} (percentage points)", size=9, parse_math=False)
    return figure

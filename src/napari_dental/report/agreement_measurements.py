"""Agreement on a measured quantity, as a sentence, Bland-Altman plots and a table."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from napari_dental.agreement.measurements import (
    MeasurementAgreement,
    MeasurementComparison,
)
from napari_dental.core.estimate import Estimate
from napari_dental.report.charts import (
    BLUE,
    GREY,
    ORANGE,
    PAGE_WIDTH,
    most_lines,
    wrapped_names,
)
from napari_dental.report.parts import Part, Plot

PLOTS_PER_ROW = 3
MOST_PLOTS = 12
LINE_HEIGHT = 0.14  # inches, of a plot's title
DOT_AREA = 12  # square points, for one subject


def measurement_parts(agreement: MeasurementAgreement) -> Iterator[Part]:
    yield agreement.summary()
    caption = (
        f"Bland-Altman plots of {agreement.name}. A dot is one {agreement.subject}, "
        "and is larger where several coincide. The solid line is the mean difference. "
        "About 95% of differences fall between the dashed limits of agreement. Each "
        "line's 95% interval is shaded."
    )
    if len(agreement.comparisons) > MOST_PLOTS:
        caption += f" The first {MOST_PLOTS} rows of the table are drawn."
    yield Plot("bland-altman", caption, partial(bland_altman, agreement))
    yield agreement.table()


def bland_altman(agreement: MeasurementAgreement) -> Figure:
    """For each pair, the difference between two values against their mean."""
    comparisons = agreement.comparisons[:MOST_PLOTS]
    columns = min(len(comparisons), PLOTS_PER_ROW)
    rows = math.ceil(len(comparisons) / columns)
    title_lines = most_lines([_title_of(each) for each in comparisons])
    row_height = 1.6 + LINE_HEIGHT * title_lines
    size = (
        (4.6, 1.1 + row_height)
        if columns == 1
        else (PAGE_WIDTH, 0.6 + row_height * rows)
    )
    figure = Figure(size, layout="constrained")
    grid = figure.subplots(rows, columns, squeeze=False, sharex=True, sharey=True)
    for axes, comparison in zip(grid.flat, comparisons, strict=False):
        _draw_comparison(axes, comparison)
    for unused in grid.flat[len(comparisons) :]:
        unused.remove()
    figure.supxlabel(f"Mean of the two ({agreement.unit})", size=9)
    figure.supylabel(f"Difference ({agreement.unit})", size=9)
    return figure


def _draw_comparison(axes: Axes, comparison: MeasurementComparison) -> None:
    subjects_at = Counter(zip(comparison.means, comparison.differences, strict=True))
    means, differences = np.transpose(list(subjects_at))
    areas = DOT_AREA * np.sqrt(list(subjects_at.values()))
    axes.scatter(means, differences, areas, BLUE, alpha=0.7, linewidths=0, zorder=3)
    _draw_level(axes, comparison.mean_difference, GREY, "solid")
    _draw_level(axes, comparison.lower_limit, ORANGE, "dashed")
    _draw_level(axes, comparison.upper_limit, ORANGE, "dashed")
    axes.set_title(_title_of(comparison), size=8, parse_math=False)
    axes.tick_params(labelsize=8, labelbottom=True)
    axes.spines[["top", "right"]].set_visible(False)


def _title_of(comparison: MeasurementComparison) -> str:
    names = [comparison.examiner, f"minus {comparison.against}"]
    return "\n".join(wrapped_names(names))


def _draw_level(axes: Axes, level: Estimate, colour: str, style: str) -> None:
    if level.value is not None:
        axes.axhline(level.value, color=colour, linestyle=style, linewidth=1)
    if level.low is not None and level.high is not None:
        axes.axhspan(level.low, level.high, color=colour, alpha=0.12, linewidth=0)

"""The report's figures. Sizes are in inches, and none touches pyplot's global state."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import cycle
from textwrap import fill, shorten, wrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from napari_dental.core.estimate import Estimate
from napari_dental.core.wording import count
from napari_dental.metrics.evaluation import ModelEvaluation
from napari_dental.metrics.overlap_rule import OVERLAP_NAMES
from napari_dental.metrics.predictions import MOST_LONG_HEADINGS, Predictions
from napari_dental.report.cell_colours import cell_colour
from napari_dental.report.links import MatrixCell
from napari_dental.report.marked_areas import mark_area
from napari_dental.report.parts import FlowStage

PAGE_WIDTH = 7.0  # that of the text on an A4 page
BLUE = "#0072b2"
ORANGE = "#d55e00"
GREEN = "#009e73"
GREY = "#777777"
NAME_WIDTH = 30  # characters
TITLE_WIDTH = 36  # characters, over a matrix
MATRICES_PER_ROW = 4
MOST_CAUSE_BARS = 12
LONGEST_LEVEL_WORD = 6  # characters, under a narrow column of a matrix

# The flow chart.
STAGE_X = 1.7
REASONS_X = 3.3
FLOW_MARGIN = 0.25
STAGE_HEIGHT = 0.5
STAGE_LINE_HEIGHT = 0.15
STAGE_WIDTH = 40  # characters
REASON_HEIGHT = 0.17
REASON_WIDTH = 54  # characters
ARROW_GAP = 0.15
STAGE_BOX = {"boxstyle": "round,pad=0.5", "facecolor": "#e8f2f8", "edgecolor": BLUE}
REASONS_BOX = STAGE_BOX | {"facecolor": "white", "edgecolor": GREY}


def styled_subplots(
    width: float,
    height: float,
    *,
    rows: int = 1,
    columns: int = 1,
    sharex: bool = False,
    sharey: bool = False,
) -> tuple[Figure, list[Axes]]:
    """A figure and its axes, row by row, with small labels and no frame."""
    figure = Figure((width, height), layout="constrained")
    grid = figure.subplots(rows, columns, squeeze=False, sharex=sharex, sharey=sharey)
    subplots = list(grid.flat)
    for axes in subplots:
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=8)
        axes.xaxis.label.set_size(9)
        axes.yaxis.label.set_size(9)
    return figure, subplots


def values_and_intervals(estimates: Sequence[Estimate]) -> NDArray[np.float64]:
    """Three rows: values, lows and highs, with NaN for what is undefined."""
    return np.array([(each.value, each.low, each.high) for each in estimates], float).T


def wrapped_names(names: Sequence[str]) -> list[str]:
    """For a figure. None is shortened, as two may differ only at their ends."""
    return [fill(name, NAME_WIDTH) for name in names]


def most_lines(labels: Sequence[str]) -> int:
    return 1 + max((label.count("\n") for label in labels), default=0)


def confusions(
    matrices: Mapping[str, Predictions],
    title_in_review: str | None = "{}",
    model: str | None = None,
) -> Figure:
    """A grid of confusion matrices. `matrices` is by title.

    In the window a cell leads to the matrix that Review calls `title_in_review`, with
    its own title in place of the braces. With None, it leads nowhere. `model` is the
    name that Review lists it under, unless that is the study's first.
    """
    most_classes = max(len(each.classes) for each in matrices.values())
    most_columns = max(len(each.columns) for each in matrices.values())
    each_width = max(2.1, 0.45 * most_columns)
    fitting = 2 if most_classes > 4 else MATRICES_PER_ROW
    columns = min(len(matrices), fitting)
    rows = math.ceil(len(matrices) / columns)
    width = min(PAGE_WIDTH, 0.8 + each_width * columns)
    height = 0.7 + max(1.6, 0.4 + 0.27 * most_classes) * rows
    figure, subplots = styled_subplots(width, height, rows=rows, columns=columns)
    heading_size = 6 if columns * most_columns > 8 or columns > 2 else 8
    for position, (title, predictions) in enumerate(matrices.items()):
        axes = subplots[position]
        _draw_confusion(axes, predictions, heading_size)
        listed_as = title_in_review.format(title) if title_in_review else None
        _mark_cells(axes, predictions, listed_as, model)
        axes.set_title(fill(title, TITLE_WIDTH), size=9, parse_math=False)
        starts_a_row = position % columns == 0
        has_same_rows = predictions.classes == next(iter(matrices.values())).classes
        if has_same_rows and not starts_a_row:
            axes.set_yticks([])
    for unused in subplots[len(matrices) :]:
        unused.set_axis_off()
    figure.supylabel("Reference", size=9)
    return figure


def _draw_confusion(axes: Axes, predictions: Predictions, heading_size: int) -> None:
    counts = predictions.matrix()
    shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
    colours = np.zeros((*counts.shape, 4))
    for (row, column), photos in np.ndenumerate(counts):
        is_right = predictions.is_right(row, column)
        colours[row, column] = cell_colour(shares[row, column], is_right=is_right)
        centre = (column + 0.5, row + 0.5)
        ink = "black" if photos else GREY
        weight = "bold" if photos else "normal"
        label = axes.text(*centre, str(photos), ha="center", va="center", size=9)
        label.set(color=ink, weight=weight)
    axes.pcolormesh(colours, edgecolors="white")
    headings = [
        fill(heading, width=8, break_long_words=False)
        for heading in predictions.short_columns
    ]
    if predictions.short_columns != predictions.columns:
        axes.set_xlabel("Called", size=heading_size + 1)
    axes.set_xticks(np.arange(len(headings)) + 0.5, headings, size=heading_size)
    longest_word = max(len(word) for heading in headings for word in heading.split())
    if (
        len(predictions.classes) > MOST_LONG_HEADINGS
        and longest_word > LONGEST_LEVEL_WORD
    ):
        axes.set_xticklabels(
            predictions.short_columns,
            size=heading_size,
            rotation=35,
            ha="right",
            rotation_mode="anchor",
        )
    classes = [name.replace("-", "-\n") for name in predictions.classes]
    axes.set_yticks(np.arange(len(classes)) + 0.5, classes)
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _mark_cells(
    axes: Axes, predictions: Predictions, listed_as: str | None, model: str | None
) -> None:
    for (row, column), photos in np.ndenumerate(predictions.matrix()):
        tip = (
            f"{count(int(photos), 'photo')}. Reference: {predictions.classes[row]}. "
            f"{predictions.columns[column]}."
        )
        link = None
        if listed_as and photos:
            link = MatrixCell(
                matrix=listed_as, truth=row, predicted=column, model=model
            )
            tip += " Click to see them."
        mark_area(axes, (column + 0.5, row + 0.5), tip, link)


def cut_off(evaluation: ModelEvaluation) -> Figure:
    """The sensitivity and its interval at each cut-off for the overlap."""
    figure, (axes,) = styled_subplots(4.2, 2.6)
    cut_offs = list(evaluation.by_cut_off)
    values, lows, highs = values_and_intervals(list(evaluation.by_cut_off.values()))
    axes.fill_between(cut_offs, lows, highs, color=BLUE, alpha=0.15, linewidth=0)
    axes.plot(cut_offs, values, "o-", color=BLUE, markersize=3, clip_on=False)
    protocol = evaluation.protocol
    axes.axvline(protocol.overlap_above, color=GREY, linestyle="--", linewidth=1)
    axes.set_xlabel(f"Cut-off for the overlap ({OVERLAP_NAMES[protocol.overlap]})")
    axes.set(ylabel="Sensitivity", ylim=(0, 1))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(xmax=1))
    return figure


def learning_curves(
    cnns: Mapping[str, Mapping[str, list[float]]],
    *,
    width: float = PAGE_WIDTH,
    height: float = 2.8,
) -> Figure:
    """Accuracy and loss by epoch.

    `cnns` is by title, then by "accuracy", "loss", "val_accuracy" and "val_loss".
    """
    figure, subplots = styled_subplots(width, height, columns=2)
    for axes, measure in zip(subplots, ("accuracy", "loss"), strict=True):
        colours = cycle((BLUE, ORANGE, GREEN))
        for title, curves in cnns.items():
            colour = next(colours)
            epochs = np.arange(len(curves[measure])) + 1
            axes.plot(epochs, curves[measure], "--", color=colour, linewidth=1)
            axes.plot(epochs, curves[f"val_{measure}"], ".-", color=colour, label=title)
        axes.set_ylabel(measure.capitalize())
        axes.set_ylim(0, 1.02 if measure == "accuracy" else None)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    subplots[0].legend(fontsize=8, frameon=False, loc="lower right")
    figure.supxlabel("Epoch (dashed: training; solid: validation)", size=9)
    return figure


def trial_accuracies(
    accuracies: Mapping[str, list[float]], chance: Sequence[float] | None
) -> Figure:
    """A box plot for each training set, a dot for each trial, and a line for chance."""
    figure, (axes,) = styled_subplots(4.6, 2.8)
    axes.boxplot(
        list(accuracies.values()),
        tick_labels=list(accuracies),
        sym="",
        medianprops={"color": ORANGE},
    )
    for position, trials in enumerate(accuracies.values(), start=1):
        spread_out = position + np.linspace(-0.1, 0.1, len(trials))
        axes.scatter(spread_out, trials, s=10, c=BLUE, zorder=3)
    axes.set(xlabel="Trained on", ylabel="Accuracy on unseen real crops")
    axes.yaxis.set_major_formatter(PercentFormatter(xmax=1, decimals=0))
    if chance:
        axes.axhline(float(np.mean(chance)), color=GREY, linestyle=":", linewidth=1)
    return figure


def causes(photos_by_cause: Counter[str]) -> Figure:
    """A bar for each cause of error. Where there are many, the rarest share one."""
    counts = photos_by_cause.most_common()
    if len(counts) > MOST_CAUSE_BARS:
        commonest = counts[: MOST_CAUSE_BARS - 1]
        others = sum(photos for _, photos in counts[len(commonest) :])
        counts = [*commonest, ("all others", others)]
    figure, (axes,) = styled_subplots(4.2, 0.7 + 0.3 * len(counts))
    rows = range(len(counts))
    bars = axes.barh(rows, [photos for _, photos in counts], color=BLUE)
    axes.bar_label(bars, size=8, padding=2)
    shortened = [shorten(cause, width=50, placeholder="…") for cause, _ in counts]
    labels = [fill(cause, width=26) for cause in shortened]
    axes.set_yticks(rows, labels, parse_math=False)
    axes.invert_yaxis()
    axes.set_xlabel("Photos")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return figure


def flow(stages: Sequence[FlowStage]) -> Figure:
    """A box for each stage and, beside the arrow into it, the photos left out."""
    texts = [fill(f"{stage.name}: {stage.photos:,}", STAGE_WIDTH) for stage in stages]
    # How much further than a box of one line each reaches, above and below its middle.
    overhangs = [text.count("\n") * STAGE_LINE_HEIGHT / 2 for text in texts]
    depths = [FLOW_MARGIN + overhangs[0]]
    for position, stage in enumerate(stages[1:], start=1):
        reasons = max(len(_reason_lines(stage.left_out)), 1) * REASON_HEIGHT
        boxes = STAGE_HEIGHT + overhangs[position - 1] + overhangs[position]
        depths.append(depths[-1] + reasons + boxes)
    height = depths[-1] + overhangs[-1] + FLOW_MARGIN
    figure = Figure((PAGE_WIDTH, height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, PAGE_WIDTH), ylim=(height, 0))
    axes.set_axis_off()
    for position, stage in enumerate(stages):
        depth = depths[position]
        axes.text(
            STAGE_X,
            depth,
            texts[position],
            ha="center",
            va="center",
            size=9,
            bbox=STAGE_BOX,
            parse_math=False,
        )
        if position > 0:
            start = depths[position - 1] + overhangs[position - 1]
            _draw_flow_arrow(axes, start, depth - overhangs[position], stage.left_out)
    return figure


def _draw_flow_arrow(
    axes: Axes, start: float, end: float, left_out: Mapping[str, int]
) -> None:
    axes.annotate(
        "",
        xy=(STAGE_X, end - ARROW_GAP),
        xytext=(STAGE_X, start + ARROW_GAP),
        arrowprops={"arrowstyle": "->", "color": GREY},
    )
    if not left_out:
        return
    middle = (start + end) / 2
    axes.plot([STAGE_X, REASONS_X], [middle, middle], color=GREY, linewidth=1)
    reasons = "\n".join(_reason_lines(left_out))
    inside_box = REASONS_X + 0.07
    axes.text(
        inside_box,
        middle,
        reasons,
        va="center",
        size=8.5,
        bbox=REASONS_BOX,
        parse_math=False,
    )


def _reason_lines(left_out: Mapping[str, int]) -> list[str]:
    lines = []
    for why, photos in left_out.items():
        lines += wrap(f"{photos:,} {why}", REASON_WIDTH, subsequent_indent="   ")
    return lines

"""The figures of detection, classification and the review. None touches pyplot or any global setting."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import cycle
from textwrap import fill, shorten
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from napari_dental.caries.evaluation import OVERLAP_NAMES, Evaluation
from napari_dental.core.estimate import Estimate
from napari_dental.metrics.predictions import Predictions

if TYPE_CHECKING:
    from napari_dental.learning.comparison import ClassifierComparison

WIDTH = 7.0  # inches: the text of an A4 page
BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#777777"
PALETTE = (BLUE, "#56b4e9", "#009e73", "#e69f00", "#cc79a7", ORANGE)


def _panels(
    rows: int, columns: int, width: float, height: float, **shared: Any
) -> tuple[Figure, list[Any]]:
    figure = Figure((width, height), layout="constrained")
    panels = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=8)
        axes.xaxis.label.set_size(9)
        axes.yaxis.label.set_size(9)
    return figure, panels


def _ends(estimates: Sequence[Estimate]) -> np.ndarray:
    """Values, lows and highs, with NaN for what is undefined."""
    return np.array([(each.value, each.low, each.high) for each in estimates], float).T


def confusions(matrices: Mapping[str, Predictions]) -> Figure:
    """Shaded by the share of each row, so that a rare class shows as clearly as a common one."""
    columns = min(len(matrices), 4)
    rows = -(-len(matrices) // columns)
    figure, panels = _panels(
        rows, columns, min(WIDTH, 0.8 + 2.1 * columns), 0.7 + 1.6 * rows
    )
    for number, (axes, (title, predictions)) in enumerate(
        zip(panels, matrices.items(), strict=False)
    ):
        counts, names = (
            predictions.matrix(),
            [name.replace("-", "-\n") for name in predictions.classes],
        )
        shares = counts / counts.sum(1, keepdims=True).clip(1)
        axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1, edgecolors="white")
        for (row, column), cases in np.ndenumerate(counts):
            ink = "white" if shares[row, column] > 0.6 else "black"
            axes.text(
                column + 0.5,
                row + 0.5,
                cases,
                ha="center",
                va="center",
                color=ink,
                size=9,
            )
        middles = np.arange(len(names)) + 0.5
        headings = [fill(heading, 9) for heading in predictions.columns]
        axes.set_xticks(
            np.arange(len(headings)) + 0.5, headings, size=6 if columns > 2 else 8
        )
        axes.set_yticks(
            middles if number % columns == 0 else [], names * (number % columns == 0)
        )
        axes.set_title(title, size=9)
        axes.invert_yaxis()
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    for axes in panels[len(matrices) :]:
        axes.set_axis_off()
    figure.supylabel("Reference", size=9)
    return figure


def cut_off(evaluation: Evaluation) -> Figure:
    figure, (axes,) = _panels(1, 1, 4.2, 2.6)
    cuts, (values, lows, highs) = (
        list(evaluation.by_cut_off),
        _ends(list(evaluation.by_cut_off.values())),
    )
    axes.fill_between(cuts, lows, highs, color=BLUE, alpha=0.15, linewidth=0)
    axes.plot(cuts, values, "o-", color=BLUE, markersize=3, clip_on=False)
    axes.axvline(
        evaluation.protocol.overlap_above, color=GREY, linestyle="--", linewidth=1
    )
    measure = OVERLAP_NAMES[evaluation.protocol.overlap]
    axes.set(
        xlabel=f"Cut-off for the overlap ({measure})", ylabel="Sensitivity", ylim=(0, 1)
    )
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    return figure


def balanced_accuracies(views: Mapping[str, "ClassifierComparison"]) -> Figure:
    figure, panels = _panels(
        1, len(views), min(WIDTH, 5.0 * len(views)), 2.8, sharey=True
    )
    titles = list(next(iter(views.values())).by_title)
    for axes, (name, view) in zip(panels, views.items(), strict=True):
        values, lows, highs = _ends(
            [model.metrics.balanced_accuracy for model in view.models.values()]
        )
        places = [titles.index(title) for title in view.by_title]
        colours = [
            GREY if key in ("detector", "paper", "majority") else BLUE
            for key in view.models
        ]
        axes.hlines(places, lows, highs, colours)
        axes.scatter(values, places, 18, colours, clip_on=False)
        axes.axvline(values[-1], color=GREY, linestyle=":", linewidth=1)
        axes.set(xlim=(0, 1), xlabel="Balanced accuracy")
        axes.set_title(name, size=10)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    panels[0].set_yticks(range(len(titles)), titles)
    panels[0].invert_yaxis()
    return figure


def roc_curves(views: Mapping[str, "ClassifierComparison"]) -> Figure:
    from sklearn.metrics import roc_curve

    figure, panels = _panels(1, len(views), min(WIDTH, 4.0 * len(views)), 3.5)
    for axes, (name, view) in zip(panels, views.items(), strict=True):
        for colour, (title, model) in zip(PALETTE, view.by_title.items(), strict=False):
            said = model.predictions
            false, true, _ = roc_curve(
                np.equal(said.truth, view.positive), said.score_of(view.positive)
            )
            label = f"{title}, AUC {model.metrics.auc.value:.2f}"
            axes.plot(
                false, true, color=colour, linewidth=1.2, label=label, clip_on=False
            )
        axes.plot([0, 1], [0, 1], ":", color=GREY, linewidth=1)
        axes.set(
            xlabel="1 – specificity", ylabel="Sensitivity", xlim=(0, 1), ylim=(0, 1)
        )
        axes.set_title(f"{name}: {view.positive_class}", size=10)
        axes.legend(fontsize=7, loc="lower right", edgecolor="none")
    return figure


def importances(view: "ClassifierComparison") -> Figure:
    figure, panels = _panels(2, 3, WIDTH, 3.3, sharex=True)
    for axes, colour, (title, model) in zip(
        panels, PALETTE, view.by_title.items(), strict=False
    ):
        names = [name.replace("_", " ") for name in model.importance]
        axes.barh(
            names, [100 * lost for lost in model.importance.values()], color=colour
        )
        axes.axvline(0, color=GREY, linewidth=0.8)
        axes.invert_yaxis()
        axes.set_title(title, size=9)
    figure.supxlabel(
        "Points of balanced accuracy lost when the feature is shuffled", size=9
    )
    return figure


def learning_curves(
    cnns: Mapping[str, Mapping[str, list[float]]],
    width: float = WIDTH,
    height: float = 2.8,
) -> Figure:
    """By title, then by measure."""
    figure, panels = _panels(1, 2, width, height)
    for axes, measure in zip(panels, ("accuracy", "loss"), strict=True):
        for colour, (title, curves) in zip(
            cycle((BLUE, ORANGE, "#009e73")), cnns.items()
        ):
            epochs = np.arange(len(curves[measure])) + 1
            axes.plot(epochs, curves[measure], "--", color=colour, linewidth=1)
            axes.plot(epochs, curves[f"val_{measure}"], ".-", color=colour, label=title)
        axes.set_ylabel(measure.capitalize())
        axes.set_ylim(0, 1.02 if measure == "accuracy" else None)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    panels[0].legend(fontsize=8, frameon=False, loc="lower right")
    figure.supxlabel("Epoch (dashed: training; solid: validation)", size=9)
    return figure


def box_plots(accuracies: Mapping[str, list[float]]) -> Figure:
    """With a dot for each trial."""
    figure, (axes,) = _panels(1, 1, 4.6, 2.8)
    axes.boxplot(
        list(accuracies.values()),
        tick_labels=list(accuracies),
        sym="",
        medianprops={"color": ORANGE},
    )
    for place, trials in enumerate(accuracies.values(), 1):
        axes.scatter(
            place + np.linspace(-0.1, 0.1, len(trials)), trials, 10, BLUE, zorder=3
        )
    axes.set(xlabel="Trained on", ylabel="Accuracy on unseen real crops")
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    return figure


def causes(tagged: Counter[str], most: int = 12) -> Figure:
    counts = tagged.most_common()
    if len(counts) > most:
        counts[most - 1 :] = [
            ("all others", sum(number for _, number in counts[most - 1 :]))
        ]
    figure, (axes,) = _panels(1, 1, 4.2, 0.7 + 0.3 * len(counts))
    axes.bar_label(
        axes.barh(range(len(counts)), [n for _, n in counts], color=BLUE),
        size=8,
        padding=2,
    )
    labels = [fill(shorten(cause, 50, placeholder="…"), 26) for cause, _ in counts]
    axes.set_yticks(range(len(counts)), labels, parse_math=False)
    axes.invert_yaxis()
    axes.set_xlabel("Photos")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return figure


def flow(stages: Sequence[tuple[str, int, Mapping[str, int]]]) -> Figure:
    """A box for each stage, and beside the arrow into it, what was left out on the way."""
    gaps = [max(len(lost), 1) * 0.17 + 0.5 for _, _, lost in stages[1:]]
    tops = np.cumsum([0.25, *gaps])
    figure = Figure((WIDTH, tops[-1] + 0.25))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(tops[-1] + 0.25, 0))
    axes.set_axis_off()
    box = {"boxstyle": "round,pad=0.5", "facecolor": "#e8f2f8", "edgecolor": BLUE}
    for number, (top, (stage, photos, lost)) in enumerate(
        zip(tops, stages, strict=True)
    ):
        axes.text(
            1.7, top, f"{stage}: {photos:,}", ha="center", va="center", size=9, bbox=box
        )
        if not number:
            continue
        above = tops[number - 1]
        axes.annotate(
            "",
            (1.7, top - 0.15),
            (1.7, above + 0.15),
            arrowprops={"arrowstyle": "->", "color": GREY},
        )
        if lost:
            axes.plot([1.7, 3.3], [(top + above) / 2] * 2, color=GREY, linewidth=1)
            reasons = "\n".join(f"{n:,} {why}" for why, n in lost.items())
            aside = box | {"facecolor": "white", "edgecolor": GREY}
            axes.text(
                3.37, (top + above) / 2, reasons, va="center", size=8.5, bbox=aside
            )
    return figure

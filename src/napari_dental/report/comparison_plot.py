"""The figure of one contender against another, or against each examiner."""

from functools import partial

from napari_dental.metrics.comparison import MEASURES, AgainstExaminers, Comparison
from napari_dental.report.forest_chart import forest_chart
from napari_dental.report.parts import Plot


def comparison_plot(compared: Comparison | AgainstExaminers) -> Plot:
    if isinstance(compared, Comparison):
        first = compared.first
        rivals = [(compared.second.heading, compared.differences)]
    else:
        first = compared.model
        by_examiner = compared.by_examiner.items()
        rivals = [(name, each.differences) for name, each in by_examiner]
        rivals.append(("Their mean", compared.differences))
    names = [name for name, _ in rivals]
    estimates = {
        measure.capitalize(): [each[measure].estimate for _, each in rivals]
        for measure in MEASURES
    }
    what = f"{first.heading} minus the other"
    caption = (
        f"To the right of the line, {first.title} did better. Each bar is a 95% "
        "interval; one that crosses the line may be chance."
    )
    return Plot("comparison", caption, partial(forest_chart, names, estimates, what))

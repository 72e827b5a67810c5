"""The figure of how far each pair of examiners agrees."""

import numpy as np
from matplotlib.figure import Figure

from napari_dental.agreement.chance_corrected import TOO_FEW
from napari_dental.agreement.result import Agreement


def heat_map(agreement: Agreement) -> Figure:
    """Cohen's kappa and, where there are outlines, Dice. The diagonal is each examiner's re-test."""
    examiners, matrices = agreement.examiners, agreement.matrices()
    shown = [name for name in ("Cohen's kappa", "Dice") if name in matrices]
    side = 1.2 + 0.8 * max(len(examiners), 2)
    figure = Figure(figsize=(side * len(shown), side), layout="constrained")
    for axes, name in zip(
        figure.subplots(1, len(shown), squeeze=False)[0], shown, strict=True
    ):
        values = np.full((max(len(examiners), 1),) * 2, np.nan)
        for (first, second), each in matrices[name].items():
            row, column = examiners.index(first), examiners.index(second)
            if each.why == TOO_FEW:
                axes.text(column, row, "too few", ha="center", va="center", size=8)
            if each.value is not None:
                values[row, column] = each.value
                ink = "white" if each.value > 0.6 else "black"
                axes.text(
                    column, row, f"{each.value:.2f}", ha="center", color=ink, size=11
                )
                if each.low is not None:
                    interval = f"{each.low:.2f} to {each.high:.2f}"
                    axes.text(
                        column,
                        row + 0.1,
                        interval,
                        ha="center",
                        va="top",
                        color=ink,
                        size=6.5,
                    )
        axes.imshow(values, cmap="Blues", vmin=0, vmax=1)
        places = range(len(examiners))
        axes.set_xticks(places, examiners, parse_math=False, rotation=30, ha="right")
        axes.set_yticks(places, examiners, parse_math=False)
        axes.set_title(name)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    return figure

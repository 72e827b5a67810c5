"""The kinds of thing that a section of the report holds."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from matplotlib.figure import Figure

from napari_dental.caries.scoring import Scored
from napari_dental.core.result_table import ResultTable

PlotName = Literal[
    "flow",
    "agreement",
    "detection",
    "cut-off",
    "classifiers",
    "end-to-end",
    "as-published",
    "roc",
    "importance",
    "learning-curves",
    "cnns",
    "experiment",
    "causes",
]


class Plot(NamedTuple):
    name: PlotName
    """That of its files."""
    caption: str
    draw: Callable[[], Figure]


class Examples(NamedTuple):
    """Teeth to picture, each with a heading."""

    cases: list[tuple[str, Scored]]


Part = str | ResultTable | Plot | Examples

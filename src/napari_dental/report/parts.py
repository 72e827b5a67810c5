"""The kinds of thing that a section of the report holds."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Literal, NamedTuple

from napari_dental.core.result_table import ResultTable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from napari_dental.metrics.scored_case import ScoredCase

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
    "bland-altman",
    "tooth-charts",
    "assisted",
    "comparison",
    "grader-learning-curve",
    "grader",
]


class FlowStage(NamedTuple):
    """A box of the chart that follows the photos through the analyses."""

    name: str
    photos: int
    left_out: Mapping[str, int]
    """How many were left out since the stage before, for each reason."""


class Plot(NamedTuple):
    """A figure, drawn only when it is needed."""

    name: PlotName
    """The end of its files' names."""
    caption: str
    draw: Callable[[], "Figure"]


class Examples(NamedTuple):
    """Teeth to picture, each with a heading."""

    cases: list[tuple[str, "ScoredCase"]]
    without_tooth: int = 0
    """How many more there would be, if their teeth were outlined."""
    has_outlines: bool = True
    """Whether the model's outlines are drawn against the reference's."""


Part = str | ResultTable | Plot | Examples

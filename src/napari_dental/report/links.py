"""The places in a figure that lead to photos when the window shows it."""

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from napari_dental.core.frozen import Frozen


class MatrixCell(Frozen):
    """The photos in one cell of a confusion matrix."""

    matrix: str
    """Its title, as the Review step lists it."""
    truth: int
    predicted: int


class ExaminerPair(Frozen):
    """The photos on which two examiners differ. One name twice means a re-test."""

    first: str
    second: str
    on_outlines: bool = False
    """Whether it is their outlines that are compared, and not their grades."""


Link = MatrixCell | ExaminerPair


class MarkedArea(Rectangle):
    """An unseen rectangle of a figure, with its tooltip and where a click leads."""

    tip: str = ""
    link: Link | None = None


def mark_area(
    axes: Axes,
    centre: tuple[float, float],
    tip: str,
    link: Link | None = None,
    *,
    size: tuple[float, float] = (1, 1),
) -> None:
    """Give a cell or a point a tooltip, and a link. Units are those of the axes."""
    width, height = size
    corner = (centre[0] - width / 2, centre[1] - height / 2)
    area = MarkedArea(corner, width, height, visible=False)
    area.tip = tip
    area.link = link
    axes.add_artist(area)

"""Giving the cells and points of a figure their tooltips and links."""

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from napari_dental.report.links import Link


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

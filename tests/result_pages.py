"""Reading and clicking a page of results in the wide area."""

from qtpy.QtCore import Qt

from napari_dental.widgets.common.figure_view import FigureView
from napari_dental.widgets.common.statistics_table import StatisticsTable


def table_titled(user, title):
    tables = {view.table.title: view for view in user.sees(StatisticsTable)}
    return tables[title]


def figure_named(user, name):
    return next(view for view in user.sees(FigureView) if view.figure.name == name)


def click_area(user, figure, words="", **link):
    """Click the first area that has these words in its tooltip, and such a link."""
    view = figure_named(user, figure)
    area = next(
        area
        for area in view.figure.areas
        if words in area.tip and link.items() <= dict(area.link or {}).items()
    )
    middle = view.rectangle_of(area).center().toPoint()
    user.qtbot.mouseClick(view, Qt.MouseButton.LeftButton, pos=middle)
    user.wait()
    return area


def is_cut_off(table):
    """Whether a table needs scrolling, or has a column too narrow for its words."""
    too_narrow = [
        table.sizeHintForColumn(column) > table.columnWidth(column)
        for column in range(table.columnCount())
    ]
    return any(too_narrow) or table.horizontalScrollBar().isVisible()

"""The tools' icons, as line drawings that take the colour of the theme's text."""

from functools import cache

from qtpy.QtCore import QByteArray
from qtpy.QtSvg import QSvgRenderer

# SVG paths on a square of 24 by 24.
CLICK = "M10 10l10 4-4.5 1.5L14 20z M10 6V3 M6 10H3 M7 7L5 5 M13 7l2-2 M7 13l-2 2"
BRUSH = "M21 3l-8 11-3-3z M10 11c-5 0-3 6-7 9 6 1 11-1 10-6"
POLYGON = "M5 8l8-4 7 6-3 10-11-3z M4 7h2v2H4z M12 3h2v2h-2z M19 9h2v2h-2z"
FILL = "M11 4l8 8-7 7-8-8z M4 11h14 M11 4L9 2 M20 16c-3 4 3 4 0 0"
ERASER = "M14 4l7 7-9 9H7l-4-5z M8 10l7 7 M12 20h9"
REGRADE = "M3 4h9l9 9-8 8-10-9z M7 8h1v1H7z"
DELETE = "M4 7h16 M9 7V4h6v3 M6 7l1 14h10l1-14 M10 11v6 M14 11v6"
MOVE = "M12 2v20 M2 12h20 M9 5l3-3 3 3 M9 19l3 3 3-3 M5 9l-3 3 3 3 M19 9l3 3-3 3"
TOOTH = (
    "M12 5C8 1 3 4 4 9c1 4 2 5 2 8s3 6 4 1c1-4 3-4 4 0 1 5 4 2 4-1s1-4 2-8c1-5-4-8-8-4z"
)
HIDE = "M2 12c5-9 15-9 20 0-5 9-15 9-20 0z M9 12a3 3 0 1 0 6 0 3 3 0 1 0-6 0 M4 21L20 3"
UNDO = "M9 4L4 9l5 5 M4 9h10a5.5 5.5 0 0 1 0 11h-4"
REDO = "M15 4l5 5-5 5 M20 9H10a5.5 5.5 0 0 0 0 11h4"


@cache
def icon_renderer(path: str, colour: str) -> QSvgRenderer:
    """What draws one of the paths above, in a colour such as "#ffffff"."""
    svg = (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">'
        f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="1.7" '
        'stroke-linecap="round" stroke-linejoin="round"/></svg>'
    )
    return QSvgRenderer(QByteArray(svg.encode()))

"""The tools for a whole-mouth photo's teeth. Each one's tip says how to use it."""

from napari_dental.widgets.common.drawing import tool_icons
from napari_dental.widgets.common.drawing.tools import Tool

_NUMBER_ICON = "M10 4L8 20 M16 4l-2 16 M5 9h15 M4 15h15"
_ADD_ICON = "M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0 M12 8v8 M8 12h8"
_JOIN_ICON = "M2 12h7 M6 8l4 4-4 4 M22 12h-7 M18 8l-4 4 4 4"
_CUT_ICON = (
    "M3 6a3 3 0 1 0 6 0 3 3 0 1 0-6 0 M3 18a3 3 0 1 0 6 0 3 3 0 1 0-6 0 "
    "M8 8l13 11 M8 16L21 5"
)

NUMBER = Tool(
    "Number",
    "N",
    _NUMBER_ICON,
    "Click a tooth, then its number. The rest of its row follows.",
)
ADD = Tool(
    "Add",
    "A",
    _ADD_ICON,
    "Click a tooth that was missed. To add it by hand, or to mend it, draw round it.",
)
DELETE = Tool("Delete", "D", tool_icons.DELETE, "Click an outline to leave it out.")
JOIN = Tool(
    "Join", "J", _JOIN_ICON, "Click where two parts of one tooth meet, to join them."
)
CUT = Tool("Cut", "C", _CUT_ICON, "Drag across an outline that holds two teeth.")

TOOLS = (NUMBER, ADD, DELETE, JOIN, CUT)
WITH_STROKES = (ADD, CUT)

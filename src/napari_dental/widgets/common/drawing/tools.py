"""The outline editor's tools."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tool:
    name: str
    key: str
    tip: str
    napari_mode: str = "pan_zoom"
    """Tools that work by a click leave napari to pan and zoom."""


CLICK = Tool(
    name="Click",
    key="C",
    tip="Click inside a lesion for its outline; Shift+click cuts from it.",
)
BRUSH = Tool(
    name="Brush",
    key="B",
    tip="Paint; [ and ] change the size. Hold Space to move the photo.",
    napari_mode="paint",
)
POLYGON = Tool(
    name="Polygon",
    key="P",
    tip="Click around the lesion, and double-click to close it.",
    napari_mode="polygon",
)
FILL = Tool(name="Fill", key="F", tip="Click inside a closed outline.")
ERASER = Tool(
    name="Eraser",
    key="E",
    tip="Rub out; [ and ] change the size.",
    napari_mode="erase",
)
REGRADE = Tool(
    name="Regrade", key="G", tip="Click a lesion to give it the chosen grade."
)
DELETE = Tool(name="Delete", key="D", tip="Click a lesion to remove it.")
MOVE = Tool(name="Move", key="Z", tip="Drag the photo; the wheel zooms.")

TOOLS = (CLICK, BRUSH, POLYGON, FILL, ERASER, REGRADE, DELETE, MOVE)
"""In the order of their buttons."""
TOOL_OF_NAPARI_MODE = {
    "paint": BRUSH,
    "polygon": POLYGON,
    "fill": FILL,
    "erase": ERASER,
    "pan_zoom": MOVE,
}
"""What napari's own tool buttons stand for. The others do nothing."""

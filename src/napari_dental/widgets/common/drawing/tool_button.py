"""A button with a tool's icon, its name beneath, and its key in the corner."""

from collections.abc import Callable
from typing import Any

from qtpy.QtCore import QRectF, QSize, Qt
from qtpy.QtGui import QColor, QPalette
from qtpy.QtWidgets import (
    QPushButton,
    QStyle,
    QStyleOptionButton,
    QStylePainter,
    QWidget,
)

from napari_dental.widgets.common.controls import CHECKED_STYLE
from napari_dental.widgets.common.drawing.tool_icons import icon_renderer
from napari_dental.widgets.common.drawing.tools import Tool
from napari_dental.widgets.common.keys import bind_keys

BUTTON_SIZE = QSize(56, 39)  # pixels, at least
ICON_SIDE = 18  # pixels
MARGIN = 4  # pixels
NAME_SIZE = 12  # pixels
KEY_SIZE = 10  # pixels


class ToolButton(QPushButton):
    def __init__(
        self,
        tool: Tool,
        action: Callable[[], object],
        *,
        checkable: bool = True,
        key_owner: QWidget | None = None,
    ) -> None:
        """The keys work while the button is in view or, if given, `key_owner` is."""
        super().__init__(tool.name, checkable=checkable)
        self._tool = tool
        self.setToolTip(f"{tool.name} ({tool.key}). {tool.tip}")
        self.setStyleSheet(CHECKED_STYLE)
        # With the focus, it would be pressed again by the Space that moves the photo.
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.clicked.connect(lambda: action())
        bind_keys(key_owner or self, tool.keys, self.click)

    def sizeHint(self) -> QSize:
        return BUTTON_SIZE

    def minimumSizeHint(self) -> QSize:
        return BUTTON_SIZE

    def paintEvent(self, event: Any) -> None:
        option = QStyleOptionButton()
        self.initStyleOption(option)
        painter = QStylePainter(self)
        painter.drawControl(QStyle.ControlElement.CE_PushButtonBevel, option)
        colour = self.palette().color(QPalette.ColorRole.ButtonText)
        if self.isChecked():
            colour = QColor("white")
        icon_left = (self.width() - ICON_SIDE) / 2
        icon_area = QRectF(icon_left, MARGIN, ICON_SIDE, ICON_SIDE)
        icon_renderer(self._tool.icon, colour.name()).render(painter, icon_area)
        painter.setPen(colour)
        name_place = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom
        self._write(painter, self.text(), NAME_SIZE, name_place)
        if len(self._tool.key) == 1:  # a longer one is left to the tooltip
            key_place = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignTop
            self._write(painter, self._tool.key, KEY_SIZE, key_place)
        painter.end()

    def _write(self, painter: QStylePainter, words: str, size: int, place: Any) -> None:
        font = painter.font()
        font.setPixelSize(size)
        painter.setFont(font)
        painter.drawText(self.rect().adjusted(MARGIN, 2, -MARGIN, -2), place, words)

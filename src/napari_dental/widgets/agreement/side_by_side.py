"""Each examiner's outline on a copy of the photo, all zoomed and moved as one.

With two napari layers for each examiner, the window would stand still for seconds.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
from qtpy.QtCore import QPointF, QRect, Qt, Signal
from qtpy.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF
from qtpy.QtWidgets import QWidget

from napari_dental.imaging import Pixels
from napari_dental.widgets.common.controls import to_pixmap
from napari_dental.widgets.common.label_edges import EDGE_WIDTH, FILL_OPACITY
from napari_dental.widgets.common.layer_input import CLICK_SLACK

CAPTION_PADDING = 5  # pixels, above and below
MOST_ON_ONE_LINE = 24  # letters, of a grade and a name
LINES_FOR_LONG_NAMES = 3
GAP = 6  # pixels between two views
CAPTION_BACKGROUND = "#262930"
ZOOM_PER_NOTCH = 1.25
WHEEL_NOTCH = 120  # Qt's eighths of a degree
MOST_ZOOM = 40


class ExaminerView(NamedTuple):
    examiner: str
    grade: str
    colour: str
    edges: Sequence[np.ndarray]
    """Closed paths of (row, column)."""


class SideBySide(QWidget):
    """The wheel zooms, a drag moves, and a click chooses an examiner's reading."""

    chosen = Signal(int)
    """With the position of the view that was clicked."""

    def __init__(self, levels: list[Pixels], views: Sequence[ExaminerView]) -> None:
        """`levels` is the photo's pyramid. There must be at least one view."""
        super().__init__()
        self.views = views
        self._levels = levels
        longest = max(len(view.grade + view.examiner) for view in views)
        self._has_long_name = longest > MOST_ON_ONE_LINE
        self._outlines = [_as_painter_path(view.edges) for view in views]
        height, width = levels[0].shape[:2]
        # Here every pair of numbers is (x, y), as in Qt.
        self._photo_size = np.array([width, height], float)
        self._centre = self._photo_size / 2
        self._zoom = 1.0
        self._pressed_at = np.zeros(2)
        self._centre_at_press = self._centre
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setCursor(Qt.CursorShape.OpenHandCursor)

    def frames(self) -> list[QRect]:
        """Where each view's photo lies, with room above it for its caption."""
        columns = max(range(1, len(self.views) + 1), key=self._scale_with_columns)
        width, height = self._frame_size(columns)
        frames = []
        for position in range(len(self.views)):
            row, column = divmod(position, columns)
            left = GAP + column * (width + GAP)
            top = (row + 1) * (GAP + self._caption_height) + row * height
            frames.append(QRect(left, top, width, height))
        return frames

    def paintEvent(self, event: Any) -> None:
        frames = self.frames()
        frame_size = np.array([frames[0].width(), frames[0].height()])
        scale = self._scale()
        corner = self._centre - frame_size / scale / 2
        pixel_ratio = self.devicePixelRatioF()
        visible_part = self._cut(corner, scale * pixel_ratio, frame_size * pixel_ratio)
        picture = to_pixmap(visible_part)
        painter = QPainter(self)
        painter.fillRect(self.rect(), QColor("black"))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for view, outline, frame in zip(
            self.views, self._outlines, frames, strict=True
        ):
            self._draw_caption(painter, view, frame)
            painter.drawPixmap(frame, picture)
            painter.save()
            painter.setClipRect(frame)
            painter.translate(frame.topLeft())
            painter.scale(scale, scale)
            painter.translate(-corner[0], -corner[1])
            _draw_outline(painter, outline, view.colour)
            painter.restore()
        painter.end()

    def wheelEvent(self, event: Any) -> None:
        """Zoom, and keep what is under the mouse there."""
        from_middle = np.zeros(2)
        for frame in self.frames():
            if frame.contains(event.position().toPoint()):
                from_middle = _xy(event.position()) - _xy(frame.center())
        under_mouse = self._centre + from_middle / self._scale()
        notches = event.angleDelta().y() / WHEEL_NOTCH
        self._zoom = float(np.clip(self._zoom * ZOOM_PER_NOTCH**notches, 1, MOST_ZOOM))
        self._centre_on(under_mouse - from_middle / self._scale())

    def mousePressEvent(self, event: Any) -> None:
        self._pressed_at = _xy(event.position())
        self._centre_at_press = self._centre

    def mouseMoveEvent(self, event: Any) -> None:
        dragged = _xy(event.position()) - self._pressed_at
        self._centre_on(self._centre_at_press - dragged / self._scale())

    def mouseReleaseEvent(self, event: Any) -> None:
        dragged = _xy(event.position()) - self._pressed_at
        if np.abs(dragged).max() >= CLICK_SLACK:
            return
        for position, frame in enumerate(self.frames()):
            with_caption = frame.adjusted(0, -self._caption_height, 0, 0)
            if with_caption.contains(event.position().toPoint()):
                self.chosen.emit(position)

    def _centre_on(self, point: np.ndarray) -> None:
        """Go as near as can be without losing the photo from view."""
        margin = self._photo_size / self._zoom / 2
        self._centre = np.clip(point, margin, self._photo_size - margin)
        self.update()

    @property
    def _caption_height(self) -> int:
        lines = LINES_FOR_LONG_NAMES if self._has_long_name else 1
        return int(lines * self.fontMetrics().lineSpacing()) + 2 * CAPTION_PADDING

    def _draw_caption(
        self, painter: QPainter, view: ExaminerView, frame: QRect
    ) -> None:
        """The grade, and the name after it or, if any is long, below it."""
        bar = frame.translated(0, -self._caption_height)
        bar.setHeight(self._caption_height)
        painter.fillRect(bar, QColor(CAPTION_BACKGROUND))
        painter.fillRect(bar.left(), bar.top(), GAP, bar.height(), QColor(view.colour))
        room = bar.adjusted(2 * GAP, CAPTION_PADDING, -GAP, 0)
        bold = self.font()
        bold.setBold(True)
        painter.setPen(QColor("white"))
        painter.setFont(bold)
        painter.drawText(room, Qt.AlignmentFlag.AlignTop, view.grade)
        if self._has_long_name:
            room.setTop(room.top() + self.fontMetrics().lineSpacing())
        else:
            grade_width = painter.fontMetrics().horizontalAdvance(view.grade)
            room.setLeft(room.left() + grade_width + 2 * GAP)
        painter.setFont(self.font())
        painter.drawText(room, Qt.TextFlag.TextWordWrap, view.examiner)

    def _frame_size(self, columns: int) -> tuple[int, int]:
        rows = math.ceil(len(self.views) / columns)
        width = (self.width() - GAP) // columns - GAP
        height = (self.height() - GAP) // rows - GAP - self._caption_height
        return max(width, 1), max(height, 1)

    def _scale_with_columns(self, columns: int) -> float:
        return float(np.min(self._frame_size(columns) / self._photo_size))

    def _scale(self) -> float:
        """Pixels of the screen for each of the photo."""
        all_columns = range(1, len(self.views) + 1)
        return self._zoom * max(map(self._scale_with_columns, all_columns))

    def _cut(self, corner: np.ndarray, scale: float, size: np.ndarray) -> np.ndarray:
        """The photo from `corner` on, from the smallest level that is sharp enough."""
        halvings = math.floor(-math.log2(scale))
        halvings = int(np.clip(halvings, 0, len(self._levels) - 1))
        level_scale = scale * 2**halvings
        # OpenCV counts from the middle of the first pixel, and Qt from its corner.
        shift = -corner * scale + (level_scale - 1) / 2
        matrix = np.array([[level_scale, 0, shift[0]], [0, level_scale, shift[1]]])
        width, height = np.round(size).astype(int).tolist()
        return cv2.warpAffine(self._levels[halvings], matrix, (width, height))


def _xy(point: Any) -> np.ndarray:
    return np.array([point.x(), point.y()], float)


def _as_painter_path(edges: Sequence[np.ndarray]) -> QPainterPath:
    path = QPainterPath()
    for edge in edges:
        pixel_middles = (edge + 0.5).tolist()
        corners = [QPointF(column, row) for row, column in pixel_middles]
        path.addPolygon(QPolygonF(corners))
    return path


def _draw_outline(painter: QPainter, outline: QPainterPath, colour: str) -> None:
    pen = QPen(QColor(colour), EDGE_WIDTH)
    pen.setCosmetic(True)  # as thin at any zoom
    fill = QColor(colour)
    fill.setAlphaF(FILL_OPACITY)
    painter.setPen(pen)
    painter.setBrush(fill)
    painter.drawPath(outline)

"""One tile of a grid of thumbnails: what it says, and how it is painted."""

from typing import NamedTuple

from qtpy.QtCore import QRect, QSize, Qt
from qtpy.QtGui import QColor, QFont, QFontMetrics, QPainter

from napari_dental.widgets.common.controls import ACCENT_COLOUR
from napari_dental.widgets.common.thumbnail_pictures import LoadedPicture

PADDING = 5  # pixels, around a tile's picture
CAPTION_OVERHANG = 4  # pixels, on each side of the picture
MARK_GAP = 3  # pixels
MARK_FONT_SHARE = 0.85
DIMMED_OPACITY = 0.3
EMPTY_COLOUR = QColor(128, 128, 128, 45)  # suits the dark theme and the light one
HOVER_COLOUR = QColor(128, 128, 128, 70)


class Mark(NamedTuple):
    """A small coloured badge on a thumbnail, with a word or a few signs in white."""

    words: str
    colour: str = ACCENT_COLOUR


class Thumbnail(NamedTuple):
    """What a grid shows of one photo, besides its picture. All of it is plain text."""

    key: str
    """Unique in its grid, such as a photo's id."""
    caption: str = ""
    """Below the picture. Each line is shortened to fit."""
    marks: tuple[Mark, ...] = ()
    tip: str = ""
    dimmed: bool = False


def tile_size(side: int, caption_lines: int, font: QFont) -> QSize:
    caption_height = caption_lines * QFontMetrics(font).height()
    return QSize(side + 2 * PADDING, side + caption_height + 3 * PADDING)


def picture_square(tile: QRect) -> QRect:
    side = tile.width() - 2 * PADDING
    return QRect(tile.left() + PADDING, tile.top() + PADDING, side, side)


def paint_background(painter: QPainter, tile: QRect, colour: QColor) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawRoundedRect(tile, PADDING, PADDING)


def paint_picture(
    painter: QPainter, square: QRect, picture: LoadedPicture | None
) -> None:
    """The picture in the middle of its square, which is empty while it loads."""
    painter.fillRect(square, EMPTY_COLOUR)
    if picture is None:
        return
    if picture.pixmap is None:
        painter.drawText(square, Qt.AlignmentFlag.AlignCenter, "Cannot be shown")
        return
    keep_shape = Qt.AspectRatioMode.KeepAspectRatio
    target = QRect()
    target.setSize(picture.pixmap.size().scaled(square.size(), keep_shape))
    target.moveCenter(square.center())
    painter.drawPixmap(target, picture.pixmap)


def paint_caption(painter: QPainter, square: QRect, caption: str) -> None:
    metrics = painter.fontMetrics()
    line_area = square.adjusted(-CAPTION_OVERHANG, 0, CAPTION_OVERHANG, 0)
    line_area.setTop(square.bottom() + PADDING)
    line_area.setHeight(metrics.height())
    for line in caption.splitlines():
        # Photos' names differ at their ends, so the middle is what is left out.
        middle = Qt.TextElideMode.ElideMiddle
        words = metrics.elidedText(line, middle, line_area.width())
        painter.drawText(line_area, Qt.AlignmentFlag.AlignCenter, words)
        line_area.translate(0, metrics.height())


def paint_marks(painter: QPainter, square: QRect, marks: tuple[Mark, ...]) -> None:
    """Badges from the picture's top left corner, in as many rows as they need."""
    font = QFont(painter.font())
    font.setPixelSize(round(painter.fontInfo().pixelSize() * MARK_FONT_SHARE))
    painter.setFont(font)
    metrics = painter.fontMetrics()
    area = square.adjusted(MARK_GAP, MARK_GAP, -MARK_GAP, -MARK_GAP)
    widest_words = area.width() - 2 * MARK_GAP
    badge = QRect(area.left(), area.top(), 0, metrics.height() + 2)
    for mark in marks:
        words = metrics.elidedText(
            mark.words, Qt.TextElideMode.ElideRight, widest_words
        )
        badge.setWidth(metrics.horizontalAdvance(words) + 2 * MARK_GAP)
        if badge.right() > area.right() and badge.left() > area.left():
            badge.moveTo(area.left(), badge.bottom() + MARK_GAP)
        paint_background(painter, badge, QColor(mark.colour))
        painter.setPen(QColor("white"))
        painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, words)
        badge.moveLeft(badge.right() + MARK_GAP)

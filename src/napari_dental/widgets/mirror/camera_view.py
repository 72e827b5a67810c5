"""The mirror's picture."""

from qtpy.QtCore import QRectF, Qt
from qtpy.QtGui import QColor, QPainter, QPaintEvent, QPen, QPixmap
from qtpy.QtWidgets import QWidget

from napari_dental.imaging import Pixels
from napari_dental.smile.faces import Face
from napari_dental.smile.mirror import MirrorFeedback
from napari_dental.widgets.common.controls import to_pixmap

WAITING_COLOUR = "#ff2d2d"
CAPTURED_COLOUR = "#00e060"
NO_PICTURE = "You will see yourself here. No video is saved, and nothing is sent."
LINE_WIDTH = 4  # screen pixels

# The progress bar, as shares of the face's width.
BAR_GAP = 0.03
BAR_HEIGHT = 1 / 30


class CameraView(QWidget):
    """A frame, reversed as in a mirror.

    The face has a box around it, and below that a bar that grows while a smile is held.
    """

    def __init__(self) -> None:
        super().__init__(minimumHeight=240)
        self._picture = QPixmap()
        self._feedback = MirrorFeedback(face=None, advice="")

    def show_frame(self, pixels: Pixels, feedback: MirrorFeedback) -> None:
        self._picture = to_pixmap(pixels)
        self._feedback = feedback
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor("black"))
            if self._picture.isNull():
                painter.setPen(QColor("white"))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, NO_PICTURE)
                return
            zoom = min(
                self.width() / self._picture.width(),
                self.height() / self._picture.height(),
            )
            # From here on, the painter works in the frame's own pixels.
            painter.translate(self.width() / 2, self.height() / 2)
            painter.scale(-zoom, zoom)
            painter.translate(-self._picture.width() / 2, -self._picture.height() / 2)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawPixmap(0, 0, self._picture)
            if self._feedback.face is not None:
                self._paint_face(painter, self._feedback.face, LINE_WIDTH / zoom)

    def _paint_face(self, painter: QPainter, face: Face, line_width: float) -> None:
        colour = QColor(CAPTURED_COLOUR if self._feedback.capture else WAITING_COLOUR)
        left = face.centre.real - face.width / 2
        top = face.centre.imag - face.width / 2
        box = QRectF(left, top, face.width, face.width)
        painter.setPen(QPen(colour, line_width))
        painter.drawRect(box)

        # The bar grows from the box's right edge, which the viewer sees on the left.
        bar_length = face.width * self._feedback.held
        bar_left = box.right() - bar_length
        bar_top = box.bottom() + BAR_GAP * face.width
        bar = QRectF(bar_left, bar_top, bar_length, BAR_HEIGHT * face.width)
        painter.fillRect(bar, colour)

"""The mirror's window."""

import threading
import time
from contextlib import closing
from pathlib import Path

import numpy as np
from qtpy.QtCore import QRectF, Qt, Signal
from qtpy.QtGui import QColor, QPainter, QPaintEvent, QPen, QPixmap
from qtpy.QtWidgets import (
    QDialog,
    QLineEdit,
    QPushButton,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from napari_dental.errors import UserError, explain
from napari_dental.smile.classifier import shipped_classifier, study_classifier
from napari_dental.smile.intake import add_capture
from napari_dental.smile.mirror import Capture, Frame, Mirror, Sight, frames
from napari_dental.study import Study
from napari_dental.widgets.common.controls import ask_file, button, pixmap, row, text

RED, GREEN = "#ff2d2d", "#00e060"
VIDEOS = "Videos (*.mp4 *.mov *.m4v *.avi *.mkv *.webm)"


class Glass(QWidget):
    """The frame, reversed as in a mirror, with a box on the face that fills up while a smile is held."""

    def __init__(self) -> None:
        super().__init__(minimumHeight=240)
        self._picture, self._sight = QPixmap(), Sight(None, "")

    def present(self, frame: Frame, sight: Sight) -> None:
        self._picture, self._sight = pixmap(frame.pixels), sight
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor("black"))
            if self._picture.isNull():
                return
            zoom = min(
                self.width() / self._picture.width(),
                self.height() / self._picture.height(),
            )
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.translate(self.width() / 2, self.height() / 2)
            painter.scale(-zoom, zoom)
            painter.translate(-self._picture.width() / 2, -self._picture.height() / 2)
            painter.drawPixmap(0, 0, self._picture)
            if face := self._sight.face:
                side, corner = face.width, face.centre - face.width * (0.5 + 0.5j)
                painter.setPen(
                    QPen(QColor(GREEN if self._sight.capture else RED), 4 / zoom)
                )
                painter.drawRect(QRectF(corner.real, corner.imag, side, side))
                bar = QRectF(
                    corner.real + side,
                    corner.imag + 1.03 * side,
                    -side * self._sight.held,
                    side / 30,
                )
                painter.fillRect(bar.normalized(), painter.pen().color())


class MirrorWindow(QDialog):
    _seen = Signal(object, object, object)
    _ended = Signal(object, str)

    def __init__(self, parent: QWidget, study: Study | None) -> None:
        super().__init__(
            parent,
            windowTitle=f"Smile mirror: {study.folder.name}"
            if study
            else "Smile mirror",
        )
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._study = study
        self._capture: Capture | None = None
        self._thread: threading.Thread | None = None
        self._stopping, self._drawn = threading.Event(), threading.Event()
        self._seen.connect(self._present, Qt.ConnectionType.QueuedConnection)
        self._ended.connect(self._end, Qt.ConnectionType.QueuedConnection)

        self.glass = Glass()
        self.words = text(
            "Start the camera, and hold a wide smile for two seconds.",
            "font-size: 20px;",
        )
        self.words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.words.setMinimumHeight(84)
        self.camera = QSpinBox(prefix="Camera ", minimum=1, maximum=10)
        self.patient = QLineEdit(placeholderText="Patient (optional)")
        self._keep = button("Add the crop to the study", self._add)
        self._keep.setEnabled(False)
        controls = row(
            self.camera,
            button(
                "Start the camera",
                lambda: self.watch(self.camera.value() - 1),
                primary=True,
            ),
            button("Play a video…", self._play),
            button(
                "Full screen",
                lambda: (
                    self.showNormal() if self.isFullScreen() else self.showFullScreen()
                ),
            ),
            *([self.patient, self._keep] if study else []),
            button("Close", self.close),
        )
        layout = QVBoxLayout(self)
        layout.addWidget(self.glass, 1)
        layout.addWidget(self.words)
        layout.addWidget(controls)
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(
                False
            )  # or Enter, after a patient's name, would throw the capture away
        self.resize(900, 660)

    def watch(self, source: int | Path) -> None:
        self._stop()
        self._capture, self._stopping = None, threading.Event()
        self._keep.setEnabled(False)
        self._drawn.set()
        self.words.setText("Starting…")
        # The window can also go with its dock, without being closed first.
        self.destroyed.connect(self._stopping.set)
        self._thread = threading.Thread(
            target=self._look, args=(source, self._stopping), daemon=True
        )
        self._thread.start()

    def done(self, result: int) -> None:
        self._stop()
        super().done(result)

    def _play(self) -> None:
        if path := ask_file(self, "A video", VIDEOS):
            self.watch(path)

    def _stop(self) -> None:
        self._stopping.set()
        if self._thread:
            self._thread.join(2)  # a driver that hangs must not take the window with it

    def _look(self, source: int | Path, stopping: threading.Event) -> None:
        why, began = (
            "The video ended before a smile was held for two seconds.",
            time.monotonic(),
        )
        try:
            mirror = Mirror(
                study_classifier(self._study) if self._study else shipped_classifier()
            )
            with closing(frames(source)) as video:
                for frame in video:
                    sight = mirror.see(frame)
                    early = (
                        began + frame.seconds - time.monotonic()
                        if isinstance(source, Path)
                        else 0
                    )
                    if stopping.wait(float(np.clip(early, 0, 1))):
                        return
                    if (
                        sight.capture or self._drawn.is_set()
                    ):  # frames never queue up behind a slow screen
                        self._drawn.clear()
                        self._seen.emit(stopping, frame, sight)
                    if sight.capture:
                        return
        except (UserError, OSError) as error:
            why = explain(error)
        if not stopping.is_set():
            self._ended.emit(stopping, why)

    def _present(self, watch: threading.Event, frame: Frame, sight: Sight) -> None:
        if watch is self._stopping:
            self._capture = sight.capture
            self.glass.present(frame, sight)
            self.words.setText(str(sight.capture or sight.advice))
            self._keep.setEnabled(bool(sight.capture))
        self._drawn.set()

    def _end(self, watch: threading.Event, why: str) -> None:
        if watch is self._stopping:
            self.words.setText(why)

    def _add(self) -> None:
        if not (self._study and self._capture):
            return
        try:
            photo = add_capture(self._study, self._capture.crop, self.patient.text())
        except OSError as error:
            self.words.setText(explain(error))
            return
        self._keep.setEnabled(False)
        self.patient.clear()
        self.words.setText(
            f"Added the mouth, and nothing else, to the study as '{photo.name}'."
        )

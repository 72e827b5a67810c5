"""The paper's mirror: watch a camera, and take the crop once a smile has been held. No frame is kept."""

import time
from collections.abc import Generator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from napari_dental.errors import UserError
from napari_dental.imaging import Pixels
from napari_dental.smile.classifier import NO_DIAGNOSIS, Smile, SmileClassifier
from napari_dental.smile.faces import Face, NoMouth, find_face

HOLD = 2.0  # seconds
LAPSE = 0.3  # a smile that goes unseen for no longer than this is still held
SMILING_ABOVE = 0.5
SUGGESTIONS = {
    "normal": "Your smile seems to show little gum.",
    "gummy": "Your smile seems to show a good deal of gum. That is common; if it bothers you, ask a dentist.",
}


class Frame(NamedTuple):
    seconds: float
    pixels: Pixels


class Capture(NamedTuple):
    crop: Pixels
    smile: Smile

    def __str__(self) -> str:
        return f"{self.smile} {SUGGESTIONS[self.smile.label or '']} {NO_DIAGNOSIS}"


class Sight(NamedTuple):
    """What the mirror makes of one frame."""

    face: Face | None
    advice: str
    held: float = 0
    """The share of `HOLD` that has passed."""
    capture: Capture | None = None


def frames(source: int | Path) -> Generator[Frame, None, None]:
    """From a camera, by its number, or from a video file. Closing the generator releases either."""
    if isinstance(source, Path) and not source.is_file():
        raise UserError(f"{source} does not exist; check its spelling.")
    camera = cv2.VideoCapture(
        str(source.resolve()) if isinstance(source, Path) else source
    )
    try:
        began = False
        while (read := camera.read())[0]:
            began = True
            # Many cameras' drivers stamp every frame 0.
            seconds = (
                camera.get(cv2.CAP_PROP_POS_MSEC) / 1000
                if isinstance(source, Path)
                else time.monotonic()
            )
            yield Frame(
                seconds, np.asarray(cv2.cvtColor(read[1], cv2.COLOR_BGR2RGB), np.uint8)
            )
    finally:
        camera.release()
    if isinstance(source, int) and began:
        raise UserError(
            f"Camera {source + 1} has stopped; check its cable, and start again."
        )
    if isinstance(source, int):
        raise UserError(
            f"Camera {source + 1} gives no picture; plug it in, close any other program that is using it, "
            "and check that this one is allowed to use cameras."
        )
    if not began:
        raise UserError(
            f"{source} cannot be played; choose a video such as an MP4 or MOV file."
        )


class Mirror:
    def __init__(self, classifier: SmileClassifier) -> None:
        self._classifier = classifier
        self._began = self._last_seen = -np.inf
        self._smiling = False

    def see(self, frame: Frame) -> Sight:
        unbroken, self._smiling = (
            self._smiling or frame.seconds - self._last_seen <= LAPSE,
            False,
        )
        try:
            face = find_face(frame.pixels, smallest=0.2)
        except NoMouth as nobody:
            return Sight(
                None,
                f"{nobody}.".capitalize() + " One person, facing the camera, please.",
            )
        if face.smile <= SMILING_ABOVE:
            return Sight(face, "Smile as widely as you can, with your teeth showing.")
        self._began = self._began if unbroken else frame.seconds
        self._last_seen, self._smiling = frame.seconds, True
        if (held := (frame.seconds - self._began) / HOLD) >= 1:
            crop = face.mouth.crop(frame.pixels)
            if (smile := self._classifier.classify(crop)).label:
                self._began = frame.seconds
                return Sight(face, "", 1, Capture(crop, smile))
        return Sight(face, "Hold it…", min(held, 1))

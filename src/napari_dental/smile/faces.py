"""Finding faces with OpenCV's cascade, and then their mouths by three ever closer looks."""

import threading
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import cv2
import numpy as np

from napari_dental.imaging import Pixels
from napari_dental.smile.encoder import MODELS, SHAPE, encode, exposed
from napari_dental.smile.mouth import Mouth, view

NO_FACE, SEVERAL_FACES = "no face found", "several faces found"
SPANS = (2.6, 1.8, 1.5)
"""How many mouth widths each look takes in."""
SIDE = 64
SMALLEST = 0.08  # of the photo's shorter side
LONGEST_SEARCHED = 1280  # pixels
TILTS = (0, 20, -20)  # the cascade itself bears some 10 degrees
BYSTANDER = (
    0.4  # a face that is smaller than this beside the largest is in the background
)

_thread = threading.local()


class Face(NamedTuple):
    centre: complex
    width: float
    mouth: Mouth
    smile: float
    """About 1 for a smile with teeth, and about 0 for anything else."""


class NoMouth(Exception):
    """With `NO_FACE` or `SEVERAL_FACES`. It is an answer, not a fault."""


def find_face(pixels: Pixels, *, smallest: float = SMALLEST) -> Face:
    """The photo's one face, which is at least `smallest` of its shorter side."""
    # Most faces are large, and the search for them takes a fraction of the time.
    for least in dict.fromkeys([max(smallest, 0.15), smallest]):
        for tilt in TILTS:
            if faces := _faces(pixels, least, tilt):
                largest, *others = faces
                for other in others:
                    apart = abs(other.mouth.centre - largest.mouth.centre) > abs(
                        largest.mouth.across
                    )
                    if apart and other.width > BYSTANDER * largest.width:
                        raise NoMouth(SEVERAL_FACES)
                return largest
    raise NoMouth(NO_FACE)


def has_face_any_way_up(pixels: Pixels) -> bool:
    """Whether a face is found upright, on either side or upside down."""
    zoom = min(LONGEST_SEARCHED / max(pixels.shape[:2]), 1)
    small = cv2.resize(pixels, None, None, zoom, zoom, cv2.INTER_AREA)
    for quarter_turns in range(4):
        turned = np.ascontiguousarray(np.rot90(small, quarter_turns), np.uint8)
        if _faces(turned, SMALLEST, tilt=0):
            return True
    return False


def _faces(pixels: Pixels, smallest: float, tilt: float) -> list[Face]:
    """Largest first. What the cascade takes for a face is one only if it has a mouth."""
    zoom = min(
        28 / smallest / min(pixels.shape[:2]),
        LONGEST_SEARCHED / max(pixels.shape[:2]),
        1,
    )
    if min(pixels.shape[:2]) * zoom < 48:
        return []
    small = cv2.resize(
        cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), None, None, zoom, zoom, cv2.INTER_AREA
    )
    margin = min(small.shape) // 8  # a face that fills the frame needs room around it
    grey = cv2.copyMakeBorder(
        cv2.equalizeHist(small), margin, margin, margin, margin, cv2.BORDER_REPLICATE
    )
    pivot, turn = complex(*grey.shape[::-1]) / 2, np.exp(1j * np.radians(tilt))
    if tilt:
        matrix = cv2.getRotationMatrix2D((pivot.real, pivot.imag), tilt, 1)
        grey = cv2.warpAffine(
            grey, matrix, grey.shape[::-1], borderMode=cv2.BORDER_REPLICATE
        )
    faces = []
    for left, top, width, _ in _cascade().detectMultiScale(
        grey, 1.15, 2, minSize=(28, 28)
    ):
        middle = pivot + (complex(left + width / 2, top + width / 2) - pivot) * turn
        centre, across = (middle - complex(margin, margin)) / zoom, width * turn / zoom
        guess = Mouth(
            centre + across * (-0.18 + 0.29j), centre + across * (0.18 + 0.29j), 0
        )
        mouth, likeness, smile = refine(pixels, guess, _layers())
        if likeness > 0.5:
            faces.append(Face(complex(centre), float(abs(across)), mouth, smile))
    return sorted(faces, key=lambda face: -face.width)


def refine(
    pixels: Pixels, mouth: Mouth, layers: Mapping[str, np.ndarray]
) -> tuple[Mouth, float, float]:
    """A better guess, how much it looks like a mouth, and how much like a smile."""
    for number, span in enumerate(SPANS):
        seen = describe([look(pixels, mouth, span)])[0]
        left_x, left_y, right_x, right_y, drop = (
            seen @ layers[f"look_{number}"]
        ).tolist()
        corners = complex(left_x, left_y), complex(right_x, right_y)
        left, right = (mouth.centre + mouth.across * corner for corner in corners)
        if not 0.4 < abs((right - left) / mouth.across) < 2.5:
            return mouth, 0, 0
        mouth = Mouth(complex(left), complex(right), drop)
    likeness, smile = (
        describe([look(pixels, mouth, SPANS[1])])[0] @ layers["verdicts"]
    ).tolist()
    return mouth, likeness, smile


def look(pixels: Pixels, mouth: Mouth, span: float) -> np.ndarray:
    return exposed(view(pixels, mouth.centre, mouth.across * span, SIDE))


def describe(looks: list[np.ndarray]) -> np.ndarray:
    """A row for each look, ending in a 1 for the linear layers' intercept."""
    maps = [each.reshape(len(looks), -1) for each in encode(looks, SHAPE)]
    return np.hstack([*maps, np.ones((len(looks), 1), np.float32)])


@cache
def _layers() -> dict[str, np.ndarray]:
    with np.load(MODELS / "mouth.npz") as layers:
        return dict(layers)


def _cascade() -> cv2.CascadeClassifier:
    """One for each thread, as it keeps the picture that it is working on."""
    if not hasattr(_thread, "cascade"):
        # From memory, because OpenCV cannot open a path with accents on Windows.
        xml = (files("cv2") / "data" / "haarcascade_frontalface_alt2.xml").read_text(
            "utf-8"
        )
        storage = cv2.FileStorage(xml, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        _thread.cascade = cv2.CascadeClassifier()
        _thread.cascade.read(storage.getFirstTopLevelNode())
    return _thread.cascade

"""Finding a photo's face, and the corners of its mouth.

The cascade proposes faces. Where each one's mouth should be is then corrected three
times, from ever closer views. Points are complex numbers, as in `smile.mouth`.
"""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from napari_dental.imaging import Pixels
from napari_dental.models import MODELS
from napari_dental.smile.cascade import LONGEST_SEARCHED, FaceCandidate, face_candidates
from napari_dental.smile.encoder import SHAPE_MAPS, encode, normalise_exposure
from napari_dental.smile.mouth import Mouth, square_view

NO_FACE = "no face found"
SEVERAL_FACES = "several faces found"

# Widths of a face, as a share of the photo's shorter side.
SMALLEST_FACE_SHARE = 0.08
LARGE_FACE_SHARE = 0.15

TILTS = (0, 20, -20)
"""In degrees. The cascade itself tolerates about 10."""
BYSTANDER_SHARE = 0.4
"""A face that is narrower than this share of the largest is in the background."""

# Where the corners of a mouth usually are, in face widths from the face's centre.
USUAL_LEFT_CORNER = -0.18 + 0.29j
USUAL_RIGHT_CORNER = 0.18 + 0.29j

SPANS = (2.6, 1.8, 1.5)
"""The width of each view that corrects the corners, in mouth widths."""
VIEW_SIDE = 64  # pixels
MOUTH_ABOVE = 0.5  # the score above which a view is of a mouth

# A correction that scales the mouth by more than this has lost it.
LEAST_SCALING = 0.4
MOST_SCALING = 2.5


class Face(NamedTuple):
    """A face and its mouth, in the photo's pixels."""

    centre: complex
    width: float
    mouth: Mouth
    smile_score: float
    """About 1 for a smile with teeth, and about 0 for anything else."""


class NoMouth(Exception):
    """A photo has no one mouth. The message is `NO_FACE` or `SEVERAL_FACES`."""


def find_face(pixels: Pixels, *, smallest: float = SMALLEST_FACE_SHARE) -> Face:
    """The one face in an RGB photo. Raises `NoMouth` if there are none or several.

    The face is at least `smallest` wide, as a share of the photo's shorter side.
    """
    # Most faces are large, and a search for those alone takes a fraction of the time.
    sizes = [LARGE_FACE_SHARE, smallest] if smallest < LARGE_FACE_SHARE else [smallest]
    for size in sizes:
        for tilt in TILTS:
            faces = _find_faces(pixels, size, tilt)
            if faces:
                return _only_subject(faces)
    raise NoMouth(NO_FACE)


def has_face_any_way_up(pixels: Pixels) -> bool:
    """Whether a face is found upright, on either side or upside down."""
    zoom = min(LONGEST_SEARCHED / max(pixels.shape[:2]), 1)
    small = cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    for quarter_turns in range(4):
        turned = np.ascontiguousarray(np.rot90(small, quarter_turns), np.uint8)
        if _find_faces(turned, SMALLEST_FACE_SHARE, tilt=0):
            return True
    return False


def mouth_view(pixels: Pixels, mouth: Mouth, span: float) -> np.ndarray:
    """The encoder's input: a square about the mouth that is `span` mouths wide."""
    square = square_view(pixels, mouth.centre, mouth.across * span, VIEW_SIDE)
    return normalise_exposure(square)


def view_features(views: list[np.ndarray]) -> np.ndarray:
    """A row of features for each view, ending in a 1 for a linear layer's intercept."""
    flattened = [maps.reshape(len(views), -1) for maps in encode(views, SHAPE_MAPS)]
    ones = np.ones((len(views), 1), np.float32)
    return np.hstack([*flattened, ones])


def _only_subject(faces: list[Face]) -> Face:
    """The largest face. Raises `NoMouth` if somebody else is in the foreground too."""
    largest = max(faces, key=lambda face: face.width)
    for face in faces:
        # The cascade may find one face twice, and then both have the same mouth.
        distance = abs(face.mouth.centre - largest.mouth.centre)
        is_somebody_else = distance > largest.mouth.width
        if is_somebody_else and face.width > BYSTANDER_SHARE * largest.width:
            raise NoMouth(SEVERAL_FACES)
    return largest


def _find_faces(pixels: Pixels, smallest: float, tilt: float) -> list[Face]:
    """Those of the cascade's candidates that prove to have a mouth."""
    faces = []
    for candidate in face_candidates(pixels, smallest, tilt):
        mouth = _locate_mouth(pixels, candidate)
        if mouth is None:
            continue
        mouth_score, smile_score = _predict("verdicts", pixels, mouth, SPANS[1])
        if mouth_score > MOUTH_ABOVE:
            face = Face(
                centre=complex(candidate.centre),
                width=float(abs(candidate.across)),
                mouth=mouth,
                smile_score=smile_score,
            )
            faces.append(face)
    return faces


def _locate_mouth(pixels: Pixels, face: FaceCandidate) -> Mouth | None:
    """Correct a guess from ever closer views; None if a correction is implausible."""
    mouth = Mouth(
        left=face.centre + face.across * USUAL_LEFT_CORNER,
        right=face.centre + face.across * USUAL_RIGHT_CORNER,
        drop=0,
    )
    for number, span in enumerate(SPANS):
        # The corners are predicted in mouth widths from the centre of the last guess.
        prediction = _predict(f"look_{number}", pixels, mouth, span)
        left_x, left_y, right_x, right_y, drop = prediction
        left = mouth.centre + mouth.across * complex(left_x, left_y)
        right = mouth.centre + mouth.across * complex(right_x, right_y)
        scaling = abs((right - left) / mouth.across)
        if not LEAST_SCALING < scaling < MOST_SCALING:
            return None
        mouth = Mouth(complex(left), complex(right), drop)
    return mouth


def _predict(layer: str, pixels: Pixels, mouth: Mouth, span: float) -> list[float]:
    """The outputs of one of the linear layers in mouth.npz, for a view of the mouth."""
    (features,) = view_features([mouth_view(pixels, mouth, span)])
    return (features @ _layers()[layer]).tolist()


@cache
def _layers() -> dict[str, np.ndarray]:
    with np.load(MODELS / "mouth.npz") as layers:
        return dict(layers)

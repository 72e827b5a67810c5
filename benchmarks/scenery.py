"""Real teeth laid small in large frames, on grounds that share no code or picture with
the training ones.
"""

import cv2
import numpy as np
from sklearn.datasets import load_sample_images

COLOURS = {
    "black": (6, 6, 8),
    "white": (246, 245, 242),
    "grey": (140, 141, 143),
    "blue": (38, 96, 176),
    "green": (36, 128, 92),
}
GROUNDS = [*COLOURS, "wax", "gauze", "print"]
LIGHTS = [(1, 1, 1), (1.08, 0.98, 0.82), (0.88, 0.98, 1.1)]  # neutral, warm, cold


def ground(kind, shape, rng):
    height, width = shape
    y, x = np.ogrid[:height, :width]
    if kind == "print":
        picture = cv2.resize(
            load_sample_images().images[rng.integers(2)], (width, height)
        )
    elif kind == "gauze":
        pitch = width // 150
        holes = (x % pitch > pitch // 3) & (y % pitch > pitch // 3)
        picture = np.where(
            holes[..., None], np.uint8([178, 180, 176]), np.uint8([240, 238, 232])
        )
    elif kind == "wax":
        smears = cv2.resize(rng.integers(0, 40, (12, 60), np.uint8), (width, height))
        picture = np.uint8([200, 96, 110]) + smears[..., None]
    else:
        picture = np.full((height, width, 3), COLOURS[kind], np.uint8)
    return picture


def small_in_frame(photo, mask, kind, rng, shape=(1500, 2000)):
    """The frame and its mask.

    The tooth is from a tenth to three tenths as wide as the frame.
    """
    zoom = shape[1] * rng.uniform(0.1, 0.3) / max(cv2.boundingRect(mask)[2:])
    photo = cv2.resize(photo, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    mask = cv2.resize(mask, photo.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    top, left = (
        rng.integers(room - size) for room, size in zip(shape, mask.shape, strict=True)
    )
    place = np.s_[top : top + mask.shape[0], left : left + mask.shape[1]]
    frame, truth, size = ground(kind, shape, rng), np.zeros(shape, np.uint8), len(mask)
    tooth = (mask > 0).astype(np.float32)
    shadow = np.roll(
        cv2.blur(tooth, (size // 12 + 1,) * 2),
        rng.integers(-size // 20, size // 20, 2),
        (0, 1),
    )
    spot = rng.choice(np.argwhere(mask))
    y, x = np.ogrid[: mask.shape[0], : mask.shape[1]]
    glare = 200 * np.exp(-((y - spot[0]) ** 2 + (x - spot[1]) ** 2) / (size / 30) ** 2)
    cover = cv2.blur(tooth, (3, 3))[..., None]
    shaded = frame[place] * (1 - 0.5 * shadow[..., None])
    frame[place] = (cover * (photo + glare[..., None]) + (1 - cover) * shaded).clip(
        0, 255
    )
    truth[place] = mask
    return cv2.transform(
        frame, np.diag(np.array(LIGHTS[rng.integers(3)], float))
    ), truth

"""Small studies for tests: bright square teeth with dark square lesions."""

import numpy as np
from PIL import Image

from napari_dental.core.outline import Outline
from napari_dental.study import Protocol, Reading, Study

SHAPE = (96, 128)


def square(top=40, left=50, side=20, label=1, shape=SHAPE):
    return Outline.from_patch(np.full((side, side), label, np.uint8), top, left, shape)


def write_photo(path, seed=0, lesion=None, shape=SHAPE):
    """A tooth on a dark ground, dark within the `lesion` outline."""
    pixels = np.full((*shape, 3), 12, np.uint8)
    tooth = pixels[shape[0] // 8 : -shape[0] // 8, shape[1] // 8 : -shape[1] // 8]
    tooth[:] = np.random.default_rng(seed).integers(150, 165, tooth.shape)
    if lesion:
        pixels[lesion.to_array() > 0] = 12
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)
    return path


def make_study(folder, photos=3, lesions=(), **protocol):
    """A study in folder/study of photos named t00, t01, ...; `lesions` are drawn on the
    first ones.
    """
    study = Study.create(folder / "study", Protocol(**protocol))
    for n in range(photos):
        lesion = lesions[n] if n < len(lesions) else None
        study.photos.add(write_photo(folder / "originals" / f"t{n:02}.png", n, lesion))
    return study


def read(study, examiner, photo, lesions=None, round=1, **more):
    """Save a finished reading, which is sound without `lesions`."""
    lesions = lesions or Outline.empty(photo.shape)
    fields = {
        "examiner": examiner,
        "status": "done",
        "grade": lesions.highest,
        "lesions": lesions,
    } | more
    old = study.readings.get(examiner, photo.id, round)
    study.readings.save(photo.id, reading := Reading(**fields), round, replacing=old)
    return reading

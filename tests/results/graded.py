"""Studies on which the threshold detector's answers are known."""

import numpy as np
from studies import SHAPE, read, square, write_photo

from napari_dental.core.outline import Outline
from napari_dental.study import Protocol, Study


def bar(length, width, label, top=36, left=44):
    return Outline.from_patch(
        np.full((width, length), label, np.uint8), top, left, SHAPE
    )


def study_of(folder, teeth, examiner="Ana", **protocol):
    """`teeth` holds each photo's lesion, the examiner's outline and the patient."""
    study = Study.create(
        folder / "study",
        Protocol(**{"scale": "merged", "detector": "threshold"} | protocol),
    )
    for n, (shown, outlined, patient) in enumerate(teeth):
        path = write_photo(folder / "originals" / f"Smith-{n:02}.png", n, shown)
        read(study, examiner, study.photos.add(path, patient=patient), outlined)
    return study


def plain_teeth(each):
    """Sound teeth, thin early lesions and square cavities. The detector finds all."""
    lesions = (
        [None] * each
        + [bar(20 + n, 3, 1) for n in range(each)]
        + [bar(16 + n, 18, 2) for n in range(each)]
    )
    return [(lesion, lesion, f"NHS{9000 + n}") for n, lesion in enumerate(lesions)]


def mistaken_teeth():
    """Two false positives, a missed lesion, and one found in the wrong place."""
    return [
        (square(side=8), None, "a"),
        (square(side=16), None, "b"),
        (None, square(label=1), "c"),
        (square(left=25, label=2), square(left=80, label=2), "d"),
    ]

"""Where a detection and its reference part ways, in three colours."""

import cv2
import numpy as np
from PIL import ImageColor
from scipy.ndimage import binary_fill_holes

from napari_dental.caries.cutout import Cutout
from napari_dental.caries.scoring import Scored
from napari_dental.core.outline import Outline, align
from napari_dental.imaging import Pixels
from napari_dental.study import Study

# By label: 1 is in the reference alone, 2 in the detection alone, and 3 in both.
KINDS = {1: "missed", 2: "extra", 3: "agreed"}
COLOURS = {1: "#ff2d3d", 2: "#3d7bff", 3: "#00e5b0"}


def differences(case: Scored) -> Outline:
    nothing = Outline.empty(case.photo.shape)
    (reference, found), lengths = align(
        [case.reference.lesions or nothing, case.answer.lesions or nothing]
    )
    return Outline.from_runs(
        case.photo.shape, (reference > 0) + 2 * (found > 0), lengths
    )


def caption(study: Study, case: Scored) -> str:
    names, grade = study.scale.merged.names, case.reference.grade
    reference = "caries, class tied" if grade is None else names[grade]
    if not study.kind.has_outlines and not case.answered:
        return f"Reference: {reference}. The CNN found no smile with teeth showing."
    if not study.kind.has_outlines:
        return f"Reference: {reference}. CNN: {names[case.found]}, probability of gummy {case.belief:.2f}."
    found = (
        "a lesion" if case.found else "no lesion" if case.answer.tooth else "no tooth"
    )
    overlap = (
        f", overlap {case.overlap:.0%}"
        if case.found and case.overlap is not None
        else ""
    )
    return f"Reference: {reference}. Found {found}{overlap}."


def cutout_of(study: Study, case: Scored, side: int) -> Cutout:
    """The square around the tooth. Its masks are those of `KINDS`, and the tooth's."""
    both = differences(case)
    parts = [both.relabel({label: 1}) for label in COLOURS]
    tooth = (
        case.reference.tooth
        or case.answer.tooth
        or Outline.from_runs(both.shape, [1], [np.prod(both.shape)])
    )
    return Cutout.of(study.photos.path(case.photo), [*parts, tooth], side)


def thumbnail(
    study: Study, case: Scored, side: int, *, surroundings: bool = True
) -> Pixels:
    """The tooth, with its differences tinted and edged.

    Without `surroundings`, all that is not outlined is black.
    """
    pixels, masks = cutout_of(study, case, side)
    if not surroundings:
        outlined = binary_fill_holes(np.any(masks, axis=0))
        pixels[~outlined] = 0
    for mask, colour in zip(masks, COLOURS.values(), strict=False):
        opacity = np.where(
            cv2.erode(mask.view(np.uint8), np.ones((3, 3), np.uint8))[mask], 0.3, 0.9
        )[:, None]
        pixels[mask] = (1 - opacity) * pixels[mask] + opacity * np.array(
            ImageColor.getrgb(colour)
        )
    return pixels

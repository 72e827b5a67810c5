"""Telling a photo that nobody annotated from a sound one.

Some tools export every photo of a task, opened or not. One with nothing on it is
usually sound, but not where the examiner outlines each tooth that they look at.
"""

from collections.abc import Sequence

from napari_dental.formats.annotations.drawing import Drawing
from napari_dental.formats.annotations.legend import Legend

NOTHING_DRAWN = "nothing drawn"
"""The name by which --map says what such photos are."""

_USUAL_SHARE = 0.9  # one forgotten tooth does not change the examiner's habit


def doubtful_blanks(
    drawings: Sequence[Drawing], legend: Legend, *, is_cvat: bool
) -> list[int]:
    """The positions of the blank drawings that may be unfinished, and not sound.

    CVAT's XML always lists every frame. In other formats the sign must be stronger:
    a sound tooth that was outlined too.
    """
    blanks = []
    annotated = 0
    with_tooth = 0
    has_sound_tooth = False
    for position, drawing in enumerate(drawings):
        uses = [legend[kind] for kind, _ in drawing.regions]
        uses = [use for use in uses if use.meaning != "ignore"]
        if not uses and drawing.may_be_untouched:
            blanks.append(position)
        meanings = {use.meaning for use in uses}
        if meanings - {"cannot assess"}:
            annotated += 1
        if meanings & {"tooth", 0}:
            with_tooth += 1
        if uses and meanings <= {"tooth", 0}:
            has_sound_tooth |= not any(use.tooth_grade for use in uses)
    marks_every_tooth = with_tooth > 0 and with_tooth >= _USUAL_SHARE * annotated
    return blanks if marks_every_tooth and (is_cvat or has_sound_tooth) else []

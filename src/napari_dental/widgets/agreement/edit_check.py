"""What to ask the panel before an edited outline becomes its decision."""

from napari_dental.caries.stray_paint import StrayPaint
from napari_dental.core.marking import Marking
from napari_dental.study import Photo, Study
from napari_dental.widgets.common.drawing.hollow_rings import HOLLOW_RING, has_new_ring
from napari_dental.widgets.common.photo_layer import SMALLEST_LEVEL, pyramid


def question_about_edit(
    study: Study, photo: Photo, before: Marking, edited: Marking, chosen_grade: int
) -> str | None:
    """A question if the edit may be a slip of the hand, and otherwise None.

    The worst paint grades the tooth, so one stray click can overrule the
    `chosen_grade`. This reads the photo, so call it off the GUI thread.
    """
    if edited == before or edited.grade is None:
        return None
    sentences = _stray_paint_in(study, photo, before, edited)
    if edited.grade != chosen_grade:
        names = study.scale.names
        sentences.append(
            f"The edit changes the grade of {photo.name} from {names[chosen_grade]} "
            f"to {names[edited.grade]}."
        )
    if not sentences:
        return None
    return " ".join([*sentences, "Record that as the panel's decision?"])


def _stray_paint_in(
    study: Study, photo: Photo, before: Marking, edited: Marking
) -> list[str]:
    """A sentence for each of the two outlines that has newly gained stray paint."""
    levels = pyramid(study.photos.pixels(photo))
    reduced = next(level for level in levels if max(level.shape) <= SMALLEST_LEVEL)
    stray_paint = StrayPaint(reduced)
    outlines = {
        f"the {study.scale.finding}s": (edited.lesions, before.lesions),
        "the tooth": (edited.tooth, before.tooth),
    }
    sentences = []
    for name, (outline, earlier) in outlines.items():
        why = stray_paint.find(outline, earlier) if outline else None
        if why is None and has_new_ring(outline, earlier):
            why = HOLLOW_RING
        if why:
            sentences.append(f"Check the outline of {name}: {why}.")
    return sentences

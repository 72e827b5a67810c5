"""Asking for a second Enter before paint that looks like a slip is a diagnosis."""

from napari_dental.caries.stray_paint import SPECK, StrayPaint
from napari_dental.core.outline import Outline
from napari_dental.core.scale import Scale
from napari_dental.study import Reading
from napari_dental.widgets.common.drawing.hollow_rings import HOLLOW_RING, has_new_ring

SPECK_WARNING = (
    "Not done yet: the grade would rest on a speck of paint, such as one click leaves. "
    "Outline the whole {finding}, or undo it (Ctrl+Z). If the {finding} really is "
    "that small, press Enter again."
)
OFF_THE_TOOTH_WARNING = (
    "Not done yet: some paint seems to be off the tooth. Delete it (D), or undo it "
    "(Ctrl+Z). If it really is on the tooth, press Enter again."
)
RING_WARNING = (
    "Not done yet: you drew a ring, and only the line itself would count. Fill it (F) "
    "with a click inside. If its middle really is healthy, press Enter again."
)


class DoneCheck:
    """Warns once about the doubtful paint on one photo, and again if it changes."""

    def __init__(self, stray_paint: StrayPaint, reading: Reading, scale: Scale) -> None:
        """`reading` is as the examiner found it. If it is done, it is not doubted."""
        self._stray_paint = stray_paint
        self._speck_warning = SPECK_WARNING.format(finding=scale.finding)
        self._confirmed = reading.lesions if reading.status == "done" else None
        self._warned_about: Outline | None = None

    def warning_for(self, lesions: Outline | None) -> str | None:
        """What to say instead of finishing a reading with these lesions, if anything.

        It may run the tooth finder, so call it off the GUI thread.
        """
        if lesions is None or lesions == self._warned_about:
            return None
        doubt = self._stray_paint.find_decisive(lesions, self._confirmed)
        if doubt:
            return self._speck_warning if doubt == SPECK else OFF_THE_TOOTH_WARNING
        return RING_WARNING if has_new_ring(lesions, self._confirmed) else None

    def find_slip(self, lesions: Outline, confirmed: Outline | None) -> str | None:
        """Why `lesions` cannot be taken for a diagnosis without Enter, if at all."""
        doubt = self._stray_paint.find(lesions, confirmed)
        if doubt:
            return doubt
        return HOLLOW_RING if has_new_ring(lesions, confirmed) else None

    def note_warning(self, lesions: Outline | None) -> None:
        """Let exactly these lesions pass the next time."""
        self._warned_about = lesions

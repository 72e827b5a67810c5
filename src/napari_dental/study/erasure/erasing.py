"""Carrying an erasure out."""

import getpass
from collections.abc import Iterable
from datetime import UTC, datetime

from napari_dental.errors import UserError
from napari_dental.study.erasure.markers import Erasure, write_marker
from napari_dental.study.erasure.sweeping import sweep
from napari_dental.study.folder import Study
from napari_dental.study.rules.protocol import require_format_2


def erase(study: Study, marker: Erasure, who: str = "") -> None:
    """Destroy all that the marker of an `ErasurePlan` names. It cannot be undone."""
    who = who.strip() or study.history.author or getpass.getuser()
    apply_markers(study, [marker.with_changes(who=who, when=datetime.now(UTC))])


def apply_markers(study: Study, markers: Iterable[Erasure]) -> None:
    """Store markers, and then remove what they name.

    Once a marker is stored, the next opening of the study finishes the rest.
    """
    require_format_2(study.folder)  # the first release would bring the patient back
    for marker in markers:
        write_marker(study.folder, marker)
    try:
        sweep(study.folder)
    except OSError as error:
        raise UserError(
            f"The patient is out of the study, but {error.filename} could not be "
            "removed; close whatever has it open, and open the study again to finish."
        ) from error
    finally:
        study.photos.forget()
        study.history.forget()
        study.reload_protocol()

"""The last word before unsaved work would be left behind."""

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QMessageBox, QWidget

from napari_dental.errors import UserError
from napari_dental.study import Study
from napari_dental.study.open_reading import OpenReading
from napari_dental.study.packs import SUFFIX, PackedReading, write_readings
from napari_dental.widgets.annotate.autosave import explain_failure
from napari_dental.widgets.common.controls import ask_save
from napari_dental.widgets.study.chooser import PACKS


def may_leave(
    parent: QWidget, study: Study, open_reading: OpenReading, error: BaseException
) -> bool:
    """Ask what to do with a reading that cannot be saved. True if it is safe elsewhere, or given up."""
    box = QMessageBox(
        QMessageBox.Icon.Warning,
        "Not saved",
        "Your work on this photo is not saved.",
        parent=parent,
    )
    box.setTextFormat(Qt.TextFormat.PlainText)
    stay = box.addButton("Keep trying", QMessageBox.ButtonRole.RejectRole)
    advice = explain_failure(error)
    copy = None
    if open_reading.unsaved:  # otherwise the work did not get as far as a reading
        advice += "\n\nA copy can be brought in later with 'Collect readings'."
        copy = box.addButton("Save a copy…", QMessageBox.ButtonRole.AcceptRole)
    box.setInformativeText(advice)
    discard = box.addButton("Discard it", QMessageBox.ButtonRole.DestructiveRole)
    box.setDefaultButton(stay)
    box.exec()
    if (
        copy
        and box.clickedButton() is copy
        and (out := ask_save(parent, "Save a copy", f"unsaved{SUFFIX}", PACKS))
    ):
        try:
            unsaved = PackedReading(
                photo=open_reading.photo.id,
                round=open_reading.round,
                reading=open_reading.reading,
            )
            write_readings(out, study, [unsaved])
        except (UserError, OSError) as again:
            return may_leave(parent, study, open_reading, again)
        return True
    return box.clickedButton() is discard

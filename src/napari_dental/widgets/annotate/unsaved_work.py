"""Asking what to do with a reading that cannot be saved, before it is left behind."""

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QMessageBox, QWidget

from napari_dental.errors import UserError
from napari_dental.study import Study
from napari_dental.study.packs import PACK_SUFFIX, PackedReading, write_readings
from napari_dental.study.readings.open_reading import OpenReading
from napari_dental.widgets.annotate.autosave import explain_failure
from napari_dental.widgets.common.controls import ask_save
from napari_dental.widgets.study.chooser import PACK_FILES


def may_leave(
    parent: QWidget, study: Study, open_reading: OpenReading, error: BaseException
) -> bool:
    """Ask, and return True if the reading is now safe elsewhere or was given up."""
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
    if copy is None or box.clickedButton() is not copy:
        return box.clickedButton() is discard
    try:
        return _save_copy(parent, study, open_reading)
    except (UserError, OSError) as copying_error:
        return may_leave(parent, study, open_reading, copying_error)


def _save_copy(parent: QWidget, study: Study, open_reading: OpenReading) -> bool:
    """Write the reading as a pack wherever the user chooses. False if they cancel."""
    path = ask_save(parent, "Save a copy", f"unsaved{PACK_SUFFIX}", PACK_FILES)
    if path is None:
        return False
    packed = PackedReading(
        photo=open_reading.photo.id,
        round=open_reading.round,
        reading=open_reading.reading,
    )
    write_readings(path, study, [packed])
    return True

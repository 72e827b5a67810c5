"""The fields in which the patient, tooth and columns of some photos are corrected."""

from qtpy.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from napari_dental.core.sequences import without_repeats
from napari_dental.core.wording import count
from napari_dental.errors import UserError
from napari_dental.formats.photos.typed_details import details_from_text
from napari_dental.study import Photo
from napari_dental.study.corrections.applying import detail_of
from napari_dental.study.corrections.kinds import OWN_FIELDS, Details
from napari_dental.widgets.common.controls import (
    ERROR_STYLE,
    button,
    heading,
    row,
    scrolling,
    set_text_or_hide,
    stack,
    text_label,
)

LABELS = {
    "patient": "Patient",
    "tooth": "Tooth (FDI)",
    "origin": "Origin (such as a clinic)",
}
MOST_ROWS = 11
FIELD_HEIGHT = 28  # pixels
ROW_GAP = 6  # pixels
WIDEST_LABEL = 240  # pixels
WINDOW_WIDTH = 540  # pixels


class DetailsDialog(QDialog):
    """Once accepted, `details` holds only the fields that were changed."""

    def __init__(
        self, parent: QWidget, photos: list[Photo], columns: list[str]
    ) -> None:
        super().__init__(parent)
        self.setMinimumWidth(WINDOW_WIDTH)
        self.details: Details = {}
        self.fields: dict[str, QLineEdit] = {}
        self._first_text: dict[str, str] = {}
        holder = QWidget()
        form = QFormLayout(holder)
        form.setContentsMargins(0, 0, 0, 0)
        form.setVerticalSpacing(ROW_GAP)
        for column in (*OWN_FIELDS, *columns):
            field = _field_for(photos, column)
            field.setFixedHeight(FIELD_HEIGHT)
            self.fields[column] = field
            self._first_text[column] = field.text()
            label = text_label(LABELS.get(column, column))
            label.setWordWrap(False)
            label.setMaximumWidth(WIDEST_LABEL)
            label.setMinimumWidth(0)
            form.addRow(label, field)
        scroller = scrolling(holder)
        shown_rows = min(len(self.fields), MOST_ROWS)
        scroller.setFixedHeight(shown_rows * (FIELD_HEIGHT + ROW_GAP))

        which = photos[0].name if len(photos) == 1 else count(len(photos), "photo")
        self._error = text_label(style=ERROR_STYLE)
        go_on = button("Preview the changes…", self._answer, primary=True)
        stack(
            self,
            heading(f"Correct the details of {which}"),
            scroller,
            self._error,
            row(button("Cancel", self.reject), go_on),
        )
        self._error.hide()
        go_on.setDefault(True)
        self.fields["patient"].setFocus()

    def _answer(self) -> None:
        typed = {
            column: field.text()
            for column, field in self.fields.items()
            if field.text() != self._first_text[column]
        }
        try:
            self.details = details_from_text(typed)
        except UserError as error:
            set_text_or_hide(self._error, str(error))
            return
        if self.details:
            self.accept()
        else:
            set_text_or_hide(self._error, "Change a detail above first.")


def _field_for(photos: list[Photo], column: str) -> QLineEdit:
    values = without_repeats(detail_of(photo, column) for photo in photos)
    if len(values) > 1:
        return QLineEdit(placeholderText="Differs; leave empty to keep each")
    return QLineEdit("" if values[0] is None else str(values[0]))

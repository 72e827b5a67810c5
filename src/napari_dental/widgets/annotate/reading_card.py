"""The present photo's grade, and whether it is saved, at a glance."""

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QFrame, QGridLayout, QLabel, QProgressBar

from napari_dental.core.scale import Scale
from napari_dental.formats.photos.fdi import tooth_name
from napari_dental.widgets.annotate.autosave import SavingState
from napari_dental.widgets.annotate.loaded_photo import LoadedPhoto
from napari_dental.widgets.annotate.notices import describe_reading
from napari_dental.widgets.common.controls import (
    ACCENT_COLOUR,
    set_text_or_hide,
    text_label,
)
from napari_dental.widgets.common.drawing.grade_buttons import swatch
from napari_dental.widgets.common.grade_words import grade_in_words

SWATCH_SIDE = 24  # pixels
NO_COLOUR = "transparent"
SAVING_WORDS: dict[SavingState, str] = {
    "saved": "✓ Saved",
    "saving": "Saving…",
    "failed": "NOT SAVED",
}
SAVING_COLOURS: dict[SavingState, str] = {
    "saved": "#1b7a43",
    "saving": "#66707a",
    "failed": "#a8321e",
}
# Grey that lets the background through suits both themes.
CARD_STYLE = f"""
    ReadingCard {{ background: rgba(128, 128, 128, 40); border-radius: 5px; }}
    QLabel {{ background: transparent; }}
    QProgressBar {{ background: rgba(128, 128, 128, 80); border: none; padding: 0; }}
    QProgressBar::chunk {{ background: {ACCENT_COLOUR}; }}
"""
HEADLINES = {
    "not read": "Not read yet",
    "cannot assess": "Cannot assess",
    "conflict": "Two versions",
    "damaged": "Damaged file",
}


class ReadingCard(QFrame):
    def __init__(self, scale: Scale, photo_count: int) -> None:
        super().__init__()
        self._scale = scale
        self._photo_count = photo_count
        self._saving_state: SavingState | None = None
        self._position = QLabel()
        self._finished = QLabel(alignment=Qt.AlignmentFlag.AlignRight)
        self._bar = QProgressBar(textVisible=False, maximum=photo_count)
        self._bar.setFixedHeight(4)
        self._swatch = QLabel()
        self.headline = text_label(style="font-size: 19px; font-weight: bold;")
        self._saving = QLabel()
        self._tooth = text_label()
        self._tooth.hide()
        self.setStyleSheet(CARD_STYLE)
        grid = QGridLayout(self)
        grid.setContentsMargins(8, 5, 8, 6)
        grid.setVerticalSpacing(3)
        grid.setColumnStretch(1, 1)
        grid.addWidget(self._position, 0, 0, 1, 2)
        grid.addWidget(self._finished, 0, 2)
        grid.addWidget(self._bar, 1, 0, 1, 3)
        grid.addWidget(self._tooth, 2, 0, 1, 3)
        grid.addWidget(self._swatch, 3, 0)
        grid.addWidget(self.headline, 3, 1)
        grid.addWidget(self._saving, 3, 2, Qt.AlignmentFlag.AlignRight)

    def show_photo(self, loaded: LoadedPhoto) -> None:
        self._position.setText(f"Photo {loaded.position + 1} of {self._photo_count}")
        tooth = loaded.open_reading.photo.tooth
        tooth_words = f"Tooth {tooth}, {tooth_name(tooth)}" if tooth else ""
        set_text_or_hide(self._tooth, tooth_words)
        self.headline.setText(self._headline_for(loaded))
        grade = loaded.open_reading.reading.grade
        colour = NO_COLOUR
        if grade is not None and loaded.status in ("done", "draft"):
            colour = self._scale.grades[grade].colour
        self._swatch.setPixmap(swatch(colour, SWATCH_SIDE))

    def show_finished(self, photos: int) -> None:
        self._finished.setText(f"{photos:,} finished")
        self._bar.setValue(photos)

    def show_saving(self, state: SavingState | None) -> None:
        """None is for a photo of which there is nothing to save."""
        if state == self._saving_state:
            return
        self._saving_state = state
        self._saving.setVisible(state is not None)
        if state is not None:
            self._saving.setText(SAVING_WORDS[state])
            self._saving.setStyleSheet(
                f"background: {SAVING_COLOURS[state]}; color: white; "
                "border-radius: 4px; padding: 3px 8px; font-weight: bold;"
            )

    def _headline_for(self, loaded: LoadedPhoto) -> str:
        if loaded.status in HEADLINES:
            return HEADLINES[loaded.status]
        reading = loaded.open_reading.reading
        if loaded.status == "done":
            words = describe_reading(reading, self._scale)
            return words[0].upper() + words[1:]
        if reading.grade:
            return f"Draft: {grade_in_words(self._scale, reading.grade)}"
        return "Draft, with no grade"

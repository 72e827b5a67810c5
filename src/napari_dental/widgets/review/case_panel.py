"""The dock's words and keys for the one photo that Review has on the canvas."""

from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import QCheckBox, QWidget

from napari_dental.report.review import ReviewCase
from napari_dental.study import Photo
from napari_dental.widgets.common.controls import (
    column,
    heading,
    row,
    stack,
    text_label,
)
from napari_dental.widgets.common.hide_outlines import HideOutlines
from napari_dental.widgets.common.key_sheet import KeyGroup
from napari_dental.widgets.common.keys import bind_keys, button_with_key
from napari_dental.widgets.common.workspace import Workspace
from napari_dental.widgets.review.browser import legend_label
from napari_dental.widgets.review.loading import LoadedReview
from napari_dental.widgets.review.tagger import Tagger

DIFFERENCES_LAYER = "missed, extra, agreed"
MOST_LETTERS_OF_NAMES = 80
"""With any more, the examiners are only counted until their names are asked for."""


class CasePanel(QWidget):
    """Pages through the gallery's photos, says what each is, and tags it."""

    paged = Signal(int)
    """By so many photos: 1 or -1."""
    closed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._has_outlines = workspace.study.kind.has_outlines
        self._counter = heading()
        self._caption = text_label()
        self._readings = text_label()
        self._case: ReviewCase | None = None
        self._with_names = QCheckBox("Show who said what")
        self._with_names.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._with_names.toggled.connect(self._show_readings)
        self._said = column(heading("The examiners"), self._readings, self._with_names)
        previous = button_with_key(
            "Previous", "Left", lambda: self.paged.emit(-1), "The photo before this."
        )
        following = button_with_key(
            "Next", "Right", lambda: self.paged.emit(1), "The photo after this."
        )
        self._hide_outlines = HideOutlines(workspace.canvas, DIFFERENCES_LAYER)
        bind_keys(self, "Escape", self.closed.emit)
        self._legend = legend_label()
        self.tagger = Tagger(workspace)
        stack(
            self,
            row(previous, following, self._hide_outlines),
            self._counter,
            self._caption,
            self._legend,
            heading("If this is a mistake, what caused it?"),
            self.tagger,
            self._said,  # last, as ten examiners would push the buttons out of view
        )

    def key_groups(self) -> list[KeyGroup]:
        moving = {
            "Left Right": "The photo before, or the next.",
            "Esc": "Back to the gallery.",
        }
        if self._has_outlines:
            moving["H"] = "Hide or show the outlines."
        return [KeyGroup("With a photo open", moving), self.tagger.key_group()]

    def describe(self, photo: Photo, place: str, loaded: LoadedReview) -> None:
        """Call once the photo is on the canvas, so that the words go with it."""
        case = loaded.review.cases[photo.id]
        description = f"{photo.name}. {case.caption}"
        other_cause = loaded.causes_for_other_models.get(photo.id)
        if other_cause:
            description += f" Tagged for another model: {other_cause}."
        self._counter.setText(place)
        self._caption.setText(description)
        self._case = case
        self._show_readings()
        self._said.setVisible(bool(case.readings))
        for widget in (self._legend, self._hide_outlines):
            widget.setVisible(loaded.review.has_outlines)
        self._hide_outlines.reset()
        self.tagger.set_photo(photo.id)

    def _show_readings(self) -> None:
        case = self._case
        if case is None:
            return
        is_crowded = len(case.readings) - len(case.tally) > MOST_LETTERS_OF_NAMES
        self._with_names.setVisible(is_crowded)
        is_counted = is_crowded and not self._with_names.isChecked()
        self._readings.setText(case.tally if is_counted else case.readings)

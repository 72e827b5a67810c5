"""What an examiner must know, or resolve, about the photo in front of them."""

from functools import partial

from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import QWidget

from napari_dental.core.scale import Scale
from napari_dental.core.study_kind import SMILE
from napari_dental.core.wording import listing
from napari_dental.report.model_names import OWN_MODELS
from napari_dental.study import Reading
from napari_dental.study.readings.reading import draft_by
from napari_dental.widgets.annotate.loaded_photo import LoadedPhoto
from napari_dental.widgets.common.controls import (
    ERROR_STYLE,
    button,
    row,
    set_text_or_hide,
    stack,
    text_label,
)

PLAIN_SOURCES = {
    SMILE.model: "the model's answer",
    **{draft_by(name): f"{words}'s draft" for name, words in OWN_MODELS.items()},
}


def describe_reading(reading: Reading, scale: Scale) -> str:
    """A finished reading's grade or code with its answers, and otherwise its status."""
    if reading.code:
        return f"code {reading.code}"
    if reading.status != "done":
        return reading.status
    parts = [scale.label(reading.grade or 0)]
    for question in scale.questions:
        answer = reading.answer_to(question.name)
        if answer not in (None, question.default):
            parts.append(f"{question.name} {answer}")
    return ", ".join(parts)


def describe_saving(reading: Reading, earlier: Reading | None, scale: Scale) -> str:
    """The words after "Photo 3". `earlier` is the finished reading that it replaces."""
    answer = describe_reading(reading, scale)
    earlier_answer = describe_reading(earlier, scale) if earlier else answer
    if earlier_answer == answer:
        return f"is saved: {answer}"
    return f"is changed from {earlier_answer} to {answer}"


class Notices(QWidget):
    repair_chosen = Signal(object)
    """With the function that carries out the examiner's choice."""
    benchmark_seen = Signal()

    def __init__(self, scale: Scale) -> None:
        super().__init__()
        self._scale = scale
        self._loaded: LoadedPhoto
        self._warning = text_label(style=ERROR_STYLE)
        self._remark = text_label(style="font-weight: bold;")
        self._conflict_buttons = row(
            button("Keep mine", partial(self._resolve_conflict, use_other=False)),
            button("Use the other", partial(self._resolve_conflict, use_other=True)),
        )
        self._set_aside_button = button("Set it aside and read again", self._set_aside)
        self._go_on_button = button("Go on (→)", self.benchmark_seen.emit, primary=True)
        self._go_on_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the photo keeps it
        self._remark_row = row(self._remark, self._go_on_button)
        self._remark_row.layout().setStretchFactor(self._remark, 1)
        stack(
            self,
            self._warning,
            self._conflict_buttons,
            self._set_aside_button,
            self._remark_row,
            hidden=True,
        )
        self.hide()

    def show_for(self, loaded: LoadedPhoto) -> None:
        self._loaded = loaded
        set_text_or_hide(self._warning, self._warning_about(loaded))
        self._remark.setText(self._remark_about(loaded))
        self._remark_row.setVisible(bool(self._remark.text()))
        self._conflict_buttons.setVisible(bool(loaded.other_versions))
        self._set_aside_button.setVisible(bool(loaded.open_reading.damage))
        self._go_on_button.setVisible(loaded.benchmark is not None)
        self.setVisible(bool(self._warning.text() or self._remark.text()))

    def _warning_about(self, loaded: LoadedPhoto) -> str:
        sentences = []
        if loaded.error:
            sentences.append(str(loaded.error))
        if loaded.other_versions:
            other = "unreadable"
            if loaded.other_version:
                other = self._describe_overlay(loaded.other_version)
            own = self._describe_version(loaded.open_reading.reading)
            sentences.append(
                f"Conflict: your reading has two versions. Yours here: {own}. The "
                f"other: {other}. It may come from another window or computer, or from "
                "a name that was merged with yours. Which should count?"
            )
        return " ".join(sentences)

    def _remark_about(self, loaded: LoadedPhoto) -> str:
        if loaded.benchmark:
            own = describe_reading(loaded.open_reading.reading, self._scale)
            benchmark = self._describe_overlay(loaded.benchmark)
            return f"You: {own}. Benchmark: {benchmark}."
        # Where a draft is on screen, the round is not blind in any case.
        if loaded.open_reading.saw and not loaded.open_reading.draft:
            seen = [PLAIN_SOURCES.get(name, name) for name in loaded.open_reading.saw]
            return (
                f"You have seen {listing(seen)} on this photo. "
                "An answer that you give or change now is left out of agreement."
            )
        return ""

    def _describe_version(self, reading: Reading) -> str:
        if reading.status == "draft" and reading.grade:
            return f"a draft of {self._scale.label(reading.grade)}"
        return describe_reading(reading, self._scale)

    def _describe_overlay(self, reading: Reading) -> str:
        description = self._describe_version(reading)
        if reading.lesions and reading.lesions.area:
            return f"{description}, outlined in white"
        return description

    def _resolve_conflict(self, *, use_other: bool) -> None:
        open_reading = self._loaded.open_reading
        path = self._loaded.other_version_path
        if path is not None:
            self.repair_chosen.emit(
                partial(open_reading.resolve_conflict, path, take=use_other)
            )

    def _set_aside(self) -> None:
        self.repair_chosen.emit(self._loaded.open_reading.set_damaged_file_aside)

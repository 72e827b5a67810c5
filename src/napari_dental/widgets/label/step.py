"""Labelling smiles with one key each: blind, or assisted by the CNN."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from napari.layers import Image
from napari.utils import Colormap
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QRadioButton, QWidget

from napari_dental.core.marking import Marking
from napari_dental.imaging import Pixels
from napari_dental.progress import Progress
from napari_dental.smile.classifier import (
    Smile,
    SmileClassifier,
    study_classifier,
)
from napari_dental.smile.evaluation import classify_study
from napari_dental.smile.gum_rule import label_by_rule
from napari_dental.study import Photo
from napari_dental.study.readings.exposure import record_exposure
from napari_dental.study.readings.open_reading import OpenReading, Verdict
from napari_dental.study.readings.worklist import FINISHED, Worklist
from napari_dental.widgets.annotate.autosave import Job
from napari_dental.widgets.annotate.loaded_photo import LoadedPhoto
from napari_dental.widgets.annotate.reading_form import ReadingForm
from napari_dental.widgets.annotate.step import AnnotateStep
from napari_dental.widgets.common.controls import (
    CHECKED_STYLE,
    column,
    confirm,
    quiet_label,
    row,
    text_label,
)
from napari_dental.widgets.common.drawing.ruler import RULER_LAYER
from napari_dental.widgets.common.keys import button_with_key
from napari_dental.widgets.common.workspace import Workspace
from napari_dental.widgets.label.gum_ruler import GUM_LAYER, GumRuler

MODEL_CAVEAT = (
    "The built-in model learnt from smiles that were not measured in millimetres."
)
HEAT_LAYER = "where the model looked"
# RGBA, from clear to blue-green, which is far from the colour of gums.
HEAT_COLOURS = [[0, 0.4, 1, 0], [0, 0.6, 1, 0.15], [0, 1, 0.8, 0.55]]


class Assistance(NamedTuple):
    """The CNN, and its answers on the photos to be labelled."""

    classifier: SmileClassifier
    smiles: dict[str, Smile]
    """By photo id."""


class LabelForm(ReadingForm):
    """One examiner's labels. With `assistance`, the CNN's answer is shown too."""

    def __init__(
        self,
        workspace: Workspace,
        worklist: Worklist,
        position: int,
        assistance: Assistance | None = None,
    ) -> None:
        self._assistance = assistance
        self._last_by_rule: str | None = None
        self._heat_by_position: dict[int, np.ndarray] = {}
        super().__init__(workspace, worklist, position)

    def _make_controls(self) -> list[QWidget]:
        self.ruler = GumRuler(self.workspace)
        self.ruler.changed.connect(self.autosave.note_change)
        # Queued, so that no question opens within napari's handling of a click.
        self.ruler.changed.connect(
            self._offer_to_relabel, Qt.ConnectionType.QueuedConnection
        )
        self.note.returnPressed.connect(self.note.clearFocus)
        self._cnn_answer = text_label(style="font-weight: bold;")
        self._heat_button = button_with_key(
            "Where it looked",
            "H",
            self._toggle_heat,
            "Tint the parts of the photo on which the model's answer rests.",
        )
        self._heat_button.setCheckable(True)
        self._heat_button.setChecked(True)
        self._heat_button.setStyleSheet(CHECKED_STYLE)
        verdicts = row(
            button_with_key(
                "Normal", "0", partial(self._decide, "normal"), primary=True
            ),
            button_with_key("Gummy", "1", partial(self._decide, "gummy"), primary=True),
            button_with_key(
                "Cannot assess",
                "X",
                partial(self._decide, "cannot assess"),
                "For braces or closed lips, say. On to the next photo.",
            ),
        )
        controls = [text_label(self._definition())]
        if self._assistance:
            answer_row = row(self._cnn_answer, self._heat_button)
            answer_row.layout().setStretch(0, 1)
            controls.append(answer_row)
            if self._assistance.classifier.caveat:
                controls.append(quiet_label(MODEL_CAVEAT))
        return [*controls, verdicts, self.note, self.ruler]

    def _definition(self) -> str:
        return f"Gummy: {self.study.protocol.gummy.rstrip('.')}."

    def _make_saving_job(
        self, open_reading: OpenReading, verdict: Verdict | None
    ) -> Job:
        return partial(
            open_reading.save,
            Marking(),
            verdict,
            note=self.note.text(),
            **self.ruler.details(),
        )

    def _load_photo(
        self, position: int, levels: Callable[[], list[Pixels]]
    ) -> LoadedPhoto:
        photo = self.worklist.photos[position]
        if not self._assistance or photo.id not in self._assistance.smiles:
            return super()._load_photo(position, levels)
        record_exposure(
            self.study, self.worklist.examiner, photo.id, self.study.kind.model
        )
        loaded = super()._load_photo(position, levels)
        label = self._assistance.smiles[photo.id].label
        if label and isinstance(loaded.levels, list):  # else the photo is unreadable
            full_size = loaded.levels[0]
            heat = self._assistance.classifier.heat_map(full_size, label)
            self._heat_by_position[position] = heat
        return loaded

    def _present(self, loaded: LoadedPhoto, levels: list[Pixels]) -> None:
        photo = loaded.open_reading.photo
        heat = self._heat_by_position.pop(loaded.position, None)
        reused = [RULER_LAYER, GUM_LAYER]
        if heat is not None:
            reused.append(HEAT_LAYER)
        self.workspace.canvas.show(levels, keep=reused)
        if self._assistance:
            answer = self._assistance.smiles.get(photo.id, "no answer.")
            self._cnn_answer.setText(f"The model says: {answer}")
        if heat is not None:
            self._draw_heat(heat, photo)
        self.ruler.load(loaded.open_reading.reading)
        self._last_by_rule = self._label_by_rule()

    def _draw_heat(self, heat: np.ndarray, photo: Photo) -> None:
        """Lay the heat map over the photo: a square as wide as it, in its middle."""
        canvas = self.workspace.canvas
        layer = canvas.layer(HEAT_LAYER)
        if layer is None:
            image = Image(
                heat,
                name=HEAT_LAYER,
                visible=self._heat_button.isChecked(),
                colormap=Colormap(HEAT_COLOURS),
                contrast_limits=(0, 1),
                interpolation2d="linear",
            )
            layer = canvas.add(image)
        layer.data = heat
        zoom = photo.width / len(heat)
        # napari places a layer by the centre of its first pixel.
        left = (zoom - 1) / 2
        top = (photo.height - photo.width) / 2 + left
        canvas.own(HEAT_LAYER).place((top, left), zoom)

    def _label_by_rule(self) -> str | None:
        """None unless the smile is measured, and the study's rule is in millimetres."""
        gum_mm = self.ruler.measured().gum_mm
        if gum_mm is None:
            return None
        return label_by_rule(self.study.protocol.gummy, gum_mm)

    def _describe_measurement(self, label: str) -> str:
        return (
            f"You measured {self.ruler.measured().gum_display}, which is {label} by "
            f"this study's rule.\n\n{self._definition()}\n\n"
        )

    def _confirm_verdict(self, verdict: Verdict) -> bool:
        by_rule = self._label_by_rule()
        if verdict not in self.study.scale.names or not by_rule or by_rule == verdict:
            return True
        measurement = self._describe_measurement(by_rule)
        question = f"{measurement}Label it {verdict} all the same?"
        return confirm(self, question, f"Label it {verdict}")

    def _offer_to_relabel(self) -> None:
        """Ask, if a smile that has its label is then measured as the other class."""
        by_rule = self._label_by_rule()
        if by_rule == self._last_by_rule:
            return
        self._last_by_rule = by_rule
        loaded = self.loaded_photo
        if not by_rule or not loaded or loaded.status != "done":
            return
        label = self.study.scale.names[loaded.open_reading.reading.grade or 0]
        if label == by_rule:
            return
        measurement = self._describe_measurement(by_rule)
        question = f"{measurement}You labelled it {label}. Change that?"
        if confirm(self, question, f"Label it {by_rule}"):
            verdict: Verdict = "gummy" if by_rule == "gummy" else "normal"
            self._go_to_neighbour(direction=0, verdict=verdict)  # stay on this photo

    def _toggle_heat(self) -> None:
        layer = self.workspace.canvas.layer(HEAT_LAYER)
        if layer is not None:
            layer.visible = self._heat_button.isChecked()


class LabelStep(AnnotateStep):
    """What a smile study has in place of the Annotate step."""

    def __init__(self, workspace: Workspace) -> None:
        self._blind = QRadioButton("Blind: on your own", checked=True)
        assisted = QRadioButton("Assisted by the model: left out of agreement")
        assisted.setToolTip(
            "Shows the model's answer, and its least certain photos first."
        )
        self._modes = column(self._blind, assisted, quiet_label(MODEL_CAVEAT))
        super().__init__(workspace, self._modes)
        self._assisted = False
        assisted.toggled.connect(self._set_assisted)

    def enter(self) -> None:
        # Nobody is to lose their blindness to a colleague's earlier choice.
        self._blind.setChecked(True)
        self._modes.setVisible(self._may_be_assisted)
        super().enter()

    @property
    def _may_be_assisted(self) -> bool:
        """A study that measures its examiners is labelled blind."""
        return self.study.protocol.purpose == "label"

    def _set_assisted(self, assisted: bool) -> None:
        self._assisted = assisted

    def _prepare_form(
        self, worklist: Worklist, progress: Progress
    ) -> Callable[[], ReadingForm]:
        if not self._assisted or not self._may_be_assisted:
            return partial(LabelForm, self.workspace, worklist, worklist.resume())
        classifier = study_classifier(self.study)
        answers = classify_study(self.study, classifier, worklist.photos, progress)
        smiles = answers.by_photo
        worklist.photos.sort(key=lambda photo: _certainty(smiles.get(photo.id)))
        start = _first_unfinished(worklist, progress)
        assistance = Assistance(classifier, smiles)
        return partial(LabelForm, self.workspace, worklist, start, assistance)


def _certainty(smile: Smile | None) -> float:
    """How far the CNN's probability is from even odds; 0 where it has no answer."""
    if smile is None or smile.probability is None:
        return 0
    return abs(smile.probability - 0.5)


def _first_unfinished(worklist: Worklist, progress: Progress) -> int:
    """The position of the first photo that still needs a label, or 0 if none does."""
    for position, state in enumerate(worklist.states(progress).values()):
        if state not in FINISHED:
            return position
    return 0

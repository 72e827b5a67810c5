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
    CAVEAT,
    Smile,
    SmileClassifier,
    study_classifier,
)
from napari_dental.smile.evaluation import classify_study
from napari_dental.smile.gum_rule import label_by_rule
from napari_dental.study.exposure import record_exposure
from napari_dental.study.open_reading import OpenReading, Verdict
from napari_dental.study.worklist import FINISHED, Worklist
from napari_dental.widgets.annotate.autosave import Job
from napari_dental.widgets.annotate.loaded_photo import LoadedPhoto
from napari_dental.widgets.annotate.reading_form import ReadingForm
from napari_dental.widgets.annotate.step import AnnotateStep
from napari_dental.widgets.common.controls import PRESSED, column, confirm, row, text
from napari_dental.widgets.common.keys import keyed
from napari_dental.widgets.common.workspace import Workspace
from napari_dental.widgets.label.gum_ruler import GumRuler

HEAT = "what the CNN looked at"
GLOW = [
    [0, 0.4, 1, 0],
    [0, 0.6, 1, 0.15],
    [0, 1, 0.8, 0.55],
]  # far from the colour of gums


class Assistance(NamedTuple):
    classifier: SmileClassifier
    smiles: dict[str, Smile]
    """By photo id."""


class LabelForm(ReadingForm):
    def __init__(
        self,
        workspace: Workspace,
        worklist: Worklist,
        position: int,
        assistance: Assistance | None = None,
    ) -> None:
        self._assistance = assistance
        self._last_by_rule: str | None = None
        self._heat: dict[int, np.ndarray] = {}
        super().__init__(workspace, worklist, position)

    def _controls(self) -> list[QWidget]:
        self.ruler = GumRuler(self.workspace)
        self.ruler.changed.connect(self.autosave.touch)
        # Queued, so that no question opens within napari's handling of a click.
        self.ruler.changed.connect(
            self._check_label, Qt.ConnectionType.QueuedConnection
        )
        self.note.returnPressed.connect(self.note.clearFocus)
        self._opinion = text(style="font-weight: bold;")
        self._show_heat = keyed(
            "Heat map", "H", self._toggle_heat, "Where the CNN found its answer."
        )
        self._show_heat.setCheckable(True)
        self._show_heat.setChecked(True)
        self._show_heat.setStyleSheet(PRESSED)
        verdicts = row(
            keyed("Normal", "0", partial(self._decide, "normal"), primary=True),
            keyed("Gummy", "1", partial(self._decide, "gummy"), primary=True),
            keyed(
                "Cannot assess",
                "X",
                partial(self._decide, "cannot assess"),
                "Braces or closed lips, say.",
            ),
        )
        controls = [
            text(f"Gummy: {self.study.protocol.gummy.rstrip('.')}."),
            verdicts,
            self.note,
            self.ruler,
        ]
        if self._assistance:
            opinion = row(self._opinion, self._show_heat)
            opinion.layout().setStretch(0, 1)
            controls[1:1] = [opinion, text(self._assistance.classifier.caveat)]
        return controls

    def _saving(self, open_reading: OpenReading, verdict: Verdict | None) -> Job:
        return partial(
            open_reading.save,
            Marking(),
            verdict,
            note=self.note.text(),
            **self.ruler.details(),
        )

    def _gather(self, position: int, levels: Callable[[], list[Pixels]]) -> LoadedPhoto:
        photo = self.worklist.photos[position]
        if not self._assistance or photo.id not in self._assistance.smiles:
            return super()._gather(position, levels)
        record_exposure(
            self.study, self.worklist.examiner, photo.id, self.study.kind.model
        )
        page = super()._gather(position, levels)
        if (label := self._assistance.smiles[photo.id].label) and isinstance(
            page.levels, list
        ):
            self._heat[position] = self._assistance.classifier.heat_map(
                page.levels[0], label
            )
        return page

    def _present(self, page: LoadedPhoto, levels: list[Pixels]) -> None:
        canvas, heat, photo = (
            self.workspace.canvas,
            self._heat.pop(page.position, None),
            page.open_reading.photo,
        )
        canvas.show(levels, keep=[] if heat is None else [HEAT])
        if self._assistance:
            self._opinion.setText(
                f"CNN: {self._assistance.smiles.get(photo.id, 'no answer.')}"
            )
        if heat is not None:
            if (layer := canvas.layer(HEAT)) is None:
                look = {
                    "colormap": Colormap(GLOW),
                    "contrast_limits": (0, 1),
                    "interpolation2d": "linear",
                }
                layer = canvas.add(
                    Image(heat, name=HEAT, visible=self._show_heat.isChecked(), **look)
                )
            zoom = photo.width / len(heat)
            layer.data = heat
            left = (zoom - 1) / 2
            top = (photo.height - photo.width) / 2 + left
            canvas.own(HEAT).place((top, left), zoom)
        self.ruler.load(page.open_reading.reading)
        self._last_by_rule = self._label_by_rule()

    def _label_by_rule(self) -> str | None:
        """None unless the smile is measured, and the study's rule is in millimetres."""
        gum_mm = self.ruler.measured().gum_mm
        if gum_mm is None:
            return None
        return label_by_rule(self.study.protocol.gummy, gum_mm)

    def _measurement_says(self, label: str) -> str:
        return (
            f"You measured {self.ruler.measured().gum_display}, which is {label} by "
            f"this study's rule.\n\nGummy: {self.study.protocol.gummy.rstrip('.')}.\n\n"
        )

    def _is_meant(self, verdict: Verdict) -> bool:
        by_rule = self._label_by_rule()
        if verdict not in self.study.scale.names or not by_rule or by_rule == verdict:
            return True
        question = f"{self._measurement_says(by_rule)}Label it {verdict} all the same?"
        return confirm(self, question, f"Label it {verdict}")

    def _check_label(self) -> None:
        """A smile may also be measured after it was labelled."""
        by_rule = self._label_by_rule()
        if by_rule == self._last_by_rule:
            return
        self._last_by_rule = by_rule
        if not by_rule or not self.page or self.page.standing != "done":
            return
        label = self.study.scale.names[self.page.open_reading.reading.grade or 0]
        if label == by_rule:
            return
        question = (
            f"{self._measurement_says(by_rule)}You labelled it {label}. Change that?"
        )
        if confirm(self, question, f"Label it {by_rule}"):
            self._turn(0, "gummy" if by_rule == "gummy" else "normal")

    def _toggle_heat(self) -> None:
        if (layer := self.workspace.canvas.layer(HEAT)) is not None:
            layer.visible = self._show_heat.isChecked()


class LabelStep(AnnotateStep):
    def __init__(self, workspace: Workspace) -> None:
        self._blind = QRadioButton("Blind: the CNN is hidden", checked=True)
        assisted = QRadioButton("Assisted by the CNN: left out of agreement")
        assisted.setToolTip(
            "Shows the CNN's answer, and its least certain photos first."
        )
        self._choices = column(self._blind, assisted, text(CAVEAT))
        super().__init__(workspace, self._choices)
        self._assisted = False
        assisted.toggled.connect(self._choose)

    def enter(self) -> None:
        self._blind.setChecked(
            True
        )  # nobody loses their blindness to a colleague's choice
        self._choices.setVisible(self._may_be_assisted)
        super().enter()

    @property
    def _may_be_assisted(self) -> bool:
        """A study that measures its examiners is labelled blind."""
        return self.study.protocol.purpose == "label"

    def _choose(self, assisted: bool) -> None:
        self._assisted = assisted

    def _prepare_desk(
        self, worklist: Worklist, progress: Progress
    ) -> Callable[[], ReadingForm]:
        if not self._assisted or not self._may_be_assisted:
            return partial(LabelForm, self.workspace, worklist, worklist.resume())
        classifier = study_classifier(self.study)
        smiles = classify_study(
            self.study, classifier, worklist.photos, progress
        ).by_photo
        sureness = {
            id: abs(s.probability - 0.5)
            for id, s in smiles.items()
            if s.probability is not None
        }
        worklist.photos.sort(key=lambda photo: sureness.get(photo.id, 0))
        standings = enumerate(worklist.standings(progress).values())
        start = next(
            (position for position, standing in standings if standing not in FINISHED),
            0,
        )
        return partial(
            LabelForm, self.workspace, worklist, start, Assistance(classifier, smiles)
        )

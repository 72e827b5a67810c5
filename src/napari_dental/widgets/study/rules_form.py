"""The protocol's rules that belong to no single step."""

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QCheckBox, QComboBox, QPlainTextEdit, QSpinBox

from napari_dental.study.rule_wording import CHOICES
from napari_dental.widgets.common.controls import button, choice, row, stack, text
from napari_dental.widgets.common.protocol_form import ProtocolForm
from napari_dental.widgets.common.step import Step
from napari_dental.widgets.common.workspace import Workspace


class RulesForm(Step):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.purpose = _choices_of("purpose")
        self.clicks = QCheckBox("Examiners may click to outline")
        self.quorum = QSpinBox(specialValueText=CHOICES["quorum"][None])
        self.overlap = _choices_of("overlap")
        self.above = QSpinBox(prefix="above ", suffix="%")
        self.gummy = QPlainTextEdit(maximumHeight=64)
        self._form = ProtocolForm(
            {
                "purpose": self.purpose,
                "click_to_outline": self.clicks,
                "quorum": self.quorum,
                "overlap": self.overlap,
                "overlap_above": self.above,
                "gummy": self.gummy,
            }
        )
        if self.study.kind.has_outlines:
            correct = row(text("A correct detection"), self.overlap, self.above)
            for_this_scale = [self.clicks, correct]
            self.purpose.currentIndexChanged.connect(self._offer_clicks)
        else:
            for_this_scale = [text("A gummy smile has"), self.gummy]
        purpose = row(text("Purpose"), self.purpose)
        purpose.layout().setStretch(1, 1)
        quorum = row(text("Readings for a consensus"), self.quorum)
        stack(self._form, purpose, *for_this_scale, quorum)
        self.stack(self._form, button("Change the rules for everybody…", self._amend))
        self.clicks.hide()
        self._form.load(self.study.protocol)

    def refresh(self) -> None:
        """Take in what a colleague has changed."""
        self._form.follow(self.study.protocol)

    def _offer_clicks(self) -> None:
        self.clicks.setVisible(self.purpose.currentData() == "label")

    def _amend(self) -> None:
        def answered(_: bool) -> None:
            self._form.load(self.study.protocol)
            self.changed.emit()

        touched = self._form.touched()
        if touched.get("gummy") == "":
            self.tasks.complain("Say what the examiners are to call a gummy smile.")
        elif touched:
            self.workspace.change_protocol(touched, answered)
        else:
            self.tasks.say("Change a rule above first.")
            self.changed.emit()


def _choices_of(setting: str) -> QComboBox:
    box = choice()
    for value, words in CHOICES[setting].items():
        box.addItem(words, value)
    return box

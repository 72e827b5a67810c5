"""The protocol's rules that belong to no single step."""

from qtpy.QtWidgets import QCheckBox, QComboBox, QPlainTextEdit, QSpinBox

from napari_dental.widgets.controls import button, row, text
from napari_dental.widgets.step import Step
from napari_dental.widgets.workspace import Workspace

MEASURES = {
    "dice": "Dice",
    "iou": "intersection over union",
    "share": "share of the reference",
}


class RulesPanel(Step):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        protocol = self.study.protocol
        self.clicks = QCheckBox(
            "Examiners may click to outline", checked=protocol.click_to_outline
        )
        self.quorum = QSpinBox(
            specialValueText="more than half", value=protocol.quorum or 0
        )
        self.overlap = QComboBox()
        for measure, words in MEASURES.items():
            self.overlap.addItem(words, measure)
        self.overlap.setCurrentText(MEASURES[protocol.overlap])
        self.above = QSpinBox(
            prefix="above ", suffix="%", value=round(100 * protocol.overlap_above)
        )
        self.gummy = QPlainTextEdit(protocol.gummy, maximumHeight=64)
        for_caries = (
            self.clicks,
            row(text("A correct detection"), self.overlap, self.above),
        )
        self.stack(
            *(
                for_caries
                if self.study.scale.outlined
                else (text("A gummy smile has"), self.gummy)
            ),
            row(text("Readings for a consensus"), self.quorum),
            button("Change the rules for everybody", self._amend),
        )

    def _amend(self) -> None:
        rules = {
            "click_to_outline": self.clicks.isChecked(),
            "quorum": self.quorum.value() or None,
            "overlap": self.overlap.currentData(),
            "overlap_above": self.above.value() / 100,
            "gummy": " ".join(self.gummy.toPlainText().split())
            or self.study.protocol.gummy,
        }
        self.tasks.run(
            lambda _: self.study.amend(**rules),
            lambda _: self.tasks.say("The rules are saved."),
        )

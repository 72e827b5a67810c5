"""Choosing who really read under a colleague's name, and which readings."""

from collections.abc import Sequence

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QListWidget, QListWidgetItem, QWidget

from napari_dental.errors import UserError
from napari_dental.study import Study
from napari_dental.study.readings.handover import (
    HandoverPlan,
    SavedReading,
    plan_handover,
)
from napari_dental.widgets.common.controls import drop_down, stack, text_label

LIST_HEIGHT = 190  # pixels
LIST_STYLE = """
    QListWidget::item { padding: 2px; }
    QListWidget::indicator:unchecked { border: 1px solid gray; }
"""


class HandoverChoice(QWidget):
    """It shows no photo's name and no answer, so whoever uses it stays blind."""

    def __init__(
        self,
        study: Study,
        name: str,
        colleagues: Sequence[str],
        readings: Sequence[SavedReading],
    ) -> None:
        super().__init__()
        self._study = study
        self._name = name
        self._saved = readings
        self.reader = drop_down()
        self.reader.setPlaceholderText("Who really read them?")
        self.reader.addItems(list(colleagues))
        self.readings = QListWidget()
        self.readings.setFixedHeight(LIST_HEIGHT)
        self.readings.setSelectionMode(QListWidget.SelectionMode.MultiSelection)
        self.readings.setStyleSheet(LIST_STYLE)
        for reading in readings:
            when = f"{reading.saved:%a %d %b %Y, %H:%M:%S}"
            entry = QListWidgetItem(f"Round {reading.round}, saved on {when}")
            entry.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
            entry.setCheckState(Qt.CheckState.Unchecked)
            self.readings.addItem(entry)
        self._effect = text_label()
        invitation = text_label("Tick their readings. The latest come first.")
        stack(self, self.reader, invitation, self.readings, self._effect)
        self.reader.currentIndexChanged.connect(self._show_effect)
        self.readings.itemSelectionChanged.connect(self._tick_selected)
        self.readings.itemSelectionChanged.connect(self._show_effect)

    def plan(self) -> HandoverPlan:
        """Raises a `UserError` until a reader and one round's readings are chosen."""
        reader = self.reader.currentText()
        if not reader:
            raise UserError("Choose who really read them.")
        ticked = [
            reading
            for row, reading in enumerate(self._saved)
            if self.readings.item(row).isSelected()
        ]
        return plan_handover(self._study, self._name, reader, ticked)

    def _tick_selected(self) -> None:
        """So a click anywhere on a line ticks it, and a drag ticks several."""
        states = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}
        for entry in map(self.readings.item, range(self.readings.count())):
            entry.setCheckState(states[entry.isSelected()])

    def _show_effect(self) -> None:
        try:
            effect = self.plan().effect
        except UserError as error:
            effect = str(error)
        self._effect.setText(effect)

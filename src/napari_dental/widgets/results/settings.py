"""The Advanced fold of the Train step: the protocol's settings for classifiers."""

from typing import Any

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QComboBox, QDoubleSpinBox, QFormLayout, QSpinBox, QWidget

from napari_dental.study import Protocol

LABELS = {
    "folds": "Folds",
    "positive_class": "Positive class",
    "published_outlines": "Outlines, as published",
    "cnn_epochs": "CNN epochs",
    "cnn_learning_rate": "CNN learning rate",
    "cnn_pixels": "CNN input, pixels",
}


class Settings(QWidget):
    """Each field takes its choices and limits from the protocol."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        schema = Protocol.model_json_schema()["properties"]
        self.fields = {name: self._field(schema[name]) for name in LABELS}
        form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        for name, field in self.fields.items():
            form.addRow(LABELS[name], field)

    def load(self, protocol: Protocol) -> None:
        for name, field in self.fields.items():
            (field.setCurrentText if isinstance(field, QComboBox) else field.setValue)(
                getattr(protocol, name)
            )

    def values(self) -> dict[str, Any]:
        return {
            n: f.currentText() if isinstance(f, QComboBox) else f.value()
            for n, f in self.fields.items()
        }

    def _field(self, rules: dict[str, Any]) -> QWidget:
        if "enum" in rules:
            field = QComboBox()
            field.addItems(rules["enum"])
            return field
        field = (
            QSpinBox()
            if rules["type"] == "integer"
            else QDoubleSpinBox(decimals=6, singleStep=5e-5)
        )
        field.setRange(rules.get("minimum", 1e-6), rules["maximum"])
        field.valueChanged.connect(self.changed)
        return field

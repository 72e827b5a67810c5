"""The Advanced fold of the Train step: the protocol's settings for classifiers."""

from typing import Any

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QComboBox, QDoubleSpinBox, QFormLayout, QSpinBox, QWidget

from napari_dental.study import Protocol
from napari_dental.study.rule_wording import LABELS
from napari_dental.widgets.common.protocol_form import ProtocolForm

SETTINGS = (
    "folds",
    "positive_class",
    "published_outlines",
    "cnn_epochs",
    "cnn_learning_rate",
    "cnn_pixels",
)


class Settings(ProtocolForm):
    """Each field takes its choices and limits from the protocol."""

    changed = Signal()

    def __init__(self) -> None:
        schema = Protocol.model_json_schema()["properties"]
        super().__init__({name: _field(schema[name]) for name in SETTINGS})
        form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        for name, field in self.fields.items():
            form.addRow(LABELS[name], field)
            if not isinstance(field, QComboBox):
                field.valueChanged.connect(self.changed)


def _field(rules: dict[str, Any]) -> QWidget:
    if "enum" in rules:
        choices = QComboBox()
        for value in rules["enum"]:
            choices.addItem(value, value)
        return choices
    if rules["type"] == "integer":
        return QSpinBox(minimum=rules["minimum"], maximum=rules["maximum"])
    number = QDoubleSpinBox(decimals=6, singleStep=5e-5)
    number.setRange(1e-6, rules["maximum"])
    return number

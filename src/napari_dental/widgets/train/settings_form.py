"""The Advanced section of the Train step: the protocol's settings for classifiers."""

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QAbstractSpinBox, QFormLayout

from napari_dental.study.rules.wording import LABELS
from napari_dental.widgets.common.protocol_form import ProtocolForm

SETTINGS = (
    "folds",
    "positive_class",
    "published_outlines",
    "cnn_epochs",
    "cnn_learning_rate",
    "cnn_pixels",
)


class TrainingSettingsForm(ProtocolForm):
    number_changed = Signal()

    def __init__(self) -> None:
        super().__init__(SETTINGS)
        layout = QFormLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for name, field in self.fields.items():
            layout.addRow(LABELS[name], field)
            if isinstance(field, QAbstractSpinBox):
                field.valueChanged.connect(self.number_changed)

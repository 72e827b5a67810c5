"""Fields for some of the protocol's settings, which know what the user has touched."""

from typing import Any

from qtpy.QtWidgets import (
    QCheckBox,
    QComboBox,
    QPlainTextEdit,
    QWidget,
)

from napari_dental.study import Protocol


class ProtocolForm(QWidget):
    """A form can be open for hours, so it sends on only what was changed in it.

    Its other fields may be older than a colleague's change.
    """

    def __init__(self, fields: dict[str, QWidget]) -> None:
        super().__init__()
        self.fields = fields
        self._loaded = self.values()

    def values(self) -> dict[str, Any]:
        return {name: _read(name, field) for name, field in self.fields.items()}

    def touched(self) -> dict[str, Any]:
        """The settings that the user has changed since they were loaded."""
        return {
            name: value
            for name, value in self.values().items()
            if value != self._loaded[name]
        }

    def load(self, protocol: Protocol) -> None:
        """Show the protocol, dropping whatever the user has entered."""
        self._show(protocol, list(self.fields))

    def follow(self, protocol: Protocol) -> None:
        """Show the protocol in the fields that the user has left alone."""
        touched = self.touched()
        self._show(protocol, [name for name in self.fields if name not in touched])

    def _show(self, protocol: Protocol, names: list[str]) -> None:
        for name in names:
            _write(name, self.fields[name], getattr(protocol, name))
            # Read back, as a field may round what it is given.
            self._loaded[name] = _read(name, self.fields[name])


def _read(name: str, field: QWidget) -> Any:
    if isinstance(field, QComboBox):
        return field.currentData()
    if isinstance(field, QCheckBox):
        return field.isChecked()
    if isinstance(field, QPlainTextEdit):
        return " ".join(field.toPlainText().split())
    if name == "overlap_above":
        return field.value() / 100
    if name == "quorum":
        return field.value() or None
    return field.value()


def _write(name: str, field: QWidget, value: Any) -> None:
    if isinstance(field, QComboBox):
        field.setCurrentIndex(field.findData(value))
    elif isinstance(field, QCheckBox):
        field.setChecked(value)
    elif isinstance(field, QPlainTextEdit):
        field.setPlainText(value)
    elif name == "overlap_above":
        field.setValue(round(100 * value))
    else:
        field.setValue(value or 0)

"""Fields for some of the protocol's settings, which know what the user has touched."""

from collections.abc import Iterable
from typing import Any

from qtpy.QtWidgets import QWidget

from napari_dental.study import Protocol
from napari_dental.widgets.common.setting_fields import field_for


class ProtocolForm(QWidget):
    """A form that sends on only what was changed in it.

    It can be open for hours, so its other fields may be older than a colleague's
    change. Whoever makes it lays out its `fields`.
    """

    def __init__(self, settings: Iterable[str]) -> None:
        super().__init__()
        self._fields = {name: field_for(Protocol, name) for name in settings}
        self.fields = {name: field.widget for name, field in self._fields.items()}
        """The Qt widget of each setting."""
        self._loaded = self.values()

    def values(self) -> dict[str, Any]:
        return {name: field.read() for name, field in self._fields.items()}

    def touched(self) -> dict[str, Any]:
        """The settings that the user has changed since they were loaded."""
        return {
            name: value
            for name, value in self.values().items()
            if value != self._loaded[name]
        }

    def load(self, protocol: Protocol) -> None:
        """Show the protocol, dropping whatever the user has entered."""
        self._show(protocol, self._fields)

    def follow(self, protocol: Protocol) -> None:
        """Show the protocol in the fields that the user has left alone."""
        touched = self.touched()
        self._show(protocol, [name for name in self._fields if name not in touched])

    def _show(self, protocol: Protocol, names: Iterable[str]) -> None:
        for name in names:
            field = self._fields[name]
            field.write(getattr(protocol, name))
            # Read back, as a field may round what it is given.
            self._loaded[name] = field.read()

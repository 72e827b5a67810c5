"""A short list that opens at one key, and from which a second key picks."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QMenu, QWidget

from napari_dental.widgets.common.controls import literal_caption


class MenuChoice(NamedTuple):
    key: str
    words: str
    choose: Callable[[], object]


class ChoiceMenu(QMenu):
    """While it is open it has the keyboard, so that its digits are no grades."""

    def __init__(self, choices: Sequence[MenuChoice], button: QWidget) -> None:
        super().__init__(button)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        # Or the click that closes it would paint on the photo.
        self.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)
        self._choices = choices
        for choice in choices:
            begins_with_key = choice.words.startswith(f"{choice.key}:")
            words = choice.words if begins_with_key else f"{choice.words}\t{choice.key}"
            action = self.addAction(literal_caption(words))
            action.triggered.connect(lambda _, choose=choice.choose: choose())
        self.popup(button.mapToGlobal(button.rect().bottomLeft()))
        self.setFocus()

    def keyPressEvent(self, event: Any) -> None:
        if event.isAutoRepeat():
            return  # the key that opened it is still down
        typed = event.text()
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            typed = f"Ctrl+{event.key() - Qt.Key.Key_0}"
        for choice in self._choices:
            if choice.key and choice.key == typed:
                self.close()
                choice.choose()
                return
        super().keyPressEvent(event)

"""The buttons that turn to another photo, and the panels that two of them open."""

from collections.abc import Callable

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QPushButton, QWidget

from napari_dental.widgets.common.controls import bring_into_view, button, row, stack
from napari_dental.widgets.common.keys import bind_keys, button_with_key


class PagingRow(QWidget):
    """One line while its panels are closed, so that a laptop has room for it."""

    def __init__(
        self,
        go_back: Callable[[], object],
        go_on: Callable[[], object],
        *,
        photo_list: QWidget,
        brightness: QWidget,
        keys_button: QPushButton,
    ) -> None:
        super().__init__()
        list_button = _opener("List (L)", photo_list, "All your photos of this round.")
        bind_keys(self, "L", list_button.click)
        buttons = row(
            button_with_key("Previous", "Left", go_back),
            button_with_key("Next", "Right", go_on),
            list_button,
            _opener("Brightness", brightness, "Change the brightness and contrast."),
            keys_button,
        )
        stack(self, buttons, brightness, photo_list)
        brightness.hide()
        photo_list.hide()


def _opener(label: str, panel: QWidget, tip: str) -> QPushButton:
    """A button that stays down while its panel is open."""

    def open_or_close() -> None:
        panel.setVisible(panel.isHidden())
        bring_into_view(panel)

    opener = button(label, open_or_close, tip=tip)
    opener.setCheckable(True)
    # With the focus, it would be pressed again by the Space that moves the photo.
    opener.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return opener

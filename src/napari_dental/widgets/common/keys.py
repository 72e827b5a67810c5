"""Keyboard shortcuts, and buttons that show theirs."""

from collections.abc import Callable

from qtpy.QtCore import Qt
from qtpy.QtGui import QKeySequence, QShortcut
from qtpy.QtWidgets import QPushButton, QWidget

from napari_dental.widgets.common.controls import button

ARROWS = {"Left": "←", "Right": "→"}


def bind_keys(
    owner: QWidget, keys: str, action: Callable[[], object], *, repeat: bool = False
) -> None:
    """Make `keys`, separated by spaces, act while `owner` is in view and enabled.

    Qt's shortcuts come before napari's own keys, and `Canvas.give_input` blocks the
    rest of those. A text field still gets what is typed into it.
    """
    for key in keys.split():
        shortcut = QShortcut(QKeySequence(key), owner)
        shortcut.setAutoRepeat(repeat)
        shortcut.activated.connect(action)


def button_with_key(
    label: str,
    keys: str,
    action: Callable[[], object],
    tip: str = "",
    *,
    primary: bool = False,
    key_owner: QWidget | None = None,
) -> QPushButton:
    """A button labelled with the first of its `keys`. Only arrows repeat when held.

    The keys work while the button is in view or, if given, while `key_owner` is.
    """
    first_key = keys.split()[0]
    shown_key = ARROWS.get(first_key, first_key)
    push_button = button(f"{label} ({shown_key})", action, tip=tip, primary=primary)
    push_button.setMinimumWidth(40)
    # With the focus, it would be pressed again by the Space that moves the photo.
    push_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    if key_owner is None:
        key_owner = push_button
    for key in keys.split():
        bind_keys(key_owner, key, push_button.click, repeat=key in ARROWS)
    return push_button

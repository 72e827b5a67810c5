"""Buttons that show their key."""

from collections.abc import Callable

from qtpy.QtCore import Qt
from qtpy.QtGui import QKeySequence, QShortcut
from qtpy.QtWidgets import QWidget

from napari_dental.widgets.common.controls import button


def bind(
    owner: QWidget, keys: str, action: Callable[[], object], *, repeat: bool = False
) -> None:
    """Make `keys` (separated by spaces) act for as long as `owner` is in view and enabled.

    Qt's shortcuts come before napari's own keys, and `Canvas.give_input` blocks the
    rest of those. A text field still gets what is typed into it.
    """
    for key in keys.split():
        shortcut = QShortcut(QKeySequence(key), owner)
        shortcut.setAutoRepeat(repeat)
        shortcut.activated.connect(action)


def keyed(
    label: str,
    keys: str,
    action: Callable[[], object],
    tip: str = "",
    *,
    primary: bool = False,
    keys_of: QWidget | None = None,
) -> QWidget:
    """A button labelled with the first of its `keys`. Only arrow keys repeat when held.

    The keys of a button that may be folded away work for as long as `keys_of` is in view.
    """
    first = keys.split()[0]
    shown = {"Left": "←", "Right": "→"}.get(first, first)
    pressed = button(f"{label} ({shown})", action, tip=tip, primary=primary)
    pressed.setMinimumWidth(40)
    # With the focus, it would be pressed again by the Space that moves the photo.
    pressed.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    for key in keys.split():
        bind(keys_of or pressed, key, pressed.click, repeat=key in ("Left", "Right"))
    return pressed

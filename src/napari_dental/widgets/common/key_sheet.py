"""Tables of keys, and the one key that shows them all."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from qtpy.QtCore import Qt
from qtpy.QtWidgets import (
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QWidget,
)

from napari_dental.widgets.common.controls import column, heading, stack, text_label
from napari_dental.widgets.common.keys import ARROWS, button_with_key

SHEET_KEYS = "? F1"
SHEET_WIDTH = 880  # pixels
KEYS_WIDTH = 90  # pixels, of the column of keys
MOST_KEYS_IN_LAST_TABLE = 8
# Grey that lets the background through suits both themes.
KEY_STYLE = (
    "background: rgba(128, 128, 128, 50); border: 1px solid rgba(128, 128, 128, 150); "
    "border-radius: 4px; padding: 0 4px; font-weight: bold;"
)
SHEET_STYLE = "KeySheet { border: 2px solid gray; }"
BLANK_TITLE = " "  # as tall as a title


class KeyGroup(NamedTuple):
    title: str
    actions: dict[str, str]
    """What some keys do, by those keys, which are separated by spaces."""


def key_cap(key: str) -> QLabel:
    """A label that looks like a key of the keyboard."""
    cap = QLabel(ARROWS.get(key, key), alignment=Qt.AlignmentFlag.AlignCenter)
    cap.setTextFormat(Qt.TextFormat.PlainText)
    cap.setStyleSheet(KEY_STYLE)
    cap.setMinimumWidth(22)
    return cap


def key_table(group: KeyGroup) -> QWidget:
    """A group's title, over a row for each action."""
    table = QWidget()
    grid = QGridLayout(table)
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setVerticalSpacing(2)
    grid.setColumnMinimumWidth(0, KEYS_WIDTH)
    grid.setColumnStretch(1, 1)
    grid.addWidget(heading(group.title), 0, 0, 1, 2)
    for row, (keys, words) in enumerate(group.actions.items(), start=1):
        caps = QHBoxLayout()
        caps.setSpacing(2)
        for key in keys.split():
            caps.addWidget(key_cap(key), alignment=Qt.AlignmentFlag.AlignVCenter)
        caps.addStretch()
        grid.addLayout(caps, row, 0)
        grid.addWidget(text_label(words), row, 1)
    return table


def key_columns(groups: Sequence[KeyGroup]) -> QWidget:
    """The groups' tables in two columns of about the same length."""
    *earlier, last = groups
    is_left_over = bool(earlier) and len(groups) % 2 == 1
    if is_left_over and len(last.actions) > MOST_KEYS_IN_LAST_TABLE:
        return column(key_columns(earlier), key_columns(_halves(last)))
    columns = [column(), column()]
    lengths = [0, 0]
    for group in groups:
        shorter = lengths.index(min(lengths))
        columns[shorter].layout().addWidget(key_table(group))
        lengths[shorter] += len(group.actions) + 1
    holder = QWidget()
    layout = QHBoxLayout(holder)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(24)
    for tables in columns:
        tables.layout().addStretch()
        layout.addWidget(tables, stretch=1)
    return holder


def _halves(group: KeyGroup) -> list[KeyGroup]:
    actions = list(group.actions.items())
    middle = math.ceil(len(actions) / 2)
    return [
        KeyGroup(group.title, dict(actions[:middle])),
        KeyGroup(BLANK_TITLE, dict(actions[middle:])),
    ]


class KeySheet(QFrame):
    """Lies over the window until any key or click, which does nothing else."""

    def __init__(self, groups: Sequence[KeyGroup], parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        # Or the click that closes it would paint on the photo.
        self.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)
        self.setStyleSheet(SHEET_STYLE)
        closing = text_label("Press any key to close this.")
        layout = stack(self, key_columns(groups), closing)
        layout.setContentsMargins(18, 14, 18, 14)
        self.ensurePolished()
        self.resize(SHEET_WIDTH, self.heightForWidth(SHEET_WIDTH))
        self.move(parent.window().geometry().center() - self.rect().center())

    def keyPressEvent(self, event: Any) -> None:
        if not event.isAutoRepeat():  # the key that opened it may still be down
            self.close()

    def mousePressEvent(self, event: Any) -> None:
        self.close()


def key_sheet_button(
    owner: QWidget, list_keys: Callable[[], Sequence[KeyGroup]]
) -> QPushButton:
    """A button that shows the keys that `list_keys` gives at that moment."""
    return button_with_key(
        "Keys",
        SHEET_KEYS,
        lambda: KeySheet(list_keys(), owner).show(),
        tip="Show all the keys.",
    )

"""Small building blocks that give the steps one look. All of them show users' text as plain text."""

from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

import numpy as np
from qtpy.QtCore import QEvent, QObject, Qt
from qtpy.QtGui import QIcon, QImage, QPixmap
from qtpy.QtWidgets import (
    QAbstractSpinBox,
    QBoxLayout,
    QComboBox,
    QDialog,
    QFileDialog,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

ACCENT = "#0072b2"
PRESSED = f"QPushButton:checked {{ background: {ACCENT}; color: white; }}"
ALARM = "background: #a8321e; color: white; padding: 5px; border-radius: 3px;"


def text(words: str = "", style: str = "") -> QLabel:
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(True)
    label.setMinimumWidth(1)  # a long path must not widen the dock
    label.setStyleSheet(style)
    label.setText(words)
    return label


def heading(words: str = "") -> QLabel:
    return text(words, "font-weight: bold; margin-top: 4px;")


def swatches(colours: Iterable[tuple[str, str]]) -> str:
    """A legend in rich text, from colours and words of ours."""
    entries = (
        f"<font color='{colour}'>■</font>&nbsp;{words.replace(' ', '&nbsp;')}"
        for colour, words in colours
    )
    return " &nbsp; ".join(entries)


def tell(label: QLabel, words: str) -> None:
    """Show a label only while it has something to say."""
    label.setText(words)
    label.setVisible(bool(words))


def button(
    label: str, action: Callable[[], object], *, primary: bool = False, tip: str = ""
) -> QPushButton:
    """`primary` marks the one button of a screen that moves the study on."""
    pressed = QPushButton(label.replace("&", "&&"))
    pressed.clicked.connect(lambda: action())
    pressed.setToolTip(tip)
    if primary:
        pressed.setStyleSheet(
            f"QPushButton:enabled {{ background: {ACCENT}; color: white; }}"
        )
    return pressed


def choice() -> QComboBox:
    """A drop-down list that a long entry cannot make wider than the dock."""
    box = QComboBox(minimumContentsLength=10)
    box.setSizeAdjustPolicy(
        QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
    )
    return box


def pixmap(rgb: np.ndarray) -> QPixmap:
    height, width = rgb.shape[:2]
    return QPixmap.fromImage(
        QImage(
            rgb.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888
        ).copy()
    )


def icon(rgb: np.ndarray) -> QIcon:
    """One that keeps its colours when it is selected."""
    both = QIcon(picture := pixmap(rgb))
    both.addPixmap(picture, QIcon.Mode.Selected)
    return both


def row(*widgets: QWidget) -> QWidget:
    _pack(QHBoxLayout(holder := QWidget()), widgets)
    return holder


def column(*widgets: QWidget) -> QWidget:
    stack(holder := QWidget(), *widgets)
    return holder


def stack(holder: QWidget, *widgets: QWidget, hidden: bool = False) -> QBoxLayout:
    """Lay widgets out in `holder` from the top down; `hidden` ones wait until they have something to show."""
    _pack(layout := QVBoxLayout(holder), widgets)
    for widget in widgets if hidden else ():
        widget.hide()
    return layout


class Fold(QWidget):
    """A section that is a click away."""

    def __init__(self, title: str, *widgets: QWidget) -> None:
        super().__init__()
        self._title, self._content, self.toggle = (
            title,
            column(*widgets),
            QPushButton(checkable=True),
        )
        self.toggle.setStyleSheet(
            "text-align: left; background: transparent; font-weight: bold; padding: 3px 0;"
        )
        self.toggle.toggled.connect(self._unfold)
        stack(self, self.toggle, self._content)
        self._unfold(False)

    def _unfold(self, shown: bool) -> None:
        self.toggle.setText(f"{'▼' if shown else '►'} {self._title}")
        self._content.setVisible(shown)


def _pack(layout: QBoxLayout, widgets: Iterable[QWidget]) -> None:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(4)
    for widget in widgets:
        layout.addWidget(widget)
        _ignore_wheel(widget)


class _WheelFilter(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.Wheel:
            return False
        event.ignore()  # Qt then hands it to the page, which scrolls
        return True


@cache
def _wheel_filter() -> _WheelFilter:
    return _WheelFilter()


def _ignore_wheel(widget: QWidget) -> None:
    """Scrolling the page must not change a list or a number that passes the mouse."""
    for field in (widget, *widget.findChildren(QWidget)):
        if isinstance(field, QComboBox | QAbstractSpinBox):
            field.installEventFilter(_wheel_filter())
            if field.focusPolicy() == Qt.FocusPolicy.WheelFocus:
                field.setFocusPolicy(Qt.FocusPolicy.StrongFocus)


def confirm(parent: QWidget, question: str, yes_label: str) -> bool:
    """Ask before an act. Enter and Escape both answer no, as either may be a slip."""
    dialog = QDialog(parent)
    no = button("Cancel", dialog.reject)
    yes = button(yes_label, dialog.accept, primary=True)
    yes.setAutoDefault(False)
    stack(dialog, text(question), row(no, yes))
    no.setDefault(True)
    return is_accepted(dialog)


def is_accepted(dialog: QDialog) -> bool:
    """Show a laid-out dialog in the dock's look, and wait for its answer."""
    dialog.setWindowTitle("napari-dental")
    dialog.setMinimumWidth(420)
    dialog.layout().setContentsMargins(14, 14, 14, 14)
    dialog.layout().setSpacing(10)
    dialog.resize(420, dialog.heightForWidth(420))
    answer = dialog.exec()
    dialog.deleteLater()
    return bool(answer)


def ask_folder(parent: QWidget, title: str) -> Path | None:
    chosen = QFileDialog.getExistingDirectory(parent, title)
    return Path(chosen) if chosen else None


def ask_file(parent: QWidget, title: str, kinds: str) -> Path | None:
    chosen, _ = QFileDialog.getOpenFileName(parent, title, "", kinds)
    return Path(chosen) if chosen else None


def ask_save(parent: QWidget, title: str, name: str, kinds: str) -> Path | None:
    """Where to save; a name typed without an ending gets that of the chosen kind."""
    chosen, kind = QFileDialog.getSaveFileName(parent, title, name, kinds)
    if chosen and f"*{Path(chosen).suffix.lower()})" not in kinds:
        chosen += Path(kind.rstrip(")")).suffix or Path(name).suffix
    return Path(chosen) if chosen else None

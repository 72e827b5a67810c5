"""Small building blocks that give the steps one look. All of them show users' text as plain text."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
from qtpy.QtCore import Qt
from qtpy.QtGui import QIcon, QImage, QPixmap
from qtpy.QtWidgets import (
    QAbstractItemView,
    QBoxLayout,
    QFileDialog,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QPushButton,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

ACCENT = "#0072b2"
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


def tell(label: QLabel, words: str) -> None:
    """Show a label only while it has something to say."""
    label.setText(words)
    label.setVisible(bool(words))


def button(label: str, action: Callable[[], object], *, primary: bool = False, tip: str = "") -> QPushButton:
    """`primary` marks the one button of a screen that moves the study on."""
    pressed = QPushButton(label.replace("&", "&&"))
    pressed.clicked.connect(lambda: action())
    pressed.setToolTip(tip)
    if primary:
        pressed.setStyleSheet(f"QPushButton:enabled {{ background: {ACCENT}; color: white; }}")
    return pressed


def pixmap(rgb: np.ndarray) -> QPixmap:
    height, width = rgb.shape[:2]
    return QPixmap.fromImage(
        QImage(rgb.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888).copy()
    )


def icon(rgb: np.ndarray) -> QIcon:
    """One that keeps its colours when it is selected."""
    both = QIcon(picture := pixmap(rgb))
    both.addPixmap(picture, QIcon.Mode.Selected)
    return both


def row(*widgets: QWidget) -> QWidget:
    return _pack(QHBoxLayout(), widgets)


def column(*widgets: QWidget) -> QWidget:
    return _pack(QVBoxLayout(), widgets)


def fold(title: str, *widgets: QWidget) -> QWidget:
    """A section that is a click away."""
    toggle, content = QPushButton(checkable=True), column(*widgets)
    toggle.setStyleSheet("text-align: left; background: transparent; font-weight: bold; padding: 3px 0;")
    section = column(toggle, content)

    def unfold(shown: bool) -> None:
        toggle.setText(f"{'▼' if shown else '►'} {title}")
        content.setVisible(shown)

    toggle.toggled.connect(unfold)
    unfold(False)
    return section


def _pack(layout: QBoxLayout, widgets: Iterable[QWidget]) -> QWidget:
    holder = QWidget()
    holder.setLayout(layout)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(4)
    for widget in widgets:
        layout.addWidget(widget)
    return holder


class Table(QTableWidget):
    """A read-only table that is as tall as its rows, up to `most_rows`."""

    def __init__(self, most_rows: int = 8) -> None:
        super().__init__()
        self._most_rows = most_rows
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.horizontalHeader().setResizeContentsPrecision(50)
        self.horizontalHeader().setStretchLastSection(True)
        self.hide()

    def fill(self, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        rows = list(rows)
        self.setRowCount(0)
        self.setColumnCount(len(header))
        self.setHorizontalHeaderLabels(header)
        self.setRowCount(len(rows))
        self.model().blockSignals(True)  # or the columns are measured again for every cell
        for r, cells in enumerate(rows):
            for c, cell in enumerate(cells):
                self.setItem(r, c, QTableWidgetItem(format(cell)))
        self.model().blockSignals(False)
        self.resizeColumnsToContents()
        body = min(len(rows), self._most_rows) * self.verticalHeader().defaultSectionSize()
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + body + 16)
        self.setVisible(bool(rows))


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

"""Small building blocks that give the steps one look.

All of them show users' text as plain text.
"""

from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

import numpy as np
from qtpy.QtCore import QEvent, QObject, QSize, Qt, QTimer
from qtpy.QtGui import QIcon, QImage, QPaintEvent, QPixmap
from qtpy.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QBoxLayout,
    QComboBox,
    QDialog,
    QFileDialog,
    QFrame,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QVBoxLayout,
    QWidget,
)
from superqt import QCollapsible

ACCENT_COLOUR = "#0072b2"
ACCENT_HOVER_COLOUR = "#1a8fd1"
CHECKED_STYLE = f"QPushButton:checked {{ background: {ACCENT_COLOUR}; color: white; }}"
PRIMARY_STYLE = f"""
    QPushButton:enabled {{
        background: {ACCENT_COLOUR}; border-color: {ACCENT_COLOUR}; color: white;
    }}
    QPushButton:enabled:hover {{ background: {ACCENT_HOVER_COLOUR}; }}
"""
ERROR_STYLE = "background: #a8321e; color: white; padding: 5px; border-radius: 4px;"
SECTION_TITLE_STYLE = (
    "text-align: left; background: transparent; font-weight: bold; padding: 2px 0;"
    "border: none; border-radius: 0;"
)
SPACING = 4  # pixels between neighbouring widgets
DIALOG_WIDTH = 420  # pixels
LIST_MARGIN = 24  # pixels, for a scroll bar
WIDEST_LIST = 700  # pixels
UNLIMITED_HEIGHT = 2**24 - 1  # Qt's QWIDGETSIZE_MAX


def text_label(words: str = "", style: str = "") -> QLabel:
    """A label of plain text that wraps. `style` is a Qt style sheet."""
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(True)
    label.setIndent(0)  # Qt would indent it by its font, and large text most
    label.setMinimumWidth(1)  # a long path must not widen the dock
    label.setStyleSheet(style)
    label.setText(words)
    return label


def heading(words: str = "") -> QLabel:
    return text_label(words, "font-weight: bold; margin-top: 4px;")


def quiet_label(words: str = "") -> QLabel:
    """Small print, in a grey that suits the theme."""
    label = text_label(words)
    label.setObjectName("quiet")
    return label


def advice_label(words: str = "") -> QLabel:
    """Words in a box with a coloured edge, for what the user should take note of."""
    label = text_label(words)
    label.setObjectName("advice")
    return label


def title_label(words: str = "") -> QLabel:
    """The large first line of a page in the wide area."""
    return text_label(words, "font-size: 22px; font-weight: bold;")


def colour_legend(colours: Iterable[tuple[str, str]]) -> str:
    """A legend in rich text, from (colour, words) pairs. Never pass users' words."""
    entries = []
    for colour, words in colours:
        unbroken_words = words.replace(" ", "&nbsp;")
        entries.append(f"<font color='{colour}'>■</font>&nbsp;{unbroken_words}")
    return " &nbsp; ".join(entries)


def set_text_or_hide(label: QLabel, words: str) -> None:
    """Put words in a label and show it, or hide it if there are none."""
    label.setText(words)
    label.setVisible(bool(words))


def literal_caption(words: str) -> str:
    """Words for a button or tick box, where Qt would take "&" for a shortcut."""
    return words.replace("&", "&&")


class _ActionButton(QPushButton):
    """It holds its action itself, where the garbage collector can see it.

    PySide would keep a connected lambda, and all that it uses, alive for good.
    """

    def __init__(self, caption: str, action: Callable[[], object]) -> None:
        super().__init__(caption)
        self._action = action
        self.clicked.connect(self._act)

    def _act(self) -> None:
        self._action()  # without whether the button is checked, which Qt would pass


def button(
    label: str, action: Callable[[], object], *, primary: bool = False, tip: str = ""
) -> QPushButton:
    """A push button. `primary` marks the one of a screen that moves the study on."""
    push_button = _ActionButton(literal_caption(label), action)
    push_button.setToolTip(tip)
    if primary:
        push_button.setStyleSheet(PRIMARY_STYLE)
    return push_button


class _ShortenedList(QComboBox):
    """An entry that is too long ends in "…", where Qt would cut a letter in half."""

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.isEditable() or self.currentIndex() < 0:
            super().paintEvent(event)
            return
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        whole = QStyle.ComplexControl.CC_ComboBox
        field = QStyle.SubControl.SC_ComboBoxEditField
        room = self.style().subControlRect(whole, option, field, self).width()
        option.currentText = self._shortened(option.currentText, room)
        painter = QStylePainter(self)
        painter.drawComplexControl(whole, option)
        painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
        painter.end()

    def showPopup(self) -> None:
        """The open list is as wide as its longest entry."""
        longest = self.view().sizeHintForColumn(0)
        self.view().setMinimumWidth(min(longest + LIST_MARGIN, WIDEST_LIST))
        super().showPopup()

    def _shortened(self, entry: str, room: int) -> str:
        """It loses its middle instead, if its start is also another entry's."""
        elided = self.fontMetrics().elidedText
        shortened: str = elided(entry, Qt.TextElideMode.ElideRight, room)
        if shortened == entry:
            return entry
        start = shortened.removesuffix("…")
        entries = map(self.itemText, range(self.count()))
        if sum(each.startswith(start) for each in entries) > 1:
            shortened = elided(entry, Qt.TextElideMode.ElideMiddle, room)
        return shortened


def drop_down() -> QComboBox:
    """A drop-down list that a long entry cannot make wider than the dock."""
    box = _ShortenedList(minimumContentsLength=10)
    box.setSizeAdjustPolicy(
        QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
    )
    return box


def to_pixmap(rgb: np.ndarray) -> QPixmap:
    """A copy for Qt of a (height, width, 3) array of bytes."""
    height, width = rgb.shape[:2]
    buffer = rgb.tobytes()
    bytes_per_row = 3 * width
    image = QImage(buffer, width, height, bytes_per_row, QImage.Format.Format_RGB888)
    return QPixmap.fromImage(image.copy())


def to_icon(rgb: np.ndarray) -> QIcon:
    """An icon from a (height, width, 3) array, which keeps its colours if selected."""
    picture = to_pixmap(rgb)
    untinted = QIcon(picture)
    untinted.addPixmap(picture, QIcon.Mode.Selected)
    return untinted


def row(*widgets: QWidget) -> QWidget:
    """A widget that holds these side by side."""
    holder = QWidget()
    _fill_layout(QHBoxLayout(holder), widgets)
    return holder


def column(*widgets: QWidget) -> QWidget:
    """A widget that holds these from the top down."""
    holder = QWidget()
    stack(holder, *widgets)
    return holder


def centred(widget: QWidget, greatest_width: int) -> QWidget:
    """A widget that holds this in its middle, no wider than `greatest_width`."""
    widget.setMaximumWidth(greatest_width)
    holder = QWidget()
    layout = QHBoxLayout(holder)
    layout.addStretch()
    layout.addWidget(widget, stretch=1)
    layout.addStretch()
    return holder


def scrolling(widget: QWidget) -> QScrollArea:
    """A widget that holds this, with scroll bars if it is too large."""
    scroller = QScrollArea(widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
    scroller.setWidget(widget)
    return scroller


def bring_into_view(widget: QWidget) -> None:
    """Scroll to a widget that has just appeared or grown, once it is laid out."""

    def scroll() -> None:
        holder = widget
        while holder is not None and not isinstance(holder, QScrollArea):
            # Each nested layout would otherwise wait for a turn of the event loop.
            QApplication.sendPostedEvents(holder, QEvent.Type.LayoutRequest)
            holder = holder.parentWidget()
        if holder is not None and widget.isVisible():
            holder.ensureWidgetVisible(widget, 0, SPACING)

    soon(widget, scroll)


def stack(holder: QWidget, *widgets: QWidget, hidden: bool = False) -> QBoxLayout:
    """Lay widgets out in `holder` from the top down.

    They start `hidden` if they have nothing to show yet.
    """
    layout = QVBoxLayout(holder)
    _fill_layout(layout, widgets)
    if hidden:
        for widget in widgets:
            widget.hide()
    return layout


class CollapsibleSection(QCollapsible):
    """A titled section that opens and closes at a click, without animation."""

    def __init__(self, title: str, *widgets: QWidget) -> None:
        # The arrow is part of the title: superqt's icons ignore napari's theme.
        super().__init__()
        self.toggleButton().setIconSize(QSize(0, 0))
        self._title = title
        self.setDuration(0)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self.toggleButton().setObjectName("section")
        self.toggleButton().setStyleSheet(SECTION_TITLE_STYLE)
        self.layout().setContentsMargins(0, 0, 0, 0)
        self.layout().setSpacing(SPACING)
        _fill_layout(self.content().layout(), widgets)
        self.toggled.connect(self._show_content)
        self._show_content(expanded=False)

    def _show_content(self, expanded: bool) -> None:
        arrow = "▼" if expanded else "►"
        self.setText(f"{arrow} {self._title}")
        # superqt only limits the height. That would cut off content that grows later,
        # and leave a closed section's fields within reach of Tab.
        self.content().setMaximumHeight(UNLIMITED_HEIGHT)
        self.content().setVisible(expanded)
        if expanded:
            bring_into_view(self)


def _fill_layout(layout: QBoxLayout, widgets: Iterable[QWidget]) -> None:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(SPACING)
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
    stack(dialog, *_question_labels(question), row(no, yes))
    no.setDefault(True)
    return is_accepted(dialog)


def _question_labels(question: str) -> list[QLabel]:
    """A question that is followed by paragraphs is their heading."""
    first, _, rest = question.partition("\n\n")
    if rest and first.endswith("?"):
        return [heading(first), text_label(rest)]
    return [text_label(question)]


class _GrowsToFit(QObject):
    """Qt leaves a dialog as low as it was when wrapped words appear in it."""

    def eventFilter(self, dialog: QDialog, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            needed = dialog.heightForWidth(dialog.width())
            dialog.resize(dialog.width(), max(needed, dialog.height()))
        return False


def is_accepted(dialog: QDialog) -> bool:
    """Show a laid-out dialog in the dock's look, and wait for its answer."""
    dialog.setWindowTitle("napari-dental")
    width = max(DIALOG_WIDTH, dialog.minimumWidth())
    dialog.setMinimumWidth(width)
    dialog.layout().setContentsMargins(14, 14, 14, 14)
    dialog.layout().setSpacing(10)
    dialog.resize(width, dialog.heightForWidth(width))
    dialog.installEventFilter(_GrowsToFit(dialog))
    answer = dialog.exec()
    dialog.deleteLater()
    return bool(answer)


def ask_folder(parent: QWidget, title: str) -> Path | None:
    """Let the user choose a folder. None if they cancel."""
    chosen = QFileDialog.getExistingDirectory(parent, title)
    return Path(chosen) if chosen else None


def ask_file(parent: QWidget, title: str, kinds: str) -> Path | None:
    """Let the user choose a file. `kinds` is a Qt filter, like "Tables (*.csv)"."""
    chosen, _ = QFileDialog.getOpenFileName(parent, title, "", kinds)
    return Path(chosen) if chosen else None


def ask_save(parent: QWidget, title: str, name: str, kinds: str) -> Path | None:
    """Let the user choose where to save, with `name` suggested. None if they cancel.

    A name that is typed without one of the endings in `kinds` gets the chosen kind's.
    """
    chosen, chosen_kind = QFileDialog.getSaveFileName(parent, title, name, kinds)
    if not chosen:
        return None
    typed_suffix = Path(chosen).suffix.lower()
    if f"*{typed_suffix})" in kinds:
        return Path(chosen)
    suffix = Path(chosen_kind.rstrip(")")).suffix  # ".csv" from "Tables (*.csv)"
    if not suffix:
        suffix = Path(name).suffix
    return Path(chosen + suffix)


def soon(owner: QObject, action: Callable[[], object]) -> None:
    """Do `action` once the waiting events are handled, unless `owner` has gone."""
    timer = QTimer(owner, singleShot=True)
    timer.timeout.connect(action)
    timer.timeout.connect(timer.deleteLater)
    timer.start(0)

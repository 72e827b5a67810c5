"""A step's share of the wide area, and the notice that keeps it from being blank."""

from qtpy.QtCore import Qt
from qtpy.QtGui import QHideEvent
from qtpy.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from napari_dental.widgets.common.controls import (
    centred,
    soon,
    stack,
    text_label,
    title_label,
)
from napari_dental.widgets.common.progress_line import ProgressLine

NOTICE_WIDTH = 680  # pixels


class Notice(QWidget):
    """A title and a few words in the middle of the wide area."""

    def __init__(self) -> None:
        super().__init__()
        self._title = title_label()
        self._words = text_label(style="font-size: 15px;")
        self._buttons = QHBoxLayout()
        self.progress = ProgressLine()
        self.progress.hide()
        middle = QWidget()
        lines = QVBoxLayout(middle)
        lines.setSpacing(14)
        lines.addStretch(2)
        for label in (self._title, self._words):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            lines.addWidget(label)
        lines.addLayout(self._buttons)
        lines.addWidget(self.progress)
        lines.addStretch(3)
        stack(self, centred(middle, NOTICE_WIDTH))

    def say(self, title: str, words: str = "", *buttons: QWidget) -> None:
        """Replace the words and the buttons. The earlier buttons are deleted."""
        self._title.setText(title)
        self._words.setText(words)
        while self._buttons.count():
            old_button = self._buttons.takeAt(0).widget()
            if old_button is not None:
                old_button.hide()
                old_button.deleteLater()
        self._buttons.addStretch()
        for new_button in buttons:
            self._buttons.addWidget(new_button)
            new_button.show()
        self._buttons.addStretch()

    def say_unless_said(self, title: str, words: str) -> None:
        if not self._title.text():
            self.say(title, words)


class WidePage(QWidget):
    """Shows one of the widgets that it has been given, or else its notice."""

    def __init__(self) -> None:
        super().__init__()
        self.notice = Notice()
        self.in_view: QWidget = self.notice
        stack(self, self.notice)

    def add(self, widget: QWidget) -> None:
        """Take a widget in, hidden until it is presented.

        It is then deleted with the page. Under PySide, a widget with no parent keeps
        alive whatever its connected lambdas use, such as a closed study.
        """
        if widget.parent() is not self:
            widget.hide()
            self.layout().addWidget(widget)

    def present(self, widget: QWidget) -> None:
        """Show this widget in place of the last, which is kept but hidden."""
        if widget is self.in_view:
            return
        self.in_view.hide()
        self.add(widget)
        self.in_view = widget
        widget.show()

    def hideEvent(self, event: QHideEvent) -> None:
        self.notice.progress.hide()  # it would miss the end of the work

    def discard(self, widget: QWidget) -> None:
        """Delete a widget that is no longer needed."""
        if widget is self.in_view:
            self.present(self.notice)
        soon(widget, widget.deleteLater)

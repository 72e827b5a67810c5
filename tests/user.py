"""Drives the real dock with mouse and keys."""

import numpy as np
from qtpy.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from qtpy.QtGui import QMouseEvent
from qtpy.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDialog,
    QFileDialog,
    QLabel,
    QScrollArea,
)

from napari_dental.widgets.common.signing import SignatureDialog
from napari_dental.widgets.common.thumbnail_grid import ThumbnailGrid
from napari_dental.widgets.common.who_is_looking import WhoIsLooking

LEFT = Qt.MouseButton.LeftButton
NONE = Qt.MouseButton.NoButton


class User:
    patience = 180_000  # milliseconds

    def __init__(self, viewer, qtbot, monkeypatch):
        self.viewer = viewer
        self.qtbot = qtbot
        self._monkeypatch = monkeypatch
        self.window = viewer.window._qt_window
        self.window.resize(1366, 768)
        _, self.dock = viewer.window.add_plugin_dock_widget(
            "napari-dental", "Dental study"
        )
        self.canvas = viewer.window._qt_viewer.canvas.native
        self.window.activateWindow()
        self.agrees = True
        """The answer to each question of yes or no."""
        self.lookers = ["A visitor"]
        """The answer to "Who is looking?". With no names, it is cancelled."""
        self.signs_as = "The lead"
        self.reason = "a mistake"
        """With `signs_as`, what is typed under each correction."""
        self._next_answers = []
        self.asked = []
        """The words of each question so far."""
        self.offered_name = ""
        """What the last file dialog suggested."""
        watch = QTimer(self.window, interval=20)
        watch.timeout.connect(self._answer_question)
        watch.start()

    @property
    def step(self):
        return self.dock.step

    @property
    def new_study_form(self):
        return self.dock.chooser.form

    def advice(self):
        """All that the user reads, once the steps' guide has counted the readings."""
        self.dock.guide.refresh()
        self.qtbot.waitUntil(lambda: not self.dock.guide.tasks.busy)
        return self.reads()

    def start_as_ours(self, width=1366, height=768, theme="dark"):
        """Make the window as `napari-dental open` starts it."""
        self.dock.take_over_window()
        self.viewer.theme = theme
        self.window.resize(width, height)
        self.qtbot.wait(50)

    def sees(self, kind):
        """The visible widgets of a class, in the dock and then in the wide area."""
        found = self.dock.findChildren(kind) + self.dock.wide_area.findChildren(kind)
        return [widget for widget in found if widget.isVisible()]

    def wait(self):
        """Until the dock's background work is done."""
        self.qtbot.waitUntil(lambda: not self.dock.is_busy, timeout=self.patience)
        QApplication.processEvents()
        self.qtbot.waitUntil(
            lambda: not any(grid.busy for grid in self.sees(ThumbnailGrid)),
            timeout=self.patience,
        )

    def open(self, study, step=None):
        self.will_choose(study.folder)
        self.press("Open a study")
        if step:
            self.press(step)

    def sign_in(self, name, round=1):
        """Start reading, and return the reading form."""
        self.press("2 Annotate")
        study = self.step.study
        if study.readings.examiner(name) not in study.roster.names():
            study.roster.plan_addition(name).carry_out()
        self.type(self.step.new_name, name)
        self.step.round.setCurrentIndex(self.step.round.findData(round))
        self.press("Start reading")
        return self.step.reading_form

    def will_choose(self, path):
        """The answer to the next file dialogs."""
        self._monkeypatch.setattr(
            QFileDialog, "getExistingDirectory", lambda *_: str(path)
        )

        def choose(_parent, _title, offered, _kinds):
            self.offered_name = offered
            return str(path), ""

        for dialog in ("getOpenFileName", "getSaveFileName"):
            self._monkeypatch.setattr(QFileDialog, dialog, choose)

    def will_answer(self, *answers):
        """Hand each of the next dialogs to a function, before it is answered."""
        self._next_answers.extend(answers)

    def button(self, label):
        """The visible button that says `label`, or else the first that includes it."""
        buttons = self.sees(QAbstractButton)
        found = [button for button in buttons if button.text() == label]
        if not found:
            found = [button for button in buttons if label in button.text()]
        assert found, (
            f"no button says {label!r}: {[button.text() for button in buttons]}"
        )
        return found[0]

    def press(self, label):
        QApplication.processEvents()
        button = self.button(label)
        assert button.isEnabled(), f"{label!r} is disabled"
        middle = QPoint(10, button.height() // 2)  # on the box of a tick box, too
        self.qtbot.mouseClick(button, LEFT, pos=middle)
        self.wait()

    def click_cell(self, table, row, column=0):
        index = table.model().index(row, column)
        table.scrollTo(index)
        self.qtbot.mouseClick(
            table.viewport(), LEFT, pos=table.visualRect(index).center()
        )
        self.wait()

    def choose(self, box, words):
        """Pick the first entry of a drop-down list that has these words."""
        box.setCurrentIndex(
            next(n for n in range(box.count()) if words in box.itemText(n))
        )
        box.activated.emit(box.currentIndex())
        self.wait()

    def cells(self, table):
        return [
            [table.item(r, c).text() for c in range(table.columnCount())]
            for r in range(table.rowCount())
        ]

    def type(self, line, words):
        line.clear()
        self.qtbot.keyClicks(line, str(words))

    def key(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.qtbot.keyClick(QApplication.focusWidget() or self.canvas, key, modifier)
        self.wait()

    def drag(self, *points, modifier=Qt.KeyboardModifier.NoModifier):
        """Press at the first (row, column) of the photo, pass the rest, and let go."""
        events = [(QEvent.Type.MouseMove, points[0], NONE, NONE)]
        events += [(QEvent.Type.MouseButtonPress, points[0], LEFT, LEFT)]
        events += [(QEvent.Type.MouseMove, point, NONE, LEFT) for point in points[1:]]
        events += [(QEvent.Type.MouseButtonRelease, points[-1], LEFT, NONE)]
        for kind, point, button, buttons in events:
            at = self._on_canvas(point)
            QApplication.sendEvent(
                self.canvas, QMouseEvent(kind, at, at, button, buttons, modifier)
            )
            self.qtbot.wait(20)  # napari drops mouse moves that come closer together
        self.wait()

    def reads(self):
        """All the words in the visible labels of the dock and the wide area."""
        return "\n".join(label.text() for label in self.sees(QLabel))

    def screenshot(self, path, scroll_to=None):
        if scroll_to:
            self.dock.findChild(QScrollArea).ensureWidgetVisible(scroll_to)
        self.qtbot.wait(200)
        self.window.grab().save(str(path))

    def _answer_question(self):
        dialog = QApplication.activeModalWidget()
        if not isinstance(dialog, QDialog):
            return
        labels = dialog.findChildren(QLabel)
        self.asked.append("\n".join(label.text() for label in labels))
        buttons = dialog.findChildren(QAbstractButton)
        if isinstance(dialog, SignatureDialog):
            if self.signs_as is not None:
                dialog.who.setText(self.signs_as)
            dialog.why.setText(self.reason)
        if self._next_answers:
            self._next_answers.pop(0)(dialog)
        if not dialog.isVisible():
            pass  # that answer has closed it
        elif isinstance(dialog, WhoIsLooking) and self.lookers:
            self._say_who_is_looking(dialog, buttons)
        elif isinstance(dialog, WhoIsLooking) or not self.agrees:
            self.qtbot.keyClick(dialog, Qt.Key.Key_Escape)
        else:
            buttons[-1].click()
        was_refused = dialog.isVisible()
        if was_refused:
            dialog.reject()  # or the test would wait for ever
        assert not was_refused, "the answer was refused"
        self.window.activateWindow()  # a display with no window manager does not

    def _say_who_is_looking(self, dialog, buttons):
        offered = {button.text().replace("&&", "&"): button for button in buttons}
        newcomers = [name for name in self.lookers if name not in offered]
        dialog.others.setText(", ".join(newcomers))
        for name, button in offered.items():
            if button.isChecked() != (name in self.lookers):
                button.click()
        buttons[-1].click()

    def _on_canvas(self, point):
        camera = self.viewer.scene.camera
        down, across = (np.array(point) - camera.center[-2:]) * camera.zoom
        return QPointF(
            self.canvas.width() / 2 + across, self.canvas.height() / 2 + down
        )

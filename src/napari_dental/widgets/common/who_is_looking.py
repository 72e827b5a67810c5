"""Asking who is at the screen, before anybody's answer is shown on it."""

import re
import time
from collections.abc import Sequence

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QCheckBox, QDialog, QGridLayout, QLineEdit, QWidget

from napari_dental.core.wording import listing
from napari_dental.errors import UserError
from napari_dental.study import Study
from napari_dental.study.readings.examiner_names import folder_name, name_key
from napari_dental.study.readings.exposure import known_people
from napari_dental.widgets.common.controls import (
    ERROR_STYLE,
    button,
    heading,
    is_accepted,
    literal_caption,
    row,
    set_text_or_hide,
    stack,
    text_label,
)

ASK_AGAIN_AFTER = 15 * 60
"""Seconds without a look, after which somebody else may be at the screen."""
NAMES_PER_ROW = 3
LONGEST_NAME_IN_A_ROW = 16
"""With any longer name, each has a line to itself."""
ANSWERS_WILL_BE_SHOWN = (
    "Answers are about to be shown, so whoever reads those photos later is no longer "
    "blind."
)
_BETWEEN_NAMES = re.compile(r"[,;&+]|\sand\s")


class PeopleLooking(QWidget):
    """Who is at the screen. It is asked once, never guessed, and shown in one line."""

    left = Signal()
    """Somebody else is at the screen, so the answers must leave the screen."""

    def __init__(self, study: Study, parent: QWidget) -> None:
        super().__init__()
        self._study = study
        self._dialog_parent = parent
        self._asking = False
        self._last_look = 0.0
        self.in_meeting = False
        self.names: tuple[str, ...] = ()
        self._names_label = text_label()
        self._line = row(self._names_label, button("Somebody else", self._hand_over))
        self._line.layout().setStretch(0, 1)
        stack(self, self._line, hidden=True)

    def ask(self, *, meeting: bool = False, why: str = ANSWERS_WILL_BE_SHOWN) -> bool:
        """Ask unless it is known. False means that no answer may be shown.

        A `meeting` asks who attends, even if one of them has been looking already.
        `why` is a sentence on what is about to be shown.
        """
        is_recent = time.time() - self._last_look < ASK_AGAIN_AFTER
        is_new_meeting = meeting and not self.in_meeting
        if is_new_meeting or not is_recent:
            if self._asking:  # background work can end while the question is open
                return False
            if not self._show_dialog(why, meeting=meeting or self.in_meeting):
                return False
        self._last_look = time.time()
        return True

    def forget(self) -> None:
        """Somebody else may be at the screen now."""
        self.names = ()
        self.in_meeting = False
        self._last_look = 0.0
        self._line.hide()

    def _show_dialog(self, why: str, *, meeting: bool) -> bool:
        people = known_people(self._study)
        dialog = WhoIsLooking(
            self._dialog_parent, people, self.names, why, meeting=meeting
        )
        self._asking = True
        answered = is_accepted(dialog)
        self._asking = False
        if answered:
            self.names = dialog.names
            self.in_meeting = meeting
            role = "At the meeting" if meeting else "Looking"
            self._names_label.setText(f"{role}: {listing(self.names)}")
            self._line.show()
        return answered

    def _hand_over(self) -> None:
        self.forget()
        self.left.emit()


class WhoIsLooking(QDialog):
    """Names are ticked or typed. A meeting starts from those who are `present`."""

    def __init__(
        self,
        parent: QWidget,
        people: Sequence[str],
        present: Sequence[str],
        why: str,
        *,
        meeting: bool,
    ) -> None:
        super().__init__(parent)
        self.names: tuple[str, ...] = ()
        self._people = {name_key(name): name for name in (*people, *present)}
        self._ticks: dict[str, QCheckBox] = {}
        # Outside a meeting, a stray Enter must not name whoever looked last.
        offered = self._name_grid(ticked=present if meeting else ())
        self.others = QLineEdit(
            placeholderText="Anybody else: type the names, with commas between"
        )
        self._error = text_label(style=ERROR_STYLE)
        go_on = button("Go on", self._answer, primary=True)
        stack(
            self,
            heading("Who attends the meeting?" if meeting else "Who is looking?"),
            text_label(
                "Name everybody who can see the screen, yourself included. "
                f"{why} Giving a name does not make anybody an examiner."
            ),
            offered,
            self.others,
            self._error,
            row(button("Cancel", self.reject), go_on),
        )
        self._error.hide()
        go_on.setDefault(True)
        self.others.setFocus()

    def _name_grid(self, ticked: Sequence[str]) -> QWidget:
        holder = QWidget()
        grid = QGridLayout(holder)
        grid.setContentsMargins(0, 0, 0, 0)
        longest = max(map(len, self._people.values()), default=0)
        names_per_row = NAMES_PER_ROW if longest <= LONGEST_NAME_IN_A_ROW else 1
        for index, name in enumerate(self._people.values()):
            tick = QCheckBox(literal_caption(name), checked=name in ticked)
            self._ticks[name] = tick
            grid_row, grid_column = divmod(index, names_per_row)
            grid.addWidget(tick, grid_row, grid_column)
        return holder

    def _answer(self) -> None:
        ticked = [name for name, tick in self._ticks.items() if tick.isChecked()]
        try:
            others = [self._spelling_of(name) for name in self._typed_names()]
        except UserError as error:
            set_text_or_hide(self._error, str(error))
            return
        each_once = dict.fromkeys([*ticked, *others])
        self.names = tuple(each_once)
        if self.names:
            self.accept()
        else:
            set_text_or_hide(self._error, "Tick a name, or type one.")

    def _typed_names(self) -> list[str]:
        typed = self.others.text()
        if name_key(typed) in self._people:  # which may itself have a comma
            return [typed]
        return [name for name in _BETWEEN_NAMES.split(typed) if name.strip()]

    def _spelling_of(self, typed: str) -> str:
        """A known person's name as the study spells it, or else a new name, tidied."""
        tidy = folder_name(typed)
        return self._people.get(name_key(tidy), tidy)

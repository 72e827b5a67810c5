"""Where a reader says who they are: from the roster, or as a new examiner."""

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QLineEdit, QWidget

from napari_dental.core.wording import listing
from napari_dental.errors import UserError
from napari_dental.study import Study
from napari_dental.study.history import Signature
from napari_dental.study.readings.examiner_names import (
    folder_name,
    look_alike,
    name_key,
)
from napari_dental.study.readings.exposure import known_people
from napari_dental.study.readings.roster import RETIRED
from napari_dental.widgets.common.controls import confirm, stack, text_label
from napari_dental.widgets.common.name_list import NameList


class NameChooser(QWidget):
    submitted = Signal()

    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self.names = NameList()
        self.new_name = QLineEdit(placeholderText="Your name")
        self._invitation = text_label()
        stack(self, self.names, self._invitation, self.new_name)
        # Only one of the two holds a name, so it is plain which of them counts.
        self.names.itemSelectionChanged.connect(self._drop_typed_name)
        self.new_name.textChanged.connect(self._drop_chosen_name)
        self.names.itemDoubleClicked.connect(self.submitted)
        self.new_name.returnPressed.connect(self.submitted)

    def refresh(self) -> None:
        """List the roster. Nobody is chosen, or a colleague may read in their name."""
        standings = self._study.roster.standings()
        remarks = {name: "" for name in standings if standings[name] == "examiner"}
        # Under the name that they looked by, what they have seen is not forgotten.
        for name in known_people(self._study):
            if name not in remarks and standings.get(name) not in RETIRED:
                remarks[name] = "not an examiner yet"
        self.new_name.clear()
        self.names.fill(remarks, chosen=None)
        if remarks:
            self._invitation.setText("Not on the list? Join as a new examiner:")
        else:
            self._invitation.setText("The study has no examiners yet. Be the first:")
            self.new_name.setFocus()

    def settle(self) -> str | None:
        """The reader's name on the roster, which a newcomer is first asked to join.

        It is None if they think better of it.
        """
        given = self.new_name.text().strip() or self.names.chosen
        if not given:
            raise UserError("Choose your name first, or type it.")
        name = self._study.readings.examiner(given)
        standing = self._study.roster.standings().get(name)
        if standing in RETIRED:
            raise UserError(
                f"{name} has been retired from this study. To read again, ask the "
                "study's lead to bring you back, under Study, Examiners."
            )
        is_former_name = name_key(folder_name(given)) != name_key(name)
        if is_former_name:
            question = f"{given} is now called {name} in this study. Is that you?"
            if not confirm(self, question, "Yes, that is me"):
                return None
        if standing != "examiner":
            if not confirm(self, self._question_on_joining(name), "Join the study"):
                return None
            self._study.roster.plan_addition(name).carry_out(Signature(who=name))
        return name

    def _question_on_joining(self, name: str) -> str:
        others = [other for other in known_people(self._study) if other != name]
        similar = [other for other in others if look_alike(name, other)]
        question = (
            f"Add {name} to the study as a new examiner? Your grades will count "
            "towards its results."
        )
        if not similar:
            return question
        return (
            f"The study already has {listing(similar)}. If that is you, press Cancel "
            f"and choose your name from the list.\n\n{question}"
        )

    def _drop_typed_name(self) -> None:
        if self.names.chosen:
            self.new_name.clear()

    def _drop_chosen_name(self, typed: str) -> None:
        if typed:
            self.names.clearSelection()

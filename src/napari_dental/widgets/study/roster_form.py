"""The study's examiners: adding, renaming, merging and retiring them."""

from collections.abc import Callable
from functools import partial

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QLineEdit, QRadioButton, QWidget

from napari_dental.core.wording import listing
from napari_dental.progress import Progress
from napari_dental.study.history import Signature
from napari_dental.study.readings.handover import SavedReading, latest_readings
from napari_dental.study.readings.roster import RETIRED, RosterPlan, Standing
from napari_dental.widgets.common.controls import (
    button,
    column,
    confirm,
    row,
    stack,
    text_label,
)
from napari_dental.widgets.common.name_list import NameList
from napari_dental.widgets.common.signing import ask_signature, remembered_author
from napari_dental.widgets.common.workspace import Workspace
from napari_dental.widgets.study.choice_with_effect import ChoiceWithEffect
from napari_dental.widgets.study.handover_choice import HandoverChoice

REMARKS: dict[Standing, str] = {
    "examiner": "",
    "only drafts": "not an examiner: only unfinished work",
    "retired": "retired: readings left out",
    "retired, readings count": "retired: readings still count",
}


class RosterForm(QWidget):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._roster = workspace.study.roster
        self._tasks = workspace.tasks
        self._standings: dict[str, Standing] = {}
        self._hint = text_label()
        self.names = NameList()
        self.names.itemSelectionChanged.connect(self._offer_actions)
        self.new_name = QLineEdit(placeholderText="A new examiner's name")
        self.new_name.returnPressed.connect(self._add)
        self._merge_button = button(
            "Merge…", self._merge, tip="For one person who has read under two names"
        )
        self._hand_over_button = button(
            "Hand over…",
            self._hand_over,
            tip="For readings that a colleague made under this name",
        )
        self._retire_button = button(
            "Retire…", self._retire, tip="For somebody who has dropped out"
        )
        self._bring_back_button = button("Reinstate…", self._bring_back)
        self._actions = row(
            button("Rename…", self._rename),
            self._merge_button,
            self._hand_over_button,
            self._retire_button,
            self._bring_back_button,
        )
        adding = row(self.new_name, button("Add examiner", self._add))
        stack(self, self._hint, self.names, self._actions, adding)
        self._show_standings({})

    def refresh(self) -> None:
        """List the examiners anew."""
        self._tasks.run(
            lambda _: self._roster.standings(), self._show_standings, key="roster"
        )

    def _show_standings(self, standings: dict[str, Standing]) -> None:
        self._standings = standings
        remarks = {name: REMARKS[standing] for name, standing in standings.items()}
        self.names.fill(remarks, self.names.chosen)
        if standings:
            self._hint.setText(
                "Examiners sign in from this list. Click a name to change it."
            )
        else:
            self._hint.setText("Name the examiners, who then sign in from this list.")
        self._actions.setVisible(bool(standings))
        self._offer_actions()

    def _offer_actions(self) -> None:
        name = self.names.chosen
        is_retired = name is not None and self._standings[name] in RETIRED
        self._actions.setEnabled(name is not None)
        self._merge_button.setEnabled(len(self._standings) > 1)
        self._retire_button.setVisible(not is_retired)
        self._bring_back_button.setVisible(is_retired)

    def _add(self) -> None:
        name = self.new_name.text().strip()
        if not name:
            self._tasks.show_error("Type the new examiner's name first.")
            return
        signature = Signature(who=remembered_author())
        self._check_and_make(lambda _: self._roster.plan_addition(name), signature)

    def _rename(self) -> None:
        name = self._chosen()
        new_name = QLineEdit(name)
        new_name.selectAll()
        signature = self._ask(
            f"Rename {name}?",
            "Their readings follow them, and so do any that arrive later under the "
            "old name.",
            "Rename",
            column(text_label("New name"), new_name),
        )
        if signature:
            typed = new_name.text()
            self._check_and_make(
                lambda _: self._roster.plan_rename(name, typed), signature
            )

    def _merge(self) -> None:
        name = self._chosen()
        others = [other for other in self._standings if other != name]
        similar = self._roster.similar_names(name)
        others.sort(key=lambda other: other not in similar)
        choice = ChoiceWithEffect(
            others,
            lambda row: self._roster.effect_of_merging(name, others[row]),
            preselect=False,
        )
        signature = self._ask(
            f"Who is {name} really?",
            "Choose the name that stays. This is for one person who has read under "
            f"two names. If {name} is somebody else, under whose name a colleague has "
            "read, press Cancel and then “Hand over…”.",
            "Merge",
            choice,
            choice.check,
        )
        if signature:
            into = others[choice.chosen]
            self._check_and_make(
                lambda _: self._roster.plan_merge(name, into), signature
            )

    def _hand_over(self) -> None:
        name = self._chosen()
        self._tasks.run(
            lambda _: latest_readings(self._workspace.study, name),
            partial(self._ask_what_to_hand_over, name),
        )

    def _ask_what_to_hand_over(self, name: str, readings: list[SavedReading]) -> None:
        colleagues = [other for other in self._standings if other != name]
        if not readings:
            self._tasks.show_error(f"Nothing has been read under {name}'s name.")
            return
        if not colleagues:
            self._tasks.show_error("First add whoever really read as an examiner.")
            return
        choice = HandoverChoice(self._workspace.study, name, colleagues, readings)
        signature = self._ask(
            f"Who read under {name}'s name?",
            f"The readings that you tick become theirs, and {name} gets those photos "
            "to read. Somebody who is not in the list must first be added as an "
            "examiner.",
            "Hand over",
            choice,
            choice.plan,
        )
        if signature:
            plan = choice.plan()
            self._check_and_make(lambda _: plan, signature)

    def _retire(self) -> None:
        name = self._chosen()
        leave_out = QRadioButton("Leave their readings out of every result")
        leave_out.setChecked(True)
        keep = QRadioButton("Keep their readings in the results")
        signature = self._ask(
            f"Retire {name}?",
            "They are no longer asked to read, and no consensus waits for them. "
            "Nothing is deleted, and they can be reinstated.",
            "Retire",
            column(leave_out, keep),
        )
        if signature:
            counts = keep.isChecked()
            self._check_and_make(
                lambda _: self._roster.plan_retirement(name, readings_count=counts),
                signature,
            )

    def _bring_back(self) -> None:
        name = self._chosen()
        signature = self._ask(
            f"Reinstate {name}?",
            "They can read again, and all their readings count.",
            "Reinstate",
            content=None,
        )
        if signature:
            self._check_and_make(lambda _: self._roster.plan_addition(name), signature)

    def _chosen(self) -> str:
        name = self.names.chosen
        assert name is not None  # the buttons are disabled until one is
        return name

    def _ask(
        self,
        question: str,
        explanation: str,
        action: str,
        content: QWidget | None,
        check: Callable[[], object] = lambda: None,
    ) -> Signature | None:
        return ask_signature(
            self,
            self._workspace,
            question,
            explanation,
            action,
            content=content,
            check=check,
        )

    def _check_and_make(
        self, make_plan: Callable[[Progress], RosterPlan], signature: Signature
    ) -> None:
        """Make a change, first questioning a name that is close to another."""

        def question(plan: RosterPlan) -> None:
            words = (
                f"The study already has {listing(plan.similar_names)}, which is much "
                "like this name. Is this really somebody else?"
            )
            if not plan.similar_names or confirm(self, words, "Yes, somebody else"):
                self._tasks.run(
                    lambda _: plan.carry_out(signature), lambda _: done(plan)
                )

        def done(plan: RosterPlan) -> None:
            self.new_name.clear()
            self.refresh()
            self.changed.emit()
            self._tasks.show_message(plan.effect)

        self._tasks.run(make_plan, question)

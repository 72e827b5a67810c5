"""The list of photos for the panel, and the rule that makes the consensus."""

from collections.abc import Callable

from qtpy.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QWidget

from napari_dental.agreement.cases import Case, Cases
from napari_dental.agreement.panel import queue, standing, tally
from napari_dental.widgets.agreement.reference_entry import ReferenceEntry
from napari_dental.widgets.common.controls import (
    Fold,
    button,
    heading,
    row,
    stack,
    tell,
    text,
)
from napari_dental.widgets.common.table_view import TableView
from napari_dental.widgets.common.workspace import Workspace

WAITING, DECIDED, ALL = "Waiting for the panel", "Decided", "All photos"
RULES = {"majority": "Outline by majority", "staple": "Outline by STAPLE"}


class Queue(QWidget):
    """`listed` holds the photos in the list, in its order."""

    def __init__(
        self,
        workspace: Workspace,
        sit: Callable[[int], None],
        refresh: Callable[[], None],
    ) -> None:
        super().__init__()
        self._study, self._tasks, self._refresh = (
            workspace.study,
            workspace.tasks,
            refresh,
        )
        self._workspace = workspace
        self._cases: Cases | None = None
        self.listed: list[Case] = []
        self._tally, self._empty = text(), text()
        self.rule, self.which = QComboBox(), QComboBox()
        self.rule.addItems(RULES.values())
        self.rule.activated.connect(self._change_rule)
        self.which.addItems([WAITING, DECIDED, ALL])
        self.which.activated.connect(lambda: self.relist())
        self._differing = QCheckBox("Also outlines with Dice below")
        self._differing.toggled.connect(lambda: self.relist())
        self.dice = QDoubleSpinBox(minimum=0.05, maximum=1, singleStep=0.05, value=0.6)
        self.dice.valueChanged.connect(lambda: self.relist())
        self._widening = row(self._differing, self.dice)
        self.table = TableView(most_rows=5)
        self.table.cellClicked.connect(lambda place, _: sit(place))
        self._start = button("Start the panel meeting", lambda: sit(0), primary=True)
        self.reference = ReferenceEntry(workspace, refresh)

        stack(
            self,
            row(
                heading("Consensus"),
                button("Refresh", refresh, tip="Take in colleagues' new readings."),
            ),
            self._tally,
            row(self.which, self.rule),
            self._widening,
            self.table,
            self._empty,
            self._start,
            Fold("Outside reference", self.reference),
        )

    def present(self, cases: Cases) -> None:
        self._cases = cases
        self._tally.setText(tally(cases))
        self.rule.setCurrentText(RULES[cases.study.protocol.consensus])
        self.rule.setVisible(self._study.kind.has_outlines)
        self.relist()

    def forget(self) -> None:
        self._tasks.cancel("queue")
        self._cases, self.listed = None, []
        self.table.hide()
        self._start.hide()

    def relist(self) -> None:
        if not (cases := self._cases):
            return
        which, below = (
            self.which.currentText(),
            self.dice.value() * self._differing.isChecked(),
        )
        self._widening.setVisible(which == WAITING and self._study.kind.has_outlines)

        def find(_: object) -> list[tuple[Case, str]]:
            if which == WAITING:
                return [
                    (dispute.case, dispute.reason)
                    for dispute in queue(cases.all, below)
                ]
            return [
                (case, standing(case))
                for case in cases.all
                if case.decision or which == ALL
            ]

        def fill(found: list[tuple[Case, str]]) -> None:
            self.listed = [case for case, _ in found]
            self.table.fill(
                ["Photo", "Standing"], [[case.photo.name, why] for case, why in found]
            )
            self._start.setVisible(bool(found) and which == WAITING)
            tell(self._empty, "" if found else "No photo is in this list.")

        self._tasks.run(find, fill, key="queue")

    def _change_rule(self, place: int) -> None:
        def answered(_: bool) -> None:
            self.rule.setCurrentText(RULES[self._study.protocol.consensus])
            self._refresh()

        self._workspace.change_protocol({"consensus": list(RULES)[place]}, answered)

"""The list of photos for the panel, and the rule that makes the consensus."""

from collections.abc import Callable

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QWidget

from napari_dental.agreement.cases import Case, Cases
from napari_dental.agreement.panel import queue, standing
from napari_dental.progress import Progress
from napari_dental.report.glossary import explain_statistics
from napari_dental.widgets.agreement.reference_entry import ReferenceEntry
from napari_dental.widgets.agreement.standing_words import (
    plain_standing,
    summarise_standings,
)
from napari_dental.widgets.common.controls import (
    CollapsibleSection,
    button,
    heading,
    row,
    set_text_or_hide,
    stack,
    text_label,
)
from napari_dental.widgets.common.table_view import TableView
from napari_dental.widgets.common.tooltips import as_tooltip, statistics_tooltip
from napari_dental.widgets.common.workspace import Workspace

# The lists that can be shown.
WAITING = "Waiting for the panel"
DECIDED = "Decided"
ALL = "All photos"

RULES = {"majority": "Outline by majority", "staple": "Outline by STAPLE"}
RULES_EXPLAINED = (
    "How the examiners' outlines are combined into one.\n\n"
    "Majority: the area that most of them marked.\n\n"
) + explain_statistics("STAPLE")

Listing = list[tuple[Case, str]]
"""Cases, each with where it stands."""


class QueueList(QWidget):
    """Lists the photos, and calls `start_meeting` with the row to begin at."""

    settled = Signal(bool)
    """Whether there are readings and no photo waits for the panel, once known."""

    def __init__(
        self,
        workspace: Workspace,
        start_meeting: Callable[[int], None],
        refresh: Callable[[], None],
    ) -> None:
        super().__init__()
        self._workspace = workspace
        self._study = workspace.study
        self._tasks = workspace.tasks
        self._refresh = refresh
        self._cases: Cases | None = None
        self.listed: list[Case] = []
        """The photos in the list, in its order."""

        self._summary = text_label()
        self.rule = QComboBox()
        self.rule.addItems(RULES.values())
        self.rule.setToolTip(as_tooltip(RULES_EXPLAINED))
        self.rule.activated.connect(self._change_rule)
        self.which = QComboBox()
        self.which.addItems([WAITING, DECIDED, ALL])
        self.which.activated.connect(lambda: self._update_list())

        self._include_low_dice = QCheckBox(
            "Also outlines whose overlap (Dice) is below"
        )
        self._include_low_dice.setToolTip(statistics_tooltip("Dice"))
        self._include_low_dice.toggled.connect(lambda: self._update_list())
        self.dice = QDoubleSpinBox(minimum=0.05, maximum=1, singleStep=0.05, value=0.6)
        self.dice.valueChanged.connect(lambda: self._update_list())
        self._dice_row = row(self._include_low_dice, self.dice)

        self.table = TableView(most_rows=9)
        self.table.setToolTip("Click a photo to start the panel meeting there.")
        self.table.cellClicked.connect(lambda index, _column: start_meeting(index))
        self._empty_message = text_label()
        self._start_button = button(
            "Start the panel meeting", lambda: start_meeting(0), primary=True
        )
        self.reference = ReferenceEntry(workspace, refresh)

        stack(
            self,
            heading("The panel settles what the examiners dispute"),
            self._summary,
            row(self.which, self.rule),
            self._dice_row,
            self.table,
            self._empty_message,
            self._start_button,
            CollapsibleSection("Outside reference, such as histology", self.reference),
        )

    def present(self, cases: Cases) -> None:
        self._cases = cases
        self._summary.setText(summarise_standings(cases))
        self._show_rule()
        self.rule.setVisible(self._study.kind.has_outlines)
        self._update_list()

    def forget(self) -> None:
        """Empty the list, so that no meeting can start on outdated cases."""
        self._tasks.cancel("queue")
        self._cases = None
        self.listed = []
        self.table.hide()
        self._start_button.hide()

    def _update_list(self) -> None:
        cases = self._cases
        if cases is None:
            return
        which = self.which.currentText()
        dice_below = self.dice.value() if self._include_low_dice.isChecked() else 0
        self._dice_row.setVisible(which == WAITING and self._study.kind.has_outlines)

        def list_cases(_: Progress) -> tuple[Listing, bool]:
            is_settled = bool(cases.examiners) and not queue(cases.all)
            return _list_cases(cases, which, dice_below), is_settled

        def fill(found: tuple[Listing, bool]) -> None:
            listing, is_settled = found
            self.settled.emit(is_settled)
            self.listed = [case for case, _ in listing]
            rows = [[case.photo.name, plain_standing(words)] for case, words in listing]
            self.table.fill(["Photo", "Where it stands"], rows)
            self._start_button.setVisible(bool(listing) and which == WAITING)
            set_text_or_hide(
                self._empty_message, "" if listing else "No photo is in this list."
            )

        self._tasks.run(list_cases, fill, key="queue")

    def _show_rule(self) -> None:
        self.rule.setCurrentText(RULES[self._study.protocol.consensus])

    def _change_rule(self, index: int) -> None:
        def answered(_is_changed: bool) -> None:
            self._show_rule()
            self._refresh()

        method = list(RULES)[index]
        self._workspace.change_protocol({"consensus": method}, answered)


def _list_cases(cases: Cases, which: str, dice_below: float) -> Listing:
    if which == WAITING:
        return [(queued.case, queued.reason) for queued in queue(cases.all, dice_below)]
    if which == DECIDED:
        return [(case, standing(case)) for case in cases.all if case.decision]
    return [(case, standing(case)) for case in cases.all]

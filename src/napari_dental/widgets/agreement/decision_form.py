"""The panel's sitting on one photo: what each examiner said, and the decision."""

from collections.abc import Callable, Iterator
from functools import partial

from qtpy.QtCore import Qt
from qtpy.QtGui import QColor
from qtpy.QtWidgets import (
    QButtonGroup,
    QComboBox,
    QLabel,
    QLineEdit,
    QPushButton,
    QWidget,
)

from napari_dental.agreement.cases import Case
from napari_dental.agreement.panel import computed, decide, regraded, standing, withdraw
from napari_dental.core.marking import Marking
from napari_dental.core.wording import listing
from napari_dental.study.decisions import PanelAction, describe_doubt
from napari_dental.widgets.agreement.reading_views import TOGETHER, VIEWS, ReadingViews
from napari_dental.widgets.common.controls import (
    PRESSED,
    button,
    column,
    heading,
    row,
    stack,
    swatches,
    tell,
    text,
)
from napari_dental.widgets.common.drawing.editor import OutlineEditor
from napari_dental.widgets.common.table_view import TableView
from napari_dental.widgets.common.workspace import Workspace

COMPUTED = "The computed outline"
IN_FORCE = "The decision in force"


class DecisionForm(QWidget):
    """Calls `recorded` once the minutes have changed, with whether that settled the photo."""

    def __init__(self, workspace: Workspace, recorded: Callable[[bool], None]) -> None:
        super().__init__()
        self._study, self._tasks, self._canvas = (
            workspace.study,
            workspace.tasks,
            workspace.canvas,
        )
        self._recorded, self.views = recorded, ReadingViews(workspace)
        self._lookers = workspace.lookers
        self._attending: tuple[str, ...] = ()
        self._case: Case | None = None
        self._before_editing = Marking()
        self._title, self._minutes, self._legend = (
            heading(),
            text(),
            QLabel(wordWrap=True),
        )
        self._view = QButtonGroup(self)
        for name in VIEWS:
            self._view.addButton(QPushButton(name, self, checkable=True))
        self._view.buttons()[0].setChecked(True)
        self._view.buttonClicked.connect(lambda: self._draw())
        self._views = row(*self._view.buttons())
        self._views.setStyleSheet(PRESSED)
        self.readings = TableView(most_rows=6)
        self.readings.cellClicked.connect(lambda place, _: self._choose(place + 1))

        self.source, self.grade = (
            QComboBox(),
            QComboBox(placeholderText="Choose the grade"),
        )
        self.source.activated.connect(self._choose)
        for grade in self._study.scale.grades:
            self.grade.addItem(f"{grade.name}: {grade.description}")
        for choice in (self.source, self.grade):
            choice.setMinimumWidth(100)  # their longest entries must not widen the dock
        self._choices = column(self.source, self.grade)
        self.editor = OutlineEditor(workspace)
        self.editor.hide()
        self._edit = button("Edit the outline", self._toggle_editor)
        self.who = QLineEdit(placeholderText="Who is deciding")
        self.why = QLineEdit(placeholderText="Why")
        self._actions = row(
            self._edit, button("Record the decision", self._decide, primary=True)
        )
        self._withdraw = button("Withdraw the decision", self._take_back)

        stack(
            self,
            *(self._title, self._views, self._legend, self.readings, self._minutes),
            *(
                heading("The panel's decision"),
                self._choices,
                self.editor,
                row(self.who, self.why),
            ),
            self._actions,
            self._withdraw,
        )
        for for_caries in (self._views, self.source, self._edit):
            for_caries.setVisible(self._study.kind.has_outlines)

    def open(self, case: Case) -> None:
        self._case, names = case, self._study.scale.names
        if self._attending != self._lookers.names:
            self._attending = self._lookers.names
            self.who.setText(listing(self._attending, most=len(self._attending)))
        self._title.setText(f"{case.photo.name}: {standing(case)}")
        self.readings.fill(
            ["Examiner", "Grade", "Note"],
            [
                [
                    who,
                    names[r.grade or 0],
                    f"{r.gum_display} {r.note}".strip() + " (not blind)" * bool(r.saw),
                ]
                for who, r in case.readings.items()
            ],
        )
        for place, who in enumerate(case.readings):
            self.readings.item(place, 0).setData(
                Qt.ItemDataRole.DecorationRole, QColor(self.views.colour(who))
            )
        self.readings.resizeColumnToContents(0)
        tell(self._minutes, " ".join(self._history(case)))
        self.source.clear()
        self.source.addItems([COMPUTED, *(f"{who}'s reading" for who in case.readings)])
        if case.decision:
            self.source.addItem(IN_FORCE)
        self._choose(self.source.count() - 1 if case.decision else 0)
        self.why.clear()
        self._withdraw.setVisible(bool(case.decision))
        self._set_editing(False)
        self._actions.setEnabled(
            False
        )  # until the canvas shows this photo, and not the last
        self._draw()

    def leave(self) -> bool:
        """False while an edited outline has been neither recorded nor discarded."""
        if not self.editor.isHidden():
            self.editor.finish()  # a half-drawn polygon is an edit too
        if not self.editor.isHidden() and self.editor.marking() != self._before_editing:
            self._tasks.complain(
                "The outline was edited: record the decision, or discard the edit."
            )
            return False
        self._set_editing(False)
        self.views.gather()
        return True

    def _history(self, case: Case) -> list[str]:
        def signed(minute: PanelAction) -> str:
            return f"by {minute.who} on {minute.when.astimezone():%d %b %Y, %H:%M}: {minute.why.rstrip('.')}."

        said = []
        if case.doubt:
            said.append(describe_doubt(case.doubt, case.photo.name))
        elif case.ruling:
            decided = case.ruling.marking
            act = (
                f"Graded {self._study.scale.names[decided.grade or 0]}"
                if decided
                else "Withdrawn"
            )
            said.append(f"{act} {signed(case.ruling)}")
        if case.changed:
            said.append(
                f"Since then, the reading by {listing(case.changed)} has changed."
            )
        return [*said, f"Referred {signed(case.referral)}"] if case.referral else said

    def _draw(self) -> None:
        def explain(legend: list[tuple[str, str]]) -> None:
            tell(self._legend, swatches(legend))
            self._actions.setEnabled(True)

        if self._case:
            self.views.show(self._case, self._view.checkedButton().text(), explain)

    def _offers(self) -> list[Marking]:
        """What the choices of outline after the first stand for."""
        assert self._case
        decided = self._case.decision and self._case.decision.marking
        return [*self._case.readings.values(), *([decided] if decided else [])]

    def _choose(self, place: int) -> None:
        assert self._case
        self.source.setCurrentIndex(place)
        grade = self._offers()[place - 1].grade if place else self._case.consensus.grade
        if not place and grade and self._study.scale != self._study.scale.merged:
            grade = None  # the consensus is a merged class, from which no code may be made up
        self.grade.setCurrentIndex(-1 if grade is None else grade)

    def _chosen(self, grade: int) -> Marking:
        assert self._case
        place = self.source.currentIndex()
        return (
            regraded(self._offers()[place - 1], grade)
            if place
            else computed(self._case, self._study, grade)
        )

    def _toggle_editor(self) -> None:
        assert self._case
        if not self.editor.isHidden():
            self._set_editing(False)
            self._draw()
        elif (grade := self.grade.currentIndex()) < 0:
            self._tasks.complain(
                "Choose the grade first, which the outline will then have."
            )
        else:
            self._view.buttons()[0].setChecked(True)
            self.views.show(
                self._case, TOGETHER, lambda _: self._start_editing(self._chosen(grade))
            )

    def _start_editing(self, marking: Marking) -> Iterator[None]:
        assert self._case
        self._tasks.say("")
        yield
        self._canvas.remove("decision", "consensus", "computed outline")
        yield
        self._set_editing(True)
        self.editor.load(
            marking.with_changes(tooth=marking.tooth or self._case.tooth),
            self._case.photo.shape,
        )
        self._before_editing = self.editor.marking()
        self.editor.choose_grade(marking.grade or 1)

    def _set_editing(self, editing: bool) -> None:
        self.editor.setVisible(editing)
        self._edit.setText("Discard the edit" if editing else "Edit the outline")
        self._choices.setVisible(not editing)
        self._views.setVisible(not editing and self._study.kind.has_outlines)
        self.readings.blockSignals(
            editing
        )  # a click on a reading would otherwise choose it
        self._legend.setVisible(not editing and bool(self._legend.text()))

    def _decide(self) -> None:
        assert self._case
        grade, basis = (
            self.grade.currentIndex(),
            self.source.currentText() * self._study.kind.has_outlines,
        )
        if not self.editor.isHidden():
            self.editor.finish()
            marking, basis = self.editor.marking(), f"{basis}, edited"
        else:
            marking = self._chosen(grade) if grade >= 0 else Marking()
        why = (
            ". ".join(filter(None, [basis, self.why.text().strip()]))
            or "No reason given"
        )
        write = partial(decide, self._study, self._case, marking, self.who.text(), why)
        self._record(partial(write, clicked_outline=self._is_clicked()), settles=True)

    def _is_clicked(self) -> bool:
        """Whether the panel made the outline with click to outline, now or before."""
        assert self._case
        if not self.editor.isHidden() and self.editor.used_clicks:
            return True
        decision = self._case.decision
        keeps_decision = self.source.currentText() == IN_FORCE
        return bool(decision and keeps_decision and decision.clicked_outline)

    def _take_back(self) -> None:
        assert self._case
        why = self.why.text().strip() or "No reason given"
        self._record(
            partial(withdraw, self._study, self._case.photo.id, self.who.text(), why),
            settles=False,
        )

    def _record(self, write: Callable[[], None], *, settles: bool) -> None:
        def done(_: None) -> None:
            self._tasks.say("")
            self._set_editing(False)
            self._recorded(settles)

        if not self._tasks.busy:  # a double click must not decide the next photo too
            self._tasks.run(lambda _: write(), done)

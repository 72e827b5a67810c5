"""The panel meeting's form for one photo: each examiner's reading, and the decision."""

from collections.abc import Callable, Iterator
from functools import partial

from qtpy.QtCore import Qt, QTimer
from qtpy.QtWidgets import (
    QButtonGroup,
    QLabel,
    QLineEdit,
    QPushButton,
    QWidget,
)

from napari_dental.agreement.cases import Case
from napari_dental.agreement.decision_history import describe_history
from napari_dental.agreement.panel import (
    checked_name,
    computed_marking,
    decide,
    regraded,
    withdraw,
)
from napari_dental.agreement.standings import plain_standing
from napari_dental.core.marking import Marking
from napari_dental.core.wording import listing
from napari_dental.progress import Progress
from napari_dental.widgets.agreement.decision_banner import DecisionBanner
from napari_dental.widgets.agreement.edit_check import question_about_edit
from napari_dental.widgets.agreement.further_views import FurtherViews
from napari_dental.widgets.agreement.reading_views import (
    OUTLINES_LAYER,
    SHADED_LAYER,
    TOGETHER,
    VIEWS,
    Legend,
    ReadingViews,
)
from napari_dental.widgets.agreement.readings_table import ReadingsTable
from napari_dental.widgets.common.controls import (
    CHECKED_STYLE,
    button,
    column,
    confirm,
    drop_down,
    heading,
    row,
    set_text_or_hide,
    stack,
    text_label,
)
from napari_dental.widgets.common.drawing.editor import OutlineEditor
from napari_dental.widgets.common.drawing.editor_keys import editor_keys
from napari_dental.widgets.common.key_sheet import key_sheet_button
from napari_dental.widgets.common.workspace import Workspace

# The sources of an outline, besides the examiners' readings.
COMPUTED = "The outlines combined"
IN_FORCE = "The decision in force"
GRADE_ALONE = "No outline, the grade alone"

EDIT_CHECK = "check of the edit"  # the key of that background task
NO_REASON = "No reason given"
NOTHING_CHOSEN = -1  # Qt's index for it
PAINT_DELAY = 200  # milliseconds
LABEL_WIDTH = 84  # pixels


class DecisionForm(QWidget):
    """Shows a photo's readings, and records or withdraws the panel's decision.

    Afterwards it calls `on_recorded`, with whether the photo was settled.
    """

    def __init__(
        self, workspace: Workspace, on_recorded: Callable[[bool], None]
    ) -> None:
        super().__init__()
        self._study = workspace.study
        self._tasks = workspace.tasks
        self._canvas = workspace.canvas
        self._lookers = workspace.people_looking
        self._on_recorded = on_recorded
        self._open_case: Case | None = None
        self._attending: tuple[str, ...] = ()
        self._before_editing = Marking()
        self.views = ReadingViews(workspace)
        self.views.reading_clicked.connect(self._choose_reading)

        self._further_views = FurtherViews(workspace, self._change_view)

        readings = self._build_readings()
        decision = self._build_decision(workspace)
        stack(self, *readings, *decision)
        self._edit_button.setVisible(self._study.scale.has_outlines)

    def open(self, case: Case) -> None:
        """Show a photo, starting from its decision if it has one."""
        self._open_case = case
        # Only when the people change, so that what was typed for them stays.
        if self._attending != self._lookers.names:
            self._attending = self._lookers.names
            self.who.setText(listing(self._attending, most=len(self._attending)))
        self._title.setText(f"{case.photo.name}: {plain_standing(case)}")
        self.readings.present(case, self.views.colour)
        self.banner.show_decision(case)
        set_text_or_hide(self._history, describe_history(case, self._study.scale))
        self._list_sources()
        self.why.clear()
        self._withdraw_button.setVisible(case.decision is not None)
        self._set_editing(False)
        # Until the canvas shows this photo, and not the last.
        self._action_row.setEnabled(False)
        self._further_views.setEnabled(False)
        self._further_views.offer(case.photo)
        self._show_on_canvas()

    def leave(self) -> bool:
        """False while an edited outline has been neither recorded nor discarded."""
        if self._is_editing:
            self.editor.finish()  # a half-drawn polygon is an edit too
            if self.editor.marking() != self._before_editing:
                self._tasks.show_error(
                    "The outline was edited: record the decision, or discard the edit."
                )
                return False
        self._set_editing(False)
        return True

    @property
    def _case(self) -> Case:
        assert self._open_case, "the form is hidden until a case is opened"
        return self._open_case

    @property
    def _has_outlines(self) -> bool:
        """Whether the open photo has an outline, or must be given one."""
        if self._open_case is None:
            return False
        if self._study.scale.outlines == "required":
            return True
        markings = [*self._case.readings.values(), self._case.decided_marking]
        return any(
            marking.tooth or (marking.lesions and marking.grade)
            for marking in filter(None, markings)
        )

    @property
    def _is_editing(self) -> bool:
        return not self.editor.isHidden()

    def _build_readings(self) -> list[QWidget]:
        """The upper half of the form, from the top down."""
        self._title = heading()
        self._history = text_label()
        self._legend = QLabel(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        # Its line is kept while it is empty, or the table would move under the mouse.
        self._legend.setMinimumHeight(self._legend.fontMetrics().lineSpacing() + 2)

        self._view_buttons = {
            view: QPushButton(view, self, checkable=True, toolTip=tip)
            for view, tip in VIEWS.items()
        }
        self._view_buttons[TOGETHER].setChecked(True)
        self._view_group = QButtonGroup(self)
        for view_button in self._view_buttons.values():
            self._view_group.addButton(view_button)
        self._view_group.buttonClicked.connect(lambda: self._change_view())
        self._view_row = row(*self._view_buttons.values())
        self._view_row.setStyleSheet(CHECKED_STYLE)

        self.readings = ReadingsTable(self._study.scale)
        self.readings.cellClicked.connect(
            lambda table_row, _column: self._choose_reading(table_row)
        )
        return [
            self._title,
            self._view_row,
            self._further_views,
            self._legend,
            self.readings,
            self._history,
        ]

    def _build_decision(self, workspace: Workspace) -> list[QWidget]:
        """The lower half of the form, from the top down."""
        self.banner = DecisionBanner(self._study.scale)
        self.source = drop_down()
        self.source.setToolTip("Whose outline the decision takes. You can edit it.")
        self.source.activated.connect(self._choose_source)
        self.grade = drop_down()
        self.grade.setPlaceholderText("Choose the grade")
        for grade in self._study.scale.grades:
            self.grade.addItem(f"{grade.name}: {grade.description}")
        self.source.activated.connect(self._show_chosen_grade)
        self.grade.activated.connect(self._show_chosen_grade)
        self._source_row = _labelled("Outline", self.source)
        self._choices = column(self.grade, self._source_row)

        self.editor = OutlineEditor(workspace, also_hidden=[OUTLINES_LAYER])
        self.editor.hide()
        # Not at each move of the brush: finding the worst grade reads every pixel.
        self._after_paint_timer = QTimer(self, singleShot=True, interval=PAINT_DELAY)
        self._after_paint_timer.timeout.connect(self._show_painted_grade)
        self.editor.changed.connect(self._after_paint_timer.start)
        self.who = QLineEdit(placeholderText="The names of the panel")
        self.why = QLineEdit(placeholderText="Optional")

        self._edit_button = button("Edit the outline", self._toggle_editor)
        self._keys_button = key_sheet_button(self, partial(editor_keys, self._study))
        self._keys_button.hide()
        record_button = button(
            "Record the decision",
            self._decide,
            primary=True,
            tip="Save it and go on. The examiners' own readings stay as they are.",
        )
        self._action_row = row(self._keys_button, self._edit_button, record_button)
        self._withdraw_button = button(
            "Withdraw the decision",
            self._withdraw,
            tip="The photo goes back to what the examiners' readings give.",
        )
        return [
            heading("The panel's decision"),
            self.banner,
            self._choices,
            self.editor,
            _labelled("Decided by", self.who),
            _labelled("Reason", self.why),
            self._action_row,
            self._withdraw_button,
        ]

    def _show_chosen_grade(self) -> None:
        if self.grade.currentIndex() == NOTHING_CHOSEN:
            self.banner.show_decision(self._case)
        else:
            self.banner.show_unrecorded(self.grade.currentIndex())

    def _show_painted_grade(self) -> None:
        if self._is_editing:
            self.banner.show_unrecorded(self.editor.worst_grade)

    def _sources(self) -> dict[str, Marking | None]:
        """What the panel may start from, by its words in the list.

        The computed outline has no marking until a grade is chosen for it.
        """
        sources: dict[str, Marking | None] = {COMPUTED: None}
        for examiner, reading in self._case.readings.items():
            sources[f"{examiner}'s reading"] = reading
        if self._case.decided_marking:
            sources[IN_FORCE] = self._case.decided_marking
        if self._study.scale.outlines == "optional":
            sources[GRADE_ALONE] = Marking()
        return sources

    def _list_sources(self) -> None:
        self.source.clear()
        self.source.addItems(list(self._sources()))
        first_choice = IN_FORCE if self._case.decision else COMPUTED
        self._choose_source(self.source.findText(first_choice))

    def _show_on_canvas(self) -> None:
        view = self._view_group.checkedButton().text()
        self.views.show(self._case, view, self._show_legend)

    def _change_view(self) -> None:
        view = self._view_group.checkedButton().text()
        self.views.change_view(self._case, view, self._show_legend)

    def _show_legend(self, legend: Legend) -> None:
        self._legend.setText(legend)
        self._action_row.setEnabled(True)
        self._further_views.setEnabled(True)
        self._further_views.offer(self._case.photo)

    def _choose_reading(self, position: int) -> None:
        # The readings follow the computed outline in the list of sources.
        self._choose_source(position + 1)
        self._show_chosen_grade()

    def _choose_source(self, index: int) -> None:
        """Select a source, and with it its grade, or else the one that was voted."""
        self.source.setCurrentIndex(index)
        marking = self._sources()[self.source.currentText()]
        grade = marking.grade if marking else None
        if grade is None and self._case.voted_grade:
            grade = self._case.voted_grade.grade
        self.grade.setCurrentIndex(NOTHING_CHOSEN if grade is None else grade)

    def _chosen_marking(self) -> Marking:
        """The chosen source's outlines with the chosen grade; empty without a grade."""
        grade = self.grade.currentIndex()
        if grade == NOTHING_CHOSEN:
            return Marking()
        if not self._has_outlines:
            return Marking(grade=grade)
        marking = self._sources()[self.source.currentText()]
        if marking:
            return regraded(marking, grade)
        return computed_marking(self._case, self._study, grade)

    def _toggle_editor(self) -> None:
        if self._is_editing:
            self._set_editing(False)
            self._show_chosen_grade()
            self._show_on_canvas()
        elif self.grade.currentIndex() == NOTHING_CHOSEN:
            self._tasks.show_error(
                "Choose the grade first, which the outline will then have."
            )
        else:
            marking = self._chosen_marking()
            self._view_buttons[TOGETHER].setChecked(True)
            self.views.change_view(
                self._case, TOGETHER, lambda _legend: self._start_editing(marking)
            )

    def _start_editing(self, marking: Marking) -> Iterator[None]:
        """It yields so that the window can answer between napari's slow steps."""
        self._tasks.show_message("")
        yield
        self._canvas.remove(SHADED_LAYER)
        yield
        yield from self.editor.prepare_layer()
        self._set_editing(True)
        if marking.tooth is None:
            marking = marking.with_changes(tooth=self._case.tooth)
        self.editor.load(marking, self._case.photo.shape)
        self._before_editing = self.editor.marking()
        self._show_painted_grade()
        # The brush has no grade 0, so on a healthy tooth it takes the mildest grade.
        self.editor.choose_grade(marking.grade if marking.grade else 1)

    def _set_editing(self, editing: bool) -> None:
        self._tasks.cancel(EDIT_CHECK)  # a discarded edit must not be recorded
        self.editor.show_outlines()  # or the examiners' would stay hidden
        self.editor.setVisible(editing)
        self._keys_button.setVisible(editing)
        start_words = "Edit the outline" if self._has_outlines else "Draw an outline"
        self._edit_button.setText("Discard the edit" if editing else start_words)
        self._source_row.setVisible(self._has_outlines)
        self._choices.setVisible(not editing)
        self._further_views.setVisible(not editing)
        self._view_row.setVisible(not editing and self._has_outlines)
        # A click on a reading would otherwise choose it.
        self.readings.blockSignals(editing)
        self.views.set_faded(editing)
        self.readings.set_compact(editing)
        self._legend.setVisible(not editing and self._has_outlines)

    def _decide(self) -> None:
        if self._is_editing:
            self._decide_on_edit()
        else:
            self._record_decision(self._chosen_marking())

    def _decide_on_edit(self) -> None:
        """Record what is painted, after a question if it may hold a slip."""
        self.editor.finish()
        edited = self.editor.marking()
        who = self.who.text()
        find_question = partial(
            question_about_edit,
            self._study,
            self._case.photo,
            before=self._before_editing,
            edited=edited,
            chosen_grade=self.grade.currentIndex(),
        )

        def check(_: Progress) -> str | None:
            checked_name(who)  # first, or the question would have to be answered twice
            return find_question()

        def checked(question: str | None) -> None:
            if self.editor.marking() != edited:
                self._tasks.show_error("The outline has changed: record it again.")
            elif question is None or confirm(self, question, "Record it"):
                self._record_decision(edited)

        if not self._tasks.busy:
            self._tasks.run(check, checked, key=EDIT_CHECK)

    def _record_decision(self, marking: Marking) -> None:
        write = partial(
            decide,
            self._study,
            self._case,
            marking,
            who=self.who.text(),
            why=self._reason_for_decision(),
            clicked_outline=self._is_clicked(),
        )
        self._record(write, settles=True)

    def _reason_for_decision(self) -> str:
        """Where the outline came from, and then whatever the panel typed."""
        parts = []
        if self._is_editing:
            parts.append(f"{self.source.currentText()}, edited")
        elif self._has_outlines:
            parts.append(self.source.currentText())
        typed = self.why.text().strip()
        if typed:
            parts.append(typed)
        return ". ".join(parts) if parts else NO_REASON

    def _is_clicked(self) -> bool:
        """Whether the panel made the outline with click to outline, now or before."""
        if self._is_editing and self.editor.used_clicks:
            return True
        decision = self._case.decision
        if decision and self.source.currentText() == IN_FORCE:
            return decision.clicked_outline
        return False

    def _withdraw(self) -> None:
        typed = self.why.text().strip()
        write = partial(
            withdraw,
            self._study,
            self._case.photo.id,
            who=self.who.text(),
            why=typed if typed else NO_REASON,
        )
        self._record(write, settles=False)

    def _record(self, write: Callable[[], None], *, settles: bool) -> None:
        def written(_: None) -> None:
            self._tasks.show_message("")
            self._set_editing(False)
            self._on_recorded(settles)

        if not self._tasks.busy:  # a double click must not decide the next photo too
            self._tasks.run(lambda _progress: write(), written)


def _labelled(words: str, field: QWidget) -> QWidget:
    label = QLabel(words)
    label.setFixedWidth(LABEL_WIDTH)
    return row(label, field)

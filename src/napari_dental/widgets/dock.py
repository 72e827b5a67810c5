"""The dock: a button and a page for each step of a study."""

import pkgutil
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from napari import Viewer
from qtpy.QtCore import QEvent, QObject, QTimer
from qtpy.QtGui import QHideEvent, QShowEvent
from qtpy.QtWidgets import QApplication, QDockWidget, QMainWindow, QVBoxLayout, QWidget

from napari_dental.core.scale import Scale
from napari_dental.core.study_kind import CARIES, SMILE, StudyKind
from napari_dental.progress import Progress
from napari_dental.scales import built_in
from napari_dental.scales.scale_file import ScaleFile
from napari_dental.study import Study
from napari_dental.study.rules.protocol import SYNTHETIC_NOTICE
from napari_dental.widgets.common import private_napari
from napari_dental.widgets.common.canvas import Canvas
from napari_dental.widgets.common.controls import (
    SPACING,
    advice_label,
    button,
    column,
    literal_caption,
    quiet_label,
    scrolling,
    set_text_or_hide,
    soon,
)
from napari_dental.widgets.common.format_question import FormatQuestion
from napari_dental.widgets.common.garbage_freezer import GarbageFreezer
from napari_dental.widgets.common.look import style_sheet
from napari_dental.widgets.common.photo_layer import warm_up_layers
from napari_dental.widgets.common.signing import remembered_author
from napari_dental.widgets.common.step import Step
from napari_dental.widgets.common.tasks import Tasks
from napari_dental.widgets.common.workspace import Workspace
from napari_dental.widgets.napari_controls import NapariControlsSwitch
from napari_dental.widgets.start.recent_studies import remember_study
from napari_dental.widgets.start.step_tour import StepTour
from napari_dental.widgets.step_buttons import StepButtons
from napari_dental.widgets.step_guide import StepGuide
from napari_dental.widgets.steps import FIRST_STEP, StepEntry, steps_for
from napari_dental.widgets.study.chooser import StudyChooser
from napari_dental.widgets.wide_area import WideArea

LEAST_WIDTH = 430  # pixels
ADVICE_PADDING = 12  # pixels
MOST_LETTERS_OF_NAME = 32
MIRROR_CLASS_PATH = "napari_dental.widgets.mirror.window:MirrorWindow"


class Dock(QWidget):
    """The plugin's widget. It shows one step of one study at a time."""

    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__()
        self.tasks = Tasks()
        self.workspace: Workspace | None = None
        self.step: Step | None = None
        """The page in view."""
        self._kind = CARIES
        self._scale: Scale | None = None
        """The scale that the pages were made for."""
        self._step_name = FIRST_STEP.name
        self._pages: dict[str, Step] = {}
        FIRST_STEP.import_class()  # now, so that opening a study need not wait for it
        self._viewer = napari_viewer
        self._canvas = Canvas(napari_viewer, self.tasks.show_message)
        self._garbage_freezer: GarbageFreezer | None = None
        self._frame: QDockWidget | None = None
        """What napari has put the dock in."""
        self._name_in_napari = ""
        self._owns_window = False
        self._was_asked_to_close = False
        self._format_question = FormatQuestion(self)
        self._counted_beside_photo = False

        self.wide_area = WideArea(self._canvas.viewer, self._canvas, self)
        self.guide = StepGuide(self)
        self.chooser = StudyChooser(self.tasks, self.open)
        self._step_buttons = StepButtons()
        self._advice = advice_label()
        self._back_button = button("", self._back_to_overview)
        self._own_layers_button = button("", self._switch_to_or_from_own_layers)
        self._synthetic_notice = quiet_label()
        self._tour = StepTour()
        self._page_holder = column(self._tour)
        self._mirror_button = button(
            "Open the mirror",
            self._open_mirror,
            tip="Watch a camera or a video, and catch the fullest smile.",
        )
        self._napari_switch = NapariControlsSwitch(napari_viewer)
        self._apply_theme()
        self._lay_out()
        self._connect_parts()
        self._set_up_for(CARIES)
        self.wide_area.pages.add(self.chooser.form)
        self.chooser.show_start_page()
        self.wide_area.cover_layers(False)

    @property
    def is_busy(self) -> bool:
        """Whether something that the user has asked for is still under way."""
        return self.tasks.busy or self._canvas.is_removing_layers

    def take_over_window(self) -> None:
        """Show only what the steps need. The window must be our own."""
        self._owns_window = True
        self._napari_switch.take_over()
        private_napari.pin_dock(self.parent())

    def freeze_garbage(self) -> None:
        """Shorten napari's pauses. It affects the whole process, which must be ours."""
        self._garbage_freezer = GarbageFreezer(self._canvas, self.tasks)

    def open(self, study: Study) -> None:
        """Make `study` the dock's, unless the present one has unsaved work."""
        if not self._try_to_leave_step():
            return
        self._close_study()
        note_report = partial(self.guide.take_report, "Review", is_done=True)
        self.workspace = Workspace(
            self._viewer, study, self.tasks, self._canvas, self.go, note_report
        )
        study.history.author = remembered_author() or self.workspace.examiner
        below_notice = self.layout().indexOf(self._synthetic_notice) + 1
        self.layout().insertWidget(below_notice, self.workspace.people_looking)
        self.workspace.people_looking.left.connect(self._restart_step)
        self._scale = study.scale
        self._set_up_for(study.kind)
        self.guide.follow(study, list(self._step_entries))
        remember_study(study.folder)
        set_text_or_hide(
            self._synthetic_notice, SYNTHETIC_NOTICE if study.protocol.synthetic else ""
        )
        self._add_page(FIRST_STEP, self.workspace)
        self.go(FIRST_STEP.name)

    def go(self, name: str, then: Callable[[Any], object] = lambda step: None) -> None:
        """Show a step and pass it to `then`, unless there is unsaved work."""
        entry = self._step_entries[name]
        self.tasks.cancel("step")
        if self.workspace and name not in self._pages:
            self._add_page_and_go(entry, self.workspace, then)
        elif self.workspace and self._try_to_leave_step():
            self._show_step(entry)
            then(self.step)
        elif self.workspace is None:
            self.chooser.show_start_page()
        self._step_buttons.mark(self._step_name)

    def showEvent(self, event: QShowEvent) -> None:
        self.window().installEventFilter(self)
        self._leave_one_dock_in_view()
        if isinstance(self.parent(), QDockWidget) and self.parent() is not self._frame:
            self._frame = self.parent()
            self._frame.visibilityChanged.connect(self.wide_area.follow_dock)
            self._name_in_napari = self._frame.name
        self.wide_area.follow_dock(True)
        if isinstance(self.window(), QMainWindow):
            self._canvas.attach(private_napari.opengl_widget(self.window()))
            self.wide_area.attach(self.window().centralWidget())

    def hideEvent(self, event: QHideEvent) -> None:
        # Later, because a dock is also hidden for a moment when it is moved.
        soon(self, self._give_napari_back)

    def changeEvent(self, event: QEvent) -> None:
        """napari takes a closed dock away unasked. With unsaved work, it returns."""
        if event.type() != QEvent.Type.ParentChange or self.parent() is not None:
            return
        if self._try_to_leave_step():
            self._shut_down()
            self._format_question.stop()
            self.wide_area.detach()
            self._canvas.blank()
            self._canvas.clear()
        else:
            # The lambda keeps the dock alive until then.
            QTimer.singleShot(0, lambda: self._return_to_window())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Keep the window open for as long as a step has unsaved work."""
        has_gone = event.type() == QEvent.Type.Hide and not event.spontaneous()
        if has_gone and self._was_asked_to_close:
            # Not sooner: the user can still cancel in napari's own question.
            self._format_question.stop()
        if event.type() != QEvent.Type.Close or watched is not self.window():
            return False
        if not self._try_to_leave_step():
            event.ignore()
            return True
        self._was_asked_to_close = True
        self._shut_down()
        if self._owns_window and not self._canvas.shows_other_layers:
            # All is saved, but napari would warn of any layer that is left.
            self._canvas.blank()
            self._canvas.clear()
        return False

    def _lay_out(self) -> None:
        self._page_holder.layout().addStretch(1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 4, 6, 4)
        layout.setSpacing(SPACING)
        layout.addWidget(self._step_buttons)
        for sometimes_shown in (
            self._advice,
            self._back_button,
            self._own_layers_button,
            self._synthetic_notice,
        ):
            layout.addWidget(sometimes_shown)
            sometimes_shown.hide()
        layout.addWidget(scrolling(self._page_holder))
        layout.addWidget(self.tasks)
        layout.addWidget(self._mirror_button)
        layout.addWidget(self.chooser)
        layout.addWidget(self._napari_switch)
        self.setMinimumWidth(LEAST_WIDTH)

    def _connect_parts(self) -> None:
        self._step_buttons.chosen.connect(self.go)
        self.chooser.page_wanted.connect(self._show_chooser_page)
        self.chooser.to_crop.connect(self._go_to_crop)
        self.wide_area.changed.connect(self._show_what_applies)
        self.wide_area.changed.connect(self._count_work_after_photos)
        self.guide.changed.connect(self._show_advice)
        self.tasks.progressed.connect(self.wide_area.show_progress)
        self.tasks.idle.connect(self._follow_scale)
        self.tasks.idle.connect(self._count_work_again)
        self._canvas.viewer.events.theme.connect(self._apply_theme)

    def _apply_theme(self) -> None:
        sheet = style_sheet(self._canvas.viewer.theme)
        self.setStyleSheet(sheet)
        self.wide_area.setStyleSheet(sheet)

    def _set_up_for(self, kind: StudyKind) -> None:
        self._kind = kind
        self._step_entries = steps_for(kind)
        entries = self._step_entries.values()
        has_no_study = self.workspace is None
        self._step_buttons.offer(entries, only_first_enabled=has_no_study)
        self._tour.describe(entries)
        frame = self.parent()
        if self.workspace and isinstance(frame, QDockWidget):
            name = self.workspace.study.folder.name
            if len(name) > MOST_LETTERS_OF_NAME:
                name = f"{name[:MOST_LETTERS_OF_NAME]}…"
            private_napari.set_dock_title(frame, f"{kind.title}: {name}")

    def _close_study(self) -> None:
        self.tasks.stop()
        if self.workspace is None:
            return
        for page in self._pages.values():
            self.wide_area.pages.discard(page.wide)
            page.hide()
            soon(page, page.deleteLater)  # not in the frame that shows the next study
        if self._garbage_freezer:
            self._garbage_freezer.unfreeze_when_quiet()
        self._pages = {}
        self.step = None
        self._step_name = FIRST_STEP.name
        self.workspace.people_looking.hide()
        self.workspace.people_looking.deleteLater()

    def _try_to_leave_step(self) -> bool:
        """Let the present step save its work. False if it could not, and must stay."""
        return self.step is None or self.step.leave()

    def _add_page_and_go(
        self, entry: StepEntry, workspace: Workspace, then: Callable[[Any], object]
    ) -> None:
        def import_step(_: Progress) -> None:
            if entry.warms_up_layers:
                warm_up_layers()
            entry.import_class()

        def add_and_go(_: None) -> Iterator[None]:
            self._add_page(entry, workspace)
            yield
            self.go(entry.name, then)

        self.tasks.run(import_step, add_and_go, key="step")

    def _show_step(self, entry: StepEntry) -> None:
        if self.step:
            self.step.hide()
            self.step.forget()
        self.tasks.cancel("photo")
        self.tasks.show_message("")
        self._canvas.blank()
        self._step_name = entry.name
        self.step = self._pages[entry.name]
        self.step.show()
        self.wide_area.present(self.step.wide)
        self.step.enter()
        self._show_advice()
        if not self.tasks.busy:  # otherwise it waits for the step's own work
            self._count_work_again()

    def _add_page(self, entry: StepEntry, workspace: Workspace) -> None:
        page = entry.import_class()(workspace)
        page.hide()
        page.done_reported.connect(partial(self.guide.take_report, entry.name))
        page.rearranged.connect(self._show_what_applies)
        page.wide.notice.say_unless_said(entry.name, entry.purpose)
        self._pages[entry.name] = page
        self._page_holder.layout().insertWidget(0, page)

    def _show_chooser_page(self, page: QWidget) -> None:
        if self.step:
            self.step.back_to_overview()
            self.tasks.show_message("")
        self.wide_area.present(page)

    def _show_what_applies(self) -> None:
        """Show those of the dock's own buttons and lines that are of use just now."""
        shows_photo = self._canvas.shows_photo
        # Beside a new study's form, the open study's buttons would seem to be its own.
        is_choosing = self._is_choosing_a_study()
        self._tour.setVisible(is_choosing)
        if self.step:
            self.step.setVisible(not is_choosing)
        back_label = self._back_label()
        self._back_button.setText(literal_caption(f"← {back_label}"))
        self._back_button.setVisible(bool(back_label))
        awaits_photo = self.step is not None and self.step.awaits_photo
        self._advice.setVisible(not (is_choosing or shows_photo or awaits_photo))

        covers_canvas = not self.wide_area.isHidden()
        self._own_layers_button.setText(
            "Show my own layers" if covers_canvas else "Show this step's page"
        )
        has_own_layers = self._canvas.shows_other_layers
        self._own_layers_button.setVisible(has_own_layers and not shows_photo)

        page = self.wide_area.pages.in_view
        shows_start_page = covers_canvas and page is self.chooser.start_page
        is_first_step = self._step_name == FIRST_STEP.name
        self.chooser.setVisible(is_first_step and not shows_start_page)
        self._mirror_button.setVisible(self._kind is SMILE and not shows_photo)

    def _is_choosing_a_study(self) -> bool:
        page = self.wide_area.pages.in_view
        return self.step is None or page in (self.chooser.start_page, self.chooser.form)

    def _back_label(self) -> str:
        if self.step is None:
            return ""
        if self._is_choosing_a_study():
            return "Back to the open study"
        return self.step.back_label if self._canvas.shows_photo else ""

    def _show_advice(self) -> None:
        advice = self.guide.advice
        if advice:
            self._advice.setText(advice.sentence(self._step_name))
            self._step_buttons.show_advice(advice)
        else:
            self._advice.setText(self._step_entries[self._step_name].purpose)
        # New words must not move the controls below from under the mouse.
        two_lines = 2 * self._advice.fontMetrics().lineSpacing() + ADVICE_PADDING
        self._advice.setMinimumHeight(two_lines)
        self._show_what_applies()

    def _follow_scale(self) -> None:
        """Make the pages anew once the scale is mended, here or by a colleague."""
        if self.workspace is None or self.workspace.study.scale == self._scale:
            return
        if QApplication.activeModalWidget():  # it may belong to one of the pages
            return
        step_name = self._step_name
        self.open(self.workspace.study)
        if self._scale != self.workspace.study.scale:
            return  # the step has work that is not saved
        notice = "The scale has been changed; the history under 1 Study says how."
        self.go(
            step_name if step_name in self._step_entries else FIRST_STEP.name,
            lambda _: self.tasks.show_message(notice),
        )

    def _count_work_again(self) -> None:
        """Not after each saved reading, which would slow the examiner down."""
        shows_photo = self._canvas.shows_photo
        if not (shows_photo and self._counted_beside_photo):
            self.guide.refresh()
        self._counted_beside_photo = shows_photo

    def _count_work_after_photos(self) -> None:
        if self._counted_beside_photo and not self.tasks.busy:
            self._count_work_again()

    def _switch_to_or_from_own_layers(self) -> None:
        self.wide_area.cover_layers(self.wide_area.isHidden())

    def _back_to_overview(self) -> None:
        if self._is_choosing_a_study():
            self.go(self._step_name)
        elif self.step:
            self.step.back_to_overview()
        self.wide_area.refresh()

    def _restart_step(self) -> None:
        """Leave the step and enter it again, which takes its answers off the screen."""
        self.go(self._step_name)

    def _go_to_crop(self, *source: object) -> None:
        self.go("Crop", lambda crop_step: crop_step.look_at(*source))

    def _open_mirror(self) -> None:
        study = self.workspace.study if self.workspace else None
        self.tasks.run(
            lambda _: pkgutil.resolve_name(MIRROR_CLASS_PATH),  # a slow import
            lambda mirror_class: mirror_class(self, study).show(),
        )

    def _leave_one_dock_in_view(self) -> None:
        """Hide any other dock or, if that has unsaved work, this one.

        With two on one canvas, a key meant for one's photo could answer the other's.
        """
        for other in self.window().findChildren(Dock):
            if other is self or not other.isVisible():
                continue
            dock_to_hide = other if other._try_to_leave_step() else self
            QTimer.singleShot(0, dock_to_hide.parent().hide)
            dock_to_hide.go(FIRST_STEP.name)

    def _give_napari_back(self) -> None:
        """A dock that its user has hidden must not hold on to the canvas and keys."""
        frame = self.parent()
        if frame is not None and frame.isHidden() and self._canvas.shows_photo:
            self.go(FIRST_STEP.name)

    def _return_to_window(self) -> None:
        self._viewer.window.add_dock_widget(self, name=self._name_in_napari)

    def _shut_down(self) -> None:
        self.tasks.stop()
        self.guide.tasks.stop()
        self._canvas.remove_strays()
        if self._garbage_freezer:
            self._garbage_freezer.unfreeze()


class SmileDock(Dock):
    """The same dock, set out for smiles until a study is opened."""

    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__(napari_viewer)
        self._set_up_for(SMILE)
        self._show_what_applies()
        self.chooser.form.scale_choice.choose(ScaleFile(built_in("smile")))

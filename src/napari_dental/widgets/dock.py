"""The dock: a button and a page for each step of a study."""

import pkgutil
from collections.abc import Callable
from typing import Any

from napari import Viewer
from qtpy.QtCore import QEvent, QObject, QTimer
from qtpy.QtGui import QHideEvent, QShowEvent
from qtpy.QtWidgets import (
    QDockWidget,
    QFrame,
    QMainWindow,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from napari_dental.core.study_kind import CARIES, SMILE, StudyKind
from napari_dental.progress import Progress
from napari_dental.study import Study
from napari_dental.study.rules.protocol import SYNTHETIC_NOTICE
from napari_dental.widgets.common import private_napari
from napari_dental.widgets.common.canvas import Canvas
from napari_dental.widgets.common.controls import (
    SPACING,
    button,
    column,
    set_text_or_hide,
    text_label,
)
from napari_dental.widgets.common.garbage_freezer import GarbageFreezer
from napari_dental.widgets.common.photo_layer import warm_up_layers
from napari_dental.widgets.common.step import Step
from napari_dental.widgets.common.tasks import Tasks
from napari_dental.widgets.common.workspace import Workspace
from napari_dental.widgets.napari_controls import NapariControlsSwitch
from napari_dental.widgets.step_buttons import StepButtons
from napari_dental.widgets.steps import FIRST_STEP, StepEntry, steps_for
from napari_dental.widgets.study.chooser import SCALE_CHOICES, StudyChooser
from napari_dental.widgets.wide_area import WideArea

LEAST_WIDTH = 430  # pixels
MIRROR_CLASS_PATH = "napari_dental.widgets.mirror.window:MirrorWindow"


class Dock(QWidget):
    """The plugin's widget. It shows one step of one study at a time."""

    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__()
        self.tasks = Tasks()
        self.workspace: Workspace | None = None
        self.step: Step | None = None
        """The page in view."""
        self._step_name = FIRST_STEP.name
        self._pages: dict[str, Step] = {}
        self._step_classes = {FIRST_STEP: FIRST_STEP.import_class()}
        self._viewer = napari_viewer
        self._canvas = Canvas(napari_viewer, self.tasks.show_message)
        self._garbage_freezer: GarbageFreezer | None = None
        self._name_in_napari = ""

        self.wide_area = WideArea(self._canvas.viewer, self._canvas, self)
        self.wide_area.changed.connect(self._offer_way_back)
        self._back_button = button("", self._back_to_overview)
        self._back_button.hide()
        self._napari_switch = NapariControlsSwitch(napari_viewer)
        self._step_buttons = StepButtons()
        self._step_buttons.chosen.connect(self.go)
        self._mirror_button = button("Open the mirror", self._open_mirror)
        self._synthetic_notice = text_label(style="font-style: italic;")
        self._synthetic_notice.hide()
        self._chooser = StudyChooser(self.tasks, self.open)
        self._chooser.to_crop.connect(self._go_to_crop)
        self._page_holder = column(self._chooser)
        self._lay_out()
        self._set_up_for(CARIES)

    def take_over_window(self) -> None:
        """Show only what the steps need. The window must be our own."""
        self._napari_switch.take_over()

    def freeze_garbage(self) -> None:
        """Shorten napari's pauses. It affects the whole process, which must be ours."""
        self._garbage_freezer = GarbageFreezer(self._viewer)
        self.tasks.idle.connect(self._garbage_freezer.freeze_if_worthwhile)

    def open(self, study: Study) -> None:
        """Make `study` the dock's, unless the present one has unsaved work."""
        if not self._try_to_leave_step():
            return
        self._close_study()
        self.workspace = Workspace(
            self._viewer, study, self.tasks, self._canvas, self.go
        )
        below_notice = self.layout().indexOf(self._synthetic_notice) + 1
        self.layout().insertWidget(below_notice, self.workspace.people_looking)
        self.workspace.people_looking.left.connect(self._restart_step)
        self._set_up_for(study.kind)
        self._chooser.make_room_for(study)
        set_text_or_hide(
            self._synthetic_notice, SYNTHETIC_NOTICE if study.protocol.synthetic else ""
        )
        self.go(FIRST_STEP.name)

    def go(self, name: str, then: Callable[[Any], object] = lambda step: None) -> None:
        """Show a step and pass it to `then`, unless there is unsaved work."""
        entry = self._step_entries[name]
        self.tasks.cancel("step")
        if self.workspace and entry not in self._step_classes:
            self._import_and_go(entry, then)
        elif self.workspace and self._try_to_leave_step():
            self._show_step(entry, self.workspace)
            then(self.step)
        self._step_buttons.mark(self._step_name)

    def showEvent(self, event: QShowEvent) -> None:
        self.window().installEventFilter(self)
        self._leave_one_dock_in_view()
        if isinstance(self.window(), QMainWindow):
            self._canvas.attach(private_napari.opengl_widget(self.window()))
            self.wide_area.attach(self.window().centralWidget())
        if isinstance(self.parent(), QDockWidget):
            self._name_in_napari = self.parent().name

    def hideEvent(self, event: QHideEvent) -> None:
        # Later, because a dock is also hidden for a moment when it is moved.
        QTimer.singleShot(0, self._give_napari_back)

    def changeEvent(self, event: QEvent) -> None:
        """napari takes a closed dock away unasked. With unsaved work, it returns."""
        if event.type() != QEvent.Type.ParentChange or self.parent() is not None:
            return
        if self._try_to_leave_step():
            self._shut_down()
            self.wide_area.detach()
            self._canvas.blank()
            self._canvas.clear()
        else:
            # The lambda keeps the dock alive until then.
            QTimer.singleShot(0, lambda: self._return_to_window())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Keep the window open for as long as a step has unsaved work."""
        if event.type() != QEvent.Type.Close or watched is not self.window():
            return False
        if not self._try_to_leave_step():
            event.ignore()
            return True
        self._shut_down()
        return False

    def _lay_out(self) -> None:
        self._page_holder.layout().addStretch(1)
        scroller = QScrollArea(widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        scroller.setWidget(self._page_holder)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 4, 6, 4)
        layout.setSpacing(SPACING)
        layout.addWidget(self._step_buttons)
        layout.addWidget(self._mirror_button)
        layout.addWidget(self._synthetic_notice)
        layout.addWidget(self._back_button)
        layout.addWidget(scroller)
        layout.addWidget(self.tasks)
        layout.addWidget(self._napari_switch)
        self.setMinimumWidth(LEAST_WIDTH)

    def _set_up_for(self, kind: StudyKind) -> None:
        self._step_entries = steps_for(kind)
        has_no_study = self.workspace is None
        self._step_buttons.offer(self._step_entries, only_first_enabled=has_no_study)
        self._mirror_button.setVisible(kind is SMILE)
        frame = self.parent()
        if isinstance(frame, QDockWidget):
            private_napari.set_dock_title(frame, f"{kind.title} (napari-dental)")

    def _close_study(self) -> None:
        self.tasks.stop()
        if self.workspace is None:
            return
        for page in self._pages.values():
            self.wide_area.pages.discard(page.wide)
            page.setParent(None)
            page.deleteLater()
        if self._garbage_freezer:
            self._garbage_freezer.unfreeze()
        self._pages = {}
        self.step = None
        self._step_name = FIRST_STEP.name
        self.workspace.people_looking.hide()
        self.workspace.people_looking.deleteLater()

    def _try_to_leave_step(self) -> bool:
        """Let the present step save its work. False if it could not, and must stay."""
        return self.step is None or self.step.leave()

    def _import_and_go(self, entry: StepEntry, then: Callable[[Any], object]) -> None:
        def import_step(_: Progress) -> None:
            warm_up_layers()
            self._step_classes[entry] = entry.import_class()

        self.tasks.run(import_step, lambda _: self.go(entry.name, then), key="step")

    def _show_step(self, entry: StepEntry, workspace: Workspace) -> None:
        if self.step:
            self.step.hide()
            self.step.forget()
        self.tasks.cancel("photo")
        self.tasks.show_message("")
        self._canvas.blank()
        if entry.name not in self._pages:
            step_class = self._step_classes[entry]
            self._pages[entry.name] = step_class(workspace)
            self._page_holder.layout().insertWidget(0, self._pages[entry.name])
        self._chooser.setVisible(entry is FIRST_STEP)
        self._step_name = entry.name
        self.step = self._pages[entry.name]
        self.step.show()
        self.wide_area.pages.present(self.step.wide)
        self.step.enter()
        self.wide_area.refresh()

    def _offer_way_back(self) -> None:
        label = self.step.back_label if self.step else ""
        self._back_button.setText(f"← {label}")
        self._back_button.setVisible(bool(label) and self._canvas.shows_photo)

    def _back_to_overview(self) -> None:
        if self.step:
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
        if frame is None or not frame.isHidden():
            return
        self.wide_area.detach()
        if self._canvas.shows_photo:
            self.go(FIRST_STEP.name)

    def _return_to_window(self) -> None:
        self._viewer.window.add_dock_widget(self, name=self._name_in_napari)

    def _shut_down(self) -> None:
        self.tasks.stop()
        if self._garbage_freezer:
            self._garbage_freezer.unfreeze()


class SmileDock(Dock):
    """The same dock, set out for smiles until a study is opened."""

    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__(napari_viewer)
        self._set_up_for(SMILE)
        scale_names = list(SCALE_CHOICES.values())
        self._chooser.scale.setCurrentIndex(scale_names.index("smile"))

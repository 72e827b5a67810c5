"""The dock: a button and a page for each step of a study."""

from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any

from napari import Viewer
from qtpy.QtCore import QEvent, QObject, QTimer
from qtpy.QtGui import QHideEvent, QShowEvent
from qtpy.QtWidgets import (
    QButtonGroup,
    QDockWidget,
    QFrame,
    QLabel,
    QMainWindow,
    QOpenGLWidget,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from napari_dental.study import Study
from napari_dental.study.protocol import SYNTHETIC
from napari_dental.widgets.common.canvas import Canvas, warm_up
from napari_dental.widgets.common.controls import (
    PRESSED,
    button,
    column,
    row,
    tell,
    text,
)
from napari_dental.widgets.common.garbage_freezer import GarbageFreezer
from napari_dental.widgets.common.step import Step
from napari_dental.widgets.common.tasks import Tasks
from napari_dental.widgets.common.workspace import Workspace
from napari_dental.widgets.study import step as study_step
from napari_dental.widgets.study.chooser import SCALE_CHOICES, StudyChooser

# Each step's class is imported on first use, so that the dock opens at once.
CARIES_STEPS = {
    "Study": "study.step:StudyStep",
    "Annotate": "annotate.step:AnnotateStep",
    "Agreement": "agreement.step:AgreementStep",
    "Detect": "detect.step:DetectStep",
    "Train": "train.caries_step:CariesTrainStep",
    "Review": "review.step:ReviewStep",
}
SMILE_STEPS = {
    "Study": "study.step:StudyStep",
    "Crop": "crop.step:CropStep",
    "Label": "label.step:LabelStep",
    "Agreement": "agreement.step:AgreementStep",
    "Train": "train.smile_step:SmileTrainStep",
    "Review": "review.step:ReviewStep",
}


class Dock(QWidget):
    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__()
        self._viewer = napari_viewer
        self.tasks = Tasks()
        self._canvas = Canvas(napari_viewer, self.tasks.say)
        self._settler: GarbageFreezer | None = None
        self._frame_name = ""
        self.workspace: Workspace | None = None
        self.step: Step | None = None
        self._steps: dict[str, Step] = {}
        self._imported: dict[str, ModuleType] = {study_step.__name__: study_step}

        self._tabs = QButtonGroup(self)
        for number in range(len(CARIES_STEPS)):
            tab = QPushButton(self, checkable=True, enabled=not number)
            tab.setChecked(not number)
            tab.setStyleSheet(PRESSED)
            self._tabs.addButton(tab, number)
        self._tabs.idClicked.connect(
            lambda number: self.go(list(self._modules)[number])
        )
        self._mirror = button("Open the mirror", self._open_mirror)
        self._notice = text(style="font-style: italic;")
        self._notice.hide()
        self._chooser = StudyChooser(self.tasks, self.open)
        self._chooser.to_crop.connect(
            lambda *source: self.go("Crop", lambda step: step.look_at(*source))
        )
        self._pages = column(self._chooser)
        self._pages.layout().addStretch(1)
        scroller = QScrollArea(widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        scroller.setWidget(self._pages)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 4, 6, 4)
        layout.setSpacing(4)
        tabs = self._tabs.buttons()
        for widget in (
            row(*tabs[:3]),
            row(*tabs[3:]),
            self._mirror,
            self._notice,
            scroller,
            self.tasks,
        ):
            layout.addWidget(widget)
        self.setMinimumWidth(430)
        self._offer(smiles=False)

    def freeze_garbage(self) -> None:
        """Shorten napari's pauses. It affects the whole process, which must be ours."""
        self._settler = GarbageFreezer(self._viewer)
        self.tasks.idle.connect(self._settler.settle)

    def open(self, study: Study) -> None:
        """Make `study` the dock's, unless the present one has unsaved work."""
        if not self._leave():
            return
        self.tasks.stop()
        for step in self._steps.values():
            step.setParent(None)
            step.deleteLater()
        if self._steps and self._settler:
            self._settler.release()
        self.step, self._steps = None, {}
        if self.workspace:
            self.workspace.lookers.hide()
            self.workspace.lookers.deleteLater()
        self.workspace = Workspace(self._viewer, study, self.tasks, self._canvas)
        below_notice = self.layout().indexOf(self._notice) + 1
        self.layout().insertWidget(below_notice, self.workspace.lookers)
        self.workspace.lookers.left.connect(lambda: self.go(self._step_name()))
        self._offer(smiles=not study.kind.has_outlines)
        for tab in self._tabs.buttons():
            tab.setEnabled(True)
        self._chooser.put_away(study)
        tell(self._notice, SYNTHETIC if study.protocol.synthetic else "")
        self.go("Study")

    def go(self, name: str, then: Callable[[Any], object] = lambda step: None) -> None:
        """Show a step and pass it to `then`, unless the present one has unsaved work."""
        module, class_name = f"{__package__}.{self._modules[name]}".split(":")
        self.tasks.cancel("step")
        if self.workspace and module not in self._imported:  # which can take a second
            self.tasks.run(
                lambda _: self._import(module),
                lambda _: self.go(name, then),
                key="step",
            )
        elif self.workspace and self._leave():
            if self.step:
                self.step.hide()
                self.step.forget()
            self.tasks.cancel("photo")
            self.tasks.say("")
            self._canvas.blank()
            if name not in self._steps:
                self._steps[name] = getattr(self._imported[module], class_name)(
                    self.workspace
                )
                self._pages.layout().insertWidget(0, self._steps[name])
            self._chooser.setVisible(name == "Study")
            self.step = self._steps[name]
            self.step.show()
            self.step.enter()
            then(self.step)
        self._tabs.button(list(self._modules).index(self._step_name())).setChecked(True)

    def showEvent(self, event: QShowEvent) -> None:
        self.window().installEventFilter(self)
        # With two docks on one canvas, a key meant for one's photo could answer the other's.
        for other in self.window().findChildren(Dock):
            if other is not self and other.isVisible():
                yielding = other if other._leave() else self
                QTimer.singleShot(0, yielding.parent().hide)
                yielding.go("Study")
        if isinstance(self.window(), QMainWindow):
            self._canvas.attach(self.window().centralWidget().findChild(QOpenGLWidget))
        if isinstance(self.parent(), QDockWidget):
            self._frame_name = self.parent().name

    def hideEvent(self, event: QHideEvent) -> None:
        # Later, because a dock is also hidden for a moment when it is moved.
        QTimer.singleShot(0, self._give_napari_back)

    def changeEvent(self, event: QEvent) -> None:
        """napari takes a closed dock away unasked. With unsaved work, it returns."""
        if event.type() != QEvent.Type.ParentChange or self.parent() is not None:
            return
        if self._leave():
            self._shut_down()
            self._canvas.blank()
            self._canvas.clear()
        else:
            # The lambda keeps the dock alive until then.
            QTimer.singleShot(0, lambda: self._return_to_window())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Keep the window open for as long as a step has unsaved work."""
        if event.type() != QEvent.Type.Close or watched is not self.window():
            return False
        if not self._leave():
            event.ignore()
            return True
        self._shut_down()
        return False

    def _shut_down(self) -> None:
        self.tasks.stop()
        if self._settler:
            self._settler.release()

    def _return_to_window(self) -> None:
        self._viewer.window.add_dock_widget(self, name=self._frame_name)

    def _give_napari_back(self) -> None:
        """A dock that its user has hidden must not hold on to the canvas and keys."""
        frame = self.parent()
        if frame is not None and frame.isHidden() and self._canvas.shows_photo:
            self.go("Study")

    def _import(self, module: str) -> None:
        warm_up()
        self._imported[module] = import_module(module)

    def _step_name(self) -> str:
        for name, step in self._steps.items():
            if step is self.step:
                return name
        return "Study"

    def _leave(self) -> bool:
        return self.step is None or self.step.leave()

    def _offer(self, *, smiles: bool) -> None:
        self._modules = SMILE_STEPS if smiles else CARIES_STEPS
        for number, name in enumerate(self._modules):
            self._tabs.button(number).setText(f"{number + 1} {name}")
        self._mirror.setVisible(smiles)
        if isinstance(frame := self.parent(), QDockWidget) and (
            bar := frame.titleBarWidget()
        ):
            bar.findChild(QLabel).setText(
                f"{'Smile' if smiles else 'Caries'} study (napari-dental)"
            )

    def _open_mirror(self) -> None:
        study = self.workspace.study if self.workspace else None
        self.tasks.run(
            lambda _: import_module(f"{__package__}.mirror.window"),
            lambda mirror: mirror.MirrorWindow(self, study).show(),
        )


class SmileDock(Dock):
    """The same dock, set out for smiles until a study is opened."""

    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__(napari_viewer)
        self._offer(smiles=True)
        self._chooser.scale.setCurrentIndex(list(SCALE_CHOICES.values()).index("smile"))

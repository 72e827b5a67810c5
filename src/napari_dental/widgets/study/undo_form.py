"""The study's last change of rules or rounds, and the button that takes it back."""

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QHBoxLayout, QWidget

from napari_dental.progress import Progress
from napari_dental.study.rules import undoing
from napari_dental.study.rules.change_log import Change
from napari_dental.widgets.common.controls import button, confirm, text_label
from napari_dental.widgets.common.workspace import Workspace


class UndoForm(QWidget):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._study = workspace.study
        self._tasks = workspace.tasks
        self._description = text_label()
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self._description, stretch=1)
        layout.addWidget(button("Undo…", self._undo))
        self.hide()

    def present(self, change: Change | None) -> None:
        """Offer to undo `change`, or hide if there is none."""
        self.setVisible(change is not None)
        if change is not None:
            when = f"{change.when.astimezone():%d %b %Y, %H:%M}"
            self._description.setText(f"Last change, {when}. {undoing.summary(change)}")

    def _undo(self) -> None:
        def prepare(_: Progress) -> tuple[Change, str] | None:
            last = undoing.last_change(self._study)  # a colleague's may be later
            if last is None:
                return None
            change = undoing.opposite(last)
            return change, undoing.effect(self._study, change)

        def ask(prepared: tuple[Change, str] | None) -> None:
            if prepared is None:
                self.changed.emit()
                return
            change, effect = prepared
            question = f"Undo the last change, for everybody?\n\n{effect}"
            if confirm(self, question, "Undo"):
                self._tasks.run(lambda _: self._study.carry_out(change), undone)

        def undone(_: None) -> None:
            self._tasks.show_message("The change is undone.")
            self.changed.emit()

        self._tasks.run(prepare, ask, key="undo")

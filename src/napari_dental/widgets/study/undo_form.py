"""The study's last change of rules or rounds, and the button that takes it back."""

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QHBoxLayout, QWidget

from napari_dental.progress import Progress
from napari_dental.study.history import HistoryEntry, undoing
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

    def present(self, entry: HistoryEntry | None) -> None:
        """Offer to undo `entry`, or hide if there is none."""
        correction = undoing.correction_in(self._study, entry) if entry else None
        self.setVisible(correction is not None)
        if entry and correction:
            when = f"{entry.when.astimezone():%d %b %Y, %H:%M}"
            what = correction.describe(self._study)
            self._description.setText(f"Last change, {when}. {what}")

    def _undo(self) -> None:
        def prepare(_: Progress) -> tuple[HistoryEntry, str] | None:
            entry = undoing.last_undoable(self._study)  # a colleague's may be later
            if entry is None:
                return None
            return entry, undoing.effect_of_undoing(self._study, entry)

        def ask(prepared: tuple[HistoryEntry, str] | None) -> None:
            if prepared is None:
                self.changed.emit()
                return
            entry, effect = prepared
            question = f"Undo the last change, for everybody?\n\n{effect}"
            if confirm(self, question, "Undo"):
                self._tasks.run(lambda _: undoing.undo(self._study, entry), undone)

        def undone(_: str) -> None:
            self._tasks.show_message("The change is undone.")
            self.changed.emit()

        self._tasks.run(prepare, ask, key="undo")

"""Sending reading packs to examiners with no shared drive, and collecting theirs."""

from qtpy.QtCore import Signal

from napari_dental.core.wording import count
from napari_dental.study.packs import (
    PACK_SUFFIX,
    CollectedReadings,
    collect_readings,
    pack_photos,
    pack_readings,
)
from napari_dental.widgets.common.controls import (
    ask_file,
    ask_save,
    button,
    drop_down,
    row,
    text_label,
)
from napari_dental.widgets.common.step import Step
from napari_dental.widgets.common.workspace import Workspace
from napari_dental.widgets.study.chooser import PACK_FILES


class PacksForm(Step):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.examiner = drop_down()
        self.stack(
            text_label(
                "Give your colleague a pack: the photos, without names, patients or "
                "anybody's answers."
            ),
            row(
                button("Make a reading pack…", self._pack),
                button("Collect readings…", self._collect),
            ),
            text_label(
                "If you were given a pack, send this file back when you have read:"
            ),
            self.examiner,
            button("Send my readings…", self._send),
        )

    def refresh(self) -> None:
        self.examiner.clear()
        self.examiner.addItems(self.study.readings.examiners())
        self.examiner.setCurrentText(self.workspace.examiner)

    def _pack(self) -> None:
        out = ask_save(self, "Make a reading pack", f"photos{PACK_SUFFIX}", PACK_FILES)
        if out is None:
            return

        def report(photos: int) -> None:
            self.tasks.show_message(f"Packed {count(photos, 'photo')} into {out.name}.")

        self.tasks.run(lambda progress: pack_photos(self.study, out, progress), report)

    def _send(self) -> None:
        examiner = self.examiner.currentText()
        if not examiner:
            self.tasks.show_error(
                "There are no readings to send yet; read some photos first."
            )
            return
        name = f"readings of {examiner}{PACK_SUFFIX}"
        out = ask_save(self, "Send my readings", name, PACK_FILES)
        if out is None:
            return

        def report(readings: int) -> None:
            held = count(readings, "reading")
            self.tasks.show_message(f"Send {out.name}, which holds {held}.")

        self.tasks.run(lambda _: pack_readings(self.study, examiner, out), report)

    def _collect(self) -> None:
        pack = ask_file(self, "Collect readings", PACK_FILES)
        if pack is None:
            return

        def report(collected: CollectedReadings) -> None:
            self.tasks.show_message(collected.summary())
            self.changed.emit()

        self.tasks.run(
            lambda progress: collect_readings(self.study, pack, progress), report
        )

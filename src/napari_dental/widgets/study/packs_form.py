"""Reading packs, out and back."""

from qtpy.QtCore import Signal

from napari_dental.core.wording import count
from napari_dental.study.packs import (
    SUFFIX,
    Collected,
    collect_readings,
    pack_photos,
    pack_readings,
)
from napari_dental.widgets.common.controls import (
    ask_file,
    ask_save,
    button,
    choice,
    row,
    text,
)
from napari_dental.widgets.common.step import Step
from napari_dental.widgets.common.workspace import Workspace
from napari_dental.widgets.study.chooser import PACKS


class PacksForm(Step):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.examiner = choice()
        self.stack(
            text(
                "Give your colleague a pack: the photos, without names, patients or anybody's answers."
            ),
            row(
                button("Make a reading pack…", self._pack),
                button("Collect readings…", self._collect),
            ),
            text("If you were given a pack, send this file back when you have read:"),
            row(self.examiner, button("Send my readings…", self._send)),
        )

    def refresh(self) -> None:
        self.examiner.clear()
        self.examiner.addItems(self.study.readings.examiners())
        self.examiner.setCurrentText(self.workspace.examiner)

    def _pack(self) -> None:
        if out := ask_save(self, "Make a reading pack", f"photos{SUFFIX}", PACKS):
            self.tasks.run(
                lambda progress: pack_photos(self.study, out, progress),
                lambda photos: self.tasks.say(
                    f"Packed {count(photos, 'photo')} into {out.name}."
                ),
            )

    def _send(self) -> None:
        if not (examiner := self.examiner.currentText()):
            self.tasks.complain(
                "There are no readings to send yet; read some photos first."
            )
        elif out := ask_save(
            self, "Send my readings", f"readings of {examiner}{SUFFIX}", PACKS
        ):
            self.tasks.run(
                lambda _: pack_readings(self.study, examiner, out),
                lambda readings: self.tasks.say(
                    f"Send {out.name}, which holds {count(readings, 'reading')}."
                ),
            )

    def _collect(self) -> None:
        if pack := ask_file(self, "Collect readings", PACKS):
            self.tasks.run(
                lambda progress: collect_readings(self.study, pack, progress),
                self._collected,
            )

    def _collected(self, collected: Collected) -> None:
        self.tasks.say(collected.summary())
        self.changed.emit()

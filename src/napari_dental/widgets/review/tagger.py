"""One key for the cause of an error, and the chart that counts them."""

from collections import Counter
from functools import partial

from qtpy.QtWidgets import QLineEdit, QWidget

from napari_dental.agreement.panel import refer
from napari_dental.core.wording import listing
from napari_dental.progress import Progress
from napari_dental.study.tags import CAUSES, SMILE_CAUSES, WRONG_REFERENCE, Tag, Tags
from napari_dental.widgets.common.controls import ACCENT, row, stack
from napari_dental.widgets.common.keys import keyed
from napari_dental.widgets.common.section_window import Picture, as_png
from napari_dental.widgets.common.workspace import Workspace


class Tagger(QWidget):
    """`chart` is laid out by the owner, as it is shown with no case open too."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._tasks = workspace, workspace.tasks
        self._tags: Tags | None = None
        self._causes: dict[str, str] = {}
        self._photo: str | None = None
        self.chart = Picture()
        causes = CAUSES if workspace.study.kind.has_outlines else SMILE_CAUSES
        self._buttons = {
            cause: keyed(cause.capitalize(), str(key), partial(self._tag, cause))
            for key, cause in enumerate(causes, 1)
        }
        self.words = QLineEdit(
            placeholderText="Another cause, in your words", maxLength=200
        )
        self.words.editingFinished.connect(self._take_words)
        self.words.returnPressed.connect(
            self.words.clearFocus
        )  # so that the keys work again
        buttons = list(self._buttons.values())
        last = row(self.words, keyed("No cause", "0", partial(self._tag, "")))
        stack(self, row(*buttons[:3]), row(*buttons[3:6]), row(*buttons[6:]), last)

    def use(self, tags: Tags, stored: dict[str, Tag]) -> None:
        self._tags, self._causes = tags, {id: tag.cause for id, tag in stored.items()}
        self._count()

    def turn_to(self, photo: str | None) -> None:
        """None while no photo is in view, so that a key can never tag one unseen."""
        self._take_words()
        self._photo = photo
        self.setEnabled(bool(photo))
        self._mark()

    def _take_words(self) -> None:
        if self.words.isModified():
            words = " ".join(self.words.text().split())
            self.words.setModified(False)
            # "Shadow" and "shadow" are one bar of the chart.
            known = {
                cause.casefold(): cause
                for cause in (*self._causes.values(), *self._buttons)
            }
            self._tag(known.get(words.casefold(), words))

    def _tag(self, cause: str) -> None:
        if not (photo := self._photo) or not self._tags:
            return
        who = listing(self._workspace.lookers.names) or "the review"
        try:
            self._tags.set(photo, Tag(cause=cause, who=who) if cause else None)
        except OSError as error:
            self._tasks.complain(error)
            return
        self._causes = {
            id: given for id, given in (self._causes | {photo: cause}).items() if given
        }
        self._mark()
        self._count()
        if cause == WRONG_REFERENCE:
            self._tasks.run(
                lambda _: refer(
                    self._workspace.study, photo, who, cause, after_detector=True
                ),
                lambda _: self._tasks.say(
                    "Sent to the panel's queue, under Agreement."
                ),
            )

    def _mark(self) -> None:
        given = self._causes.get(self._photo or "", "")
        self.words.setText("" if given in self._buttons else given)
        for cause, pressed in self._buttons.items():
            pressed.setStyleSheet(
                f"background: {ACCENT}; color: white;" * (cause == given)
            )

    def _count(self) -> None:
        tagged = Counter(self._causes.values())

        def draw(_: Progress) -> bytes:
            from napari_dental.report.charts import causes

            return as_png(causes(tagged), 92) if tagged else b""

        self._tasks.run(draw, self.chart.present, key="causes")

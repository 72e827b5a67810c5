"""Going through whole-mouth photos one by one, and saving each one's teeth."""

from collections.abc import Iterator
from typing import NamedTuple

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QWidget

from napari_dental.arches.batch import (
    Batch,
    find_batch,
    numbering_batch,
    teeth_in_other_photos,
)
from napari_dental.arches.draft import Draft, working_pixels
from napari_dental.arches.saving import save_draft
from napari_dental.core.wording import count, listing
from napari_dental.imaging import Pixels
from napari_dental.progress import Progress, track
from napari_dental.study import Photo
from napari_dental.widgets.common.controls import (
    advice_label,
    button,
    confirm,
    heading,
    row,
    set_text_or_hide,
    stack,
    text_label,
)
from napari_dental.widgets.common.keys import button_with_key
from napari_dental.widgets.common.photo_layer import warm_up_layers
from napari_dental.widgets.common.workspace import Workspace
from napari_dental.widgets.study.splitting.teeth_editor import TeethEditor

SPLITTING = "splitting"
"""The key of the background work that finds, loads and saves teeth."""
NOT_SAVED = "Your changes to this photo are not saved yet; save them, or press Skip."
NOTHING_TO_NUMBER = "No split photo is waiting for numbers."


class _Loaded(NamedTuple):
    pixels: Pixels
    numbers_elsewhere: set[int]


class SplitForm(QWidget):
    """It shows no name, patient or lesion, so a blind examiner may use it."""

    began = Signal()
    ended = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._study = workspace.study
        self._tasks = workspace.tasks
        self._batch = Batch([])
        self._position = 0
        self._saved_photos = 0
        self._saved_teeth = 0
        self._numbers_elsewhere: set[int] = set()

        self._title = heading()
        self._count = text_label()
        self._count.setMinimumHeight(2 * self._count.fontMetrics().lineSpacing())
        self.editor = TeethEditor(workspace)
        self.editor.changed.connect(self._describe)
        self._seen_elsewhere = advice_label()
        self._save_button = button_with_key(
            "Save", "Return Enter", self._save, primary=True
        )
        self._unnumbered_button = button(
            "Save without numbers", lambda: self._save(numbered=False)
        )
        skip = button("Skip", self._skip, tip="Leave this photo as it is.")
        self._rest_button = button("", self._save_the_rest)
        stack(
            self,
            self._title,
            self._count,
            self.editor,
            self._save_button,
            row(skip, self._unnumbered_button),
            self._rest_button,
            self._seen_elsewhere,
        )

    def split(self, chosen: list[Photo] | None) -> None:
        """Find the teeth in these photos or, with None, in all that show several."""
        self._tasks.run(
            lambda progress: find_batch(self._study, chosen, progress),
            self._begin,
            key=SPLITTING,
        )

    def number(self, chosen: list[Photo] | None) -> None:
        """Number these photos' teeth or, with None, those of all that lack numbers."""
        self._tasks.run(
            lambda progress: numbering_batch(self._study, chosen, progress),
            self._begin,
            key=SPLITTING,
        )

    def try_to_stop(self) -> bool:
        """Stop, unless changes would be lost. If some would, the user is told."""
        if self.editor.is_changed:
            self._tasks.show_error(NOT_SAVED)
            return False
        self._tasks.cancel(SPLITTING)
        if self._batch.drafts:
            self._end()
        return True

    @property
    def is_idle(self) -> bool:
        return not self._batch.drafts

    @property
    def _is_busy(self) -> bool:
        return self._tasks.running(SPLITTING) or self.editor.is_busy

    def _begin(self, batch: Batch) -> None:
        if not batch.drafts:
            self._tasks.show_error(batch.remarks() or NOTHING_TO_NUMBER)
            return
        self._batch = batch
        self._saved_photos = 0
        self._saved_teeth = 0
        self._tasks.show_message(batch.remarks())
        self._go_to(0)

    def _go_to(self, position: int) -> None:
        self.editor.unload()
        self._position = position
        if position == len(self._batch.drafts):
            self._end()
            return
        draft = self._batch.drafts[position]

        def load(_: Progress) -> _Loaded:
            warm_up_layers()
            pixels = working_pixels(self._study, draft.photo)
            return _Loaded(pixels, teeth_in_other_photos(self._study, draft.photo))

        def show(loaded: _Loaded) -> Iterator[None]:
            self._numbers_elsewhere = loaded.numbers_elsewhere
            yield from self.editor.load(loaded.pixels, draft, can_mend=not draft.stored)
            self.began.emit()

        self._tasks.run(load, show, key=SPLITTING)

    def _describe(self) -> None:
        draft = self.editor.draft
        photos = len(self._batch.drafts)
        title = "Number the teeth" if draft.stored else "Split into teeth"
        if photos > 1:
            title += f": photo {self._position + 1:,} of {photos:,}"
        self._title.setText(title)
        self._count.setText(_count_in_words(draft))

        if draft.numbers:
            saving = f"Confirm {count(len(draft.numbers), 'number')} and save"
        else:
            saving = f"Save {count(len(draft.shapes), 'tooth', 'teeth')}"
        self._save_button.setText(f"{saving} (Enter)")
        self._unnumbered_button.setEnabled(bool(draft.numbers))
        later_photos = photos - self._position - 1
        self._rest_button.setText(f"Split all {later_photos + 1:,} as they are…")
        self._rest_button.setVisible(bool(later_photos) and not draft.stored)

        twice = sorted(self._numbers_elsewhere.intersection(draft.numbers.values()))
        notice = (
            f"Another photo of this patient also shows tooth {listing(twice)}. If the "
            "numbers are right, both are read, and the tooth is counted once."
        )
        set_text_or_hide(self._seen_elsewhere, notice if twice else "")

    def _skip(self) -> None:
        if not self._is_busy:
            self._tasks.show_message("")
            self._go_to(self._position + 1)

    def _save(self, *, numbered: bool = True) -> None:
        if self._is_busy or not self.editor.is_loaded:
            return
        draft = self.editor.draft
        self._store([draft if numbered else draft.without_numbers()], photos=1)

    def _save_the_rest(self) -> None:
        if self._is_busy or not self.editor.is_loaded:
            return
        later = self._batch.drafts[self._position + 1 :]
        question = (
            f"Split this photo, and {count(len(later), 'more photo')} that you have "
            "not looked at?\n\nTheir teeth can be numbered later, and each split can "
            "be undone."
        )
        if confirm(self, question, "Split them"):
            drafts = [self.editor.draft.without_numbers(), *later]
            self._store([draft for draft in drafts if draft.shapes], len(drafts))

    def _store(self, drafts: list[Draft], photos: int) -> None:
        """Save these drafts, and go on by so many photos."""

        def store(progress: Progress) -> None:
            for draft in track(drafts, progress, "Saving the teeth"):
                save_draft(self._study, draft)
                self._saved_photos += 1
                self._saved_teeth += len(draft.shapes)

        def go_on(_: None) -> None:
            self._tasks.show_message("")
            self._go_to(self._position + photos)

        self._tasks.run(store, go_on, key=SPLITTING)

    def _end(self) -> None:
        self.editor.unload()
        self._batch = Batch([])
        self._workspace.canvas.blank()
        if self._saved_photos:
            teeth = count(self._saved_teeth, "tooth", "teeth")
            photos = count(self._saved_photos, "photo")
            self._tasks.show_message(
                f"Saved {teeth} of {photos}. You can undo that under History."
            )
        self.ended.emit()


def _count_in_words(draft: Draft) -> str:
    if not draft.shapes:
        return "No tooth was found. Add each one, or skip this photo."
    sentences = [f"{count(len(draft.shapes), 'tooth', 'teeth')}."]
    if draft.doubts:
        doubtful = count(len(draft.doubts), "tooth", "teeth")
        sentences.append(f"Check the {doubtful} marked in orange.")
    unnumbered = len(draft.shapes) - len(draft.numbers)
    if draft.numbers and unnumbered:
        sentences.append(f"{unnumbered} without a number.")
    if draft.numbers.keys() - draft.named.keys():
        sentences.append("A number with ? is a proposal.")
    return " ".join(sentences)

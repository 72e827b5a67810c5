"""One examiner reading one round: showing a photo, saving, and going to another."""

from collections.abc import Callable, Iterator
from functools import partial

from qtpy.QtCore import QTimer
from qtpy.QtWidgets import QLineEdit, QWidget

from napari_dental.agreement.calibration import calibration_score
from napari_dental.core.marking import Marking
from napari_dental.errors import UserError
from napari_dental.imaging import Pixels
from napari_dental.progress import Progress
from napari_dental.study import Reading
from napari_dental.study.readings.open_reading import OpenReading
from napari_dental.study.readings.verdicts import GradeGiven, Verdict, VerdictRefused
from napari_dental.study.readings.worklist import FINISHED, ReadingState, Worklist
from napari_dental.widgets.annotate.autosave import Autosave, Job, wait_for_failure
from napari_dental.widgets.annotate.brightness import BrightnessControls
from napari_dental.widgets.annotate.draft_card import DraftCard
from napari_dental.widgets.annotate.loaded_photo import LoadedPhoto
from napari_dental.widgets.annotate.notices import Notices, describe_saving
from napari_dental.widgets.annotate.other_pictures import (
    OTHER_PICTURE_TASK,
    OtherPictures,
)
from napari_dental.widgets.annotate.paging_row import PagingRow
from napari_dental.widgets.annotate.photo_list import PhotoList
from napari_dental.widgets.annotate.prefetch import Prefetcher
from napari_dental.widgets.annotate.reading_card import ReadingCard
from napari_dental.widgets.annotate.reading_keys import reading_keys
from napari_dental.widgets.annotate.unsaved_work import may_leave
from napari_dental.widgets.common.controls import column
from napari_dental.widgets.common.key_sheet import key_sheet_button
from napari_dental.widgets.common.keys import bind_keys
from napari_dental.widgets.common.step import Step
from napari_dental.widgets.common.workspace import Workspace

DRAWING_TIME = 60  # milliseconds that napari is given to draw a new photo
ROUND_FINISHED = "You have read every photo of this round, and all is saved."


class ReadingForm(Step):
    """The part of reading that is the same for every kind of study.

    A subclass gives the controls with which a photo is answered. A position is a
    photo's index in the worklist.
    """

    def __init__(self, workspace: Workspace, worklist: Worklist, position: int) -> None:
        super().__init__(workspace)
        self.worklist = worklist
        self.loaded_photo: LoadedPhoto | None = None
        """The photo whose reading the controls hold."""
        self.autosave = Autosave(self._job_for_present_photo)
        self.note = QLineEdit(placeholderText="A note on this photo (N)")
        self.photos = PhotoList(len(worklist.photos))
        self._has_all_statuses = False
        self._message_until_change = ""
        """The last message that any change to the reading would make untrue."""
        self._answer_message = ""
        """The last message on what was saved for a photo."""
        self._has_dropped_a_grade = False
        """Whether one was pressed on the last photo, and did not become its answer."""
        self._prefetcher = Prefetcher(self.study)
        self._reading_when_shown: Reading | None = None
        self._was_finished_when_shown = False
        self.card = ReadingCard(self.study.scale, len(worklist.photos))
        self._notices = Notices(self.study.scale)
        self._brightness = BrightnessControls(workspace.canvas, key_owner=self)
        self._other_pictures = OtherPictures(
            workspace, self._prefetcher, self._brightness
        )
        self._chosen_grade: int | None = None
        """One that was pressed on this photo, and that Enter would confirm."""
        self._draft_card = DraftCard(
            partial(self._take_draft, self._accept_draft),
            partial(self._take_draft, self._paint_draft),
            self.study.scale,
        )
        self._answer_controls = column(self._draft_card, *self._make_controls())
        self._answer_controls.setEnabled(False)
        self._lay_out()

        self.note.textEdited.connect(lambda _: self.autosave.note_change())
        self.autosave.changed.connect(self._withdraw_outdated_message)
        self.autosave.changed.connect(self._show_saving)
        self.autosave.failed.connect(self._show_saving)
        self.autosave.saved.connect(self._after_saving)
        self.photos.chosen.connect(self._move_on_to)
        self._notices.repair_chosen.connect(self._repair)
        self._notices.benchmark_seen.connect(self._go_on)
        # Other work waits for the photo: on two cores it would hold the frame up.
        self._after_drawing_timer = QTimer(self, singleShot=True, interval=DRAWING_TIME)
        self._after_drawing_timer.timeout.connect(self._after_photo_is_drawn)
        self._save_and_show(position)

    def leave(self) -> bool:
        self.tasks.cancel("photo")
        error = self.autosave.flush()
        if error is None or self.loaded_photo is None:
            return True
        return may_leave(self, self.study, self.loaded_photo.open_reading, error)

    def dispose(self) -> None:
        """Stop all saving and delete the form. Call `leave` first."""
        self.loaded_photo = None
        self.autosave.stop_retrying()
        self.tasks.cancel("round")
        self.tasks.cancel(OTHER_PICTURE_TASK)
        self.setParent(None)
        self.deleteLater()

    # What a subclass gives.

    def _make_controls(self) -> list[QWidget]:
        """Make the controls that answer a photo, from the top down, with `note`.

        They must tell `autosave` of each change.
        """
        raise NotImplementedError

    def _make_saving_job(
        self, open_reading: OpenReading, verdict: Verdict | None
    ) -> Job:
        """The job that stores what the controls hold now."""
        raise NotImplementedError

    def _present(self, loaded: LoadedPhoto, levels: list[Pixels]) -> None:
        """Put a photo on the canvas, and its reading into the controls."""
        raise NotImplementedError

    def _set_up_canvas(
        self, loaded: LoadedPhoto, levels: list[Pixels]
    ) -> Iterator[None]:
        """Add the layers for the first photo, and yield after each slow step."""
        yield from self.workspace.canvas.show_gradually(levels, loaded.contours)
        yield

    def _load_photo(
        self, position: int, get_levels: Callable[[], list[Pixels]]
    ) -> LoadedPhoto:
        """Read a photo and its reading from the disk. Runs off the GUI thread."""
        return LoadedPhoto.load(self.worklist, position, get_levels)

    def _finish_drawing(self) -> bool:
        """Complete whatever is half drawn, and say whether anything was."""
        return False

    def _confirm_verdict(self, verdict: Verdict) -> bool:
        """Ask about a verdict that looks like a slip. False refuses it."""
        return True

    def _accept_draft(self, draft: Marking) -> None:
        """Give a model's answer as the examiner's own."""
        grade = self._chosen_grade if draft.grade is None else draft.grade
        if grade is None:
            self._ask_for_grade()
        elif self._chosen_grade is not None and self._chosen_grade != grade:
            label = self.study.scale.label
            self._message_until_change = (
                f"You chose {label(self._chosen_grade)}, but the draft is "
                f"{label(grade)}. Press Enter for yours, or choose the draft's grade."
            )
            self.tasks.show_error(self._message_until_change)
        else:
            self._decide(GradeGiven(grade))

    def _paint_draft(self, draft: Marking) -> bool:
        """Put a model's outline into the controls, and say whether that was done."""
        return False

    def _typed_digits(self) -> str:
        """Those of a code that has been typed on this photo, and not yet given."""
        return ""

    def _forget_choice(self) -> None:
        """Drop what was pressed on the last photo and not confirmed."""
        self._chosen_grade = None

    # What a subclass may use.

    @property
    def _is_at_rest(self) -> bool:
        """A key pressed before a photo is on screen was not meant for that photo."""
        return self.loaded_photo is not None and not self.tasks.running("photo")

    def _choose_grade(self, grade: int | None) -> None:
        if grade != self._chosen_grade:
            self._chosen_grade = grade
            self._withdraw_outdated_message()
            self._show_status()

    def _ask_for_grade(self) -> None:
        self._message_until_change = "The draft has no grade. Choose one first."
        self.tasks.show_error(self._message_until_change)

    def _take_draft(self, take: Callable[[Marking], object]) -> None:
        offer = self.loaded_photo.open_reading.draft if self.loaded_photo else None
        if offer and self._is_at_rest and not self.workspace.canvas.mouse_down:
            take(offer.draft)

    def _lay_out(self) -> None:
        paging = PagingRow(
            partial(self._go_to_neighbour, -1),
            self._go_on,
            photo_list=self.photos,
            brightness=self._brightness,
            keys_button=key_sheet_button(self, partial(reading_keys, self.study)),
        )
        self.stack(
            self.card,
            self.autosave,
            self._notices,
            self._other_pictures,
            self._answer_controls,
            paging,
        )
        bind_keys(self, "N", self.note.setFocus)

    # Going from photo to photo.

    def _decide(self, verdict: Verdict) -> None:
        """Give a verdict and go on. In calibration, stay to see the benchmark's."""
        plan = self.worklist.plan
        if plan and plan.benchmark:
            self._go_to_neighbour(0, verdict)
        else:
            self._go_to_neighbour(1, verdict)

    def _go_on(self) -> None:
        self._go_to_neighbour(1)

    def _go_to_neighbour(self, direction: int, verdict: Verdict = "moving on") -> None:
        """Save with a verdict, and show the next (1), previous (-1) or same photo."""
        if self.loaded_photo is None or not self._is_at_rest:
            return
        if self.workspace.canvas.mouse_down or not self._confirm_verdict(verdict):
            return
        present = self.loaded_photo.position
        position = self._position_beside(present, direction)
        if verdict == "moving on":
            self._move_on_to(position)
        else:
            if direction > 0 and not self._was_finished_when_shown:
                position = self.photos.unfinished_from(position, other_than=present)
            self._finish_drawing()
            self._save_and_show(position, verdict)

    def _position_beside(self, position: int, direction: int) -> int:
        """Where a turn leads. Past the last photo comes the first unfinished one."""
        neighbour = None
        if direction < 0:
            neighbour = self.photos.before(position)
        elif direction > 0:
            neighbour = self.photos.after(position)
            if neighbour is None:
                neighbour = self.photos.first_unfinished(other_than=position)
        return position if neighbour is None else neighbour

    def _move_on_to(self, position: int) -> None:
        was_half_drawn = self._finish_drawing()
        if was_half_drawn:
            # An outline that was never accepted is kept, but is no diagnosis.
            self._save_and_show(position)
        else:
            self._save_and_show(position, "moving on")

    def _repair(self, repair: Callable[[], object]) -> None:
        if self.loaded_photo:
            self._save_and_show(self.loaded_photo.position, repair=repair)

    def _job_for_present_photo(self, verdict: Verdict | None = None) -> Job:
        if self.loaded_photo is None or self.loaded_photo.locked:
            return lambda: None
        return self._make_saving_job(self.loaded_photo.open_reading, verdict)

    def _save_and_show(
        self,
        position: int,
        verdict: Verdict | None = None,
        repair: Callable[[], object] | None = None,
    ) -> None:
        """Save, and only if that worked, `repair` and show the photo at `position`."""
        self.tasks.show_message("")
        saving = self.autosave.save(partial(self._job_for_present_photo, verdict))
        decoding = self._prefetcher.fetch(self.worklist.photos[position])

        def load_once_saved(_: Progress) -> LoadedPhoto | VerdictRefused | None:
            if wait_for_failure(saving):
                return None  # the autosave says so, and keeps trying
            try:
                saving.result()
            except VerdictRefused as refusal:
                return refusal
            if repair:
                repair()
            return self._load_photo(position, decoding.result)

        def show(outcome: LoadedPhoto | VerdictRefused | None) -> Iterator[None]:
            if isinstance(outcome, VerdictRefused):
                self._message_until_change = str(outcome)
                self.tasks.show_error(outcome)
            elif outcome is not None:
                if self.loaded_photo is None and isinstance(outcome.levels, list):
                    yield from self._set_up_canvas(outcome, outcome.levels)
                self._show_photo(outcome)

        self.tasks.run(load_once_saved, show, key="photo")

    def _show_photo(self, loaded: LoadedPhoto) -> None:
        if self.loaded_photo and self.workspace.canvas.mouse_down:
            return
        if self.autosave.is_due:  # something was painted while the photo loaded
            self._move_on_to(loaded.position)
            return
        if self.loaded_photo:
            self._show_status()
            self._mention_if_graded(self.loaded_photo)
            self._mention_if_draft(self.loaded_photo)
            self._mention_if_unconfirmed(self.loaded_photo)
        # Until the controls hold the new reading, nothing in them may be saved: if
        # showing fails half way, they still hold the last photo's.
        self.loaded_photo = None
        self._answer_controls.setEnabled(not loaded.locked)
        self._present_or_blank(loaded)
        self.note.setText(loaded.open_reading.reading.note)
        self.loaded_photo = loaded
        self._forget_choice()
        loaded.open_reading.start_timing()
        self._draft_card.show_draft(loaded.open_reading.draft)
        self._other_pictures.show_for(loaded)
        self._reading_when_shown = loaded.open_reading.reading
        self._was_finished_when_shown = loaded.status in FINISHED
        self._notices.show_for(loaded)
        self.note.clearFocus()  # it gets the focus when a button above it is hidden
        self._show_status()
        self._after_drawing_timer.start()

    def _present_or_blank(self, loaded: LoadedPhoto) -> None:
        if isinstance(loaded.levels, UserError):
            self.workspace.canvas.blank()
            return
        try:
            self._present(loaded, loaded.levels)
        except Exception:
            self._answer_controls.setEnabled(False)
            self.tasks.show_error(
                f"Photo {loaded.position + 1} could not be shown. Your readings are "
                "saved; choose a photo from the list (L) to go on."
            )
            self.workspace.canvas.blank()
            raise
        self._brightness.apply()

    def _after_photo_is_drawn(self) -> None:
        if self.loaded_photo is None:
            return
        self._prefetch_around(self.loaded_photo)
        if not self._has_all_statuses and not self.tasks.running("round"):
            self.tasks.run(self.worklist.states, self._list_statuses, key="round")
        elif self._is_round_finished() and not self._has_dropped_a_grade:
            self._announce_end_of_round()

    def _prefetch_around(self, loaded: LoadedPhoto) -> None:
        position = loaded.position
        nearby = (position, self.photos.after(position), self.photos.before(position))
        photos = [self.worklist.photos[near] for near in nearby if near is not None]
        self._prefetcher.keep_only([*photos, *loaded.views])

    # Saying how the photo and the round stand.

    def _withdraw_outdated_message(self) -> None:
        if self.tasks.message.text() == self._message_until_change:
            self.tasks.show_message("")

    def _after_saving(self) -> None:
        self._show_status()
        if (
            self.loaded_photo is None
            or self.loaded_photo.locked
            or self.tasks.running("photo")
        ):
            return
        # An undo or a touch-up may have left the round finished.
        if self._is_round_finished() and not self.tasks.message.text():
            self._announce_end_of_round()

    def _show_status(self) -> None:
        if self.loaded_photo is None:
            return
        self.photos.mark_present(self.loaded_photo.position, self.loaded_photo.status)
        self.card.show_photo(
            self.loaded_photo, self._grade_to_confirm(), self._typed_digits()
        )
        if self._has_all_statuses:
            self.card.show_finished(self.photos.finished)
        self._show_saving()

    def _grade_to_confirm(self) -> int | None:
        """The chosen grade, where Enter would make that the answer and it is not."""
        needs_paint = self.study.scale.outlines == "required" and self._chosen_grade
        if self.loaded_photo is None or needs_paint:
            return None
        reading = self.loaded_photo.open_reading.reading
        is_painted = reading.lesions and reading.lesions.area
        is_given = reading.status == "done" and reading.grade == self._chosen_grade
        if len(self._typed_digits()) > 1:
            return self._chosen_grade  # the first digit waits for Enter in any case
        return None if is_painted or is_given else self._chosen_grade

    def _show_saving(self) -> None:
        if self.loaded_photo is None:
            return
        is_untouched = self.loaded_photo.open_reading.stored is None
        is_answer_pending = is_untouched or self._grade_to_confirm() is not None
        if is_answer_pending and self.autosave.state == "saved":
            self.card.show_saving(None)
        else:
            self.card.show_saving(self.autosave.state)

    def _mention_if_graded(self, left_behind: LoadedPhoto) -> None:
        """The answer goes from the card with its photo, so say what was saved."""
        reading = left_behind.open_reading.reading
        before = self._reading_when_shown
        if left_behind.status not in FINISHED or reading == before:
            return
        earlier = before if self._was_finished_when_shown else None
        outcome = describe_saving(reading, earlier, self.study.scale)
        self._answer_message = f"Photo {left_behind.position + 1} {outcome}."
        self._message_until_change = self._answer_message
        self.tasks.show_message(self._answer_message)

    def _mention_if_draft(self, left_behind: LoadedPhoto) -> None:
        open_reading = left_behind.open_reading
        if left_behind.status != "draft" or not open_reading.reading.grade:
            return
        reason = open_reading.why_draft
        if reason is None:
            reason = "its outline was not accepted"
        self.tasks.show_message(
            f"Photo {left_behind.position + 1} is still a draft: {reason}. "
            "Correct it there, or press Done there to keep it."
        )

    def _mention_if_unconfirmed(self, left_behind: LoadedPhoto) -> None:
        dropped = self._describe_dropped_grade(left_behind)
        self._has_dropped_a_grade = dropped is not None
        if dropped:
            self.tasks.show_message(
                f"Photo {left_behind.position + 1} was not given {dropped}"
            )

    def _describe_dropped_grade(self, left_behind: LoadedPhoto) -> str | None:
        """The grade that was pressed, and why it is not the answer, if it is not."""
        if self._chosen_grade is None:
            return None
        scale = self.study.scale
        chosen = scale.label(self._chosen_grade)
        reading = left_behind.open_reading.reading
        is_painted = reading.lesions and reading.lesions.area
        paint_disagrees = is_painted and reading.grade != self._chosen_grade
        if paint_disagrees and left_behind.status == "done":
            return (
                f"{chosen}: its outlines make it {scale.label(reading.grade or 0)}. To "
                "change that, go back, and regrade (G) or delete (D) them."
            )
        if reading != self._reading_when_shown and left_behind.status != "draft":
            return None
        if self._grade_to_confirm() is not None:
            digits = self._typed_digits()
            answer = f"code {digits}" if len(digits) > 1 else chosen
            return f"{answer}, as you did not press Enter."
        if not is_painted and reading.grade != self._chosen_grade:
            return f"{chosen}, as nothing is painted."
        return None

    def _list_statuses(self, status_by_id: dict[str, ReadingState]) -> None:
        self._has_all_statuses = True
        self.photos.fill_in([status_by_id[photo.id] for photo in self.worklist.photos])
        self._show_status()
        self._after_drawing_timer.start()

    def _is_round_finished(self) -> bool:
        """Whether every photo is finished, and nothing waits to be saved."""
        if self.loaded_photo is None or self.loaded_photo.status not in FINISHED:
            return False
        if self.autosave.is_due:
            return False
        return self.photos.finished == len(self.worklist.photos)

    def _announce_end_of_round(self) -> None:
        if self.loaded_photo and self.loaded_photo.benchmark:
            self.tasks.run(
                lambda _: calibration_score(self.worklist).summary(),
                self.tasks.show_message,
                key="round",
            )
        else:
            on_show = self.tasks.message.text()
            words = ROUND_FINISHED
            if self._answer_message and on_show.startswith(self._answer_message):
                words = f"{self._answer_message} {ROUND_FINISHED}"
            self._message_until_change = words
            self.tasks.show_message(words)

"""One examiner reading one round: the photo, the saving and the way from photo to photo."""

from collections.abc import Callable
from functools import partial

from qtpy.QtCore import QTimer
from qtpy.QtWidgets import QLineEdit, QWidget

from napari_dental.agreement.calibration import calibration_score
from napari_dental.errors import UserError
from napari_dental.formats.photos.fdi import tooth_name
from napari_dental.imaging import Pixels
from napari_dental.progress import Progress
from napari_dental.study.open_reading import OpenReading, Verdict
from napari_dental.study.worklist import FINISHED, Standing, Worklist
from napari_dental.widgets.annotate.autosave import Autosave, Job, failure_of
from napari_dental.widgets.annotate.brightness import BrightnessControls
from napari_dental.widgets.annotate.loaded_photo import LoadedPhoto
from napari_dental.widgets.annotate.notices import Notices, describe
from napari_dental.widgets.annotate.photo_list import PhotoList
from napari_dental.widgets.annotate.prefetch import Prefetcher
from napari_dental.widgets.annotate.unsaved_work import may_leave
from napari_dental.widgets.common.controls import Fold, column, heading, row, tell, text
from napari_dental.widgets.common.keys import bind, keyed
from napari_dental.widgets.common.step import Step
from napari_dental.widgets.common.workspace import Workspace


class ReadingForm(Step):
    """A subclass gives the controls with which a photo is answered."""

    def __init__(self, workspace: Workspace, worklist: Worklist, position: int) -> None:
        super().__init__(workspace)
        self.worklist = worklist
        self.page: LoadedPhoto | None = None
        self._prefetcher = Prefetcher(self.study)
        self._title, self._tooth, self._notices = (
            heading(),
            text(),
            Notices(self.study.scale),
        )
        self.autosave, self._light = (
            Autosave(self._capture),
            BrightnessControls(workspace.canvas, self),
        )
        self.note = QLineEdit(placeholderText="Note (N)")
        self.photos = PhotoList()
        self.photos.start(len(worklist.photos))

        self._answer = column(*self._controls())
        self._answer.setEnabled(False)
        paging = row(
            keyed("Previous", "Left", partial(self._turn, -1)),
            keyed("Next", "Right", partial(self._turn, 1)),
        )
        listed = Fold("Photo list (L)", self.photos)
        light = Fold("Brightness and contrast", self._light)
        self.stack(
            self._title,
            self._tooth,
            self.autosave,
            self._notices,
            self._answer,
            paging,
            listed,
            light,
        )
        bind(self, "N", self.note.setFocus)
        bind(self, "L", listed.toggle.click)

        self.note.textEdited.connect(lambda _: self.autosave.touch())
        self.autosave.saved.connect(self._show_standing)
        self.photos.chosen.connect(self._move_on_to)
        self._notices.repair.connect(
            lambda repair: self.page and self._go(self.page.position, first=repair)
        )
        # Other work waits until the photo is drawn: on two cores it would hold the frame up.
        self._idle = QTimer(self, singleShot=True, interval=60)
        self._idle.timeout.connect(self._look_ahead)
        self._standings_known = False
        self._go(position)

    def leave(self) -> bool:
        self.tasks.cancel("photo")
        error = self.autosave.flush()
        if error is None or self.page is None:
            return True
        return may_leave(self, self.study, self.page.open_reading, error)

    def close_down(self) -> None:
        """After `leave`: stop retrying, and take no further part."""
        self.page = None
        self.autosave.give_up()
        self.tasks.cancel("standings")
        self.setParent(None)
        self.deleteLater()

    def _controls(self) -> list[QWidget]:
        """Make them, from the top down and with `note` among them. They tell `autosave` of each change."""
        raise NotImplementedError

    def _saving(self, open_reading: OpenReading, verdict: Verdict | None) -> Job:
        """The job that stores what the controls hold now."""
        raise NotImplementedError

    def _present(self, page: LoadedPhoto, levels: list[Pixels]) -> None:
        """Put a photo on the canvas, and its reading into the controls."""
        raise NotImplementedError

    def _gather(self, position: int, levels: Callable[[], list[Pixels]]) -> LoadedPhoto:
        """Off the GUI thread."""
        return LoadedPhoto.gather(self.worklist, position, levels)

    def _finish(self) -> bool:
        """Complete whatever is half drawn, and say whether anything was."""
        return False

    def _is_meant(self, verdict: Verdict) -> bool:
        """Ask about a verdict that looks like a slip."""
        return True

    @property
    def _drawing(self) -> bool:
        return self.workspace.canvas.mouse_down

    def _capture(self, verdict: Verdict | None = None) -> Job:
        if not self.page or self.page.locked:
            return lambda: None
        return self._saving(self.page.open_reading, verdict)

    def _decide(self, verdict: Verdict) -> None:
        calibrating = self.worklist.plan and self.worklist.plan.benchmark
        self._turn(0 if calibrating else 1, verdict)

    def _turn(self, step: int, verdict: Verdict = "moving on") -> None:
        # A key pressed before a photo is on screen was not meant for that photo.
        if not self.page or self.tasks.running("photo") or self._drawing:
            return
        if not self._is_meant(verdict):
            return
        here = self.page.position
        there = self.photos.beside(here, step) if step else here
        if there is None and step > 0:
            there = self.photos.unfinished(but=here)
        position = here if there is None else there
        if verdict == "moving on":
            self._move_on_to(position)
        else:
            self._finish()
            self._go(position, verdict)

    def _move_on_to(self, position: int) -> None:
        """An outline that was never accepted is kept, but is no diagnosis."""
        was_half_drawn = self._finish()
        self._go(position, None if was_half_drawn else "moving on")

    def _go(
        self,
        position: int,
        verdict: Verdict | None = None,
        first: Callable[[], object] | None = None,
    ) -> None:
        """Save, and only if that worked show the photo at `position`."""
        self.tasks.say("")
        saving = self.autosave.save(partial(self._capture, verdict))
        levels = self._prefetcher.fetch(self.worklist.photos[position])

        def gather(_: Progress) -> LoadedPhoto | None:
            if failure_of(saving):
                return None  # the autosave says so, and keeps trying
            saving.result()
            if first:
                first()
            return self._gather(position, levels.result)

        self.tasks.run(gather, self._show, key="photo")

    def _show(self, page: LoadedPhoto | None) -> None:
        if not page or self._drawing:
            return
        if self.autosave.waiting:  # something was painted while the photo loaded
            self._move_on_to(page.position)
            return
        self._show_standing()
        if self.page:
            self._mention_draft(self.page)
        # Until the controls hold the new reading, nothing in them may be saved: if
        # showing fails half way, they still hold the last photo's.
        self.page = None
        self._answer.setEnabled(not page.locked)
        if isinstance(page.levels, UserError):
            self.workspace.canvas.blank()
        else:
            self._present_or_blank(page, page.levels)
        self.note.setText(page.open_reading.reading.note)
        self.page = page
        self._notices.describe(page)
        self.note.clearFocus()  # it gets the focus when a button above it is hidden
        self._show_standing()
        self._idle.start()

    def _present_or_blank(self, page: LoadedPhoto, levels: list[Pixels]) -> None:
        try:
            self._present(page, levels)
        except Exception:
            self._answer.setEnabled(False)
            self.tasks.complain(
                f"Photo {page.position + 1} could not be shown. Your readings are "
                "saved; choose a photo from the list (L) to go on."
            )
            self.workspace.canvas.blank()
            raise
        self._light.apply()

    def _mention_draft(self, left: LoadedPhoto) -> None:
        if left.standing == "draft" and left.open_reading.reading.grade:
            why = left.open_reading.why_draft or "its outline was not accepted"
            self.tasks.say(
                f"Photo {left.position + 1} is still a draft: {why}. "
                "Correct it there, or press Done there to keep it."
            )

    def _show_standing(self) -> None:
        if page := self.page:
            self.photos.mark(page.position, page.standing)
            said = (
                describe(page.open_reading.reading, self.study.scale)
                if page.standing == "done"
                else page.standing
            )
            tooth = (
                f"Tooth {number}, {tooth_name(number)}"
                if (number := page.open_reading.photo.tooth)
                else ""
            )
            finished = (
                f" {self.photos.finished} finished." if self._standings_known else ""
            )
            self._title.setText(
                f"Photo {page.position + 1} of {len(self.worklist.photos)}: {said}.{finished}"
            )
            tell(self._tooth, tooth)

    def _look_ahead(self) -> None:
        if not self.page:
            return
        here, photos = self.page.position, self.worklist.photos
        near = (here, self.photos.beside(here, 1), self.photos.beside(here, -1))
        self._prefetcher.hold(
            [photos[position] for position in near if position is not None]
        )
        if not self._standings_known and not self.tasks.running("standings"):
            self.tasks.run(self.worklist.standings, self._fill_in, key="standings")
        elif self.photos.finished == len(photos) and self.page.standing in FINISHED:
            self._conclude()

    def _fill_in(self, standings: dict[str, Standing]) -> None:
        self._standings_known = True
        self.photos.fill_in([standings[photo.id] for photo in self.worklist.photos])
        self._show_standing()
        self._idle.start()

    def _conclude(self) -> None:
        if self.page and self.page.benchmark:
            self.tasks.run(
                lambda _: calibration_score(self.worklist).summary(),
                self.tasks.say,
                key="standings",
            )
        else:
            self.tasks.say("You have read every photo of this round, and all is saved.")

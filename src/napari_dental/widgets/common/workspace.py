"""What the dock's steps share: the open study, who is at the keyboard, the canvas and the task bar."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from napari import Viewer
from qtpy.QtCore import QSettings

from napari_dental.errors import UserError
from napari_dental.imaging import Pixels
from napari_dental.progress import Progress
from napari_dental.study import Photo, Study
from napari_dental.study.changes import Change
from napari_dental.study.exposure import record_exposure
from napari_dental.study.results import fingerprint
from napari_dental.study.rule_wording import consequences, differences
from napari_dental.widgets.common.canvas import Canvas, Overlay, pyramid, warm_up
from napari_dental.widgets.common.controls import confirm
from napari_dental.widgets.common.tasks import Tasks, steps_of
from napari_dental.widgets.common.who_is_looking import PeopleLooking


class Workspace:
    """One for each opened study."""

    def __init__(
        self, viewer: Viewer, study: Study, tasks: Tasks, canvas: Canvas
    ) -> None:
        self.viewer, self.study, self.tasks, self.canvas = viewer, study, tasks, canvas
        self._key = f"examiner/{fingerprint(str(study.folder))}"
        self.lookers = PeopleLooking(study, tasks)

    @property
    def examiner(self) -> str:
        """Who last read this study on this computer, if anyone did."""
        return settings().value(self._key, "", str)

    @examiner.setter
    def examiner(self, name: str) -> None:
        settings().setValue(self._key, name)

    def change_protocol(
        self, settings: Mapping[str, Any], then: Callable[[bool], object]
    ) -> None:
        """Say what `settings` will change, ask, and change them for everybody.

        Pass only the settings that the user has touched. `then` is told whether the
        study now has them. Either way, `study.protocol` is up to date for a form.
        """

        def compare(_: Progress) -> Change | None:
            self.study.reload_protocol()
            return Change.of_settings(self.study.protocol, settings)

        def ask(change: Change | None) -> None:
            if change is None:
                then(True)
            elif confirm(self.tasks, _question(change), "Change the rules"):
                self.tasks.run(lambda _: self.study.carry_out(change), changed)
            else:
                then(False)

        def changed(_: None) -> None:
            self.tasks.say("The rules are changed. You can undo that under 1 Study.")
            then(True)

        self.tasks.run(compare, ask, key="change of rules")

    def reveal(self, photo: Photo, what: str) -> None:
        """Call before showing what `what` (such as "the detector") said about a photo.

        Any thread may, once `lookers.ask` has been answered.
        """
        names = self.lookers.names
        if not names:
            raise UserError("Say who is looking first.")
        for name in names:
            if name != what:  # one's own answer is no secret
                record_exposure(self.study, name, photo.id, what)

    def reveal_all(self, photos: Iterable[Photo], what: str) -> None:
        """Like `reveal`, for a table that has an answer on each of many photos."""
        for photo in photos:
            self.reveal(photo, what)

    def show(
        self,
        photo: Photo,
        overlays: Sequence[Overlay] = (),
        *,
        reveals: str | None,
        then: Callable[[], object] = lambda: None,
    ) -> None:
        """Load a photo off the GUI thread and show it. `reveals` names whose answer comes with it."""
        if reveals and not self.lookers.ask():
            self.tasks.cancel("photo")
            self.canvas.blank()
            return

        def load(_: Progress) -> list[Pixels]:
            warm_up()
            if reveals:
                self.reveal(photo, reveals)
            return pyramid(self.study.photos.pixels(photo))

        def draw(levels: list[Pixels]) -> Iterator[None]:
            yield from self.canvas.showing(levels, overlays)
            yield from steps_of(then())

        self.tasks.run(load, draw, key="photo")


def _question(change: Change) -> str:
    paragraphs = [
        "Change the study's rules for everybody?",
        "\n".join(differences(change.before, change.after)),
        " ".join(consequences(change.after)),
        "No reading is changed, and you can undo this under 1 Study.",
    ]
    return "\n\n".join(paragraphs)


def settings() -> QSettings:
    """What the dock remembers on this computer."""
    return QSettings(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, "napari-dental", "dock"
    )

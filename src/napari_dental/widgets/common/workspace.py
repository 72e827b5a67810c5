"""What the dock's steps share."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from napari import Viewer
from qtpy.QtCore import QSettings

from napari_dental.errors import UserError
from napari_dental.imaging import Pixels
from napari_dental.progress import Progress
from napari_dental.study import Photo, Study
from napari_dental.study.history import Signature
from napari_dental.study.readings.exposure import record_exposure
from napari_dental.study.results import fingerprint
from napari_dental.study.rules.change_log import Change
from napari_dental.study.rules.wording import consequences, differences
from napari_dental.widgets.common.canvas import Canvas
from napari_dental.widgets.common.controls import confirm
from napari_dental.widgets.common.overlays import Overlay
from napari_dental.widgets.common.photo_layer import pyramid, warm_up_layers
from napari_dental.widgets.common.surroundings import pixels_to_show
from napari_dental.widgets.common.tasks import Tasks, as_generator
from napari_dental.widgets.common.who_is_looking import PeopleLooking


class Workspace:
    """One open study, with the canvas, the task bar and who is at the screen."""

    def __init__(
        self,
        viewer: Viewer,
        study: Study,
        tasks: Tasks,
        canvas: Canvas,
        go: Callable[..., None],
        note_report: Callable[[], None],
    ) -> None:
        self.go = go
        """Goes to another step: `go("Review", lambda step: ...)`. See `Dock.go`."""
        self.note_report = note_report
        """Call once the report is written, which is the last step's work."""
        self.viewer = viewer
        self.study = study
        self.tasks = tasks
        self.canvas = canvas
        self._examiner_setting = f"examiner/{fingerprint(str(study.folder))}"
        self.people_looking = PeopleLooking(study, tasks)

    @property
    def examiner(self) -> str:
        """Who last read this study on this computer, if anyone did."""
        return local_settings().value(self._examiner_setting, "", str)

    @examiner.setter
    def examiner(self, name: str) -> None:
        local_settings().setValue(self._examiner_setting, name)

    def change_protocol(
        self,
        new_values: Mapping[str, Any],
        then: Callable[[bool], object],
        why: str = "",
    ) -> None:
        """Say what `new_values` will change, ask, and change them for everybody.

        Pass only the settings that the user has touched, by name. `then` is told
        whether the study now has them. Either way, `study.protocol` is up to date.
        `why` is the reason that the history records.
        """

        def compare(_: Progress) -> Change | None:
            self.study.reload_protocol()
            return Change.of_settings(self.study.protocol, new_values)

        def ask(change: Change | None) -> None:
            if change is None:
                then(True)
            elif confirm(
                self.tasks, _confirmation_question(change), "Change the rules"
            ):
                signature = Signature(why=why)
                self.tasks.run(
                    lambda _: self.study.carry_out(change, signature), changed
                )
            else:
                then(False)

        def changed(_: None) -> None:
            self.tasks.show_message(
                "The rules are changed. You can undo that under 1 Study."
            )
            then(True)

        self.tasks.run(compare, ask, key="change of rules")

    def reveal(self, photo: Photo, source: str) -> None:
        """Record that those looking have seen somebody's answer on a photo.

        `source` says whose, such as "the detector". Call this before showing it. Any
        thread may, once the question of who is looking has been answered.
        """
        names = self.people_looking.names
        if not names:
            raise UserError("Say who is looking first.")
        for name in names:
            if name != source:  # one's own answer is no secret
                record_exposure(self.study, name, photo.id, source)

    def reveal_all(self, photos: Iterable[Photo], source: str) -> None:
        """Like `reveal`, for a table that has an answer on each of many photos."""
        for photo in photos:
            self.reveal(photo, source)

    def show(
        self,
        photo: Photo,
        overlays: Sequence[Overlay] = (),
        *,
        reveals: str | None,
        then: Callable[[], object] = lambda: None,
    ) -> None:
        """Load a photo off the GUI thread, show it, and call `then`.

        `reveals` names whose answer the overlays show, if anybody's.
        """
        if reveals and not self.people_looking.ask():
            self.tasks.cancel("photo")
            self.canvas.blank()
            return

        def load(_: Progress) -> list[Pixels]:
            warm_up_layers()
            if reveals:
                self.reveal(photo, reveals)
            return pyramid(pixels_to_show(self.study, photo))

        def draw(levels: list[Pixels]) -> Iterator[None]:
            yield from self.canvas.show_gradually(levels, overlays)
            yield from as_generator(then())

        self.tasks.run(load, draw, key="photo")


def _confirmation_question(change: Change) -> str:
    paragraphs = [
        "Change the study's rules for everybody?",
        "\n".join(differences(change.before, change.after)),
        " ".join(consequences(change.after)),
        "No reading is changed, and you can undo this under 1 Study.",
    ]
    return "\n\n".join(paragraphs)


def local_settings() -> QSettings:
    """What the dock remembers on this computer."""
    return QSettings(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, "napari-dental", "dock"
    )

"""What the dock's steps share: the open study, who is at the keyboard, the canvas and the task bar."""

from collections.abc import Callable, Iterator, Sequence

from napari import Viewer
from qtpy.QtCore import QSettings

from napari_dental.imaging import Pixels
from napari_dental.progress import Progress
from napari_dental.study import Photo, Study
from napari_dental.study.exposure import record_exposure
from napari_dental.study.results import fingerprint
from napari_dental.widgets.canvas import Canvas, Overlay, pyramid, warm_up
from napari_dental.widgets.tasks import Tasks, steps_of


class Workspace:
    """One for each opened study."""

    def __init__(
        self, viewer: Viewer, study: Study, tasks: Tasks, canvas: Canvas
    ) -> None:
        self.viewer, self.study, self.tasks, self.canvas = viewer, study, tasks, canvas
        self._key = f"examiner/{fingerprint(str(study.folder))}"

    @property
    def examiner(self) -> str:
        """Who last read this study on this computer, if anyone did."""
        return settings().value(self._key, "", str)

    @examiner.setter
    def examiner(self, name: str) -> None:
        settings().setValue(self._key, name)

    def reveal(self, photo: Photo, what: str) -> None:
        """Call before showing `what` (such as "the detector") said about a photo. Any thread may."""
        if examiner := self.examiner:
            record_exposure(self.study, examiner, photo.id, what)

    def show(
        self,
        photo: Photo,
        overlays: Sequence[Overlay] = (),
        *,
        reveals: str | None,
        then: Callable[[], object] = lambda: None,
    ) -> None:
        """Load a photo off the GUI thread and show it. `reveals` names whose answer comes with it."""

        def load(_: Progress) -> list[Pixels]:
            warm_up()
            if reveals:
                self.reveal(photo, reveals)
            return pyramid(self.study.photos.pixels(photo))

        def draw(levels: list[Pixels]) -> Iterator[None]:
            yield from self.canvas.showing(levels, overlays)
            yield from steps_of(then())

        self.tasks.run(load, draw, key="photo")


def settings() -> QSettings:
    """What the dock remembers on this computer."""
    return QSettings(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, "napari-dental", "dock"
    )

"""Click to outline, on the canvas: the clicks so far, and the outline that they propose."""

from typing import TYPE_CHECKING

import numpy as np
from napari.layers import Labels

from napari_dental.progress import Progress
from napari_dental.widgets.common.canvas import PHOTO, colormap
from napari_dental.widgets.common.drawing.paint_layer import Point
from napari_dental.widgets.common.workspace import Workspace

if TYPE_CHECKING:
    from napari_dental.caries.clicks import ProposedOutline

PROPOSAL = "proposal"
_NOTHING = np.zeros((2, 2), np.uint8)


class ClickTool:
    def __init__(self, workspace: Workspace) -> None:
        self._canvas, self._tasks = workspace.canvas, workspace.tasks
        self._inside: list[Point] = []
        self._outside: list[Point] = []
        self._proposal: ProposedOutline | None = None

    @property
    def active(self) -> bool:
        return bool(self._inside)

    def prepare(self) -> None:
        """Do the slow parts before the first click."""
        if self._canvas.layer(PROPOSAL) is None:
            self._canvas.add(
                Labels(
                    _NOTHING, name=PROPOSAL, colormap=colormap("#7b2cff"), opacity=0.45
                )
            )
            self._draw()
            self._tasks.run(_warm_up, lambda _: None)

    def click(self, point: Point, *, inside: bool, whole_tooth: bool) -> None:
        if (photo := self._canvas.layer(PHOTO)) is None or not (inside or self._inside):
            return
        (self._inside if inside else self._outside).append(point)
        pixels, ins, outs = np.asarray(photo.data[0]), [*self._inside], [*self._outside]

        def work(_: Progress) -> "ProposedOutline | None":
            from napari_dental.caries.clicks import propose

            return propose(pixels, ins, outs, whole_tooth=whole_tooth)

        self._tasks.run(work, self._show, key=PROPOSAL)

    def take(self) -> "ProposedOutline | None":
        """The proposal that is on screen, which leaves the tool ready for another lesion."""
        proposal, self._proposal, self._inside, self._outside = (
            self._proposal,
            None,
            [],
            [],
        )
        self._tasks.cancel(PROPOSAL)
        if proposal:
            self._draw()
            self._tasks.say("")
        return proposal

    def _show(self, proposal: "ProposedOutline | None") -> None:
        self._proposal = proposal
        self._draw()
        if proposal:
            self._tasks.say("Click adds, Shift+click cuts. Enter accepts, Esc drops.")
        else:
            self.take()
            self._tasks.say(
                "No tooth there: click inside the lesion, or use the brush."
            )

    def _draw(self) -> None:
        """The layer holds only the proposal's own rectangle, which keeps it quick on a large photo."""
        if self._canvas.layer(PROPOSAL) is None:
            return
        own = self._canvas.own(PROPOSAL)
        if self._proposal:
            own.place(self._proposal.box[:2])
            own.set_labels(self._proposal.region.view(np.uint8))
        else:
            own.place((0, 0))
            own.set_labels(_NOTHING)
        own.layer.editable = False


def _warm_up(_: Progress) -> None:
    from napari_dental.caries.clicks import propose

    propose(np.zeros((8, 8, 3), np.uint8), [(4, 4)])

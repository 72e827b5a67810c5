"""The ways of putting a photo's readings on the canvas."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import cv2
import numpy as np
from qtpy.QtCore import QObject, Signal

from napari_dental.agreement.cases import Case
from napari_dental.agreement.consensus import vote_counts
from napari_dental.agreement.panel import computed_marking
from napari_dental.core.outline import Outline
from napari_dental.study.readings.exposure import OTHER_EXAMINERS
from napari_dental.widgets.agreement.dashes import dashed_edges
from napari_dental.widgets.agreement.side_by_side import ExaminerView, SideBySide
from napari_dental.widgets.common.controls import colour_legend
from napari_dental.widgets.common.overlays import Area, Lines, Overlay, edge_paths
from napari_dental.widgets.common.photo_layer import PHOTO
from napari_dental.widgets.common.tasks import as_generator
from napari_dental.widgets.common.workspace import Workspace

TOGETHER = "Together"
SIDE_BY_SIDE = "Side by side"
VOTES = "Votes"
PHOTO_ALONE = "Photo alone"
VIEWS = {
    TOGETHER: "Every examiner's outline on one photo.",
    SIDE_BY_SIDE: "A copy of the photo for each examiner. They zoom and move as one.",
    VOTES: "How many examiners outlined each spot.",
    PHOTO_ALONE: "The photo with no outlines.",
}
"""Each with its tooltip."""

# Two layers serve every view and photo, because napari is slow to add and remove one.
SHADED_LAYER = "shaded area"
OUTLINES_LAYER = "examiners' outlines"
SHADE = "#ffffff"
FADED_OPACITY = 0.35

# Bright, and far from the browns and creams of a tooth.
EXAMINER_COLOURS = (
    "#00e5ff",
    "#ff3df5",
    "#39ff14",
    "#ffe600",
    "#6f8cff",
    "#ff5544",
    "#b388ff",
    "#00bfa5",
    "#1a3cff",
    "#008a1e",
)
# Places on the viridis colour map, which runs from 0 to 255.
VIRIDIS_BLUE = 60
VIRIDIS_YELLOW = 255

Legend = str
"""Rich text that says what the shading's colours mean. It may be empty."""


class _Drawing(NamedTuple):
    """All that one view shows of a photo's readings."""

    overlays: list[Overlay]
    legend: Legend
    side_by_side: list[ExaminerView]


class ReadingViews(QObject):
    """Draws a photo's readings together, side by side, or as a count of votes."""

    reading_clicked = Signal(int)
    """With its position among the case's readings."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._canvas = workspace.canvas
        self._photo_number: int | None = None
        """The canvas's, while it shows the photo of the last `show`."""
        self.examiners: list[str] = []
        """All of the study's, whose order gives them their colours."""

    def colour(self, examiner: str) -> str:
        """The examiner's colour, which is the same on every photo."""
        position = self.examiners.index(examiner)
        return EXAMINER_COLOURS[position % len(EXAMINER_COLOURS)]

    def show(self, case: Case, view: str, then: Callable[[Legend], object]) -> None:
        """Show a case in one of the `VIEWS`, and then call `then` with its legend."""
        self._photo_number = None

        def show_photo(drawing: _Drawing) -> None:
            self._workspace.show(
                case.photo,
                drawing.overlays,
                reveals=OTHER_EXAMINERS,
                then=lambda: self._finish(drawing, then),
            )

        self._workspace.tasks.run(
            lambda _: self._prepare(case, view), show_photo, key="photo"
        )

    def change_view(
        self, case: Case, view: str, then: Callable[[Legend], object]
    ) -> None:
        """Like `show`, for the case that was shown last. The zoom stays as it is."""
        if self._photo_number != self._canvas.photo_number:
            self.show(case, view, then)
            return

        def redraw(drawing: _Drawing) -> Iterator[None]:
            for overlay in drawing.overlays:
                if self._canvas.layer(overlay.name) is None:
                    yield  # the window answers before each layer that is added
                self._canvas.draw(overlay)
            yield from self._finish(drawing, then)

        self._workspace.tasks.run(
            lambda _: self._prepare(case, view), redraw, key="photo"
        )

    def set_faded(self, faded: bool) -> None:
        """Fade the examiners' outlines, so that the one being edited stands out."""
        layer = self._canvas.layer(OUTLINES_LAYER)
        opacity = FADED_OPACITY if faded else 1
        if layer is not None and layer.opacity != opacity:
            layer.opacity = opacity

    def _finish(
        self, drawing: _Drawing, then: Callable[[Legend], object]
    ) -> Iterator[None]:
        self._photo_number = self._canvas.photo_number
        self._canvas.uncover()
        if drawing.side_by_side:
            levels = list(self._canvas.layer(PHOTO).data)
            side_by_side = SideBySide(levels, drawing.side_by_side)
            side_by_side.chosen.connect(self.reading_clicked)
            self._canvas.cover(side_by_side)
        yield from as_generator(then(drawing.legend))

    def _prepare(self, case: Case, view: str) -> _Drawing:
        """Trace and count the outlines. Runs off the GUI thread."""
        if not self._workspace.study.kind.has_outlines:
            return _Drawing(overlays=[], legend="", side_by_side=[])
        if view == SIDE_BY_SIDE:
            return _Drawing([], "", side_by_side=self._examiner_views(case))
        if view == PHOTO_ALONE:
            area = Area(SHADED_LAYER, Outline.empty(case.photo.shape), SHADE)
            return _Drawing([area, Lines(OUTLINES_LAYER, [])], "", side_by_side=[])
        if view == VOTES and case.outlines:
            return _votes(case)
        return self._together(case)

    def _examiner_views(self, case: Case) -> list[ExaminerView]:
        views = []
        for examiner, reading in case.readings.items():
            grade = case.scale.label(reading.grade or 0)
            edges = edge_paths(reading.lesions)
            views.append(ExaminerView(examiner, grade, self.colour(examiner), edges))
        return views

    def _together(self, case: Case) -> _Drawing:
        lines = []
        for view in self._examiner_views(case):
            for edge in view.edges:
                lines.append((edge, view.colour))
        words, shaded = self._shaded_outline(case)
        if shaded is None:
            shaded = Outline.empty(case.photo.shape)
        # Its edge runs along the examiners', which would hide a solid line.
        lines += [(dash, SHADE) for dash in dashed_edges(shaded)]
        legend = f"Dashed in white: {words}." if shaded.area else ""
        area = Area(SHADED_LAYER, shaded, SHADE)
        return _Drawing([area, Lines(OUTLINES_LAYER, lines)], legend, side_by_side=[])

    def _shaded_outline(self, case: Case) -> tuple[str, Outline | None]:
        """The decision's outline, else the consensus's, else the computed one."""
        decided = case.decided_marking
        if decided and decided.lesions:
            return "the panel's decision", decided.lesions
        if case.consensus.lesions:
            return "the consensus outline", case.consensus.lesions
        # Any grade above 0 will do, as the shading has one colour.
        computed = computed_marking(case, self._workspace.study, grade=1)
        return "the outlines combined", computed.lesions


def _votes(case: Case) -> _Drawing:
    voters = len(case.outlines)
    colours = _vote_colours(voters)
    area = Area(SHADED_LAYER, vote_counts(case.outlines), colours)
    entries = [(colours[votes], f"{votes} of {voters}") for votes in colours]
    legend = f"Outlined by: {colour_legend(entries)}"
    return _Drawing([area, Lines(OUTLINES_LAYER, [])], legend, side_by_side=[])


def _vote_colours(voters: int) -> dict[int, str]:
    """A colour for each number of votes, from blue for one to yellow for all."""
    # Counted down from yellow, so that the only vote of a lone voter is yellow.
    places = np.linspace(VIRIDIS_YELLOW, VIRIDIS_BLUE, voters)[::-1].astype(np.uint8)
    bgr_colours = cv2.applyColorMap(places, cv2.COLORMAP_VIRIDIS)[:, 0]
    colours = {}
    for votes, (blue, green, red) in enumerate(bgr_colours.tolist(), start=1):
        colours[votes] = f"#{red:02x}{green:02x}{blue:02x}"
    return colours

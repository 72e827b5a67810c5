"""The ways of putting a photo's readings on the canvas."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np
from napari.layers import Image

from napari_dental.agreement.cases import Case
from napari_dental.agreement.consensus import vote_counts
from napari_dental.agreement.panel import computed_marking
from napari_dental.study.readings.exposure import OTHER_EXAMINERS
from napari_dental.widgets.common.overlays import Area, Contours, Overlay
from napari_dental.widgets.common.photo_layer import PHOTO, photo_options
from napari_dental.widgets.common.tasks import as_generator
from napari_dental.widgets.common.workspace import Workspace

TOGETHER = "Together"
SIDE_BY_SIDE = "Side by side"
VOTES = "Votes"
VIEWS = (TOGETHER, SIDE_BY_SIDE, VOTES)

# The layers that may be shaded beneath the examiners' outlines.
DECISION = "decision"
CONSENSUS = "consensus"
COMPUTED_OUTLINE = "computed outline"
SHADED_LAYERS = (DECISION, CONSENSUS, COMPUTED_OUTLINE)
SHADE = "#ffffff"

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
MOST_LARGE_CAPTIONS = 4  # more views than this are too small for them

Legend = list[tuple[str, str]]
"""Colours, each with the words for what it shades."""


class ReadingViews:
    """Draws a photo's readings together, side by side, or as a count of votes."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._canvas = workspace.canvas
        self._is_side_by_side = False
        self.examiners: list[str] = []
        """All of the study's, whose order gives them their colours."""

    def colour(self, examiner: str) -> str:
        """The examiner's colour, which is the same on every photo."""
        position = self.examiners.index(examiner)
        return EXAMINER_COLOURS[position % len(EXAMINER_COLOURS)]

    def show(self, case: Case, view: str, then: Callable[[Legend], object]) -> None:
        """Show a case in one of the `VIEWS`, and then call `then` with its legend."""
        overlays, legend = self._overlays_and_legend(case, view)

        def arrange() -> Iterator[None]:
            if view == SIDE_BY_SIDE:
                yield from self._arrange_side_by_side(case)
            yield from as_generator(then(legend))

        self.return_to_single_view()
        self._workspace.show(
            case.photo, overlays, reveals=OTHER_EXAMINERS, then=arrange
        )

    def return_to_single_view(self) -> None:
        photo = self._canvas.layer(PHOTO)
        if photo is not None and photo.name_overlay.visible:
            photo.name = PHOTO
            photo.name_overlay.visible = False
        if self._is_side_by_side:
            self._canvas.blank()
            self._is_side_by_side = False

    def _overlays_and_legend(
        self, case: Case, view: str
    ) -> tuple[list[Overlay], Legend]:
        if view == VOTES and case.outlines:
            voters = len(case.outlines)
            colours = _vote_colours(voters)
            area = Area("votes", vote_counts(case.outlines), colours)
            legend = [(colours[votes], f"{votes} of {voters}") for votes in colours]
            return [area], legend
        contours = self._contours(case)
        shaded = self._shaded_area(case) if view == TOGETHER else None
        if shaded:
            return [shaded, *contours], [(SHADE, f"Shaded: the {shaded.name}")]
        return contours, []

    def _contours(self, case: Case) -> list[Overlay]:
        """A layer for each examiner's outline."""
        if not self._workspace.study.kind.has_outlines:
            return []
        return [
            Contours(_layer_name(examiner), [(reading.lesions, self.colour(examiner))])
            for examiner, reading in case.readings.items()
        ]

    def _shaded_area(self, case: Case) -> Area | None:
        """The decision's outline, else the consensus's, else the computed one."""
        decided = case.decided_marking
        outlines = {
            DECISION: decided.lesions if decided else None,
            CONSENSUS: case.consensus.lesions,
            # Any carious grade will do, as the shading has one colour.
            COMPUTED_OUTLINE: computed_marking(
                case, self._workspace.study, grade=1
            ).lesions,
        }
        for name, outline in outlines.items():
            if outline:
                return Area(name, outline, SHADE)
        return None

    def _arrange_side_by_side(self, case: Case) -> Iterator[None]:
        """Pair each examiner's outline with a copy of the photo that is named for them.

        napari's grid gives every two layers a view, and zooms and pans all the views
        as one. This yields so that the window can answer between napari's slow steps.
        """
        if not case.readings:
            return
        grade_names = self._workspace.study.scale.names
        font_size = 10 if len(case.readings) <= MOST_LARGE_CAPTIONS else 6
        photo = self._canvas.layer(PHOTO)
        layer_names = []
        for position, (examiner, reading) in enumerate(case.readings.items()):
            caption = f"{examiner}: {grade_names[reading.grade or 0]}"
            if position == 0:
                layer_names.append(
                    PHOTO
                )  # the canvas knows it so, whatever its caption
            else:
                yield
                options = photo_options() | {"name": caption}
                photo = self._canvas.add(Image(list(photo.data), **options))
                layer_names.append(caption)
            yield
            photo.name_overlay.font_size = font_size
            photo.name = caption
            photo.name_overlay.visible = True
            layer_names.append(_layer_name(examiner))
        yield
        self._is_side_by_side = True
        self._canvas.show_in_pairs(layer_names)


def _layer_name(examiner: str) -> str:
    return f"{examiner}'s reading"


def _vote_colours(voters: int) -> dict[int, str]:
    """A colour for each number of votes, from blue for one to yellow for all."""
    # Counted down from yellow, so that the only vote of a lone voter is yellow.
    places = np.linspace(VIRIDIS_YELLOW, VIRIDIS_BLUE, voters)[::-1].astype(np.uint8)
    bgr_colours = cv2.applyColorMap(places, cv2.COLORMAP_VIRIDIS)[:, 0]
    colours = {}
    for votes, (blue, green, red) in enumerate(bgr_colours.tolist(), start=1):
        colours[votes] = f"#{red:02x}{green:02x}{blue:02x}"
    return colours

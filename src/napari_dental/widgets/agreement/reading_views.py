"""The ways of putting a photo's readings on the canvas."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np
from napari.layers import Image

from napari_dental.agreement.cases import Case
from napari_dental.agreement.consensus import votes
from napari_dental.agreement.panel import computed
from napari_dental.study.seen import OTHER_EXAMINERS
from napari_dental.widgets.common.canvas import (
    PHOTO,
    Area,
    Contours,
    Overlay,
    photo_options,
)
from napari_dental.widgets.common.tasks import steps_of
from napari_dental.widgets.common.workspace import Workspace

TOGETHER, SIDE_BY_SIDE, VOTES = VIEWS = "Together", "Side by side", "Votes"
# Bright, and far from the browns and creams of a tooth.
_COLOURS = (
    *("#00e5ff", "#ff3df5", "#39ff14", "#ffe600", "#6f8cff"),
    *("#ff5544", "#b388ff", "#00bfa5", "#1a3cff", "#008a1e"),
)


class ReadingViews:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._side_by_side = False
        self.examiners: list[str] = []

    def colour(self, examiner: str) -> str:
        """The same on every photo."""
        return _COLOURS[self.examiners.index(examiner) % len(_COLOURS)]

    def show(
        self, case: Case, view: str, then: Callable[[list[tuple[str, str]]], object]
    ) -> None:
        """`then` is given the legend of what is shaded, as colours and words."""
        scale = self._workspace.study.scale
        contours = [
            Contours(f"{who}'s reading", [(reading.lesions, self.colour(who))])
            for who, reading in case.readings.items()
        ]
        overlays: list[Overlay] = [*contours] if scale.kind.has_outlines else []
        legend: list[tuple[str, str]] = []
        if view == VOTES and case.outlines:
            colours = _ramp(len(case.outlines))
            overlays = [Area("votes", votes(case.outlines), colours, opacity=0.7)]
            legend = [
                (colour, f"{n} of {len(colours)}") for n, colour in colours.items()
            ]
        elif view == TOGETHER and (shaded := self._shaded(case)):
            overlays.insert(0, shaded)
            legend = [("#ffffff", f"Shaded: the {shaded.name}")]

        def arrange() -> Iterator[None]:
            if view == SIDE_BY_SIDE:
                grades = [
                    f"{who}: {scale.names[r.grade or 0]}"
                    for who, r in case.readings.items()
                ]
                yield from self._spread([each.name for each in contours], grades)
            yield from steps_of(then(legend))

        self.gather()
        self._workspace.show(
            case.photo, overlays, reveals=OTHER_EXAMINERS, then=arrange
        )

    def gather(self) -> None:
        """Back to a single view."""
        if (
            photo := self._workspace.canvas.layer(PHOTO)
        ) is not None and photo.name_overlay.visible:
            photo.name, photo.name_overlay.visible = PHOTO, False
        if self._side_by_side:
            self._workspace.canvas.blank()
            self._side_by_side = False

    def _shaded(self, case: Case) -> Area | None:
        decided = case.decision and case.decision.marking
        candidates = {
            "decision": decided.lesions if decided else None,
            "consensus": case.consensus.lesions,
            "computed outline": computed(case, self._workspace.study, 1).lesions,
        }
        return next(
            (
                Area(name, each, "#ffffff", 0.35)
                for name, each in candidates.items()
                if each
            ),
            None,
        )

    def _spread(self, names: list[str], captions: list[str]) -> Iterator[None]:
        """napari's grid gives every two layers a view, and zooms and pans all the views as one."""
        canvas = self._workspace.canvas
        photo = canvas.layer(PHOTO)
        pairs = []
        for place, (name, caption) in enumerate(zip(names, captions, strict=True)):
            if place:
                yield
                photo = canvas.add(
                    Image(list(photo.data), **photo_options() | {"name": caption})
                )
            yield
            photo.name_overlay.font_size = 10 if len(names) <= 4 else 6
            photo.name, photo.name_overlay.visible = caption, True
            pairs += [caption if place else PHOTO, name]
        if pairs:
            yield
            self._side_by_side = True
            canvas.show_in_pairs(pairs)


def _ramp(examiners: int) -> dict[int, str]:
    """From blue for one vote to yellow for all."""
    steps = np.linspace(255, 60, examiners)[::-1].astype(np.uint8)
    colours = cv2.applyColorMap(steps, cv2.COLORMAP_VIRIDIS)[:, 0, ::-1]
    return {n: f"#{colour.tobytes().hex()}" for n, colour in enumerate(colours, 1)}

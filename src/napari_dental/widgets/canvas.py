"""What napari shows: one photo, and the outlines over it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import cv2
import numpy as np
from napari import Viewer
from napari.layers import Image, Labels, Layer, Shapes
from napari.utils.colormaps import DirectLabelColormap
from qtpy.QtWidgets import QWidget

from napari_dental.imaging import Pixels
from napari_dental.outline import Outline

PHOTO = "photo"
TAG = "napari-dental"
"""In the metadata of the dock's layers, with the name that the dock knows them by."""
COLOURS = "colours"
"""In a Labels layer's metadata: each label's colour, which tells a scale's grades from other labels."""
_BLANK = np.zeros((2, 2, 3), np.uint8)


@dataclass(frozen=True)
class Area:
    """A Labels layer that cannot be edited. `colours` is one colour, or one for each label."""

    name: str
    outline: Outline
    colours: str | Mapping[int, str]
    opacity: float = 0.5
    visible: bool = True


@dataclass(frozen=True)
class Contours:
    """A Shapes layer with the edges of some outlines, each given with its colour."""

    name: str
    outlines: Sequence[tuple[Outline | None, str]]
    visible: bool = True


Overlay = Area | Contours


def pyramid(pixels: Pixels) -> list[Pixels]:
    """The photo at halving sizes, so that napari draws only as many pixels as the screen can show."""
    levels = [pixels]
    while len(levels) < 2 or max(levels[-1].shape) > 1024:
        height, width = (max(side // 2, 1) for side in levels[-1].shape[:2])
        even = levels[-1][: 2 * height, : 2 * width]
        levels.append(
            np.asarray(
                cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA),
                np.uint8,
            )
        )
    return levels


def photo_options() -> dict[str, Any]:
    """How a photo's `pyramid` is made into a layer that the dock will take as its own."""
    return {
        "name": PHOTO,
        "rgb": True,
        "multiscale": True,
        "interpolation2d": "linear",
        "metadata": {TAG: PHOTO},
    }


def colormap(colours: str | Mapping[int, str]) -> DirectLabelColormap:
    by_label: dict[Any, str] = (
        {None: colours}
        if isinstance(colours, str)
        else {None: "transparent", **colours}
    )
    return DirectLabelColormap(color_dict=by_label | {0: "transparent"})


@cache
def warm_up() -> None:
    """Off the GUI thread: napari's first layer of each kind spends a quarter of a second on imports."""
    Image(pyramid(_BLANK), **photo_options())
    Labels(_BLANK[..., 0])


class Canvas:
    """Owns the dock's layers. It reuses them, which is far quicker, and remakes any that were deleted."""

    def __init__(self, viewer: Viewer) -> None:
        self.viewer = viewer
        self.surface: QWidget | None = None
        """napari's OpenGL widget, once the dock is in a window."""
        viewer.layers.events.removing.connect(self._claim_the_surface)
        # napari leaves the brush's backdrop behind, where it looks like a spot on the tooth.
        viewer.canvas.overlays["_brush_circle"].box = False

    def _claim_the_surface(self) -> None:
        """napari frees a removed layer's buffers in whichever context is current, and can then crash."""
        if self.surface:
            self.surface.makeCurrent()

    def show(
        self,
        levels: list[Pixels],
        overlays: Sequence[Overlay] = (),
        keep: Sequence[str] = (),
    ) -> None:
        """Replace all that the dock shows, but for the layers named in `keep`."""
        for _ in self.showing(levels, overlays, keep):
            pass

    def showing(
        self,
        levels: list[Pixels],
        overlays: Sequence[Overlay] = (),
        keep: Sequence[str] = (),
    ) -> Iterator[None]:
        """The same, yielding as layers come and go: napari takes a tenth of a second over each."""
        if self.clear(keep=[PHOTO, *keep, *(overlay.name for overlay in overlays)]):
            yield
        if (photo := self.layer(PHOTO)) is None:
            photo = self.add(Image(levels, **photo_options()))
            self.viewer.layers.move(len(self.viewer.layers) - 1, 0)
        else:
            photo.data = levels
            if not photo.visible:
                photo.visible = True
        for other in self.viewer.layers:
            if TAG not in other.metadata and other.visible:
                other.visible = (
                    False  # it belongs to another picture, and would cover this one
                )
        self.fit()
        # Those that are there come first, so that no outline is ever seen on the wrong photo.
        for overlay in sorted(
            overlays, key=lambda overlay: self.layer(overlay.name) is None
        ):
            if self.layer(overlay.name) is None:
                yield
            layer = (
                self._area(overlay)
                if isinstance(overlay, Area)
                else self._contours(overlay)
            )
            layer.editable = False

    def blank(self) -> None:
        """Show nothing, but keep the photo's layer for the next one."""
        self.clear(keep=[PHOTO])
        if (photo := self.layer(PHOTO)) is not None:
            photo.data, photo.gamma, photo.contrast_limits = (
                pyramid(_BLANK),
                1,
                (0, 255),
            )
            photo.visible = False

    def fit(self) -> None:
        if (photo := self.layer(PHOTO)) is not None:
            self.viewer.reset_view(layers=[photo])

    def clear(self, keep: Sequence[str] = ()) -> bool:
        return self.remove(
            *{layer.metadata.get(TAG) for layer in self.viewer.layers} - {None, *keep}
        )

    def remove(self, *names: str) -> bool:
        """Whether there was any such layer."""
        if doomed := [
            layer for layer in self.viewer.layers if layer.metadata.get(TAG) in names
        ]:
            with (
                self.viewer.layers.batched_update()
            ):  # napari collects garbage after each batch
                for layer in doomed:
                    layer.locked = False
                    self.viewer.layers.remove(layer)
        return bool(doomed)

    def layer(self, name: str) -> Any:
        """The dock's layer of that name, or None if it is not there."""
        return next(
            (layer for layer in self.viewer.layers if layer.metadata.get(TAG) == name),
            None,
        )

    def add(self, layer: Layer) -> Any:
        layer.metadata[TAG] = layer.name
        # napari does not notice a change of size while a layer is hidden.
        layer.events.visible.connect(
            lambda event: event.source.refresh(data_displayed=False)
        )
        return self.viewer.add_layer(layer)

    def _area(self, area: Area) -> Layer:
        labels, colours = area.outline.to_array(), colormap(area.colours)
        if (layer := self.layer(area.name)) is None:
            layer = self.add(
                Labels(
                    labels,
                    name=area.name,
                    colormap=colours,
                    opacity=area.opacity,
                    visible=area.visible,
                )
            )
        else:
            layer.data, layer.colormap = labels, colours
        layer.metadata[COLOURS] = area.colours
        return layer

    def _contours(self, contours: Contours) -> Layer:
        if (layer := self.layer(contours.name)) is None:
            layer = self.add(
                Shapes(name=contours.name, ndim=2, opacity=1, visible=contours.visible)
            )
        layer.data = []
        for outline, colour in contours.outlines:
            if outline and (paths := _edges(outline)):
                layer.add_paths(
                    paths, edge_color=colour, edge_width=max(outline.shape) / 300
                )
        return layer


def _edges(outline: Outline, most: int = 100) -> list[Any]:
    """Closed (row, column) paths around the largest marked regions and their holes."""
    if not (box := outline.box):
        return []
    found, _ = cv2.findContours(
        outline.to_array(box), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE
    )
    largest = sorted(found, key=cv2.contourArea, reverse=True)[:most]
    paths = [
        cv2.approxPolyDP(edge, max(outline.shape) / 1500, True)[:, 0, ::-1] + box[:2]
        for edge in largest
    ]
    return [np.vstack([path, path[:1]]) for path in paths if len(path) > 1]

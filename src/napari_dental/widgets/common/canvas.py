"""What napari shows: one photo, and the outlines over it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import cv2
import numpy as np
from napari import Viewer
from napari.layers import Image, Labels, Layer, Shapes
from napari.utils.colormaps import DirectLabelColormap
from qtpy.QtWidgets import QWidget

from napari_dental.core.outline import Outline, Shape
from napari_dental.imaging import Pixels
from napari_dental.widgets.common.borrowed_view import BorrowedView
from napari_dental.widgets.common.canvas_watch import CanvasWatch
from napari_dental.widgets.common.own_layer import OwnLayer

PHOTO = "photo"
TAG = "napari-dental"
"""In the metadata of the dock's layers, and so of whatever napari makes from them."""
COLOURS = "colours"
"""In a Labels layer's metadata: each label's colour, which tells a scale's grades from other labels."""
_BLANK = np.zeros((2, 2, 3), np.uint8)
CLICK_SLACK = 4  # screen pixels that the mouse may move within a click
SHARE_OF_VIEW = 0.95
SMALLEST_LEVEL = 1024  # pixels; a pyramid always has a level no longer than this

Clicked = Callable[[tuple[float, float], bool], object]
"""Is given the (row, column) on the photo, and whether a key such as Shift was held."""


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


@dataclass(frozen=True)
class _Input:
    """The layer that has the mouse and keys. See `Canvas.give_input`."""

    name: str
    clicked: Clicked | None
    restore_tool: Callable[[], None] | None


def pyramid(pixels: Pixels) -> list[Pixels]:
    """The photo at halving sizes, so that napari draws only as many pixels as the screen can show."""
    levels = [pixels]
    while len(levels) < 2 or max(levels[-1].shape) > SMALLEST_LEVEL:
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
    """How a photo's `pyramid` is made into a layer that the dock may replace."""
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
    """Owns the dock's layers, and reuses them, which is far quicker.

    napari offers many ways to move, copy, convert, recolour or mirror a layer. From
    `show` until `blank` the canvas undoes them all (see `restore`), so a stroke lands
    on the pixel under the mouse. Afterwards napari is as its user had it.
    """

    def __init__(self, viewer: Viewer, say: Callable[[str], object]) -> None:
        """`say` tells the user why something that they did was undone."""
        # napari's proxy for plugins is slow, and wraps a layer anew each time.
        viewer = getattr(viewer, "__wrapped__", viewer)
        self.viewer = viewer
        self.photo_number = 0
        """Changes whenever the photo is replaced or taken away."""
        self._say = say
        self._surface: QWidget | None = None
        self._own: dict[str, OwnLayer] = {}  # from the bottom up
        self._shape: Shape = (0, 0)
        self._view: BorrowedView | None = None
        self._input: _Input | None = None
        self._in_pairs = False
        self._watch = CanvasWatch(viewer, self._after_change, self._has_input)
        viewer.layers.events.removing.connect(self._claim_the_surface)
        viewer.layers.events.removed.connect(self._forget_deleted)
        # napari leaves the brush's backdrop behind, where it looks like a spot on the tooth.
        viewer.canvas.overlays["_brush_circle"].box = False

    def attach(self, surface: QWidget) -> None:
        """Call with napari's OpenGL widget, once the dock is in a window."""
        self._surface = surface
        self._watch.watch(surface)

    @property
    def shows_photo(self) -> bool:
        return self._view is not None

    @property
    def shows_other_layers(self) -> bool:
        """Whether any layer of the user's own is in view."""
        return any(layer.visible for layer in self._other_layers())

    @property
    def mouse_down(self) -> bool:
        """Whether a stroke or a drag is under way."""
        return self._watch.mouse_down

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
        self._leave_photo()
        if self.clear(keep=[PHOTO, *keep, *(overlay.name for overlay in overlays)]):
            yield
        if self._view is None:
            self._view = BorrowedView(self.viewer, self._other_layers())
        self._unlink()
        # They belong to another picture, and would cover this one.
        self._view.hide(self._other_layers())
        self.restore()
        self._shape = levels[0].shape[:2]
        photo = self.layer(PHOTO)
        if photo is None:
            self.add(Image(levels, **photo_options()))
        else:
            photo.data = levels
            if not photo.visible:
                photo.visible = True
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
        """Show nothing and give napari back, but keep the photo's layer."""
        self._leave_photo()
        self.clear(keep=[PHOTO])
        photo = self.layer(PHOTO)
        if photo is not None:
            photo.data = pyramid(_BLANK)
            photo.gamma = 1
            photo.contrast_limits = (0, 255)
            photo.visible = False
        view = self._view
        self._view = None
        self._forget_deleted()
        if view:
            view.give_back()

    def fit(self) -> None:
        """Zoom to the whole photo. napari's own fit fails beside a 3-D layer."""
        if self._view is None:
            return
        room = self.viewer.canvas.viewbox_size(self.viewer.layers)
        camera = self.viewer.scene.camera
        camera.center = tuple(np.subtract(self._shape, 1) / 2)
        camera.zoom = SHARE_OF_VIEW * np.divide(room, self._shape).min()

    def show_in_pairs(self, names: Sequence[str]) -> None:
        """Give each two of these layers a view of their own, until the next photo."""
        self._own = {name: self._own[name] for name in names} | self._own
        self._in_pairs = True
        self.restore()
        self.fit()

    def give_input(
        self,
        name: str,
        clicked: Clicked | None = None,
        restore_tool: Callable[[], None] | None = None,
    ) -> None:
        """Let this layer alone have the mouse, and keep napari's own keys from acting.

        That lasts until the photo changes. `clicked` gets each click on the photo.
        The layer only pans and zooms, unless there is a `restore_tool` to set its mode.
        """
        self._take_input_back()
        self._input = _Input(name, clicked, restore_tool)
        layer = self.layer(name)
        layer.bind_key(..., ..., overwrite=True)  # napari's way to block every key
        layer.mouse_drag_callbacks.append(self._follow_mouse)
        self.restore()

    def restore(self) -> None:
        """Undo whatever napari has done to the dock's layers and to the view."""
        if self._view is None:
            return
        self._unlink()
        if self._remove_layers(self._copies()):
            self._say("The study's layers cannot be copied or converted.")
        self._restore_order()
        tool = self._input
        if tool and self._view.hide(self._other_layers()):
            self._say("Other layers are hidden until you leave this step.")
        if not self.shows_other_layers:  # or the view is the user's to turn
            self._view.straighten(in_pairs=self._in_pairs)
        for name, own in self._own.items():
            own.restore()
            if tool and tool.name == name and tool.restore_tool:
                tool.restore_tool()
            elif own.layer.mode != "pan_zoom":
                own.layer.mode = "pan_zoom"
        if tool is None:
            return
        photo = self.layer(PHOTO)
        if not photo.visible:
            photo.visible = True
        self.viewer.layers.selection.active = self.layer(tool.name)

    def clear(self, keep: Sequence[str] = ()) -> bool:
        """Remove the dock's layers and their copies; say whether there were any."""
        had_copies = self._remove_layers(self._copies())
        unwanted = [name for name in self._own if name not in keep]
        return self.remove(*unwanted) or had_copies

    def remove(self, *names: str) -> bool:
        """Whether there was any such layer."""
        if self._input and self._input.name in names:
            self._take_input_back()
        layers = [self._own.pop(name).layer for name in names if name in self._own]
        return self._remove_layers(layers)

    def layer(self, name: str) -> Any:
        """The dock's layer of that name, or None if it has none."""
        return self._own[name].layer if name in self._own else None

    def own(self, name: str) -> OwnLayer:
        """Move a layer or replace its labels through this, or it is undone."""
        return self._own[name]

    def add(self, layer: Layer) -> Any:
        name = layer.name
        self.remove(name)
        layer.metadata[TAG] = name
        # napari does not notice a change of size while a layer is hidden.
        layer.events.visible.connect(
            lambda event: event.source.refresh(data_displayed=False)
        )
        if name == PHOTO:
            self._own = {name: OwnLayer(layer)} | self._own
        else:
            self._own[name] = OwnLayer(layer)
        self._restore_order()
        return layer

    def _after_change(self) -> None:
        """With no tool in hand, deleting all the dock's layers closes the photo."""
        layers = self.viewer.layers
        present = [own.layer in layers for own in self._own.values()]
        if present and not any(present) and self._input is None:
            self.blank()
        else:
            self.restore()

    def _has_input(self) -> bool:
        return self._input is not None

    def _leave_photo(self) -> None:
        self.photo_number += 1
        self._in_pairs = False
        self._take_input_back()

    def _take_input_back(self) -> None:
        if self._input:
            layer = self.layer(self._input.name)
            layer.bind_key(..., None)
            layer.mouse_drag_callbacks.remove(self._follow_mouse)
        self._input = None

    def _follow_mouse(self, layer: Any, event: Any) -> Iterator[None]:
        tool = self._input
        start = np.array(event.pos)
        left = event.button == 1
        modified = bool(event.modifiers)
        # Beside a 3-D layer, a position has further numbers in front.
        row, column = event.position[-2:]
        yield
        while event.type == "mouse_move":
            yield
        height, width = self._shape
        on_photo = 0 <= round(row) < height and 0 <= round(column) < width
        still = np.abs(event.pos - start).max() < CLICK_SLACK
        if left and on_photo and still and tool and tool.clicked:
            tool.clicked((float(row), float(column)), modified)

    def _unlink(self) -> None:
        """A linked layer would pass each change on."""
        for own in self._own.values():
            self.viewer.layers.unlink_layers([own.layer])

    def _restore_order(self) -> None:
        """The dock's layers lie lowest, and any that was deleted comes back."""
        layers = self.viewer.layers
        for place, own in enumerate(self._own.values()):
            if own.layer not in layers:
                layers.insert(place, own.layer)
            elif layers.index(own.layer) != place:
                layers.move(layers.index(own.layer), place)

    def _other_layers(self) -> list[Any]:
        """The user's own."""
        return [layer for layer in self.viewer.layers if TAG not in layer.metadata]

    def _copies(self) -> list[Any]:
        """One would show this answer on other photos, and to other examiners."""
        originals = [own.layer for own in self._own.values()]
        return [
            layer
            for layer in self.viewer.layers
            if TAG in layer.metadata and layer not in originals
        ]

    def _remove_layers(self, layers: list[Any]) -> bool:
        present = [layer for layer in layers if layer in self.viewer.layers]
        if present:
            # napari collects garbage after each batch.
            with self.viewer.layers.batched_update():
                for layer in present:
                    layer.locked = False
                    self.viewer.layers.remove(layer)
        return bool(present)

    def _forget_deleted(self) -> None:
        """While no photo is shown, the user may delete its empty layer."""
        if self._view is None:
            self._own = {
                name: own
                for name, own in self._own.items()
                if own.layer in self.viewer.layers
            }

    def _claim_the_surface(self) -> None:
        """napari frees a removed layer's buffers in whichever context is current, and can then crash."""
        if self._surface:
            self._surface.makeCurrent()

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
            self.own(area.name).set_labels(labels, colours)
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

"""napari's view as its user had it before the dock showed a photo."""

from typing import Any
from weakref import WeakSet

from napari import Viewer

UPRIGHT = ("down", "right")


class BorrowedView:
    """Sets the view up for a photo, and afterwards gives back all that it changed."""

    def __init__(self, viewer: Viewer, users_layers: list[Any]) -> None:
        self._viewer = viewer
        self._hidden = WeakSet[Any]()
        self._selected = WeakSet(
            layer for layer in users_layers if layer in viewer.layers.selection
        )
        self._had_layers = bool(users_layers)
        self._ndisplay = viewer.dims.ndisplay
        self._order = tuple(viewer.dims.order)
        camera = viewer.scene.camera
        self._orientation = tuple(camera.orientation2d)
        self._center = tuple(camera.center)
        self._zoom = camera.zoom
        self._angles = tuple(camera.angles)
        self._grid_enabled = viewer.canvas.grid.enabled

    def hide(self, layers: list[Any]) -> None:
        """Hide layers until `give_back`."""
        for layer in layers:
            if layer.visible:
                layer.visible = False
                self._hidden.add(layer)

    def straighten(self) -> None:
        """Make the view single, flat, upright and unmirrored."""
        # napari takes milliseconds to find that a value is the one that it has.
        dims = self._viewer.dims
        if dims.ndisplay != 2:
            dims.ndisplay = 2
        if dims.order != tuple(range(dims.ndim)):
            dims.order = tuple(range(dims.ndim))
        camera = self._viewer.scene.camera
        if tuple(camera.orientation2d) != UPRIGHT:
            camera.orientation2d = UPRIGHT
        if self._viewer.canvas.grid.enabled:
            self._viewer.canvas.grid.enabled = False

    def give_back(self) -> None:
        viewer = self._viewer
        for layer in list(self._hidden):
            layer.visible = True
        viewer.canvas.grid.enabled = self._grid_enabled
        if len(self._order) == viewer.dims.ndim:
            viewer.dims.order = self._order
        viewer.dims.ndisplay = self._ndisplay
        camera = viewer.scene.camera
        camera.orientation2d = self._orientation
        if self._had_layers:
            camera.center = self._center
            camera.zoom = self._zoom
            camera.angles = self._angles
        selected = [layer for layer in self._selected if layer in viewer.layers]
        if selected:
            viewer.layers.selection = set(selected)

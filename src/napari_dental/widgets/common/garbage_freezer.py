"""Keeping long-lived objects out of the garbage collector's way.

napari collects all garbage whenever a layer goes. The window stands still while that walks every module
and reading in memory: over half a second in a large study.
"""

import gc
from weakref import WeakSet

from napari import Viewer
from napari.layers import Layer
from napari.utils.events import Event

from napari_dental.widgets.common.canvas import PHOTO, TAG

WORTH_SETTLING = 20_000  # objects


class GarbageFreezer:
    """A frozen cycle is not freed until `release`, and layers are large cycles that come and go.

    So nothing is frozen while any layer is alive but the photo's, which stays.
    """

    def __init__(self, viewer: Viewer) -> None:
        self._layers, self._removed = viewer.layers, WeakSet[Layer]()
        self._in_vain = False
        """Something, such as the console, holds on to a layer that was removed."""
        viewer.layers.events.removed.connect(self._note)
        if self._bare:
            gc.freeze()

    def settle(self) -> None:
        """Call when no work is under way."""
        if self._bare and not self._in_vain and len(gc.get_objects()) > WORTH_SETTLING:
            gc.collect()
            self._in_vain = bool(self._removed)
            if not self._in_vain:
                gc.freeze()

    def release(self) -> None:
        gc.unfreeze()

    @property
    def _bare(self) -> bool:
        return all(layer.metadata.get(TAG) == PHOTO for layer in self._layers)

    def _note(self, event: Event) -> None:
        self._removed.add(event.value)
        self._in_vain = False
        if event.value.metadata.get(TAG) == PHOTO:
            self.release()

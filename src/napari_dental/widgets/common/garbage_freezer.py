"""Keeping long-lived objects out of the garbage collector's way.

napari collects all garbage whenever a layer goes. The window stands still while that
walks every module and reading in memory: over half a second in a large study.
"""

import gc
import sys
from weakref import WeakSet

from napari import Viewer
from napari.layers import Layer
from napari.utils.events import Event

from napari_dental.widgets.common.photo_layer import DOCK_LAYER_KEY, PHOTO

WORTH_FREEZING = 40_000  # new blocks of memory, about one for each object


class GarbageFreezer:
    """Calls `gc.freeze`, but only while the photo's layer is the only one alive.

    A frozen cycle is not freed until `unfreeze`, and layers are large cycles. The
    photo's stays, and the others come and go.
    """

    def __init__(self, viewer: Viewer) -> None:
        self._layers = viewer.layers
        self._removed_but_alive = WeakSet[Layer]()
        self._collecting_is_futile = False
        """Something, such as the console, holds on to a layer that was removed."""
        self._blocks_when_frozen = 0
        viewer.layers.events.removed.connect(self._note_removal)
        if self._has_only_the_photo():
            self._freeze()

    def freeze_if_worthwhile(self) -> None:
        """Call when no work is under way."""
        if self._collecting_is_futile or not self._has_only_the_photo():
            return
        # Not `gc.get_objects`: it holds on to a tuple that another thread is still
        # building, which crashes Python.
        if sys.getallocatedblocks() - self._blocks_when_frozen <= WORTH_FREEZING:
            return
        gc.collect()
        if self._removed_but_alive:
            self._collecting_is_futile = True
        else:
            self._freeze()

    def unfreeze(self) -> None:
        gc.unfreeze()
        self._blocks_when_frozen = 0

    def _freeze(self) -> None:
        gc.freeze()
        self._blocks_when_frozen = sys.getallocatedblocks()

    def _has_only_the_photo(self) -> bool:
        return all(_is_photo(layer) for layer in self._layers)

    def _note_removal(self, event: Event) -> None:
        layer = event.value
        self._removed_but_alive.add(layer)
        self._collecting_is_futile = False
        if _is_photo(layer):
            self.unfreeze()


def _is_photo(layer: Layer) -> bool:
    return layer.metadata.get(DOCK_LAYER_KEY) == PHOTO

"""Finding each tooth in a photo: a survey of the whole frame, then a close-up of every candidate."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from napari_dental.caries.maps import FILL, TURNS, Maps, Network, around, box_of, cut, longer_side
from napari_dental.caries.regions import largest_filled, nearest_region
from napari_dental.imaging import Pixels
from napari_dental.outline import Box

GLANCE, SURVEY = 96, 288  # pixels along the frame's longer side
SIDE, ARCH_SIDE = 160, 128  # of a close-up
MOST_TEETH = 32
BEYOND_DOUBT = 0.97
FIRST_CERTAINTY, LEAST_CERTAINTY = 0.9, 0.8  # a doubtful tooth counts only beside a clear one


@dataclass(frozen=True)
class CloseUp:
    """One tooth, as the network sees it in a square `window` of the photo."""

    window: Box
    maps: Maps
    tooth: np.ndarray
    """Its pixels, apart from its neighbours'."""

    @cached_property
    def box(self) -> Box:
        return box_of(self.tooth, self.window)

    @cached_property
    def certainty(self) -> float:
        return float(self.maps.tooth[self.tooth].mean()) if self.tooth.any() else 0

    def repeats(self, other: "CloseUp") -> bool:
        """Whether it lies largely within another tooth, as when the survey saw two in one."""
        zoom = longer_side(self.window) / len(self.tooth)
        places = np.argwhere(self.tooth[::4, ::4]) * 4 * zoom + np.subtract(self.window[:2], other.window[:2])
        rows, columns = (
            (1 + places * len(other.tooth) / longer_side(other.window))
            .astype(int)
            .clip(0, len(other.tooth) + 1)
            .T
        )
        return bool(np.pad(other.tooth, 1)[rows, columns].mean() > 0.4)


def _nearest_core(maps: Maps) -> np.ndarray:
    """For every pixel, the number of the nearest tooth's core; 0 throughout if there is none."""
    _, cores, sizes, _ = cv2.connectedComponentsWithStats((maps.core > 0.5).view(np.uint8), connectivity=4)
    areas = sizes[1:, cv2.CC_STAT_AREA]
    kept = np.r_[False, areas >= max(3, 0.02 * areas.max(initial=0))][cores]
    if not kept.any():
        return np.zeros_like(cores)
    return nearest_region(kept)


def _survey(network: Network, pixels: Pixels, region: Box, side: int, turns: int) -> list[Box]:
    """Roughly where the teeth in a region are."""
    size = np.array([region.bottom - region.top, region.right - region.left])
    zoom = side / size.max()
    height, width = (32 * np.ceil(size * zoom / 32 - 0.25).clip(1).astype(int)).tolist()
    window = around(region, *np.maximum(size, np.array([height, width]) / zoom))
    maps = network.look(cut(pixels, window, height, width), [(0, False), (0, True)][:turns])
    teeth = _nearest_core(maps) * (maps.tooth > 0.5)
    areas = np.bincount(teeth.ravel())[1:]
    largest = [number + 1 for number in np.argsort(-areas)[:MOST_TEETH] if areas[number] >= 12]
    return [box_of(largest_filled(teeth == number), window) for number in largest]


def _close_up(network: Network, pixels: Pixels, box: Box, side: int, turns: int) -> CloseUp:
    window = around(box, longer_side(box) / FILL, longer_side(box) / FILL)
    maps = network.look(cut(pixels, window, side, side), TURNS[:turns])
    nearest, middle = _nearest_core(maps), slice(side // 4, -side // 4)
    votes = np.bincount(nearest[middle, middle].ravel(), maps.core[middle, middle].ravel())
    return CloseUp(window, maps, largest_filled((nearest == votes.argmax()) & (maps.tooth > 0.5)))


def _lone_tooth(network: Network, pixels: Pixels, box: Box, turns: int) -> CloseUp:
    """A close-up, taken again if the survey misjudged the tooth's place or size."""
    for _ in range(3):
        close_up = _close_up(network, pixels, box, SIDE, turns)
        if not close_up.tooth.any() or np.abs(np.subtract(close_up.box, box)).max() < 0.07 * longer_side(box):
            break
        box = close_up.box
    return close_up


def find_teeth(network: Network, pixels: Pixels) -> list[CloseUp]:
    """The teeth of a photo, largest first."""
    frame = Box(0, 0, *pixels.shape[:2])
    boxes = _survey(network, pixels, frame, GLANCE, 1)
    if len(boxes) == 1 and longer_side(boxes[0]) >= longer_side(frame) / 2:
        quick = _lone_tooth(network, pixels, boxes[0], 2)
        if quick.certainty > BEYOND_DOUBT:  # one big, clear tooth needs no closer survey
            return [quick]
    boxes = _survey(network, pixels, frame, SURVEY, 2) or boxes
    if len(boxes) == 1:
        found = [_lone_tooth(network, pixels, boxes[0], 4)]
    else:
        side, turns = (SIDE, 4) if len(boxes) <= 8 else (ARCH_SIDE, 2)
        found = [_close_up(network, pixels, box, side, turns) for box in boxes]
    if all(close_up.certainty < FIRST_CERTAINTY for close_up in found):
        return []
    teeth: list[CloseUp] = []
    for close_up in found:
        if close_up.certainty > LEAST_CERTAINTY and not any(close_up.repeats(tooth) for tooth in teeth):
            teeth.append(close_up)
    return teeth

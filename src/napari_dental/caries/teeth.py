"""Finding each tooth in a photo: a survey of the whole frame, then a close-up of every candidate."""

from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from napari_dental.caries.card import SHIPPED
from napari_dental.caries.maps import (
    FILL,
    Network,
    Turn,
    around,
    box_of,
    cut,
    longer_side,
    moved,
)
from napari_dental.caries.regions import largest_filled, nearest_region
from napari_dental.core.outline import Box, Shape
from napari_dental.imaging import Pixels

FINDER_FILE = SHIPPED.with_name("teeth.onnx")
GLANCE, SURVEY = 96, 288  # pixels along the frame's longer side
SIDE, ARCH_SIDE = 160, 128  # of a close-up
TURNS: list[Turn] = [(0, False), (1, True), (2, False), (3, True)]
MOST_TEETH = 32
BEYOND_DOUBT = 0.96
CLOSELY_CROPPED, HIDES_NO_OTHER = (
    0.72,
    0.25,
)  # a tooth's share of the frame's longer side
FIRST_CERTAINTY, LEAST_CERTAINTY = (
    0.9,
    0.8,
)  # a doubtful tooth counts only beside a clear one
SLIVER = 0.2  # of a typical tooth's area


@dataclass(frozen=True)
class FoundTooth:
    """One tooth, as the network sees it in a `window` of the photo."""

    window: Box
    chance: np.ndarray
    """That each pixel is of any tooth."""
    mask: np.ndarray
    """Its own pixels, apart from its neighbours'."""

    @cached_property
    def box(self) -> Box:
        return box_of(self.mask, self.window)

    @cached_property
    def certainty(self) -> float:
        return float(self.chance[self.mask].mean()) if self.mask.any() else 0

    def cover(self, window: Box, shape: Shape) -> np.ndarray:
        """A map of another window that is above a half on this tooth. Its edge is finer than the mask's."""
        soft = np.where(
            self.mask, np.maximum(self.chance, 0.55), self.chance * (self.chance <= 0.5)
        )
        return moved(soft, self.window, window, shape)

    def repeats(self, other: "FoundTooth") -> bool:
        """Whether it lies largely within another tooth, as when the survey saw two in one."""
        return bool(
            (other.cover(self.window, self.mask.shape)[self.mask] > 0.5).mean() > 0.4
        )


@cache
def finder() -> Network:
    return Network(FINDER_FILE.read_bytes())


def _nearest_core(core: np.ndarray) -> np.ndarray:
    """For every pixel, the number of the nearest tooth's core; 0 throughout if there is none."""
    _, cores, sizes, _ = cv2.connectedComponentsWithStats(
        (core > 0.5).view(np.uint8), connectivity=4
    )
    areas = sizes[1:, cv2.CC_STAT_AREA]
    kept = np.r_[False, areas >= max(3, 0.02 * areas.max(initial=0))][cores]
    if not kept.any():
        return np.zeros_like(cores)
    return nearest_region(kept)


def _survey(pixels: Pixels, side: int, turns: int) -> list[FoundTooth]:
    """Roughly where the teeth are, largest first."""
    frame, zoom = Box(0, 0, *pixels.shape[:2]), side / max(pixels.shape[:2])
    size = 32 * np.ceil(np.multiply(frame.shape, zoom / 32) - 0.25).clip(1).astype(int)
    window = around(frame, *np.maximum(frame.shape, size / zoom))
    maps = finder().look(
        cut(pixels, window, *size.tolist()), [(0, False), (0, True)][:turns]
    )
    chance, core = maps.chances[:2]
    teeth = _nearest_core(core) * (chance > 0.5)
    areas = np.bincount(teeth.ravel())[1:]
    largest = [
        number + 1 for number in np.argsort(-areas)[:MOST_TEETH] if areas[number] >= 12
    ]
    return [
        FoundTooth(window, chance, largest_filled(teeth == number))
        for number in largest
    ]


def _close_up(
    pixels: Pixels, box: Box, side: int, turns: int, survey: FoundTooth | None = None
) -> FoundTooth:
    """Among other teeth, a `survey` that is sure has a say: it saw the tooth's surroundings."""
    window = around(box, longer_side(box) / FILL, longer_side(box) / FILL)
    chance, core = (
        finder().look(cut(pixels, window, side, side), TURNS[:turns]).chances[:2]
    )
    if survey and survey.certainty > FIRST_CERTAINTY:
        chance = (
            chance + moved(survey.chance, survey.window, window, (side, side))
        ) / 2
    nearest, middle = _nearest_core(core), slice(side // 4, -side // 4)
    votes = np.bincount(nearest[middle, middle].ravel(), core[middle, middle].ravel())
    return FoundTooth(
        window, chance, largest_filled((nearest == votes.argmax()) & (chance > 0.5))
    )


def _lone_tooth(pixels: Pixels, box: Box, turns: int) -> FoundTooth:
    """A close-up, taken again if the survey misjudged the tooth's place or size."""
    for _ in range(3):
        tooth = _close_up(pixels, box, SIDE, turns)
        if not tooth.mask.any() or np.abs(
            np.subtract(tooth.box, box)
        ).max() < 0.07 * longer_side(box):
            break
        box = tooth.box
    return tooth


def _overlooked(
    surveyed: list[FoundTooth], teeth: list[FoundTooth]
) -> list[FoundTooth]:
    """What the survey is sure of and no close-up has claimed, such as one of two teeth seen as one."""
    window, shape = surveyed[0].window, surveyed[0].mask.shape
    covers = np.array([tooth.cover(window, shape) > 0.5 for tooth in teeth])
    free, least = ~covers.any(0), SLIVER * np.median(covers.sum((1, 2)))
    reach = np.ones((int(np.sqrt(least) / 3) | 1,) * 2, np.uint8)
    rests = (
        cv2.morphologyEx((each.mask & free).view(np.uint8), cv2.MORPH_OPEN, reach)
        for each in surveyed
    )
    found = (
        FoundTooth(window, surveyed[0].chance, largest_filled(rest > 0))
        for rest in rests
    )
    return [
        tooth
        for tooth in found
        if tooth.mask.sum() > least and tooth.certainty > LEAST_CERTAINTY
    ]


def find_teeth(pixels: Pixels) -> list[FoundTooth]:
    """The teeth of a photo, the clearest and largest first."""
    glimpsed = _survey(pixels, GLANCE, 1)
    if len(glimpsed) == 1 and glimpsed[0].certainty > BEYOND_DOUBT:
        span = longer_side(glimpsed[0].box) / max(pixels.shape[:2])
        if span > CLOSELY_CROPPED:  # the glance was a close-up
            return glimpsed
        if (
            span > HIDES_NO_OTHER
            and (tooth := _lone_tooth(pixels, glimpsed[0].box, 2)).mask.any()
        ):
            return [tooth]
    surveyed = _survey(pixels, SURVEY, 2) or glimpsed
    if len(surveyed) == 1:
        found = [_lone_tooth(pixels, surveyed[0].box, 4)]
    else:
        side = SIDE if len(surveyed) <= 8 else ARCH_SIDE
        found = [_close_up(pixels, tooth.box, side, 2, tooth) for tooth in surveyed]
    if all(tooth.certainty < FIRST_CERTAINTY for tooth in found):
        return []
    teeth: list[FoundTooth] = []
    for tooth in found:
        if tooth.certainty > LEAST_CERTAINTY and not any(
            tooth.repeats(other) for other in teeth
        ):
            teeth.append(tooth)
    return teeth + _overlooked(surveyed, teeth)

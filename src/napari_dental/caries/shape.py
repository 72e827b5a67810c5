"""The size and shape of lesions, which do not depend on how the photo is turned."""

# OpenCV does the geometry. On real lesions, shapely takes 4 to 17 times as long and
# straightens an edge differently. scikit-image's `regionprops` has another convex area,
# and loading it would add 0.2 s to the `features` command.

import math
from typing import Any, NamedTuple, Self, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from napari_dental.core.marking import Marking
from napari_dental.core.outline import Outline, align

SMALLEST_WIGGLE = 0.02
"""As a share of a lesion's length. Smaller wiggles of its edge are ignored, or a
sharper photo would make it look rougher."""
SPECK = 0.001
"""A mark under this share of its tooth's area is no lesion."""

AnyMarking = TypeVar("AnyMarking", bound=Marking)


class LesionShape(NamedTuple):
    """A lesion's measures, in pixels. All are 0 where there is no lesion."""

    length: float = 0
    width: float = 0
    smoothness: float = 0
    convex_area: float = 0
    area: float = 0
    thickness: float = 0

    @classmethod
    def of(cls, region: NDArray[np.uint8]) -> Self:
        """Measure one connected region of ones."""
        region = np.pad(region, 1)
        edges, _ = cv2.findContours(region, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        edge = edges[0]
        _, sides, _ = cv2.minAreaRect(edge)
        # The edge runs through the centres of the outermost pixels, so each side of
        # the rectangle is half a pixel short at either end.
        length = max(sides) + 1
        return cls(
            length=length,
            width=min(sides) + 1,
            smoothness=_smoothness(edge, length),
            convex_area=_convex_area(edge),
            area=int(region.sum()),
            thickness=_thickness(region),
        )

    def scaled(self, pixel_length: float) -> "LesionShape":
        """The same measures in another unit, given how long a pixel is in it."""
        return LesionShape(
            length=self.length * pixel_length,
            width=self.width * pixel_length,
            smoothness=self.smoothness,
            convex_area=self.convex_area * pixel_length**2,
            area=self.area * pixel_length**2,
            thickness=self.thickness * pixel_length,
        )


def _smoothness(edge: NDArray[Any], length: float) -> float:
    """The perimeter of the convex hull over that of the lesion."""
    # Straightening takes out the staircase of pixels, which would lengthen a slanting
    # edge by up to 8%.
    tolerance = max(1.0, SMALLEST_WIGGLE * length)
    straightened = cv2.approxPolyDP(edge, tolerance, closed=True)
    perimeter = cv2.arcLength(straightened, closed=True)
    if perimeter == 0:
        return 1.0
    return cv2.arcLength(cv2.convexHull(straightened), closed=True) / perimeter


def _convex_area(edge: NDArray[Any]) -> float:
    """The number of pixels on or within the convex hull, by Pick's theorem."""
    hull = cv2.convexHull(edge)
    corners = hull[:, 0]
    sides = corners - np.roll(corners, 1, axis=0)
    pixels_on_hull = np.gcd(sides[:, 0], sides[:, 1]).sum()
    return cv2.contourArea(hull) + pixels_on_hull / 2 + 1


def _thickness(region: NDArray[np.uint8]) -> float:
    """The diameter of the largest circle inside the region."""
    depths = cv2.distanceTransform(region, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    # OpenCV's last digit differs from run to run, but a depth's square is whole.
    deepest = math.sqrt(round(float(depths.max()) ** 2))
    # A depth reaches to the centre of a pixel outside, half a pixel too far.
    return 2 * deepest - 1


class Lesion(NamedTuple):
    """Marked pixels that touch, if only at a corner."""

    grade: int
    outline: Outline
    shape: LesionShape


def without_specks(marking: AnyMarking, teeth: int = 1) -> AnyMarking:
    """The marking without its stray pixels. `teeth` is how many its outline holds.

    The largest mark always stays, so that a carious tooth has a lesion to measure.
    """
    if marking.lesions is None or marking.lesions.box is None:
        return marking
    box = marking.lesions.box
    grades = marking.lesions.to_array(box)
    _, numbers, stats, _ = cv2.connectedComponentsWithStats(grades, connectivity=8)
    areas = stats[1:, cv2.CC_STAT_AREA]
    if len(areas) == 1:
        return marking
    # Where the tooth has no outline, it is at least as large as its lesions.
    area_of_teeth = tooth_area(marking) or areas.sum()
    area_of_one_tooth = area_of_teeth / teeth
    is_lesion = areas >= SPECK * area_of_one_tooth
    is_lesion[areas.argmax()] = True
    if is_lesion.all():
        return marking
    is_kept = [False, *is_lesion]  # by number, of which 0 is the background
    kept_pixels = np.take(is_kept, np.asarray(numbers, np.int32))
    photo_shape = marking.lesions.shape
    lesions = Outline.from_patch(grades * kept_pixels, box.top, box.left, photo_shape)
    return marking.model_copy(update={"lesions": lesions})


def lesions_in(outline: Outline) -> list[Lesion]:
    """The separate lesions of an outline, the largest first."""
    box = outline.box
    if box is None:
        return []
    grades = outline.to_array(box)
    count, numbers, stats, _ = cv2.connectedComponentsWithStats(grades, connectivity=8)
    lesions = []
    for number in range(1, count):  # 0 is the background
        left, top, width, height, _ = stats[number].tolist()
        window = np.s_[top : top + height, left : left + width]
        region = (numbers[window] == number).view(np.uint8)
        alone = Outline.from_patch(
            grades[window] * region, box.top + top, box.left + left, outline.shape
        )
        lesions.append(Lesion(alone.highest, alone, LesionShape.of(region)))
    return sorted(lesions, key=lambda lesion: lesion.shape.area, reverse=True)


def overall_shape(lesions: list[Lesion]) -> LesionShape:
    """The largest lesion's shape, as in Duong et al., but with the area of them all."""
    if not lesions:
        return LesionShape()
    total_area = sum(lesion.shape.area for lesion in lesions)
    return lesions[0].shape._replace(area=total_area)


def tooth_area(marking: Marking) -> int | None:
    """The tooth's area in pixels, lesions included; None if it has no outline."""
    if marking.lesions is None or marking.tooth is None or not marking.tooth.area:
        return None
    labels, run_lengths = align([marking.lesions, marking.tooth])
    in_either = labels.any(axis=0)
    return int(run_lengths[in_either].sum())

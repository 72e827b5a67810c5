"""The size and form of lesions, which do not depend on how the photo is turned."""

from typing import NamedTuple, Self, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from napari_dental.core.marking import Marking
from napari_dental.core.outline import Outline, align

# Wiggles below this share of a lesion's length are ignored, or a sharper photo would make it look rougher.
DETAIL = 0.02
SPECK = 0.001
"""A mark under this share of its tooth's area is no lesion."""

AnyMarking = TypeVar("AnyMarking", bound=Marking)


class Form(NamedTuple):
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
        (edge,), _ = cv2.findContours(
            region, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
        )
        # The edge runs through the centres of the outermost pixels, half a pixel inside the lesion.
        width, length = sorted(side + 1 for side in cv2.minAreaRect(edge)[1])
        # Straightening takes out the staircase, which would lengthen a slanting edge by up to 8%.
        straight = cv2.approxPolyDP(edge, max(1.0, DETAIL * length), True)
        perimeter, around = (
            cv2.arcLength(line, True) for line in (straight, cv2.convexHull(straight))
        )
        hull, area = cv2.convexHull(edge), int(region.sum())
        # Pick's theorem: the number of pixels on or within the hull.
        on_hull = np.gcd(*(hull[:, 0] - np.roll(hull[:, 0], 1, axis=0)).T).sum()
        return cls(
            length=length,
            width=width,
            smoothness=around / perimeter if perimeter else 1.0,
            convex_area=cv2.contourArea(hull) + on_hull / 2 + 1,
            area=area,
            thickness=2
            * float(
                cv2.distanceTransform(region, cv2.DIST_L2, cv2.DIST_MASK_PRECISE).max()
            )
            - 1,
        )

    def scaled(self, pixel: float) -> "Form":
        """In the unit in which a pixel is `pixel` long."""
        return Form._make(
            value * pixel**power
            for value, power in zip(self, (1, 1, 0, 2, 2, 1), strict=True)
        )


class Lesion(NamedTuple):
    """Marked pixels that touch, if only at a corner."""

    grade: int
    outline: Outline
    form: Form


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
    one_tooth = (tooth_area(marking) or areas.sum()) / teeth
    is_lesion = areas >= SPECK * one_tooth
    is_lesion[areas.argmax()] = True
    if is_lesion.all():
        return marking
    kept = np.take([False, *is_lesion], np.asarray(numbers, np.int32))
    shape = marking.lesions.shape
    lesions = Outline.from_patch(grades * kept, box.top, box.left, shape)
    return marking.model_copy(update={"lesions": lesions})


def lesions_in(outline: Outline) -> list[Lesion]:
    """The largest first."""
    if not (box := outline.box):
        return []
    grades = outline.to_array(box)
    _, numbers, boxes, _ = cv2.connectedComponentsWithStats(grades, connectivity=8)
    lesions = []
    for number, (left, top, width, height, _) in enumerate(boxes[1:].tolist(), 1):
        window = np.s_[top : top + height, left : left + width]
        region = (numbers[window] == number).view(np.uint8)
        own = Outline.from_patch(
            grades[window] * region, box.top + top, box.left + left, outline.shape
        )
        lesions.append(Lesion(own.highest, own, Form.of(region)))
    return sorted(lesions, key=lambda lesion: -lesion.form.area)


def tooth_form(lesions: list[Lesion]) -> Form:
    """That of the largest lesion, as in Duong et al., but with the area of them all."""
    return (
        lesions[0].form._replace(area=sum(lesion.form.area for lesion in lesions))
        if lesions
        else Form()
    )


def tooth_area(marking: Marking) -> int | None:
    """In pixels, lesions included; None where the tooth has no outline."""
    if marking.lesions is None or marking.tooth is None or not marking.tooth.area:
        return None
    labels, lengths = align([marking.lesions, marking.tooth])
    return int(lengths[labels.any(axis=0)].sum())

"""Telling a line that was drawn round a lesion from paint that covers it."""

import cv2
import numpy as np

from napari_dental.core.outline import Outline

HOLLOW_RING = "it has a ring of paint with nothing inside"
LEAST_HOLLOW = 0.25  # share of all that a ring's outer edge encloses
NO_PARENT = -1  # OpenCV's number for it


def has_new_ring(paint: Outline | None, confirmed: Outline | None) -> bool:
    """Whether `paint` has more hollow rings than what was already `confirmed`."""
    rings = _count_rings(paint)
    return rings > 0 and rings > _count_rings(confirmed)


def _count_rings(paint: Outline | None) -> int:
    box = paint.box if paint else None
    if paint is None or box is None:
        return 0
    is_painted = paint.to_array(box) > 0
    edges, hierarchy = cv2.findContours(
        is_painted.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE
    )
    areas = [cv2.contourArea(edge) for edge in edges]
    parents = hierarchy[0, :, 3].tolist()
    return sum(
        parent != NO_PARENT and area >= LEAST_HOLLOW * areas[parent]
        for area, parent in zip(areas, parents, strict=True)
    )

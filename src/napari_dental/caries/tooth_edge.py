"""A detection as one outline, which the canvas draws far quicker than two."""

import cv2
import numpy as np

from napari_dental.caries.detection import Detection
from napari_dental.core.outline import Outline

TOOTH_EDGE = 3
"""The label after those of the lesions."""
LINE_WIDTHS_PER_PHOTO = 450  # along its longer side


def lesions_and_tooth_edge(detection: Detection) -> Outline:
    """The lesions, and a line around each tooth. A tooth's inside stays unmarked."""
    if detection.tooth is None:
        return detection.lesions
    shape = detection.lesions.shape
    edges, _ = cv2.findContours(
        detection.tooth.to_array(), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE
    )
    line_width = max(max(shape) // LINE_WIDTHS_PER_PHOTO, 1)
    labels = np.zeros(shape, np.uint8)
    cv2.drawContours(labels, edges, -1, (TOOTH_EDGE,), line_width)
    lesions = detection.lesions.to_array()
    np.copyto(labels, lesions, where=lesions > 0)
    return Outline.from_array(labels)

"""A study's photo and its reference outlines, as a scene to fine-tune on."""

import cv2
import numpy as np

from napari_dental.agreement.reference import Reference
from napari_dental.caries.network import NetworkDetector
from napari_dental.caries.views import box_around, clip_to_photo, longer_side
from napari_dental.core.outline import Outline, align
from napari_dental.networks.augmentation.scene import UNGRADED, Scene
from napari_dental.study import Photo, Study

SPAN_IN_TOOTH_WIDTHS = 1.2
# Larger teeth are reduced to this many pixels.
WIDEST_SINGLE_TOOTH = 240
WIDEST_GROUP_OF_TEETH = 720


def reference_scene(
    study: Study, photo: Photo, reference: Reference, detector: NetworkDetector
) -> Scene | None:
    """The photo around its teeth, reduced, or None if it has no tooth.

    Where nobody outlined the teeth, the detector does.
    """
    outlines = _tooth_outlines(study, photo, reference, detector)
    if not outlines or reference.lesions is None:
        return None
    (*tooth_runs, lesion_runs), lengths = align([*outlines, reference.lesions])
    # A run takes the number of the first tooth that covers it, or else 0.
    no_tooth = np.zeros_like(lesion_runs)
    tooth_numbers = np.argmax([no_tooth, *tooth_runs], axis=0)
    teeth = Outline.from_runs(photo.shape, tooth_numbers, lengths)
    if teeth.box is None:
        return None
    if reference.grade is None or study.scale.name == "binary":
        lesion_runs = np.where(lesion_runs, UNGRADED, 0)
    lesions = Outline.from_runs(photo.shape, lesion_runs, lengths)

    width = longer_side(teeth.box)
    span = SPAN_IN_TOOTH_WIDTHS * width
    box = clip_to_photo(box_around(teeth.box, span, span), photo.shape)
    pixels = study.photos.pixels(photo)[box.slices]
    scene = Scene(pixels, teeth.to_array(box), lesions.to_array(box))
    widest = WIDEST_SINGLE_TOOTH if len(outlines) == 1 else WIDEST_GROUP_OF_TEETH
    return _reduced(scene, zoom=min(1.0, widest / width))


def _tooth_outlines(
    study: Study, photo: Photo, reference: Reference, detector: NetworkDetector
) -> list[Outline]:
    if reference.tooth is not None:
        return [reference.tooth]
    detections = detector.detect_teeth(study.photos.path(photo))
    return [found.tooth for found in detections if found.tooth is not None]


def _reduced(scene: Scene, zoom: float) -> Scene:
    height, width = scene.photo.shape[:2]
    size = (max(int(width * zoom), 1), max(int(height * zoom), 1))
    return Scene(
        photo=cv2.resize(scene.photo, size, interpolation=cv2.INTER_AREA),
        teeth=cv2.resize(scene.teeth, size, interpolation=cv2.INTER_NEAREST_EXACT),
        lesions=cv2.resize(scene.lesions, size, interpolation=cv2.INTER_NEAREST_EXACT),
    )

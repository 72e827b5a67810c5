"""Turning a photo of an arch or a quadrant into single-tooth cases."""

import cv2
import numpy as np
from scipy import ndimage

from napari_dental.caries.network import NetworkDetector
from napari_dental.caries.regions import nearest_region
from napari_dental.caries.views import BACKGROUND_LEVEL, clip_to_photo
from napari_dental.core.outline import Box, Outline, Shape
from napari_dental.core.wording import listing
from napari_dental.errors import UserError
from napari_dental.imaging import CleanCopy, Pixels, png_copy
from napari_dental.progress import Progress, silent, track
from napari_dental.study import Photo, Study
from napari_dental.study.corrections.kinds import PhotoSplit
from napari_dental.study.photos import photo_id
from napari_dental.study.splits import begin_split, end_split, unfinished_teeth

SPECK_SHARE = 0.01  # of the largest tooth's area: what a slip of the brush leaves
PIXELS_PER_GAP_PIXEL = 600  # of the photo's longer side
MARGIN_SHARE = 1 / 8  # of a tooth's length, on each side of its own photo


def check_splittable(study: Study, photo: Photo) -> None:
    """Raise a `UserError` that says why, if the photo must not be split."""
    examiners = _examiners_who_read(study, photo.id)
    if examiners:
        raise UserError(
            f"{photo.name} cannot be split, as it has readings by {listing(examiners)}."
        )
    if photo.split_from:
        raise UserError(
            f"{photo.name} cannot be split, "
            "as it is itself a tooth cut from another photo."
        )
    why_set_aside = study.set_aside().get(photo.id)
    if why_set_aside:
        raise UserError(
            f"{photo.name} cannot be split, as it was already {why_set_aside}."
        )


def propose_teeth(study: Study, photo: Photo) -> Outline:
    """The teeth that the shipped detector finds, as regions that do not touch."""
    check_splittable(study, photo)
    detections = NetworkDetector().detect_teeth(study.photos.path(photo))
    numbers = np.zeros(photo.shape, np.uint8)
    for number, detection in enumerate(detections, start=1):
        tooth = detection.tooth
        if tooth is None or tooth.box is None:
            continue
        patch = numbers[tooth.box.slices]
        on_tooth = tooth.to_array(tooth.box) > 0
        patch[on_tooth & (patch == 0)] = number

    kernel = _gap_kernel(photo.shape)
    away_from_edges = cv2.erode(numbers, kernel) == cv2.dilate(numbers, kernel)
    return Outline.from_array((numbers > 0) & away_from_edges)


def split_into_teeth(
    study: Study, photo: Photo, teeth: Outline, progress: Progress = silent
) -> list[Photo]:
    """Add a photo for each separate region of `teeth`, numbered from the left."""
    copies = _cut_out_teeth(study, photo, teeth, progress)
    # Checked only now, as a colleague may have begun to read the photo meanwhile.
    check_splittable(study, photo)

    ids = [
        photo_id(f"{photo.id} {number}".encode() + copy.content)
        for number, copy in enumerate(copies, start=1)
    ]
    # The teeth follow its corrections by themselves, and so also their undoing.
    as_added = study.photos.as_added(photo.id) or photo
    inherited = as_added.model_dump(include={"patient", "origin", "columns"})
    _remove_unfinished_teeth(study, photo)
    begin_split(study.folder, photo.id, ids)
    for index, copy in enumerate(copies):
        name = f"{photo.name}_tooth{index + 1:02}"
        study.photos.store(
            ids[index], copy, name=name, split_from=photo.id, **inherited
        )
    end_split(study.folder, photo.id)
    # A split that a crash leaves without this record can still be undone.
    study.history.record(PhotoSplit(photos={photo.id: tuple(ids)}))
    return [tooth for tooth in study.photos.all() if tooth.id in ids]


def _cut_out_teeth(
    study: Study, photo: Photo, teeth: Outline, progress: Progress
) -> list[CleanCopy]:
    """A picture of each region of `teeth` that is not a speck, from left to right."""
    if teeth.box is None:
        raise UserError(
            f"No tooth is outlined on {photo.name}; paint each tooth first."
        )
    kernel = _gap_kernel(photo.shape)
    extent = clip_to_photo(_grow(teeth.box, len(kernel)), photo.shape)
    pixels = study.photos.pixels(photo)[extent.slices]
    painted = teeth.to_array(extent) > 0

    # Each tooth grows back by what `propose_teeth` took from its edge.
    grown = cv2.dilate(painted.view(np.uint8), kernel)
    numbers = nearest_region(painted) * grown
    areas = np.bincount(numbers[painted])
    places = {}
    for number, place in enumerate(ndimage.find_objects(numbers), start=1):
        if areas[number] >= SPECK_SHARE * areas.max():
            places[number] = place

    def middle_column(number: int) -> float:
        _, columns = places[number]
        return (columns.start + columns.stop) / 2

    copies = []
    left_to_right = sorted(places, key=middle_column)
    for number in track(left_to_right, progress, "Cutting out teeth"):
        place = places[number]
        copies.append(_on_dark_background(pixels[place], numbers[place] == number))
    return copies


def _on_dark_background(pixels: Pixels, tooth: np.ndarray) -> CleanCopy:
    """A picture of the tooth alone, so that nobody grades a neighbour's lesion."""
    filled = ndimage.binary_fill_holes(tooth)
    picture = np.where(filled[..., None], pixels, BACKGROUND_LEVEL)
    margin = int(MARGIN_SHARE * max(tooth.shape))
    padding = ((margin, margin), (margin, margin), (0, 0))
    return png_copy(np.pad(picture, padding, constant_values=BACKGROUND_LEVEL))


def _gap_kernel(shape: Shape) -> np.ndarray:
    """The kernel that draws neighbours apart for correction, and grows them back."""
    radius = max(max(shape) // PIXELS_PER_GAP_PIXEL, 1)
    side = 2 * radius + 1
    return np.ones((side, side), np.uint8)


def _grow(box: Box, margin: int) -> Box:
    return Box(
        top=box.top - margin,
        left=box.left - margin,
        bottom=box.bottom + margin,
        right=box.right + margin,
    )


def _remove_unfinished_teeth(study: Study, source: Photo) -> None:
    """Clear what an interrupted split left, except a tooth that somebody has read."""
    records = study.records("photos", Photo)
    for tooth_id in unfinished_teeth(study.folder, source.id):
        if not _examiners_who_read(study, tooth_id):
            records.remove(tooth_id)
            records.path(tooth_id).with_suffix(".png").unlink(missing_ok=True)


def _examiners_who_read(study: Study, case_id: str) -> list[str]:
    """Those who have a reading of a photo in any round, even a damaged one."""
    readings = study.readings
    examiners = []
    for examiner in readings.examiners():
        rounds = readings.rounds_of(examiner)
        paths = [readings.path(examiner, case_id, number) for number in rounds]
        if any(path.exists() for path in paths):
            examiners.append(examiner)
    return examiners

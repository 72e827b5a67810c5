"""Turning a photo of an arch or a quadrant into single-tooth cases."""

import cv2
import numpy as np
from scipy import ndimage

from napari_dental.caries.maps import DARK, within
from napari_dental.caries.network import NetworkDetector
from napari_dental.caries.regions import nearest_region
from napari_dental.core.outline import Box, Outline, Shape
from napari_dental.core.wording import listing
from napari_dental.errors import UserError
from napari_dental.imaging import CleanCopy, Pixels, png_copy
from napari_dental.progress import Progress, silent, track
from napari_dental.study import Photo, Study
from napari_dental.study.photos import photo_id
from napari_dental.study.splits import begin_split, end_split, unfinished_teeth

SPECK = 0.01  # of the largest tooth's area: what a slip of the brush leaves


def _gap(shape: Shape) -> np.ndarray:
    """The kernel by which neighbours are drawn apart for correction, and grown back afterwards."""
    return np.ones((2 * max(max(shape) // 600, 1) + 1,) * 2, np.uint8)


def _readers(study: Study, id: str) -> list[str]:
    readings = study.readings
    return [
        examiner
        for examiner in readings.examiners()
        if any(
            readings.path(examiner, id, number).exists()
            for number in readings.rounds_of(examiner)
        )
    ]


def check_splittable(study: Study, photo: Photo) -> None:
    readers = _readers(study, photo.id)
    if readers:
        raise UserError(
            f"{photo.name} cannot be split, as it has readings by {listing(readers)}."
        )
    if photo.split_from:
        raise UserError(
            f"{photo.name} cannot be split, as it is itself a tooth cut from another photo."
        )
    if why := study.set_aside().get(photo.id):
        raise UserError(f"{photo.name} cannot be split, as it was already {why}.")


def propose_teeth(study: Study, photo: Photo) -> Outline:
    """The teeth that the shipped detector finds, each a region that touches no other."""
    check_splittable(study, photo)
    teeth = np.zeros(photo.shape, np.uint8)
    for number, found in enumerate(
        NetworkDetector().detect_teeth(study.photos.path(photo)), 1
    ):
        if found.tooth and (box := found.tooth.box):
            teeth[box.slices][
                (found.tooth.to_array(box) > 0) & (teeth[box.slices] == 0)
            ] = number
    gap = _gap(photo.shape)
    return Outline.from_array(
        (teeth > 0) & (cv2.erode(teeth, gap) == cv2.dilate(teeth, gap))
    )


def split_into_teeth(
    study: Study, photo: Photo, teeth: Outline, progress: Progress = silent
) -> list[Photo]:
    """Add a photo for each separate region of `teeth`, numbered from the left."""
    if not (extent := teeth.box):
        raise UserError(
            f"No tooth is outlined on {photo.name}; paint each tooth first."
        )
    gap = _gap(photo.shape)
    extent = within(
        Box(*np.add(extent, len(gap) * np.array([-1, -1, 1, 1]))), photo.shape
    )
    marked, pixels = (
        teeth.to_array(extent) > 0,
        study.photos.pixels(photo)[extent.slices],
    )
    regions = nearest_region(marked) * cv2.dilate(marked.view(np.uint8), gap)
    areas = np.bincount(regions[marked])[1:]
    places = sorted(
        (
            columns.start + columns.stop,
            number,
            Box(rows.start, columns.start, rows.stop, columns.stop),
        )
        for number, (rows, columns) in enumerate(ndimage.find_objects(regions), 1)
        if areas[number - 1] >= SPECK * areas.max()
    )
    copies = [
        _cut_out(pixels[box.slices], regions[box.slices] == number)
        for _, number, box in track(places, progress, "Cutting out teeth")
    ]
    check_splittable(
        study, photo
    )  # only now, as a colleague may have begun to read it meanwhile
    inherited = photo.model_dump(include={"patient", "origin", "columns"}) | {
        "split_from": photo.id
    }
    ids = [
        photo_id(f"{photo.id} {number}".encode() + copy.content)
        for number, copy in enumerate(copies, 1)
    ]
    _remove_unfinished_teeth(study, photo)
    begin_split(study.folder, photo.id, ids)
    cases = []
    for number, (id, copy) in enumerate(zip(ids, copies, strict=True), 1):
        name = f"{photo.name}_tooth{number:02}"
        cases.append(study.photos.store(id, copy, name=name, **inherited))
    end_split(study.folder, photo.id)
    return cases


def _remove_unfinished_teeth(study: Study, source: Photo) -> None:
    """Clear what an interrupted split left, except a tooth that somebody has read."""
    records = study.records("photos", Photo)
    for id in unfinished_teeth(study.folder, source.id):
        if not _readers(study, id):
            records.remove(id)
            records.path(id).with_suffix(".png").unlink(missing_ok=True)


def _cut_out(pixels: Pixels, tooth: np.ndarray) -> CleanCopy:
    """The tooth alone on a dark ground, so that nobody grades a neighbour's lesion."""
    alone = np.where(ndimage.binary_fill_holes(tooth)[..., None], pixels, DARK)
    margin = max(tooth.shape) // 8
    framed = np.pad(
        alone, ((margin, margin), (margin, margin), (0, 0)), constant_values=DARK
    )
    return png_copy(framed)

"""The synthetic sample study: generated teeth, read by four simulated examiners."""

from functools import partial
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from napari_dental.imaging import CleanCopy, Pixels
from napari_dental.progress import Progress, in_threads, silent
from napari_dental.sample.examiners import EXAMINERS
from napari_dental.sample.teeth import draw_tooth
from napari_dental.study import Protocol, Study
from napari_dental.study.photos import photo_id
from napari_dental.study.rules.protocol import PROTOCOL_FILE

SEED = 2021
TEETH_PER_ICDAS_CODE = (16, 10, 12, 6, 4, 8, 4)
GRADES = np.random.default_rng(SEED).permutation(
    np.repeat(range(len(TEETH_PER_ICDAS_CODE)), TEETH_PER_ICDAS_CODE)
)
"""The true ICDAS code of each tooth."""
FDI_NUMBERS = (16, 36, 25, 47, 17, 44)
FIRST_MOLAR = 6  # the last digit of its FDI number
TEETH_PER_PATIENT = 2


def make_sample(folder: Path, progress: Progress = silent) -> Study:
    """Make the sample study in a new folder.

    If the folder holds the sample already, its missing teeth are added, and any work
    that was done in it is kept.
    """
    if (folder / PROTOCOL_FILE).exists() and Study(folder).protocol.synthetic:
        study = Study(folder)
    else:
        study = Study.create(folder, Protocol(synthetic=True, seed=SEED))
    present = {photo.name for photo in study.photos.all()}
    missing = [index for index in range(len(GRADES)) if _name(index) not in present]
    add_tooth = partial(_add_tooth, study)
    for _ in in_threads(add_tooth, missing, progress, "Drawing synthetic teeth"):
        pass
    return study


def _add_tooth(study: Study, index: int) -> None:
    """Draw one of the sample's teeth, and store it with each examiner's reading."""
    rng = np.random.default_rng([SEED, index])
    fdi_number = FDI_NUMBERS[index % len(FDI_NUMBERS)]
    is_molar = fdi_number % 10 >= FIRST_MOLAR
    tooth = draw_tooth(rng, int(GRADES[index]), molar=is_molar)
    copy = _jpeg_copy(tooth.pixels)
    tooth_id = photo_id(copy.content)
    # The photo is stored last, so that a tooth that is present has all its readings.
    for examiner in EXAMINERS:
        study.readings.save(tooth_id, examiner.read(tooth, rng))
    study.photos.store(
        tooth_id,
        copy,
        name=_name(index),
        patient=f"synthetic patient {index // TEETH_PER_PATIENT + 1}",
        tooth=fdi_number,
        origin="synthetic",
    )


def _jpeg_copy(pixels: Pixels) -> CleanCopy:
    jpeg = BytesIO()
    Image.fromarray(pixels).save(jpeg, "JPEG", quality=90)
    return CleanCopy(jpeg.getvalue(), ".jpg", pixels.shape[:2])


def _name(index: int) -> str:
    return f"synthetic_{index + 1:02}"

"""The synthetic sample study: generated teeth, read by four simulated examiners."""

from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from napari_dental.imaging import CleanCopy
from napari_dental.progress import Progress, in_threads, silent
from napari_dental.sample.examiners import EXAMINERS
from napari_dental.sample.teeth import SIDE, draw_tooth
from napari_dental.study import Protocol, Study
from napari_dental.study.photos import photo_id
from napari_dental.study.protocol import FILE

SEED = 2021
GRADES = np.random.default_rng(SEED).permutation(
    np.repeat(range(7), (16, 10, 12, 6, 4, 8, 4))
)
TEETH = (16, 36, 25, 47, 17, 44)


def make_sample(folder: Path, progress: Progress = silent) -> Study:
    """Make the sample in a new folder, or finish the one that is there, keeping any work done in it."""
    begun = (folder / FILE).exists() and Study(folder).protocol.synthetic
    study = (
        Study(folder)
        if begun
        else Study.create(folder, Protocol(synthetic=True, seed=SEED))
    )
    present = {photo.name for photo in study.photos.all()}

    def add(number: int) -> None:
        rng, fdi = np.random.default_rng([SEED, number]), TEETH[number % len(TEETH)]
        tooth, jpeg = (
            draw_tooth(rng, int(GRADES[number]), molar=fdi % 10 > 5),
            BytesIO(),
        )
        Image.fromarray(tooth.pixels).save(jpeg, "JPEG", quality=90)
        id = photo_id(jpeg.getvalue())
        for examiner in EXAMINERS:
            study.readings.save(id, examiner.read(tooth, rng))
        copy = CleanCopy(jpeg.getvalue(), ".jpg", (SIDE, SIDE))
        patient = f"synthetic patient {number // 2 + 1}"
        study.photos.store(
            id, copy, name=_name(number), patient=patient, tooth=fdi, origin="synthetic"
        )

    missing = [number for number in range(len(GRADES)) if _name(number) not in present]
    list(in_threads(add, missing, progress, "Drawing synthetic teeth"))
    return study


def _name(number: int) -> str:
    return f"synthetic_{number + 1:02}"

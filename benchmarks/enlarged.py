"""Studies of any size: DentalAI's teeth enlarged to a camera's frame, and simulated
examiners.
"""

import os
import shutil
import tempfile
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from napari_dental.core.outline import Outline
from napari_dental.networks.recipes.training_data import dentalai_scene, dentalai_table
from napari_dental.progress import in_threads, silent
from napari_dental.study import Reading

DATA = Path(os.environ["NAPARI_DENTAL_DATA"])
CACHE = Path(tempfile.gettempdir(), "napari-dental-enlarged")
FRAMES = {1: (864, 1152), 12: (3000, 4000), 48: (6000, 8000)}
FIRST = "DentalAI"
"""The examiner whose readings are the data set's own outlines."""


def material(photos, megapixels, part="test"):
    """A folder with photos/, masks/ and table.csv, kept for next time.

    Teeth repeat if need be.
    """
    folder, (height, width) = (
        CACHE / f"{photos} {part} teeth of {megapixels} MP",
        FRAMES[megapixels],
    )
    if (folder / "table.csv").exists():
        return folder
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "photos").mkdir(parents=True), (folder / "masks").mkdir()
    teeth = dentalai_table(DATA / "dentalai/teeth", part).sample(
        frac=1, random_state=0
    )[:photos]
    grain = np.random.default_rng(0).integers(0, 7, (height, width, 3), np.uint8)

    def enlarge(first):
        scene = dentalai_scene(teeth.path.iloc[first])
        zoom = 0.7 * height / max(scene.teeth.shape)
        left, top = (
            np.array([width, height]) - zoom * np.array(scene.teeth.shape[::-1])
        ) / 2
        matrix = np.array([[zoom, 0, left], [0, zoom, top]])
        photo = cv2.warpAffine(
            scene.photo, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE
        )
        mask = sum(
            cv2.warpAffine(np.uint8(255) * (part > 0), matrix, (width, height)) >> 7
            for part in (scene.teeth, scene.lesions, scene.lesions > 1)
        )
        if scene.lesions.max() == 2:
            mask[mask == 2] = 3
        bgr = cv2.cvtColor(cv2.add(photo, grain), cv2.COLOR_RGB2BGR)
        rows = []
        for copy, number in enumerate(range(first, photos, len(teeth))):
            name = f"IMG_{number:04}"
            # Each repeat lies further right, as a study skips a picture that it has.
            shift = copy * width // 60
            for path, picture in (
                (f"photos/{name}.jpg", bgr),
                (f"masks/{name}.png", mask),
            ):
                moved = np.roll(picture, shift, axis=1)
                _, content = cv2.imencode(Path(path).suffix, moved)
                (folder / path).write_bytes(content.tobytes())
            rows.append((name, f"{teeth.patient.iloc[first]} {copy}"))
        return rows

    rows = [
        row
        for rows in in_threads(enlarge, range(len(teeth)), silent, "")
        for row in rows
    ]
    pd.DataFrame(rows, columns=["photo", "patient"]).to_csv(
        folder / "table.csv", index=False
    )
    return folder


def simulated(examiners):
    """The names of all but the first."""
    return [f"Simulated {letter}" for letter in "BCDEFGHIJ"[: examiners - 1]]


def simulate(study, examiners):
    """On photos that they have not read, they copy `FIRST` a little askew, misjudging
    one lesion in four.
    """
    rng = np.random.default_rng(0)

    def shifted(outline):
        labels, lengths = outline.decode()
        down, across = rng.integers(-outline.height // 80, outline.height // 80, 2)
        lengths = lengths.copy()
        lengths[0] += down * outline.width + across
        lengths[-1] -= down * outline.width + across
        return Outline.from_runs(outline.shape, labels, lengths)

    for photo in study.cases():
        truth = study.readings.get(FIRST, photo.id)
        for who in simulated(examiners) if truth else ():
            if not study.readings.path(who, photo.id).exists():
                grade = truth.grade and int(
                    (truth.grade + rng.choice(3, p=[0.75, 0.125, 0.125])) % 3
                )
                drawn = {
                    "lesions": shifted(truth.lesions).relabel(grade),
                    "tooth": shifted(truth.tooth),
                }
                study.readings.save(
                    photo.id, Reading(examiner=who, status="done", grade=grade, **drawn)
                )

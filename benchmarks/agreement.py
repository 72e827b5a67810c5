"""Times STAPLE beside SimpleITK, and agreement with consensus on 600 photos of 12
megapixels.

python benchmarks/agreement.py [--prepare]

The simulated study is built once, in the temporary folder; --prepare does only that.
"""

import resource
import sys
import tempfile
import time
import timeit
from pathlib import Path

import cv2
import numpy as np
from measure import command

from napari_dental.agreement.analysis import analyse_cases
from napari_dental.agreement.cases import load_cases
from napari_dental.agreement.panel import queue
from napari_dental.agreement.reference import references
from napari_dental.agreement.staple import staple
from napari_dental.core.outline import Outline
from napari_dental.study import Photo, Reading, Study

SHAPE, PHOTOS, EXAMINERS = (3000, 4000), 600, "ABCD"
FOLDER = Path(tempfile.gettempdir()) / "napari-dental-agreement-benchmark"


def blob(random, centre, radius):
    """The corners of a wavering outline, as a hand draws one."""
    angle = np.linspace(0, 2 * np.pi, 120, endpoint=False)
    waves = sum(
        random.normal(0, 0.08 / n) * np.sin(n * angle + random.uniform(0, 6))
        for n in range(1, 12)
    )
    return (centre + (radius * (1 + waves) * [np.cos(angle), np.sin(angle)]).T).astype(
        np.int32
    )


def paint(blobs, label):
    left, top, width, height = cv2.boundingRect(np.concatenate(blobs))
    patch = np.zeros((height, width), np.uint8)
    for corners in blobs:
        cv2.fillPoly(patch, [corners], label, offset=(-left, -top))
    return Outline.from_patch(patch, top, left, SHAPE)


def readings(seed):
    """Each examiner outlines the tooth and, on seven photos in eight, up to three
    lesions.
    """
    random = np.random.default_rng(seed)
    centre = np.array([2000, 1500])
    lesions = [
        (centre + random.uniform(-500, 500, 2), random.uniform(80, 300))
        for _ in range(1 + seed % 3)
    ]
    code = random.integers(1, 7)
    for who in EXAMINERS:
        grade = int(np.clip(code + random.integers(-1, 2), 0, 6)) if seed % 8 else 0
        drawn = paint([blob(random, *lesion) for lesion in lesions], grade)
        tooth = paint([blob(random, centre, 1000)], 1)
        yield Reading(
            examiner=who, status="done", grade=grade, lesions=drawn, tooth=tooth
        )


def prepare():
    """Agreement never opens a photo, so the study has only the photos' records."""
    if not FOLDER.exists():
        study = Study.create(tempfile.mkdtemp())
        for n in range(PHOTOS):
            photo = Photo(
                id=f"{n:012}",
                name=str(n),
                suffix=".jpg",
                height=3000,
                width=4000,
                patient=str(n // 4),
            )
            study.records("photos", Photo).put(photo.id, photo)
            for reading in readings(n):
                study.readings.save(photo.id, reading)
        study.folder.rename(FOLDER)


def time_study():
    study = Study(FOLDER)

    def run():
        """What the dock's Refresh does."""
        start = time.perf_counter()
        cases = load_cases(study)
        found, disputed = analyse_cases(cases), queue(cases.all)
        return (
            time.perf_counter() - start,
            found.outlines.overall.dice.value,
            len(disputed),
        )

    seconds, dice, disputed = run()
    print(
        f"Agreement and consensus: {seconds:.1f} s (Dice {dice:.3f}; {disputed} of "
        f"{PHOTOS} disputed)"
    )
    old = study.readings.get("A", photo := f"{2:012}")
    study.readings.save(photo, new := next(readings(PHOTOS + 2)), replacing=old)
    try:
        seconds, changed, _ = run()
    finally:
        study.readings.save(photo, old, replacing=new)
    assert changed != dice
    print(f"Again after one reading changed: {seconds:.2f} s")
    start = time.perf_counter()
    references(study)
    print(
        "The reference with its tooth outlines, after that: "
        f"{time.perf_counter() - start:.1f} s"
    )
    print(
        f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} "
        "MB"
    )


def time_commands():
    for name in ("agreement", "consensus"):
        print(f"`napari-dental {name}`, start to finish: {command(name, FOLDER)}")


def time_staple():
    import SimpleITK as sitk

    masks = [reading.lesions.relabel(1).to_array() for reading in readings(2)]
    images = [sitk.GetImageFromArray(mask) for mask in masks]

    def ours():
        return staple([Outline.from_array(mask) for mask in masks]).outline.to_array()

    def peer():
        return sitk.GetArrayFromImage(sitk.STAPLE(images, 1.0) > 0.5)

    quick, slow = (
        min(timeit.repeat(each, number=1, repeat=3)) for each in (ours, peer)
    )
    print(
        f"STAPLE: {quick * 1000:.0f} ms; SimpleITK {slow:.2f} s; {slow / quick:.0f} "
        "times as quick"
    )
    print(f"Pixels that differ: {(ours() != peer()).sum()}")


if __name__ == "__main__":
    prepare()
    if "--prepare" not in sys.argv:
        time_study()
        time_commands()
        time_staple()

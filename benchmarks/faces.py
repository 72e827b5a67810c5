"""How many faces get past the face check, and how many mouths and teeth it stops.

NAPARI_DENTAL_DATA=... python benchmarks/faces.py
"""

import os
from pathlib import Path

import numpy as np

from napari_dental.imaging import find_photos, read_photo
from napari_dental.report.pictures import SEARCHED_SIDE
from napari_dental.smile.face_check import may_show_face

DATA = Path(os.environ["NAPARI_DENTAL_DATA"])
TURNS = {
    "faces/london": 4,
    "faces/generated": 4,
    "smiles/real": 1,
    "smiles/generated": 1,
    "dentalai/teeth/images/test": 1,
    "dentalai/photos/images/test": 1,
}


def main() -> None:
    for folder, turns in TURNS.items():
        verdicts = []
        for path in find_photos(DATA / folder):
            pixels = read_photo(path, SEARCHED_SIDE)
            verdicts += [may_show_face(np.rot90(pixels, n)) for n in range(turns)]
        print(f"{folder}: {sum(verdicts)} of {len(verdicts)} kept out", flush=True)


if __name__ == "__main__":
    main()

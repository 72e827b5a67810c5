import cv2
import numpy as np
import pytest
from PIL import Image

from napari_dental.agreement.reference import references
from napari_dental.caries.network import NetworkDetector
from napari_dental.study import Protocol, Study


@pytest.fixture(scope="session")
def teeth(sample_folder):
    """Pixels and lesion mask of the sample's cleanest tooth and its most carious."""
    study = Study(sample_folder)
    known = references(study).by_photo
    pairs = [
        (study.photos.pixels(study.photos.get(id)), known[id].lesions.to_array() > 0)
        for id in known
    ]

    def staining(pair):
        return (
            cv2.morphologyEx(pair[0], cv2.MORPH_BLACKHAT, np.ones((15, 15))) > 60
        ).sum()

    sound = min((pair for pair in pairs if not pair[1].any()), key=staining)
    return {"sound": sound, "carious": max(pairs, key=lambda pair: pair[1].sum())}


@pytest.fixture(scope="session")
def detector():
    return NetworkDetector()


@pytest.fixture
def arch_study(teeth, tmp_path):
    """A study of one photo, which has three teeth side by side."""
    Image.fromarray(
        np.hstack([teeth[kind][0] for kind in ("sound", "carious", "sound")])
    ).save(tmp_path / "arch.png")
    study = Study.create(tmp_path / "study", Protocol(scale="merged"))
    study.photos.add(
        tmp_path / "arch.png", patient="P7", tooth=36, columns={"clinic": "North"}
    )
    return study

import numpy as np
import pytest
from PIL import Image

from napari_dental.agreement.reference import references
from napari_dental.caries.network import NetworkDetector
from napari_dental.study import Protocol, Study


@pytest.fixture(scope="session")
def teeth(sample_folder):
    """For each class, the pixels and lesion mask of the synthetic sample's clearest tooth."""
    study = Study(sample_folder)
    known, found = references(study).by_photo, {}
    for photo in sorted(study.cases(), key=lambda p: known[p.id].lesions.area if p.id in known else -1):
        if photo.id in known and known[photo.id].grade is not None:
            found[known[photo.id].grade] = study.photos.pixels(photo), known[photo.id].lesions.to_array() > 0
    return found


@pytest.fixture(scope="session")
def detector():
    return NetworkDetector()


@pytest.fixture
def arch_study(teeth, tmp_path):
    """A study of one photo, which has three teeth side by side."""
    Image.fromarray(np.hstack([teeth[grade][0] for grade in (0, 2, 1)])).save(tmp_path / "arch.png")
    study = Study.create(tmp_path / "study", Protocol(scale="merged"))
    study.photos.add(tmp_path / "arch.png", patient="P7", tooth=36, columns={"clinic": "North"})
    return study

"""A saved result comes back at once, and never after anything has changed."""

import os
import random

import pytest
from studies import make_study, read, square

from napari_dental.core.frozen import Frozen
from napari_dental.study import Study
from napari_dental.study.readings.exposure import record_exposure
from napari_dental.study.saved_results import VERSIONS_KEPT, SavedResult


class Answer(Frozen):
    words: str = "saved"


@pytest.fixture
def study(tmp_path):
    study = make_study(tmp_path)
    for photo in study.cases():
        read(study, "Ana", photo, square(label=1))
    return study


def saved(study):
    return SavedResult(Study(study.folder), "answer", Answer)


def test_looking_at_photos_and_detecting_leave_a_result_saved(study):
    saved(study).put(Answer())
    photo = study.cases()[0]
    record_exposure(study, "Ben", photo.id, "the detector")
    study.result("detections").write(f"{photo.id}.json", b"{}")
    assert saved(study).get() == Answer()


def test_an_edit_of_any_record_is_noticed_though_its_size_and_time_stay(study):
    saved(study).put(Answer())
    choices = random.Random(0)
    records = [
        *study.folder.glob("photos/*.json"),
        *study.folder.glob("readings/*/*/*"),
    ]
    for path in records:
        content = path.read_bytes()
        status = path.stat()
        edited = bytearray(content)
        edited[choices.randrange(len(edited))] ^= 1
        path.write_bytes(edited)
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
        assert saved(study).get() is None, path
        path.write_bytes(content)
        assert saved(study).get() == Answer()


@pytest.mark.parametrize(
    "place", ["copies/a-b", "a-later-kind/x.json", "results/0123/training.json"]
)
def test_any_new_file_is_noticed(study, place):
    saved(study).put(Answer())
    (study.folder / place).parent.mkdir(parents=True, exist_ok=True)
    (study.folder / place).touch()
    assert saved(study).get() is None


def test_a_result_is_not_saved_if_the_study_changed_meanwhile(study):
    place = saved(study)
    study.amend(seed=5)
    place.put(Answer())
    assert place.get() is None
    assert saved(study).get() is None


def test_a_damaged_result_counts_as_missing_and_old_ones_do_not_pile_up(study):
    for seed in range(VERSIONS_KEPT + 2):
        study.amend(seed=seed)
        saved(study).put(Answer())
    files = list(study.folder.glob("results/pages/*"))
    assert len(files) == VERSIONS_KEPT
    for path in files:
        path.write_text("{")
    assert saved(study).get() is None

"""One patient's row or drawing never lands on another's photo."""

from pathlib import PurePosixPath

import pytest
from annotation_samples import CORNERS, grades, labelme, shape
from studies import make_study, write_photo

from napari_dental.formats.photos.names import Known, match_names
from napari_dental.study import Study

DRAWN = labelme(shape(CORNERS, label="ICDAS 5")) | {"imagePath": "IMG_1.jpg"}


@pytest.fixture
def new(cli, tmp_path):
    def make(names, table=None):
        for seed, name in enumerate(names):
            write_photo(tmp_path / "p" / name, seed)
        options = []
        if table:
            (tmp_path / "t.csv").write_text(table)
            options = ["--table", tmp_path / "t.csv"]
        cli("new", tmp_path / "study", tmp_path / "p", *options)
        return Study(tmp_path / "study")

    return make


@pytest.mark.parametrize(
    ("patients", "sources", "matched"),
    [
        (["P02"], ["P01/a"], {}),
        (["p-2"], ["x/P01 upper/a"], {}),
        (["002"], ["x/001/a"], {}),
        (["2"], ["x/Patient 1/a"], {}),
        (["Brown"], ["x/Smith/a", "x/Brown/b"], {}),
        (["P02", "P01"], ["P01/a"], {1: 0}),
        (["P02", "P01"], ["x/P01/a", "x/P02/a"], {0: 1, 1: 0}),
        (["P1"], ["x/P01/a"], {0: 0}),
        (["P01"], ["x/01/a"], {0: 0}),
        (["2"], ["x/visit 1/a"], {0: 0}),
        (["1234"], ["clinic/2024/a"], {0: 0}),
        (["P02"], ["my study/a"], {0: 0}),
    ],
)
def test_a_rows_patient_must_fit_the_photos_folder(patients, sources, matched):
    photos = [Known(each, PurePosixPath(each).name, each) for each in sources]
    names = ["a"] * len(patients)
    assert match_names(names, photos, "t.csv", patients=patients) == matched


@pytest.mark.parametrize("heading", ["Folder", "patient"])
def test_a_row_for_another_folder_describes_nobody(new, heading):
    table = f"{heading},photo,tooth\nP02,IMG_1.jpg,36\nP02,IMG_2.jpg,37\n"
    study = new(["P01/IMG_1.jpg", "P02/IMG_2.jpg"], table)
    assert [photo.tooth for photo in study.photos.all()] == [None, 37]


@pytest.mark.parametrize("heading", ["Folder", "patient"])
def test_a_grade_for_another_folder_is_not_stored(new, bring, heading):
    study = new(["P01/IMG_1.jpg", "P02/IMG_2.jpg"])
    table = f"{heading},photo,Ana\nP02,IMG_1.jpg,5\nP02,IMG_2.jpg,3\n"
    bring({"g.csv": table}, source="g.csv")
    assert grades(study) == {"IMG_2": 3}


def test_a_grade_for_another_tooth_is_refused(new, bring):
    new(["a.jpg"], "photo,tooth\na,36\n")
    refusal = bring({"g.csv": "photo,tooth,Ana\na,47,5\n"}, source="g.csv", status=2)
    assert "is of tooth 36" in refusal.stderr


@pytest.mark.parametrize(
    ("folder", "status"),
    [("Brown", 2), ("Brown/labels", 2), ("Smith", 0), ("Ana", 0), ("my export", 0)],
)
def test_only_a_folder_like_another_patients_is_refused(new, bring, folder, status):
    study = new(["Smith/IMG_1.jpg", "Jones/IMG_2.jpg"])
    bring({f"{folder}/IMG_1.json": DRAWN}, source=folder, status=status)
    assert grades(study) == ({} if status else {"IMG_1": 5})


def test_a_study_with_one_subfolder_takes_an_export_from_anywhere(new, bring):
    study = new(["Molars/IMG_1.jpg"])
    bring({"Monday/IMG_1.json": DRAWN}, source="Monday")
    assert grades(study) == {"IMG_1": 5}


def test_both_files_of_a_sync_conflict_are_named(tmp_path, bring):
    make_study(tmp_path, 1)
    files = {"t00.json": labelme(), "t00 (conflicted copy).json": labelme()}
    refusal = bring(files, status=2).stderr
    assert all(name in refusal for name in files)

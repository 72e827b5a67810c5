"""A sync tool's copy of a reading is a conflict only if it holds something else."""

import shutil

import pytest
from studies import make_study, read, square

from napari_dental.core.marking import Marking
from napari_dental.study import Reading
from napari_dental.study.packs import collect_readings, pack_readings
from napari_dental.study.readings.open_reading import OpenReading
from napari_dental.study.readings.worklist import Worklist

COPIED_FOLDERS = [
    ("Ben", "Ben (1)"),
    ("Ben", "Copy of Ben"),
    ("Ben", "Ben 2"),
    ("Ben/round-1", "Ben/round-1 (1)"),
]


def open_reading(study, photo):
    return OpenReading(Worklist(study, "Ben"), photo)


def paint(study, photo, grade):
    drawn = Marking(grade=grade, lesions=square(label=grade))
    open_reading(study, photo).save(drawn, "done")


def copy_folder(study, original="Ben", copy="Ben (1)"):
    readings = study.folder / "readings"
    return shutil.copytree(readings / original, readings / copy)


def status_of_ben(study, cli):
    return cli("status", study.folder, "--json")["rounds"]["1"]["Ben"]


@pytest.fixture(params=["painted", "imported"])
def study(request, tmp_path, cli):
    study = make_study(tmp_path)
    if request.param == "imported":
        table = tmp_path / "grades.csv"
        table.write_text("photo,Ben\nt00,2\nt01,2\nt02,2\n")
        cli("import", study.folder, table)
    else:
        for photo in study.cases():
            paint(study, photo, 2)
    return study


@pytest.mark.parametrize(("original", "copy"), COPIED_FOLDERS)
def test_an_identical_copy_of_a_folder_is_no_conflict(study, cli, original, copy):
    copy_folder(study, original, copy)
    assert status_of_ben(study, cli) == {"done": 3}
    assert study.readings.answers().problems == []
    assert not open_reading(study, study.cases()[0]).conflicting_versions()


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_an_identical_copy_of_a_file_is_no_conflict(study, cli, line_end):
    path = study.readings.path("Ben", study.cases()[0].id)
    copy = path.with_stem(f"{path.stem} (conflicted copy)")
    copy.write_bytes(path.read_bytes().replace(b"\n", line_end))
    assert status_of_ben(study, cli) == {"done": 3}


def test_a_copy_does_not_become_a_conflict_when_the_reading_is_edited(study, cli):
    copy_folder(study)
    photo = study.cases()[0]
    for grade in (4, 5):
        paint(study, photo, grade)
        assert status_of_ben(study, cli) == {"done": 3}
        assert study.readings.get("Ben", photo.id).grade == grade


def test_only_the_files_that_differ_in_a_copied_folder_are_conflicts(study, cli):
    copies = copy_folder(study) / "round-1"
    regraded, cut_off, _ = study.cases()
    other = Reading(examiner="Ben", status="done", grade=5, edits={"laptop": 1})
    (copies / f"{regraded.id}.json").write_text(other.model_dump_json())
    (copies / f"{cut_off.id}.json").write_text("{")
    assert status_of_ben(study, cli) == {"done": 1, "conflict": 2}

    paint(study, regraded, 4)
    assert list(open_reading(study, regraded).conflicting_versions().values()) == [
        other
    ]


def test_a_copy_is_offered_once_its_original_is_lost(study):
    copy_folder(study)
    photo = study.cases()[0]
    lost = study.readings.get("Ben", photo.id)
    study.readings.path("Ben", photo.id).unlink()
    assert list(study.readings.conflicts("Ben")) == [photo.id]
    assert list(open_reading(study, photo).conflicting_versions().values()) == [lost]


def test_an_identical_copy_does_not_travel_in_a_pack(study, tmp_path):
    copy_folder(study)
    pack = tmp_path / "ben.dentalpack"
    pack_readings(study, "Ben", pack)
    assert collect_readings(study, pack).unchanged == 3


def test_an_older_copy_that_alone_has_the_blind_answer_is_a_conflict(tmp_path):
    study = make_study(tmp_path, photos=1)
    photo = study.cases()[0]
    blind = read(study, "Ben", photo, edits={"laptop": 1})
    copy_folder(study)
    # Format 1 kept no blind answer inside an edited reading.
    edited = blind.with_changes(saw=("the detector",), edits={"laptop": 2})
    study.readings.path("Ben", photo.id).write_text(edited.model_dump_json())
    assert list(study.readings.conflicts("Ben")) == [photo.id]

import os
import shutil
import unicodedata

import pytest
from studies import make_study, read, square

from napari_dental.errors import UserError
from napari_dental.study import Reading, Study


def test_a_moved_study_opens_whole(tmp_path):
    study = make_study(tmp_path)
    reading = read(study, "Ana", photo := study.cases()[0], square())
    moved = Study(shutil.move(study.folder, tmp_path / "ailleurs é"))
    assert moved.readings.get("Ana", photo.id) == reading
    assert moved.photos.pixels(photo).shape == (*photo.shape, 3)


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("format = 3\nnew = 1", "newer format 3"),
        ("scale = 'x'", "'scale'"),
        ("scale = ", "damaged"),
    ],
)
def test_a_protocol_that_cannot_be_used_is_explained(tmp_path, cli, content, says):
    (tmp_path / "study.toml").write_text(content)
    assert says in cli("status", tmp_path, status=2).stderr


def test_a_study_is_never_made_over_other_files(tmp_path):
    study = make_study(tmp_path)
    with pytest.raises(UserError, match="not empty"):
        Study.create(study.folder)


def test_spellings_of_one_name_are_one_examiner(tmp_path):
    study = make_study(tmp_path)
    read(study, "José Núñez", study.cases()[0])
    assert (
        study.readings.examiner(unicodedata.normalize("NFD", " JOSÉ  núñez "))
        == "José Núñez"
    )


@pytest.mark.parametrize(
    "name",
    [
        "../x",
        "..",
        "a/b",
        "a\\b",
        "C:x",
        "",
        " ",
        "CON",
        ".ana",
        "Consensus",
        "x" * 300,
    ],
)
def test_a_name_that_is_no_plain_folder_is_refused(tmp_path, name):
    study = make_study(tmp_path, photos=1)
    with pytest.raises(UserError):
        read(study, name, study.cases()[0])
    assert not (study.folder / "readings").exists()


@pytest.mark.parametrize(
    "copy",
    [
        "Ana/round-1/{id} (Ana's conflicted copy 2027-01-02).json",
        "Ana/round-1/{id}-LAPTOP-7Q.json",
        "Ana/round-1/{id}.sync-conflict-20270102-101500-ABC.json",
        "Ana/round-1 (1)/{id}.json",
        "Ana (conflicted copy)/round-1/{id}.json",
        "Ana 2/round-1/{id}.json",
    ],
)
def test_a_differing_copy_is_a_conflict_and_never_another_examiner(tmp_path, cli, copy):
    study = make_study(tmp_path)
    photo = study.cases()[0]
    for name in ("Ana", "Anabel", "Ana B"):
        read(study, name, photo)
    other_version = study.folder / "readings" / copy.format(id=photo.id)
    other_version.parent.mkdir(parents=True, exist_ok=True)
    regraded = Reading(examiner="Ana", status="done", grade=5)
    other_version.write_text(regraded.model_dump_json())
    assert list(study.readings.answers().done(photo.id)) == ["Ana", "Ana B", "Anabel"]
    assert cli("status", study.folder, "--json")["rounds"]["1"]["Ana"] == {
        "conflict": 1,
        "not read": 2,
    }


def test_a_damaged_reading_is_reported_and_the_rest_still_count(tmp_path, cli):
    study = make_study(tmp_path)
    for photo in study.cases():
        read(study, "Ana", photo)
    study.readings.path("Ana", photo.id).write_bytes(b'{"status": "do')
    answers = study.readings.answers()
    assert len(answers.by_photo) == 2
    assert "damaged" in answers.problems[0]
    assert "Ana, round 1: 1 damaged" in cli("status", study.folder).stdout


def test_saving_does_not_remake_a_study_whose_drive_has_gone(tmp_path):
    study = make_study(tmp_path)
    photo = study.cases()[0]
    shutil.rmtree(study.folder)
    with pytest.raises(FileNotFoundError):
        read(study, "Ana", photo)
    assert not study.folder.exists()


def test_a_reading_that_a_sync_tool_rewrote_with_the_same_size_and_date_is_seen(
    tmp_path,
):
    study = make_study(tmp_path, photos=1)
    read(study, "Ana", photo := study.cases()[0], note="old")
    assert study.readings.answers().done(photo.id)["Ana"].note == "old"
    before = (path := study.readings.path("Ana", photo.id)).stat()
    path.write_bytes(path.read_bytes().replace(b'"old"', b'"new"'))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert study.readings.answers().done(photo.id)["Ana"].note == "new"

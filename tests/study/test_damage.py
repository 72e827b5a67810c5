"""What a sync tool leaves behind is named, and never taken for data."""

import errno
import shutil
import unicodedata

import pytest
from studies import make_study, read, square

from napari_dental.agreement.cases import load_cases
from napari_dental.agreement.panel import decide, queue
from napari_dental.agreement.reference import references
from napari_dental.core.marking import Marking
from napari_dental.study import Reading, Study
from napari_dental.study.readings import store
from napari_dental.study.readings.exposure import record_exposure, seen_by
from napari_dental.study.tags import Tag, Tags

SPOILERS = {
    "empty": lambda path: path.write_bytes(b""),
    "cut off": lambda path: path.write_bytes(path.read_bytes()[:-20]),
    "zeros": lambda path: path.write_bytes(bytes(path.stat().st_size)),
    "missing": lambda path: path.unlink(),
}
STILL_THERE = ["empty", "cut off", "zeros"]
JOSE = "José"
SPELLINGS = [unicodedata.normalize("NFD", JOSE), "josé", "JOSÉ"]


@pytest.fixture
def study(tmp_path):
    study = make_study(tmp_path)
    for photo in study.cases():
        for name in ("Ben", JOSE):
            read(study, name, photo, square(label=2))
    return study


def decide_first(study, grade):
    decide(study, load_cases(study).all[0], Marking(grade=grade), "Panel", "")


def copy_beside(path):
    return shutil.copy(path, path.with_stem(f"{path.stem} (conflicted copy)"))


@pytest.mark.parametrize("how", SPOILERS)
def test_a_broken_picture_is_named(study, cli, how):
    SPOILERS[how](study.photos.path(study.cases()[1]))
    assert "picture of t01 is damaged" in cli("status", study.folder).stdout


@pytest.mark.parametrize("how", SPOILERS)
def test_a_broken_photo_record_is_named_and_the_rest_count(study, cli, tmp_path, how):
    cli("retest", study.folder, "--percent", 100)
    record = f"photos/{study.cases()[0].id}.json"
    SPOILERS[how](study.folder / record)

    assert record in cli("status", study.folder).stdout
    consensus = cli("consensus", study.folder, "--json")
    assert consensus["counts"] == {"agreed": 2}
    assert record in consensus["problems"][0]
    assert record in cli("pack", study.folder, tmp_path / "out", status=2).stderr

    cli("add", study.folder, tmp_path / "originals")
    consensus = cli("consensus", study.folder, "--json")
    assert (consensus["counts"], consensus["problems"]) == ({"agreed": 3}, [])


@pytest.mark.parametrize("how", STILL_THERE)
def test_a_damaged_decision_gives_way_to_nothing_but_a_new_one(study, cli, how):
    first = study.cases()[0].id
    decide_first(study, 0)
    decide_first(study, 5)
    SPOILERS[how](max(study.folder.glob("decisions/*")))

    assert references(study).left_out == {first: "damaged decision"}
    assert [each.reason for each in queue(load_cases(study).all)] == [
        "damaged decision"
    ]
    assert "decision on t00 is damaged" in cli("status", study.folder).stdout

    decide_first(study, 0)
    found = references(study)
    assert (found.by_photo[first].grade, found.problems) == (0, [])


@pytest.mark.parametrize("how", SPOILERS)
def test_a_whole_copy_of_a_decision_stands_in_for_it(study, how):
    decide_first(study, 0)
    (decision_file,) = study.folder.glob("decisions/*")
    copy_beside(decision_file)
    SPOILERS[how](decision_file)
    found = references(study)
    assert (found.by_photo[study.cases()[0].id].grade, found.problems) == (0, [])


def test_decisions_made_at_once_on_two_computers_wait_for_the_panel(study, tmp_path):
    offline = Study(shutil.copytree(study.folder, tmp_path / "offline"))
    decide_first(study, 0)
    decide_first(offline, 5)
    shutil.copy(*offline.folder.glob("decisions/*"), study.folder / "decisions")
    assert list(references(study).left_out.values()) == ["conflicting decisions"]
    decide_first(study, 5)
    assert not references(study).left_out


def test_a_conflicted_photo_record_is_named_if_it_differs(study, cli):
    copy = copy_beside(study.folder / f"photos/{study.cases()[0].id}.json")
    assert not load_cases(study).problems
    copy.write_text(study.cases()[0].with_changes(patient="P9").model_dump_json())
    assert copy.name in cli("status", study.folder).stdout
    assert len(Study(study.folder).cases()) == 3


def test_damaged_and_conflicted_tags_are_named(study, cli):
    tags = Tags(study, "a detector")
    for photo in study.cases():
        tags.set(photo.id, Tag(cause="stain", who="Ben"))
    damaged, conflicted, _ = study.folder.glob("tags/*/*")
    damaged.write_bytes(b"")
    copy = copy_beside(conflicted)
    copy.write_text(Tag(cause="crack", who=JOSE).model_dump_json())

    message = cli("status", study.folder).stdout
    assert damaged.name in message
    assert copy.name in message
    assert [tag.cause for tag in tags.all().values()] == ["stain", "stain"]


@pytest.mark.parametrize("how", STILL_THERE)
def test_a_damaged_record_of_exposure_still_means_not_blind(study, how):
    photo = study.cases()[0]
    record_exposure(study, "Cy", photo.id, "the detector")
    SPOILERS[how](*study.folder.glob("seen/Cy/*"))
    read(study, "Cy", photo)
    assert "Cy" not in load_cases(study).all[0].blind


@pytest.mark.parametrize(
    "place",
    [
        *(f"{spelling}/{{id}}.json" for spelling in SPELLINGS),
        "José (conflicted copy 2027-01-02)/{id}.json",
        "José (1)/{id}.json",
        "José/{id}-LAPTOP.json",
    ],
)
def test_every_copy_of_a_record_of_exposure_counts(study, tmp_path, place):
    id = study.cases()[0].id
    record_exposure(study, JOSE, id, "the detector")
    moved = shutil.move(study.folder / "seen" / JOSE, tmp_path / "moved")
    copy = study.folder / "seen" / place.format(id=id)
    copy.parent.mkdir()
    shutil.move(moved / f"{id}.json", copy)

    record_exposure(study, JOSE, id, "Ben")
    assert set(seen_by(study, JOSE, id)) == {"the detector", "Ben"}
    assert not seen_by(study, "Jos", id)


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_respelt_folder_hides_nothing(study, spelling):
    first, second, _ = study.cases()
    decide_first(study, 0)
    folder = study.folder / "readings"
    (folder / JOSE).rename(folder / spelling)
    read(study, JOSE, second, square(label=1))

    cases = load_cases(study)
    assert [len(case.readings) for case in cases.all] == [2, 2, 2]
    assert (cases.problems, cases.all[0].changed) == ([], [])
    assert study.readings.get(JOSE, first.id).grade == 2
    assert len(list(folder.iterdir())) == 2


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_two_spellings_of_a_folder_are_read_as_one(study, spelling):
    moved, copied, changed = (study.readings.path(JOSE, p.id) for p in study.cases())
    other = study.folder / "readings" / spelling / "round-1"
    if other.exists():
        pytest.skip("this file system takes both spellings for one name")
    other.mkdir(parents=True)
    shutil.move(moved, other)
    shutil.copy(copied, other)
    other_version = Reading(examiner=JOSE, status="done", grade=5)
    (other / changed.name).write_text(other_version.model_dump_json())

    assert study.readings.examiners() == ["Ben", JOSE]
    assert len(study.readings.photos_opened(JOSE)) == 3
    assert list(study.readings.conflicts(JOSE)) == [changed.stem]


@pytest.mark.parametrize("name", ["Copy of Ben", "Ben (1)", "ben (Case Conflict)"])
@pytest.mark.parametrize("how", ["whole", "empty"])
def test_a_copy_of_a_folder_is_no_further_examiner(study, name, how):
    copy = shutil.copytree(
        study.folder / "readings/Ben", study.folder / "readings" / name
    )
    if how == "empty":
        for path in copy.glob("*/*"):
            path.write_bytes(b"")
    assert study.readings.examiners() == ["Ben", JOSE]


def test_an_empty_folder_or_a_draft_leaves_the_quorum_alone(study):
    before = references(study)
    for name in ("Cy", "Dee/round-1", "Ben (conflicted copy)"):
        (study.folder / "readings" / name).mkdir(parents=True)
    for name in ("Bem", "Eve"):
        study.readings.save(study.cases()[0].id, Reading(examiner=name, status="draft"))
    assert (load_cases(study).quorum, references(study)) == (2, before)
    assert study.readings.examiners() == ["Bem", "Ben", "Eve", JOSE]


def test_an_examiner_whose_files_are_all_damaged_still_counts(study):
    for path in study.folder.glob("readings/Ben/*/*"):
        path.write_bytes(b"")
    assert not references(study).by_photo


def test_an_import_that_fills_the_disk_adds_nobody(study, tmp_path, cli, monkeypatch):
    table = tmp_path / "grades.csv"
    table.write_text("photo,Cy,Dee\nt00,3,3\nt01,4,4\nt02,6,6\n")
    before = references(study)
    write_file = store.write_file
    room = iter(range(4))

    def write_while_there_is_room(root, path, content):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        write_file(root, path, content)

    monkeypatch.setattr(store, "write_file", write_while_there_is_room)
    assert "no room" in cli("import", study.folder, table, status=2).stderr
    assert (study.readings.examiners(), references(study)) == (["Ben", JOSE], before)
    assert not list(study.folder.glob("readings/.*"))

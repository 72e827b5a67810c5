"""Undoing changes, and rounds as a sync tool may leave them."""

import random
import shutil

import pytest
from studies import make_study, read, square

from napari_dental.study import Study
from napari_dental.study.rounds import Round


@pytest.fixture
def study(tmp_path):
    study = make_study(tmp_path, photos=6)
    for place, photo in enumerate(study.cases()):
        for examiner in ("Ana", "Ben"):
            read(study, examiner, photo, square(label=place % 3))
    return study


def state(folder):
    study = Study(folder)
    return study.protocol, study.rounds(), study.cases()


def test_a_command_says_what_it_changed_and_how_to_undo_it(study, cli):
    message = cli("consensus", study.folder, "--method", "staple").stderr
    assert "by STAPLE, in place of by majority" in message
    assert f'napari-dental undo "{study.folder}"' in message
    assert "undo" not in cli("consensus", study.folder, "--method", "staple").stderr
    assert cli("undo", study.folder, "--json")["settings"] == {"consensus": "majority"}
    assert Study(study.folder).protocol == study.protocol
    assert "no change" in cli("undo", study.folder, status=2).stderr


def test_any_run_of_changes_is_undone_step_by_step(study, cli):
    chance = random.Random(0)
    states = [state(study.folder)]
    while len(states) < 16:
        rounds = study.round_files.all()
        act = chance.choice(["quorum", "rule", "retest", "calibration", "round"])
        if act == "quorum":
            study.amend(quorum=chance.choice([None, 1, 2]))
        elif act == "rule":
            study.amend(overlap="iou", overlap_above=chance.random())
        elif act == "retest":
            cli("retest", study.folder)
        elif act == "calibration" and len(study.cases()) > 2:
            cli("calibration", study.folder, "--benchmark", "Ana", "--photos", 1)
        elif act == "round" and rounds:
            stored = chance.choice(rounds)
            option = "--restore" if stored.withdrawn else "--withdraw"
            cli("round", study.folder, stored.number, option)
        if state(study.folder) != states[-1]:
            states.append(state(study.folder))
    for earlier in reversed(states[:-1]):
        cli("undo", study.folder)
        assert state(study.folder) == earlier


def test_undoing_leaves_a_setting_that_was_since_edited_by_hand(study, cli):
    study.amend(folds=5, quorum=2)
    path = study.folder / "study.toml"
    path.write_text(path.read_text().replace("folds = 5", "folds = 7"))
    cli("undo", study.folder)
    protocol = Study(study.folder).protocol
    assert (protocol.folds, protocol.quorum) == (7, None)


def test_an_undone_calibration_returns_its_photos_and_keeps_its_readings(study, cli):
    before = cli("agreement", study.folder, "--json")
    message = cli(
        "calibration", study.folder, "--benchmark", "Ana", "--photos", 4
    ).stderr
    assert "takes 4 of the study's 6 photos out of every result" in message
    photo = study.photos.get(study.rounds()[2].photos[0])
    reading = read(study, "Ben", photo, round=2)
    cli("undo", study.folder)
    assert cli("agreement", study.folder, "--json") == before
    assert cli("retest", study.folder, "--json")["round"] == 3
    cli("round", study.folder, 2, "--restore")
    assert len(study.cases()) == 2
    assert study.readings.get("Ben", photo.id, 2) == reading


@pytest.fixture
def two_second_rounds(study, tmp_path):
    """Photos 0 and 1 are a re-test here, and 1 and 2 a calibration elsewhere."""
    photos = study.cases()
    ids = [photo.id for photo in photos]
    laptop = Study(shutil.copytree(study.folder, tmp_path / "laptop"))
    study.add_round(Round(kind="re-test", photos=ids[:2]))
    laptop.add_round(Round(kind="calibration", photos=ids[1:3], benchmark="Ana"))
    read(study, "Ana", photos[0], round=2)
    for photo in photos[1:3]:
        read(laptop, "Ben", photo, round=2)
    shutil.copytree(
        laptop.folder / "readings", study.folder / "readings", dirs_exist_ok=True
    )
    return laptop, ids


@pytest.mark.parametrize(
    "copy",
    [
        "rounds/2 (Ben's conflicted copy).json",
        "rounds/2-LAPTOP.json",
        "rounds/2 2.json",
        "rounds/2.sync-conflict-20260301-101500-ABCDEFG.json",
        "rounds (1)/2.json",
    ],
)
def test_a_round_in_conflict_is_named_and_not_reported(
    study, two_second_rounds, cli, copy
):
    laptop, _ = two_second_rounds
    (study.folder / copy).parent.mkdir(exist_ok=True)
    shutil.copy(laptop.folder / "rounds/2.json", study.folder / copy)
    assert copy in cli("status", study.folder).stdout
    found = cli("agreement", study.folder, "--json")
    assert copy in " ".join(found["notes"])
    assert not found["retests"]


def test_a_round_that_a_sync_tool_silently_overwrote_is_in_conflict(
    study, two_second_rounds
):
    laptop, _ = two_second_rounds
    shutil.copytree(laptop.folder, study.folder, dirs_exist_ok=True)
    assert "Round 2 is in conflict" in study.problems()[0]
    assert study.rounds() == {}


def test_separated_rounds_keep_only_the_readings_that_are_surely_theirs(
    study, two_second_rounds, cli
):
    laptop, ids = two_second_rounds
    shutil.copy(laptop.folder / "rounds/2.json", study.folder / "rounds/2 (1).json")
    message = cli("round", study.folder, 2, "--separate").stdout
    assert "round 3 (re-test) and round 4 (calibration). 1 reading could" in message
    assert list(study.readings.answers(3).by_photo) == [ids[0]]
    assert list(study.readings.answers(4).by_photo) == [ids[2]]
    assert study.readings.get("Ben", ids[1], 2)
    assert study.problems() == []


def test_withdrawing_a_round_does_not_hide_a_colleagues_of_that_number(
    study, two_second_rounds, cli
):
    laptop, _ = two_second_rounds
    cli("undo", study.folder)
    shutil.copy(laptop.folder / "rounds/2.json", study.folder / "rounds/2 (1).json")
    assert "Round 2 is in conflict" in study.problems()[0]


def test_a_new_round_skips_a_number_whose_readings_arrived_first(
    study, two_second_rounds, cli
):
    shutil.rmtree(study.folder / "rounds")
    assert cli("retest", study.folder, "--json")["round"] == 3


def test_a_round_waits_for_a_conflicted_copy_that_is_still_empty(study, cli):
    cli("retest", study.folder)
    (study.folder / "rounds/2 (1).json").write_bytes(b"")
    assert "rounds/2 (1).json" in study.problems()[0]
    assert study.rounds() == {}


def test_a_zero_byte_round_changes_no_figure_and_is_named(study, cli):
    cli("calibration", study.folder, "--benchmark", "Ana", "--photos", 2)
    before = cli("agreement", study.folder, "--json")
    (study.folder / "rounds/2.json").write_bytes(b"")
    after = cli("agreement", study.folder, "--json")
    assert "rounds/2.json is damaged" in " ".join(after["notes"])
    assert after | {"notes": []} == before | {"notes": []}


def test_a_round_of_which_nothing_can_be_read_is_named_and_keeps_its_number(study, cli):
    (study.folder / "rounds").mkdir()
    (study.folder / "rounds/2.json").write_bytes(b"")
    assert "round 2 is left out" in cli("status", study.folder).stdout
    assert cli("retest", study.folder, "--json")["round"] == 3
    cli("round", study.folder, 2, "--withdraw")
    assert study.problems() == []

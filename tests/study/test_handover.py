"""Ben has read under Cai's name, and the readings are handed over to him."""

import os

import pytest
from studies import make_study, read, square

from napari_dental.agreement.cases import load_cases
from napari_dental.study import Reading
from napari_dental.study.packs import collect_readings, pack_readings
from napari_dental.study.readings.exposure import record_exposure

HAND_OVER = ("Cai", "--hand-to", "Ben", "--last", 2)


@pytest.fixture
def study(tmp_path):
    """Cai read t00. Then Ben, as Cai, gave t01 and t02 the grades 1 and 2."""
    study = make_study(tmp_path)
    study.roster.plan_addition("Ben").carry_out()
    for grade, photo in enumerate(study.cases()):
        read(study, "Cai", photo, square(label=grade), edits={"a": 1})
        os.utime(study.readings.path("Cai", photo.id), (1e9 + grade, 1e9 + grade))
    return study


def blind_grades(study):
    return {
        (name, case.photo.name): reading.grade
        for case in load_cases(study).all
        for name, reading in case.blind.items()
    }


def test_the_latest_readings_change_hands_and_undoing_gives_them_back(study, cli):
    before = blind_grades(study)
    after = {("Cai", "t00"): 0, ("Ben", "t01"): 1, ("Ben", "t02"): 2}

    said = cli("examiner", study.folder, *HAND_OVER).stdout
    assert "Ben takes over 2 readings, and Cai has 2 more photos to read." in said
    assert blind_grades(study) == after
    assert load_cases(study).problems == []
    cli("undo", study.folder)
    assert blind_grades(study) == before
    cli("undo", study.folder, "--redo")
    assert blind_grades(study) == after


def test_his_own_finished_reading_stays_and_his_draft_gives_way(study, cli):
    _, finished, begun = study.cases()
    read(study, "Ben", finished, square(label=5))
    study.readings.save(begun.id, Reading(examiner="Ben", status="draft"))

    cli("examiner", study.folder, *HAND_OVER)
    expected = {("Cai", "t00"): 0, ("Ben", "t01"): 5, ("Ben", "t02"): 2}
    assert blind_grades(study) == expected
    cli("undo", study.folder)
    assert study.readings.get("Ben", begun.id).status == "draft"


def test_only_what_he_was_shown_beforehand_costs_a_reading_its_blindness(study, cli):
    _, shown_before, shown_after = study.cases()
    record_exposure(study, "Ben", shown_before.id, "the detector")
    for exposure in study.folder.glob("seen/**/*.json"):
        os.utime(exposure, (1e8, 1e8))
    record_exposure(study, "Ben", shown_after.id, "the detector")

    cli("examiner", study.folder, *HAND_OVER)
    assert blind_grades(study) == {("Cai", "t00"): 0, ("Ben", "t02"): 2}
    assert study.readings.get("Ben", shown_before.id).saw == ("the detector",)


def test_collecting_the_same_pack_again_does_not_give_them_back(study, cli, tmp_path):
    pack = tmp_path / "cai.dentalpack"
    pack_readings(study, "Cai", pack)
    cli("examiner", study.folder, *HAND_OVER)
    handed_over = blind_grades(study)
    assert collect_readings(study, pack).unchanged == 3
    assert blind_grades(study) == handed_over


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["Cai", "--hand-to", "Ben"], "--last"),
        (["Cai", "--hand-to", "cai", "--last", 1], "Cai's already"),
        (["Cai", "--hand-to", "Bem", "--last", 1], "no examiner called Bem"),
        (["Ben", "--hand-to", "Cai", "--last", 1], "Choose the readings"),
    ],
)
def test_a_slip_is_refused_and_changes_nothing(study, cli, words, message):
    before = blind_grades(study)
    assert message in cli("examiner", study.folder, *words, status=2).output
    assert blind_grades(study) == before

"""Readers choose their name from the roster, and join it only deliberately."""

import pytest
from studies import make_study, read


@pytest.fixture
def study(tmp_path):
    study = make_study(tmp_path)
    read(study, "Ana", study.cases()[0])
    study.roster.plan_addition("Ben").carry_out()
    return study


def start_as(user, typed):
    user.type(user.step.new_name, typed)
    user.press("Start reading")
    return user.step.reading_form


def test_a_reader_chooses_from_the_list_and_is_asked_nothing(user, study):
    user.open(study, "2 Annotate")
    user.press("Start reading")
    assert "Choose your name first" in user.reads()
    user.type(user.step.new_name, "An")
    user.click_cell(user.step.names, 1)
    user.press("Start reading")
    assert (user.step.reading_form.worklist.examiner, user.asked) == ("Ben", [])
    user.press("Change")
    user.press("Start reading")
    assert "Choose your name first" in user.reads()


def test_a_new_name_is_questioned_and_joins_only_if_meant(user, study):
    user.open(study, "2 Annotate")
    user.click_cell(user.step.names, 0)
    user.agrees = False
    assert start_as(user, "Anna") is None
    assert "already has Ana" in user.asked[-1]
    assert study.roster.names() == ["Ana", "Ben"]
    user.agrees = True
    assert start_as(user, "Dee").worklist.examiner == "Dee"
    assert "already has" not in user.asked[-1]
    assert study.roster.names() == ["Ana", "Ben", "Dee"]


def test_a_retired_or_former_name_opens_nobodys_readings_unasked(user, study):
    study.roster.plan_retirement("Ben", readings_count=True).carry_out()
    study.roster.plan_rename("Ana", "Eve").carry_out()
    user.open(study, "2 Annotate")
    assert user.step.names.count() == 1
    assert start_as(user, "ben") is None
    assert "Ben has been retired" in user.reads()
    user.agrees = False
    assert start_as(user, "Ana") is None
    assert "Ana is now called Eve" in user.asked[-1]

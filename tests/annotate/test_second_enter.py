"""Enter makes a diagnosis of a speck, or of paint off the tooth, only when repeated."""

import pytest
from slips import press_key
from studies import make_study

from napari_dental.widgets.annotate.reading_form import DRAWING_TIME

LESION = [(40, 40), (40, 60)]
SPECK = [(60, 70)]
OFF_THE_TOOTH = [(4, 20), (4, 60)]
RING = [(30, 40), (30, 70), (60, 70), (60, 40), (30, 40)]


@pytest.fixture
def reading_form(user, tmp_path):
    user.open(make_study(tmp_path, photos=2))
    return user.sign_in("Ana")


def status_and_grade(reading_form):
    photo = reading_form.worklist.photos[0]
    reading = reading_form.study.readings.get("Ana", photo.id)
    return reading.status, reading.grade


def paint(user, strokes):
    for grade, stroke in strokes:
        press_key(user, str(grade))
        user.drag(*stroke)


def test_a_click_that_was_meant_to_outline_is_no_diagnosis(user, reading_form):
    press_key(user, "3")
    press_key(user, "C")
    user.drag(*SPECK)
    assert "Click to outline is off" in user.reads()
    press_key(user, "Return")
    assert status_and_grade(reading_form) == ("draft", 3)
    assert "Photo 1 of 2" in user.reads()
    assert "really is that small, press Enter again" in user.reads()
    press_key(user, "Return")
    assert status_and_grade(reading_form) == ("done", 3)
    assert "Photo 2 of 2" in user.reads()
    for key in ("Left", "Return"):  # what was confirmed is not doubted again
        press_key(user, key)
    assert "Photo 2 of 2" in user.reads()


@pytest.mark.parametrize(
    ("strokes", "reason"),
    [
        ([(1, LESION), (5, SPECK)], "speck"),
        ([(5, SPECK), (5, [(30, 50)])], "speck"),
        ([(5, LESION), (1, SPECK), (2, OFF_THE_TOOTH)], "off the tooth"),
    ],
)
def test_doubtful_paint_needs_a_second_enter(user, reading_form, strokes, reason):
    paint(user, strokes)
    press_key(user, "Return")
    assert status_and_grade(reading_form) == ("draft", 5)
    assert reason in user.reads()
    press_key(user, "Return")
    assert status_and_grade(reading_form) == ("done", 5)


def test_a_hollow_ring_is_questioned_once(user, reading_form):
    paint(user, [(2, RING)])
    press_key(user, "Right")
    assert "still a draft: it has a ring" in user.reads()
    for key in ("Left", "Return"):
        press_key(user, key)
    assert "Fill it (F)" in user.reads()
    assert status_and_grade(reading_form) == ("draft", 2)
    for key in ("Return", "Left"):
        press_key(user, key)
    user.drag((60, 70), (70, 80))
    press_key(user, "Return")
    assert status_and_grade(reading_form) == ("done", 2)


def test_a_speck_that_leaves_the_grade_alone_needs_no_second_enter(user, reading_form):
    paint(user, [(3, LESION), (3, SPECK)])
    press_key(user, "Return")
    assert status_and_grade(reading_form) == ("done", 3)


def test_a_warning_holds_only_for_the_paint_that_it_was_about(user, reading_form):
    paint(user, [(2, SPECK)])
    press_key(user, "Return")
    paint(user, [(6, [(30, 50)])])
    assert "Enter again" not in user.reads()
    press_key(user, "Return")
    assert status_and_grade(reading_form) == ("draft", 6)
    press_key(user, "Right")  # only Enter confirms
    assert status_and_grade(reading_form) == ("draft", 6)


def test_a_touch_up_has_the_tooths_own_grade_and_a_dropped_one_is_named(
    user, reading_form
):
    for grade in (3, 6):
        paint(user, [(grade, LESION)])
        press_key(user, "Return")
    press_key(user, "Left")
    user.drag((40, 60), (55, 60))
    press_key(user, "Right")
    assert status_and_grade(reading_form) == ("done", 3)

    for key in ("2", "Left"):
        press_key(user, key)
    user.qtbot.wait(2 * DRAWING_TIME)
    assert "not given ICDAS 2: its outlines make it ICDAS 6" in user.reads()
    assert "all is saved" not in user.reads()


def test_a_stray_click_and_enter_do_not_regrade_a_finished_tooth(user, reading_form):
    paint(user, [(1, LESION)])
    for key in ("Return", "Left"):
        press_key(user, key)
    paint(user, [(6, SPECK)])
    press_key(user, "Return")
    assert status_and_grade(reading_form) == ("draft", 6)
    for key in ("Ctrl+Z", "Return"):
        press_key(user, key)
    assert status_and_grade(reading_form) == ("done", 1)

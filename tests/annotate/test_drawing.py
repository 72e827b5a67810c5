"""The Annotate step's tools, by mouse and keys."""

import numpy as np
import pytest
from qtpy.QtCore import Qt
from studies import make_study

CTRL = Qt.KeyboardModifier.ControlModifier
ENTER, LEFT, RIGHT = Qt.Key.Key_Return, Qt.Key.Key_Left, Qt.Key.Key_Right


@pytest.fixture
def reading_form(user, tmp_path):
    user.open(make_study(tmp_path))
    return user.sign_in("Ana")


def stored(reading_form, position=0):
    return reading_form.study.readings.get(
        "Ana", reading_form.worklist.photos[position].id
    )


def test_each_verdict_has_its_keys_and_sound_is_never_assumed(user, reading_form):
    user.key(ENTER)
    assert "No grade is chosen" in user.reads()
    user.key(RIGHT)
    user.key("0")
    user.key(Qt.Key.Key_Return)
    user.key("X")
    assert stored(reading_form, 0) is None
    assert (
        stored(reading_form, 1).status,
        stored(reading_form, 1).grade,
        stored(reading_form, 1).lesions.area,
    ) == ("done", 0, 0)
    assert (stored(reading_form, 2).status, stored(reading_form, 2).grade) == (
        "cannot assess",
        None,
    )
    assert "Photo 1 of 3" in user.reads()  # back to the one that was skipped

    user.drag((40, 40), (40, 60))
    user.key("0")
    user.key(Qt.Key.Key_Return)
    assert "Delete them before" in user.reads()
    user.key(ENTER)
    assert stored(reading_form).status == "draft"
    user.key("1")
    user.key(ENTER)
    user.qtbot.waitUntil(lambda: "read every photo" in user.reads())


def test_regrading_gives_way_to_the_brush_on_the_next_photo(user, reading_form):
    user.key("G")
    user.key(Qt.Key.Key_Right)
    user.key("2")
    user.drag((30, 30), (30, 50))
    assert reading_form.editor.worst_grade == 2


def test_every_tool_draws_and_the_tooth_takes_its_worst_grade(user, reading_form):
    user.key("2")
    user.drag((20, 20), (20, 40), (40, 40), (40, 20), (20, 20))
    user.key("F")
    user.drag((70, 70))
    assert "Nothing to fill" in user.reads()
    user.drag((30, 30))
    user.key("P")
    for corner in ((60, 60), (60, 90), (80, 90), (80, 60)):
        user.drag(corner)
    user.key(ENTER)
    user.key("G")
    user.key("5")
    user.drag((70, 75))
    user.key("B")
    user.drag((20, 100), (25, 100))
    user.key("D")
    user.drag((22, 100))
    user.key("E")
    user.drag((70, 88), (72, 88))
    user.key(ENTER)

    labels = stored(reading_form).lesions.to_array()
    assert [
        labels[point]
        for point in ((20, 30), (30, 30), (62, 62), (78, 62), (22, 100), (71, 88))
    ] == [
        2,
        2,
        5,
        5,
        0,
        0,
    ]
    assert (stored(reading_form).status, stored(reading_form).grade) == ("done", 5)


def test_the_tooth_outline_scale_and_note_are_kept_and_come_back(user, reading_form):
    user.key("T")
    user.drag((20, 20), (20, 60))
    user.key("M")
    user.drag((80, 10))
    user.drag((80, 110))
    user.key("N")
    user.qtbot.keyClicks(reading_form.note, "b0x 1")
    user.key(ENTER)
    user.key("0")
    user.key(Qt.Key.Key_Return)
    reading = stored(reading_form)
    assert (reading.grade, reading.note, reading.tooth.to_array()[20, 40]) == (
        0,
        "b0x 1",
        1,
    )
    assert reading.ruler.mm_per_pixel == pytest.approx(0.1)
    assert reading_form.note.text() == ""
    assert not user.viewer.layers["tooth"].visible
    assert not user.viewer.layers["tooth"].data.any()
    assert not len(user.viewer.layers["millimetre scale"].data)

    user.key(LEFT)
    assert (reading_form.note.text(), reading_form.ruler.ruler) == (
        "b0x 1",
        reading.ruler,
    )
    user.key(RIGHT)
    assert stored(reading_form) == reading


def test_undo_after_changing_photo_cannot_touch_the_new_one(user, reading_form):
    user.drag((40, 40), (40, 60))
    user.key("E")
    user.drag((40, 40), (40, 45))
    user.key(RIGHT)
    first = stored(reading_form)
    user.key("Z", CTRL)
    user.viewer.layers["lesions"].undo()
    assert not user.viewer.layers["lesions"].data.any()
    user.key(RIGHT)
    assert (stored(reading_form), stored(reading_form, 1)) == (first, None)


def test_each_change_reaches_the_disk_unasked_and_an_erased_outline_stays_erased(
    user, reading_form
):
    def saved(marked):
        user.qtbot.waitUntil(
            lambda: (
                bool(stored(reading_form))
                and (
                    reading_form.editor.marking().grade,
                    stored(reading_form).grade or 0,
                )
                == (marked, marked)
            )
        )

    user.drag((40, 40), (40, 60))
    saved(1)
    user.viewer.layers[
        "lesions"
    ].undo()  # napari's own undo, which emits no paint event
    saved(0)
    user.key("Y", CTRL)
    saved(1)
    user.key("E")
    for _ in range(3):
        user.key("]")
    user.drag((40, 35), (40, 65))
    saved(0)

    user.press("1 Study")
    user.open(reading_form.study)
    user.sign_in("Ana")
    assert "Photo 1 of 3" in user.reads()
    assert "Not finished" in user.reads()
    assert not user.viewer.layers["lesions"].data.any()


def test_deleting_the_layers_loses_nothing(user, reading_form):
    user.drag((40, 40), (40, 60))
    user.viewer.layers.clear()
    user.key("B")
    assert user.viewer.layers["lesions"].data[40, 50] == 1
    user.viewer.layers.clear()
    user.key(ENTER)
    assert stored(reading_form).lesions.to_array()[40, 50] == 1
    assert [layer.name for layer in user.viewer.layers] == ["photo", "lesions"]


def test_light_changes_the_view_and_not_the_photo(user, reading_form):
    photo, before = user.viewer.layers["photo"], user.viewer.screenshot(flash=False)
    pixels = np.array(photo.data[0])
    for key in "....==":
        user.key(key)
    assert user.viewer.screenshot(flash=False).mean() > before.mean() + 2
    assert np.array_equal(photo.data[0], pixels)
    user.key("R")
    assert (photo.gamma, list(photo.contrast_limits)) == (1, [0, 255])


def test_the_list_filters_by_status_and_reading_resumes_where_it_stopped(
    user, reading_form
):
    user.key("0")
    user.key(Qt.Key.Key_Return)
    reading_form = user.sign_in("ANA")
    user.qtbot.waitUntil(lambda: "Photo 2 of 3\n1 finished" in user.reads())
    assert "Not read yet" in user.reads()
    user.key("L")
    reading_form.photos.filter.setCurrentText("done")
    assert reading_form.photos.view.model().rowCount() == 1
    user.click_cell(reading_form.photos.view, 0)
    assert "Photo 1 of 3" in user.reads()
    assert "ICDAS 0" in user.reads()

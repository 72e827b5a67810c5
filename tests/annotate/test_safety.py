"""Blinding, and what the Annotate step does when saving goes wrong."""

import errno
import os
import threading

import pytest
from qtpy.QtCore import Qt
from qtpy.QtGui import QOpenGLContext
from qtpy.QtWidgets import QMessageBox
from studies import make_study, read, square

from napari_dental.study import Reading

ENTER, LEFT, RIGHT = Qt.Key.Key_Return, Qt.Key.Key_Left, Qt.Key.Key_Right


@pytest.fixture
def study(user, tmp_path):
    study = make_study(tmp_path)
    for photo in study.cases():
        read(study, "Ben", photo, square(label=3))
    user.open(study)
    return study


@pytest.fixture
def answer_dialog(monkeypatch):
    def answer(words):
        monkeypatch.setattr(
            QMessageBox,
            "exec",
            lambda box: next(b for b in box.buttons() if words in b.text()).click(),
        )

    return answer


def test_the_reading_form_shows_no_name_and_nobody_elses_answer(user, study):
    user.viewer.add_labels(square().to_array(), name="opened earlier")
    user.sign_in("Ana")
    shown = [layer for layer in user.viewer.layers if layer.visible]
    assert [layer.name for layer in shown] == ["photo", "lesions"]
    assert not shown[1].data.any()
    assert not [
        secret
        for secret in ("t00", "t01", "t02", "Ben", "originals")
        if secret in user.reads()
    ]


def test_work_begun_in_another_step_shows_nothing_until_the_reading_is_over(
    user, study
):
    go_on, shown = threading.Event(), []
    user.press("2 Annotate")
    user.type(user.step.new_name, "Ana")
    user.dock.tasks.run(lambda _: go_on.wait(60), shown.append)
    user.button("Start reading").click()
    user.qtbot.waitUntil(lambda: user.step.reading_form is not None)
    go_on.set()
    user.wait()
    assert not shown
    user.press("1 Study")
    assert shown


def test_only_an_answer_given_after_seeing_others_is_left_out(user, study, cli):
    photos = user.sign_in("Ana").worklist.photos
    user.key("0")
    user.key(Qt.Key.Key_Return)
    user.press("1 Study")
    user.lookers = ["Ana"]
    for photo in photos[:2]:
        user.dock.workspace.show(photo, reveals="the consensus")
        user.wait()
    user.sign_in("Ana")
    assert "You have seen the consensus" in user.reads()
    user.key(LEFT)
    user.drag((20, 20), (20, 30))
    user.key("Z", Qt.KeyboardModifier.ControlModifier)
    for _ in photos:
        user.key("0")
        user.key(Qt.Key.Key_Return)
    assert [study.readings.get("Ana", photo.id).saw for photo in photos] == [
        (),
        ("the consensus",),
        (),
    ]
    assert cli("agreement", study.folder, "--json")["gwet_ac1"]["n"] == 2


def test_a_full_disk_is_shown_and_retried_and_holds_the_photo_and_the_window(
    user, study, monkeypatch, answer_dialog
):
    reading_form = user.sign_in("Ana")
    old = read(
        study, "Ana", photo := reading_form.worklist.photos[0], square(), status="draft"
    )
    reading_form = user.sign_in("Ana")

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as disk:
        disk.setattr(os, "fsync", full)
        user.drag((20, 20), (20, 30))
        user.key(ENTER)
        user.qtbot.waitUntil(lambda: "NOT SAVED" in user.reads())
        answer_dialog("Keep trying")
        user.press("3 Agreement")
        user.window.close()
        assert user.window.isVisible()
        assert "Photo 1 of 3" in user.reads()
        assert study.readings.get("Ana", photo.id) == old
    user.qtbot.waitUntil(lambda: "NOT SAVED" not in user.reads())
    saved = study.readings.get("Ana", photo.id)
    assert (saved.status, saved.lesions.to_array()[20, 25]) == ("done", 1)
    assert [
        path.name for path in study.readings.path("Ana", photo.id).parent.iterdir()
    ] == [f"{photo.id}.json"]


def test_work_can_be_rescued_when_the_folder_has_gone(
    user, study, tmp_path, answer_dialog, cli
):
    photo = user.sign_in("Ana").worklist.photos[0]
    study.folder.rename(tmp_path / "unplugged")
    user.drag((20, 20), (20, 30))
    answer_dialog("Save a copy")
    user.will_choose(tmp_path / "rescued.dentalpack")
    user.press("1 Study")
    (tmp_path / "unplugged").rename(study.folder)
    assert (
        cli("collect", study.folder, tmp_path / "rescued.dentalpack", "--json")["new"]
        == 1
    )
    assert study.readings.get("Ana", photo.id).lesions.to_array()[20, 25] == 1


@pytest.mark.parametrize("closing", ["window", "dock"])
def test_the_last_stroke_is_saved_on_closing(user, study, closing):
    photo = user.sign_in("Ana").worklist.photos[0]
    user.viewer.layers["lesions"].paint((20, 25), 1)
    if closing == "window":
        user.window.setAttribute(
            Qt.WidgetAttribute.WA_DeleteOnClose, False
        )  # the fixture closes it again
        user.window.close()
    else:
        user.viewer.window.remove_dock_widget(user.dock)
        assert not user.viewer.layers
    assert study.readings.get("Ana", photo.id).lesions.to_array()[20, 25] == 1


def test_a_damaged_reading_is_shown_and_never_overwritten(user, study):
    photo = user.sign_in("Ben").worklist.photos[0]
    user.press("1 Study")
    (path := study.readings.path("Ben", photo.id)).write_text("{broken")
    user.sign_in("Ben")
    assert "is damaged" in user.reads()
    user.drag((20, 20), (20, 30))
    for key in ("0", "0", RIGHT, LEFT):
        user.key(key)
    assert path.read_text() == "{broken"
    user.press("Set it aside")
    user.key("0")
    user.key(Qt.Key.Key_Return)
    assert study.readings.get("Ben", photo.id).grade == 0
    assert [kept.read_text() for kept in path.parent.glob("set-aside/*")] == ["{broken"]


def test_a_reading_changed_on_another_laptop_is_kept_beside_this_one(user, study):
    photo = user.sign_in("Ana").worklist.photos[0]
    elsewhere = read(study, "Ana", photo, square(label=6))
    user.key("0")
    user.key(Qt.Key.Key_Return)
    user.key(LEFT)
    assert "Yours here: ICDAS 0. The other: ICDAS 6" in user.reads()
    (rival,) = study.readings.conflicts("Ana")[photo.id]
    assert (
        study.readings.get("Ana", photo.id).grade,
        Reading.model_validate_json(rival.read_text()),
    ) == (
        0,
        elsewhere,
    )
    user.press("Use the other")
    assert "Conflict" not in user.reads()
    assert (
        user.viewer.layers["lesions"].data.max()
        == study.readings.get("Ana", photo.id).grade
        == 6
    )


def test_an_unreadable_photo_is_named_and_can_be_passed(user, study):
    photo = user.sign_in("Ana").worklist.photos[0]
    user.press("Change")
    study.photos.path(photo).write_bytes(b"")
    user.sign_in("Ana")
    assert photo.id in user.reads()
    user.key("0")
    user.key(Qt.Key.Key_Return)
    user.key(RIGHT)
    assert "Photo 2 of 3" in user.reads()
    assert study.readings.get("Ana", photo.id) is None


def test_calibration_shows_the_benchmark_after_each_answer_and_a_score_at_the_end(
    user, study
):
    user.press("Re-test and calibration")
    user.step.rounds.photos.setValue(2)
    user.press("Add a calibration")
    assert "Round 2 has 2 photos" in user.reads()
    user.sign_in("Ana", round=2)
    assert not len(user.viewer.layers["benchmark"].data)
    user.key("0")
    user.key(Qt.Key.Key_Return)
    assert "You: ICDAS 0. Benchmark: ICDAS 3" in user.reads()
    assert len(user.viewer.layers["benchmark"].data) == 4  # the sides of a square
    user.drag((45, 55), (45, 65))  # too late to change the answer
    user.press("Go on")
    assert not len(user.viewer.layers["benchmark"].data)
    user.key("3")
    user.drag((45, 55), (45, 65))
    user.key(ENTER)
    user.qtbot.waitUntil(lambda: "Same grade as the benchmark: 50%" in user.reads())


def test_layers_are_freed_in_the_canvas_own_opengl_context(user, study):
    """Freed in any other, they crash napari at a later frame."""
    user.sign_in("Ana")
    contexts = []
    user.viewer.layers.events.removed.connect(
        lambda: contexts.append(QOpenGLContext.currentContext())
    )
    user.canvas.doneCurrent()
    user.viewer.layers.pop(0)
    assert contexts == [user.canvas.context()]

"""Seeing an answer is recorded against those who saw it, and nobody else."""

import pytest
from qtpy.QtCore import Qt
from studies import make_study, read, square

from napari_dental.study.decisions import DecisionLog
from napari_dental.study.readings.exposure import seen_by
from napari_dental.widgets.common import who_is_looking


@pytest.fixture
def study(tmp_path):
    """Ana and Ben disagree on both photos."""
    study = make_study(tmp_path, photos=2, lesions=[square()], detector="threshold")
    for photo in study.cases():
        read(study, "Ana", photo, square())
        read(study, "Ben", photo)
    return study


def who_saw_answers(study):
    return {path.parent.name for path in study.folder.glob("seen/*/*.json")}


def test_whoever_read_last_keeps_their_blindness_when_another_looks(user, study):
    user.open(study)
    user.sign_in("Cai")
    user.lookers = ["Ana", "Ben"]
    user.press("4 Detect")
    assert user.asked == []
    user.press("Detect this photo")
    user.press("›")
    assert len(user.asked) == 1
    assert "Looking: Ana and Ben" in user.reads()
    assert who_saw_answers(study) == {"Ana", "Ben"}


def test_a_looker_is_no_examiner_but_is_not_blind_on_signing_in_later(user, study):
    seen, unseen = study.cases()
    user.lookers = ["Dr Cai"]
    user.open(study, "4 Detect")
    user.press("Detect this photo")
    assert study.readings.examiners() == ["Ana", "Ben"]
    user.press("2 Annotate")
    assert user.step.names.item(2).text() == "Dr Cai (not an examiner yet)"
    user.sign_in("dr  cai")
    for _ in range(2):
        user.key("0")
        user.key(Qt.Key.Key_Return)
    user.press("1 Study")
    name = study.readings.examiner("dr cai")
    assert study.readings.get(name, seen.id).saw == ("the detector",)
    assert study.readings.get(name, unseen.id).saw == ()


def test_a_meeting_asks_who_attends_and_forgets_them_afterwards(user, study):
    user.lookers = ["Ana", "Ben", "Cai", "Dee"]
    user.open(study, "3 Agreement")
    user.press("Start the panel meeting")
    photo = user.step.queue.listed[0].photo
    user.click_cell(user.step.decision_form.readings, 0)
    user.press("Record the decision")
    (question,) = user.asked
    assert "Who attends" in question
    assert DecisionLog(study).ruling(photo.id).who == "Ana, Ben, Cai and Dee"
    for name in user.lookers:
        assert seen_by(study, name, photo.id) == ("the other examiners",)
    user.lookers = ["Ben"]
    user.press("4 Detect")
    user.press("Detect this photo")
    first = study.cases()[0].id
    assert "the detector" in seen_by(study, "Ben", first)
    assert "the detector" not in seen_by(study, "Ana", first)


def test_with_no_name_no_step_shows_an_answer(user, study):
    study.amend(quorum=1)
    for photo in study.cases():
        read(study, "Ben", photo, square())
    user.lookers = []
    user.open(study, "3 Agreement")
    user.choose(user.step.queue.which, "All")
    user.click_cell(user.step.queue.table, 0)
    assert not user.step.decision_form.isVisible()
    user.press("4 Detect")
    user.press("Detect this photo")
    assert [layer.name for layer in user.viewer.layers] == ["photo"]
    user.press("5 Train")
    user.press("Feature tables")
    user.press("Measure")
    assert user.step.features.table.rowCount() == 0
    user.press("6 Review")
    user.step.open_cell(user.step.which.currentText(), 1, 1)
    user.wait()
    assert user.step.gallery.count() == 0
    assert len(user.asked) == 5
    assert who_saw_answers(study) == set()


@pytest.mark.parametrize("change", ["a pause", "the button", "a reader"])
def test_it_asks_again_once_somebody_else_may_be_at_the_screen(
    user, study, monkeypatch, change
):
    user.lookers = ["Ana"]
    user.open(study, "4 Detect")
    user.press("Detect this photo")
    user.lookers = ["Cai"]
    if change == "a pause":
        monkeypatch.setattr(who_is_looking, "ASK_AGAIN_AFTER", 0)
    elif change == "the button":
        user.press("Somebody else")
        assert "detection" not in user.viewer.layers
    else:
        user.sign_in("Ben")
        user.press("4 Detect")
    user.press("›")
    user.press("Detect this photo")
    second = study.cases()[1].id
    assert seen_by(study, "Cai", second) == ("the detector",)
    assert seen_by(study, "Ana", second) == ()

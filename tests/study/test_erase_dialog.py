"""Erasing in the dock takes a deliberate confirmation."""

import pytest
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QAbstractButton, QDialog, QLabel
from studies import write_photo

from napari_dental.study import Study
from napari_dental.widgets.study.erase_dialog import (
    ChoosePatientDialog,
    EraseDialog,
    PatientEraser,
)


@pytest.fixture
def study(tmp_path):
    study = Study.create(tmp_path / "study")
    for seed, patient in enumerate(["P1", "P10", None]):
        original = write_photo(tmp_path / f"{seed}.png", seed)
        study.photos.add(original, patient=patient)
    return study


def press(dialog, label):
    buttons = dialog.findChildren(QAbstractButton)
    next(button for button in buttons if button.text() == label).click()


def answer_with(monkeypatch, kind, act):
    def show_and_act(dialog):
        dialog.show()
        act(dialog)
        is_answered = not dialog.isVisible()
        dialog.hide()
        return is_answered and dialog.result() == QDialog.DialogCode.Accepted

    monkeypatch.setattr(kind, "exec", show_and_act)


def test_only_the_typed_id_and_a_click_erase(user, study, monkeypatch, tmp_path):
    user.open(study)
    user.press("erase a patient")
    shown = []

    def choose(dialog):
        user.type(dialog.patient.lineEdit(), "p1")
        press(dialog, "Show what would go")

    def slip(dialog):
        user.type(dialog.who, "Lea")
        user.type(dialog.confirmation, "P10")
        press(dialog, "Erase for good")
        user.type(dialog.confirmation, "P1")
        user.qtbot.keyClick(dialog.confirmation, Qt.Key.Key_Return)
        assert dialog.isVisible()

    def confirm(dialog):
        shown.append(" ".join(label.text() for label in dialog.findChildren(QLabel)))
        # A colleague adds a photo meanwhile, so the question is put again.
        study.photos.add(write_photo(tmp_path / "late.png", 7), patient="P1")
        user.type(dialog.who, "Lea")
        user.type(dialog.confirmation, "P1")
        press(dialog, "Erase for good")

    answer_with(monkeypatch, ChoosePatientDialog, choose)
    answer_with(monkeypatch, EraseDialog, slip)
    user.press("Erase a patient…")
    assert len(study.photos.all()) == 3
    assert "Nothing was erased" in user.reads()

    answer_with(monkeypatch, EraseDialog, confirm)
    user.press("Erase a patient…")
    assert "1 photo:" in shown[0]
    assert "2 photos:" in shown[1]
    assert [photo.patient for photo in study.photos.all()] == ["P10", None]
    assert "Erased one patient, with 2 photos." in user.reads()


def test_a_photo_without_a_patient_can_be_erased(user, study, monkeypatch):
    def confirm(dialog):
        user.type(dialog.who, "Lea")
        user.type(dialog.confirmation, "erase")
        press(dialog, "Erase for good")

    user.open(study)
    answer_with(monkeypatch, EraseDialog, confirm)
    eraser = PatientEraser(user.step.workspace)
    eraser.erase(None, [study.photos.all()[2]])
    user.wait()
    assert [photo.patient for photo in study.photos.all()] == ["P1", "P10"]

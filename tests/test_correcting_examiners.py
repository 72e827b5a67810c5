"""The Study step's examiners, and the importer's replacing and undoing."""

import pytest
from qtpy.QtCore import Qt
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QLineEdit, QPushButton, QRadioButton
from studies import make_study, read

from napari_dental.agreement.cases import load_cases
from napari_dental.widgets.common.name_list import NameList
from napari_dental.widgets.study.handover_choice import HandoverChoice
from napari_dental.widgets.study.import_form import ImportForm
from napari_dental.widgets.study.roster_form import RosterForm


@pytest.fixture
def study(tmp_path):
    study = make_study(tmp_path)
    for name in ("Ana", "Ben", "Cai"):
        read(study, name, study.cases()[0])
    return study


def is_refused(dialog):
    dialog.findChildren(QPushButton)[-1].click()
    return dialog.isVisible()


def choose_the_likeliest_name(dialog):
    assert is_refused(dialog)
    dialog.findChild(NameList).setCurrentRow(0)


def hand_the_latest_to_dee(dialog):
    choice = dialog.findChild(HandoverChoice)
    assert is_refused(dialog)
    choice.reader.setCurrentText("Dee")
    assert is_refused(dialog)
    latest = choice.readings.item(0)
    assert latest.text().startswith("Round 1, saved on")
    middle = choice.readings.visualItemRect(latest).center()
    QTest.mouseClick(choice.readings.viewport(), Qt.MouseButton.LeftButton, pos=middle)
    assert latest.checkState() == Qt.CheckState.Checked


def test_examiners_are_added_merged_renamed_retired_and_reinstated(user, study):
    read(study, "Bem", study.cases()[1])
    user.open(study)
    user.press("Examiners")
    (form,) = user.sees(RosterForm)

    user.agrees = False
    user.type(form.new_name, "Anna")
    user.press("Add examiner")
    assert "already has Ana" in user.asked[-1]
    user.agrees = True
    user.type(form.new_name, "Dee")
    user.press("Add examiner")
    assert study.roster.names() == ["Ana", "Bem", "Ben", "Cai", "Dee"]

    user.click_cell(form.names, 1)
    user.will_answer(choose_the_likeliest_name)
    user.press("Merge…")
    assert "Hand over…" in user.asked[-1]
    assert "Ben takes over 1 reading from Bem" in user.reads()
    user.click_cell(form.names, 0)
    user.will_answer(lambda dialog: dialog.findChild(QLineEdit).setText("Eve"))
    user.press("Rename…")
    assert study.roster.names() == ["Ben", "Cai", "Dee", "Eve"]

    user.click_cell(form.names, 1)
    user.will_answer(lambda dialog: dialog.findChildren(QRadioButton)[1].click())
    user.press("Retire…")
    assert study.roster.standings()["Cai"] == "retired, readings count"
    user.press("Reinstate…")
    assert load_cases(study).examiners == ["Ben", "Cai", "Eve"]
    assert study.history.entries()[-1].who == user.signs_as

    user.will_answer(hand_the_latest_to_dee)
    user.press("Hand over…")
    assert "Dee takes over 1 reading, and Cai has 1 more photo" in user.reads()
    assert load_cases(study).examiners == ["Ben", "Dee", "Eve"]
    assert study.history.entries()[-1].who == user.signs_as


def test_the_importer_questions_a_name_replaces_and_takes_back(user, study, tmp_path):
    def grades():
        return [reading.grade for reading in study.readings.of("Anna").values()]

    table = tmp_path / "grades.csv"
    table.write_text("photo,Anna\nt01,6\nt02,6\n")
    user.open(study)
    user.press("import")
    (form,) = user.sees(ImportForm)
    user.will_choose(table)
    user.type(form.examiner.lineEdit(), "Anna")
    user.press("From a file")
    user.press("Import 2 readings")
    assert "Is Anna really somebody else?" in user.asked[-1]
    assert form.examiner.currentText() == ""

    table.write_text("photo,Anna\nt01,5\n")
    user.press("From a file")
    assert "only if this file corrects Anna's readings" in user.reads()
    user.press("It corrects an earlier import")
    assert "This replaces readings by Anna." in user.reads()
    user.press("Replace the import")
    assert "Taking out 1 earlier reading" in user.asked[-1]
    assert (grades(), form.replace.isChecked()) == ([5], False)

    user.press("Take back an import")
    assert grades() == [6, 6]
    user.press("Take back an import")
    assert study.roster.names() == ["Ana", "Ben", "Cai"]

"""Corrections and their history, through the dock's own dialogs."""

import shutil
from pathlib import Path

import pytest
from openpyxl import load_workbook
from qtpy.QtWidgets import QPushButton, QTableWidget
from studies import make_study

from napari_dental.study import Study
from napari_dental.widgets.study.history_form import HistoryForm
from napari_dental.widgets.study.photo_corrections import PhotoCorrections

FORMAT_1 = Path(__file__).parent / "format_1"


def corrections_of(user, study):
    user.open(study)
    return PhotoCorrections(user.dock.workspace)


def press(dialog, label):
    (button,) = [
        each for each in dialog.findChildren(QPushButton) if label in each.text()
    ]
    button.click()


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_an_edit_is_previewed_signed_and_leaves_untouched_fields(user, tmp_path):
    study = make_study(tmp_path)
    corrections = corrections_of(user, study)
    first, second, _ = study.cases()
    previews = []

    def mistype_the_tooth(dialog):
        dialog.fields["tooth"].setText("99")
        press(dialog, "Preview")
        assert dialog.isVisible()
        dialog.fields["tooth"].setText(" 3.6")

    user.will_answer(
        mistype_the_tooth,
        lambda dialog: previews.append(user.cells(dialog.findChild(QTableWidget))),
        lambda dialog: dialog.fields["patient"].setText("P2"),
    )
    corrections.edit([first])
    user.wait()
    corrections.edit([first, second])
    user.wait()
    assert previews == [[["t00", "tooth", "(empty)", "36"]]]
    assert [(photo.patient, photo.tooth) for photo in study.cases()] == [
        ("P2", 36),
        ("P2", None),
        (None, None),
    ]
    assert {(entry.who, entry.why) for entry in study.history.entries()} == {
        ("The lead", "a mistake")
    }


def test_a_line_of_the_history_is_undone_redone_and_saved(user, tmp_path):
    study = make_study(tmp_path)
    corrections = corrections_of(user, study)
    for photo in study.cases()[:2]:
        corrections.exclude([photo])
        user.wait()
    assert "t0" not in "".join(user.asked) + user.dock.tasks.message.text()
    form = HistoryForm(user.dock.workspace)
    user.qtbot.addWidget(form)

    def with_oldest_line(label):
        def choose(dialog):
            dialog.table.selectRow(dialog.table.rowCount() - 1)
            press(dialog, label)

        user.will_answer(choose)
        press(form, "Show the history")
        user.wait()

    with_oldest_line("Undo this")
    assert [photo.name for photo in study.cases()] == ["t00", "t02"]
    with_oldest_line("Redo this")
    assert [photo.name for photo in study.cases()] == ["t02"]
    user.will_choose(tmp_path / "history.xlsx")
    with_oldest_line("Save")
    sheet = load_workbook(tmp_path / "history.xlsx").active
    assert [row[2] for row in sheet.iter_rows(min_row=2, values_only=True)] == [
        "Excluded t00.",
        "Excluded t01.",
        "Undid: Excluded t00.",
        "Redid: Excluded t00.",
    ]


@pytest.mark.parametrize("action", ["exclusion", "withdrawal"])
def test_the_dock_asks_once_before_a_format_1_study_is_upgraded(user, tmp_path, action):
    study = Study(shutil.copytree(FORMAT_1 / "caries", tmp_path / "caries"))
    corrections = corrections_of(user, study)
    before = files(study.folder)
    if action == "withdrawal":
        user.press("Re-test and calibration")

    def act():
        if action == "exclusion":
            corrections.exclude(study.cases()[:1])
            user.wait()
        else:
            user.press("Withdraw")

    user.will_answer(lambda _: None, lambda dialog: press(dialog, "Cancel"))
    act()
    assert "Upgrade the study 'caries'?" in user.asked[-1]
    assert "it was not done" in user.reads()
    assert files(study.folder) == before

    act()
    act()
    assert sum("Upgrade the study" in question for question in user.asked) == 2
    assert Study(study.folder).protocol.format == 2
    assert len(study.history.entries()) == 2


def test_a_change_of_rules_keeps_its_reason_and_can_be_redone(user, tmp_path):
    study = make_study(tmp_path)
    user.open(study)
    user.press("Rules")
    user.step.rules.quorum.setValue(2)
    user.type(user.step.rules.why, "one examiner left")
    user.press("Change the rules")
    assert study.history.entries()[-1].why == "one examiner left"

    user.press("Undo…")
    assert Study(study.folder).protocol.quorum is None
    assert "Just undone: Readings for a consensus: 2" in user.reads()
    user.press("Redo…")
    assert Study(study.folder).protocol.quorum == 2
    assert "Just undone" not in user.reads()

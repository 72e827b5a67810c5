import json

import numpy as np
import pandas as pd
import pytest
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QDialog, QTableWidget
from results.graded import bar, mistaken_teeth, plain_teeth, study_of
from studies import read, write_photo

from napari_dental.agreement.cases import load_cases
from napari_dental.agreement.panel import queue
from napari_dental.study.readings.exposure import seen_by


def cells(table):
    return [
        [table.item(r, c).text() for c in range(table.columnCount())]
        for r in range(table.rowCount())
    ]


def tags(study):
    return {
        path.stem: json.loads(path.read_text())["cause"]
        for path in study.folder.glob("tags/*/*.json")
    }


def test_train_shows_the_commands_numbers_and_its_cells_open_in_review(
    user, tmp_path, cli
):
    study = study_of(tmp_path, plain_teeth(4) + mistaken_teeth())
    user.open(study, "5 Train")
    train = user.step
    assert "(about 1 min)" in train.cnns.text()
    user.press("Advanced")
    train.settings.fields["folds"].setValue(3)
    user.press("Train and evaluate")
    got = cli("train", study.folder, "--json")
    assert got["folds"] == 3
    overall = [
        f"{100 * model['balanced_accuracy']['value']:.0f}"
        for model in got["models"].values()
    ]
    assert [row[1] for row in cells(train.table)] == overall
    assert "Positive class: cavitated" in user.reads()

    user.press("Intervals and charts")
    window = train.findChild(QDialog)
    assert "–" in cells(window.findChild(QTableWidget))[0][1]
    window.close()

    write_photo(tmp_path / "new" / "cavity.png", 99, bar(17, 17, 2))
    user.press("Grade new photos")
    user.will_choose(tmp_path / "new")
    user.press("Choose a folder")
    assert cells(train.grading.table)[0][:2] == ["cavity", "cavitated"]

    user.qtbot.keyClick(train.view, Qt.Key.Key_Down)
    assert [row[1] for row in cells(train.table)][:7] == overall[:7]
    user.click_cell(train.table, 0)
    user.click_cell(train.matrix, 1, 2)
    assert user.step.which.currentText() == "SVM, as published"
    assert (
        user.step.gallery.count()
        == got["as_published"]["models"]["svm"]["confusion"][1][1]
        > 0
    )


def test_selecting_a_lesion_shows_it_and_the_table_exports(user, tmp_path):
    study = study_of(tmp_path, plain_teeth(1))
    user.open(study, "5 Train")
    user.press("Train and evaluate")
    assert "has only 1 patient" in user.reads()
    features = user.step.features
    user.press("Feature tables")
    features.source.setCurrentText("Ana")
    user.press("Measure")
    user.qtbot.keyClick(features.level, Qt.Key.Key_Down)
    user.click_cell(features.table, 1)
    assert np.array_equal(user.viewer.layers["lesion"].data, bar(16, 18, 2).to_array())
    user.will_choose(tmp_path / "features.csv")
    user.press("Export")
    assert pd.read_csv(tmp_path / "features.csv")["lesions"].tolist() == [0, 1, 1]


def test_review_pages_through_a_cell_and_one_key_tags_the_cause(user, tmp_path):
    study = study_of(tmp_path, plain_teeth(2) + mistaken_teeth(), folds=2)
    for photo in study.cases():
        read(study, "Ben", photo, study.readings.get("Ana", photo.id).lesions)
    *_, small, large, missed, misplaced = study.cases()
    user.open(study)
    user.lookers = ["Ana"]
    user.press("4 Detect")
    user.press("Detect all photos")
    assert cells(user.step.evaluation.matrix) == [
        ["sound", "2", "2", "0"],
        ["caries", "1", "4", "1"],
    ]

    user.click_cell(user.step.evaluation.matrix, 0, 2)
    review = user.step
    assert (
        f"{large.name}. Reference: sound. Found a lesion." in user.reads()
    )  # the more confident first
    assert not review.gallery.item(1).icon().isNull()
    assert "the detector" in seen_by(study, "Ana", small.id)
    assert not seen_by(study, "Ana", missed.id)
    user.key(Qt.Key.Key_5)
    user.key(Qt.Key.Key_Right)
    user.type(review.tagger.typed_cause, "Blur")
    user.press("Next")  # at the end of the cell, so nothing moves
    user.click_cell(
        review.matrix, 1, 3
    )  # words that were typed but not entered are kept
    assert tags(study) == {large.id: "stain", small.id: "Blur"}

    assert misplaced.name in user.reads()
    assert "overlap 0%" in user.reads()
    assert "Ana: cavitated; Ben: cavitated" in user.reads()
    colours = user.viewer.layers["missed, extra, agreed"].data
    assert (colours[50, 90], colours[50, 35], colours.max()) == (1, 2, 2)
    user.press("Reference is wrong")
    assert [dispute.case.photo for dispute in queue(load_cases(study).all)] == [
        misplaced
    ]
    user.press("No cause")
    assert misplaced.id not in tags(study)
    assert not review.tagger.chart.pixmap().isNull()

    user.press("Grades, cut-off, examiners")
    assert (
        cells(review.findChild(QDialog).findChildren(QTableWidget)[-1])[0][0] == "Ana"
    )
    user.will_choose(tmp_path / "report.html")
    user.press("Write the report")
    assert "Blur" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("waits", [True, False])
def test_sent_to_the_panel_is_shown_only_under_that_photo(user, tmp_path, waits):
    study = study_of(tmp_path, mistaken_teeth())
    user.open(study)
    user.lookers = ["Ana"]
    user.press("6 Review")
    user.click_cell(user.step.matrix, 0, 2)
    if waits:
        user.press("Reference is wrong")
        assert "Sent to the panel's queue" in user.reads()
        user.press("Next")
    else:
        next_button = user.button("Next")
        user.button("Reference is wrong").click()
        next_button.click()
        user.qtbot.waitUntil(lambda: not user.dock.tasks.busy)
    assert "2 of 2" in user.reads()
    assert "Sent to the panel's queue" not in user.reads()
    assert list(tags(study).values()) == ["reference is wrong"]


def test_cancel_stops_a_cnn_and_keeps_the_classifiers_in_view(
    user, tmp_path, monkeypatch
):
    started = tmp_path / "started"
    (tmp_path / "keras.py").write_text(
        f"import time; open({str(started)!r}, 'w'); time.sleep(600)"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    user.open(study_of(tmp_path, plain_teeth(4), folds=2), "5 Train")
    user.press("Also CNNs")
    user.button("Train and evaluate").click()
    user.qtbot.waitUntil(
        lambda: started.exists() and user.button("Cancel").isEnabled(), timeout=60_000
    )
    user.press("Cancel")
    assert user.step.table.isVisible()
    assert not user.dock.tasks.busy

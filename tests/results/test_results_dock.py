import numpy as np
import pandas as pd
from qtpy.QtCore import Qt
from result_pages import click_area, table_titled
from results.graded import bar, mistaken_teeth, plain_teeth, study_of
from studies import write_photo


def cells(table):
    return [
        [table.item(r, c).text() for c in range(table.columnCount())]
        for r in range(table.rowCount())
    ]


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
    shown = cells(table_titled(user, "End to end"))
    for row, model in zip(shown, got["models"].values(), strict=True):
        assert row[1].startswith(f"{model['balanced_accuracy']['value']:.1%}")
        assert "–" in row[1]
    assert "Positive class: cavitated" in user.reads()

    write_photo(tmp_path / "new" / "cavity.png", 99, bar(17, 17, 2))
    user.press("Grade new photos")
    user.will_choose(tmp_path / "new")
    user.press("Choose a folder")
    assert cells(train.grading.table)[0][:2] == ["cavity", "cavitated"]

    user.press("Back to the results")
    click_area(user, "as-published", matrix="SVM, as published", truth=1, predicted=1)
    assert user.step.which.currentText() == "SVM, as published"
    assert (
        len(user.step.gallery.thumbnails)
        == got["as_published"]["models"]["svm"]["confusion"][1][1]
        > 0
    )
    user.press("5 Train")
    click_area(user, "classifiers", matrix="Majority class, end to end")
    errors = got["models"]["majority"]["errors"]
    assert len(user.step.gallery.thumbnails) == errors > 0


def test_selecting_a_lesion_shows_it_and_the_table_exports(user, tmp_path):
    study = study_of(tmp_path, plain_teeth(1))
    user.open(study, "5 Train")
    user.press("Train and evaluate")
    assert "1 patient with cavitated" in user.reads()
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


def test_cancel_stops_a_cnn_and_keeps_the_classifiers_in_view(
    user, tmp_path, monkeypatch
):
    started = tmp_path / "started"
    (tmp_path / "keras.py").write_text(
        f"import time; open({str(started)!r}, 'w'); time.sleep(600)"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    user.open(study_of(tmp_path, plain_teeth(4), folds=2), "5 Train")
    user.press("Advanced")
    user.press("Also the paper's neural")
    user.button("Train and evaluate").click()
    user.qtbot.waitUntil(
        lambda: started.exists() and user.button("Cancel").isEnabled(), timeout=60_000
    )
    user.press("Cancel")
    assert table_titled(user, "End to end")
    assert not user.dock.tasks.busy

"""The Train step and its commands change nothing that they were not asked to."""

from result_pages import click_area
from results.graded import plain_teeth, study_of
from results.grader_studies import grade, graded_study
from studies import write_photo

from napari_dental.study import Study
from napari_dental.study.readings.exposure import seen_by


def test_a_setting_changes_the_studys_rules_only_once_agreed(user, tmp_path):
    study = study_of(tmp_path, plain_teeth(4))
    user.open(study, "5 Train")
    user.press("Advanced")
    folds = user.step.settings.fields["folds"]
    folds.setValue(2)
    user.agrees = False
    user.press("Train and evaluate")
    assert Study(study.folder).protocol.folds == folds.value() == 10
    assert "End to end, on" not in user.reads()

    folds.setValue(2)
    user.agrees = True
    user.press("Train and evaluate")
    assert Study(study.folder).protocol.folds == 2
    assert "on 12 teeth in 2 folds, the automatic choice" in user.reads()
    assert "three of its settings are ours" in user.reads()


def test_a_feature_table_counts_as_having_seen_its_grades(user, tmp_path):
    study = study_of(tmp_path, plain_teeth(1))
    user.lookers = ["Ana"]
    user.open(study, "5 Train")
    user.press("Feature tables")
    user.press("Measure")
    for photo in study.cases():
        assert seen_by(study, "Ana", photo.id) == ("the detector",)


def test_features_and_grades_replace_only_their_own_earlier_tables(tmp_path, cli):
    study = study_of(tmp_path, plain_teeth(2))
    new = write_photo(tmp_path / "new.png")
    theirs = tmp_path / "patients.csv"
    theirs.write_text("photo,patient\na,b\n")
    commands = {
        "features": ["features", study.folder],
        "grades": ["grade", study.folder, new, "--out"],
    }
    for name, command in commands.items():
        assert "patients.csv" in cli(*command, theirs, status=2).stderr
        cli(*command, tmp_path / f"{name}.csv")
        cli(*command, tmp_path / f"{name}.csv")
    assert theirs.read_text() == "photo,patient\na,b\n"


def test_one_button_learns_another_index_and_a_square_opens_its_photos(user, tmp_path):
    study, photos = graded_study(tmp_path, [0, 2, 5] * 4, scale="dean")
    user.open(study, "Train")
    assert "12 photos have an agreed grade to learn from" in user.reads()
    user.press("Train and evaluate")
    assert "the grader gave the agreed grade on 12 of 12 photos" in user.reads()
    assert not user.step.fine_tuning.isVisible()
    for word in ("caries", "lesion", "Duong"):
        assert word not in user.reads()
    click_area(user, "grader", truth=2, predicted=2)
    assert len(user.step.gallery.thumbnails) == 4
    assert user.step.which.itemText(0) == "Grader, by grade"
    assert "By grade, the grader is wrong on 0 of 12" in user.reads()
    user.press("Models")
    assert user.button("Show its answer on this photo")

    grade(study, "Ana", photos[0], 1)
    user.dock.go("Train")
    user.wait()
    assert "12 of 12" not in user.reads()

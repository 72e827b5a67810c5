"""The Train step and its commands change nothing that they were not asked to."""

from results.graded import plain_teeth, study_of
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

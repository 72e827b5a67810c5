import pytest
from results.graded import plain_teeth, study_of
from studies import make_study, read, square

from napari_dental.agreement.cases import load_cases
from napari_dental.agreement.panel import decide
from napari_dental.core.marking import Marking
from napari_dental.report.findings import gather
from napari_dental.report.methods.paragraphs import methods
from napari_dental.study import Reading


def methods_of(study):
    return " ".join(methods(gather(study)))


@pytest.fixture
def imported(tmp_path, cli):
    """Four photos with no patients, graded by two examiners in a table."""
    study = make_study(tmp_path, 4, scale="merged", detector="threshold")
    table = tmp_path / "grades.csv"
    rows = "t00,sound,sound\nt01,sound,sound\nt02,cavitated,cavitated\nt03,sound,sound"
    table.write_text(f"photo,Ana,Ben\n{rows}\n")
    cli("import", study.folder, table)
    return study


def test_imported_readings_are_not_called_blind(imported):
    said = methods_of(imported)
    assert "8 made outside the plugin, not known to be blind." in said
    assert "in the plugin before" not in said
    assert "Fleiss' kappa" in said
    assert "No lesion was outlined." in said
    assert "Dice" not in said


def test_without_patients_nothing_is_grouped_by_patient(tmp_path):
    teeth = [(shown, drawn, None) for shown, drawn, _ in plain_teeth(4)]
    said = methods_of(study_of(tmp_path, teeth, folds=2))
    assert "No patients were given" in said
    assert "grouped by original photo." in said
    assert "by patient" not in said
    assert "panel" not in said
    assert "three of its settings are ours" in said


def test_some_patients_are_counted_apart_from_photos_with_none(tmp_path):
    patients = ["A", "a", "B", None]
    said = methods_of(study_of(tmp_path, [(None, None, who) for who in patients]))
    assert "3 photos of 2 patients, and 1 with no patient given." in said
    assert "by patient where one was given" in said


def test_a_histology_table_is_not_the_panels_decision(imported, tmp_path, cli):
    table = tmp_path / "histology.csv"
    table.write_text("photo,histology\nt00,cavitated\nt01,sound\n")
    cli("decide", imported.folder, table, "--by", "Ana")
    said = methods_of(imported)
    assert "a grade from an outside table for 2 photos and otherwise" in said
    assert "panel" not in said

    decide(imported, load_cases(imported).all[3], Marking(grade=0), "Ana", "")
    assert "for 2 photos, the panel's decision for 1 photo" in methods_of(imported)


def test_the_networks_training_data_and_threshold_are_given(tmp_path):
    study = make_study(tmp_path, 2, scale="merged")
    first, second = study.cases()
    read(study, "Ana", first, square(), edits={"abc": 1}, clicked_outline=True)
    read(study, "Ana", second, edits={"abc": 1}, saw=("the detector",))
    said = methods_of(study)
    assert "Pawan Valluri's Dentalai" in said
    assert "above a probability of 0.35" in said
    assert "1 made in the plugin before it showed any other answer; 1 made or" in said
    assert "click to outline was used in 1 of those" in said


def test_the_undersampling_is_told(tmp_path):
    teeth = plain_teeth(6)[:-2]
    said = methods_of(study_of(tmp_path, teeth, folds=2))
    assert "The larger class was cut at random" in said


def test_an_unassessed_photo_and_an_unpublished_scales_criteria_are_stated(imported):
    unable = Reading(examiner="Cai", status="cannot assess")
    imported.readings.save(imported.cases()[0].id, unable)
    said = methods_of(imported)
    assert "In 1 more reading the examiner could not assess the photo" in said
    for grade in imported.scale.grades:
        assert f"{grade.name}: {grade.description.rstrip('.')}." in said

"""A patient who is corrected after training is still kept out of the model's test."""

import shutil
from pathlib import Path

from smiles import label, smile_study

from napari_dental.caries.batch import awaiting_detection, detect_study, tuned_models
from napari_dental.imaging import png_copy
from napari_dental.study import Study
from napari_dental.study.corrections.editing import plan_edits

FORMAT_1 = Path(__file__).parents[1] / "format_1"


def give_patient(study, photo_id, patient):
    plan_edits(study, {photo_id: {"patient": patient}}).carry_out()


def test_a_tuned_detector_passes_over_the_new_patient_of_a_training_photo(tmp_path):
    study = Study(shutil.copytree(FORMAT_1 / "caries", tmp_path / "caries"))
    (tuning,) = tuned_models(study).values()
    unseen = next(photo for photo in study.cases() if photo.unit not in tuning.units)
    assert not detect_study(study, photos=[unseen]).trained_on

    give_patient(study, tuning.photos[0], unseen.patient)
    assert detect_study(study, photos=[unseen]).trained_on == [unseen.id]
    assert unseen not in awaiting_detection(study)


def test_a_smile_is_not_scored_once_its_patient_was_in_training(cli, tmp_path):
    study = smile_study(tmp_path / "study", real=10, examiners=["Ana"])
    cli("train", study.folder, "--use")
    first, second, third, *_ = study.cases()
    picture = png_copy(study.photos.pixels(first)[::-1])
    later = study.photos.store("a" * 12, picture, name="later", patient="New")
    label(study, "Ana", later, 0)

    def scored():
        return cli("evaluate", study.folder, "--json")["accuracy"]["n"]

    assert scored() == 11
    give_patient(study, first.id, "New")
    assert scored() == 10
    give_patient(study, second.id, "One child")
    give_patient(study, third.id, "One child")
    assert scored() == 8

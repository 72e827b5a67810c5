from importlib.util import find_spec

import pytest
from qtpy.QtCore import Qt
from studies import make_study, read, square

from napari_dental.caries.batch import detect_study, tuned_models
from napari_dental.caries.evaluation import evaluate
from napari_dental.caries.tooth_edge import TOOTH_EDGE
from napari_dental.networks import fine_tuning
from napari_dental.study import Study


def test_detecting_draws_contours_and_scores_the_chosen_method(user, sample):
    user.open(sample, "Detect")
    assert "detection" not in user.viewer.layers  # nothing is given away unasked
    assert "Nothing has been detected yet" in user.reads()
    user.press("Detect this photo")
    assert "Probability of caries" in user.reads()
    assert "white spots" in user.reads()
    drawn = user.viewer.layers["detection"].data
    detection = detect_study(sample, photos=sample.cases()[:1]).by_photo.popitem()[1]
    lesions = detection.lesions.to_array()
    assert (drawn[lesions > 0] == lesions[lesions > 0]).all()
    assert 0 < (drawn == TOOTH_EDGE).sum() < detection.tooth.area / 10
    user.key(Qt.Key.Key_Escape)
    assert "Probability of caries" not in user.reads()
    user.qtbot.keyClick(user.step.method, Qt.Key.Key_Down)
    user.wait()
    user.press("Detect all photos")
    assert Study(sample.folder).protocol.detector == "threshold"
    assert "The detector is right on" in user.reads()
    assert "Probability of caries" not in user.reads()


def test_fine_tuning_says_when_there_is_too_little_to_learn_from(cli, tmp_path):
    study = make_study(tmp_path)
    read(study, "Ana", study.cases()[0], square())
    assert "from 1 patient;" in cli("fine-tune", study.folder, status=2).stderr


@pytest.mark.skipif(not find_spec("tensorflow"), reason="needs the train extra")
def test_a_tuned_model_is_saved_and_never_used_on_its_own_patients(
    user, sample, monkeypatch
):
    monkeypatch.setattr(fine_tuning, "MOST_STEPS", 3)
    user.open(sample, "Detect")
    user.press("Fine-tune the detector")
    user.press("Start fine-tuning")
    ((key, made),) = tuned_models(sample).items()
    assert len(user.step.tuner.curve.losses) == 3
    assert f"Judged on {made.judged_on} photos of other patients" in user.reads()
    shipped, tuned = made.figures["Mean overlap"]
    # It began from the shipped weights, and moved.
    assert 0 < abs(tuned.value - shipped.value) < 0.15
    assert Study(sample.folder).protocol.tuned_model is None

    user.qtbot.keyClick(user.step.method, Qt.Key.Key_End)
    user.wait()
    study = Study(sample.folder)
    assert study.protocol.tuned_model == key
    unseen = {photo.id for photo in study.cases() if photo.unit not in made.units}
    assert set(detect_study(study).by_photo) == unseen
    assert len(unseen) < len(study.cases()) / 2
    evaluation = evaluate(study)
    assert evaluation.mean_overlap == tuned
    assert "tuned on" in " ".join(evaluation.notes)

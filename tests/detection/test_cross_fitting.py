"""Every photo is scored, and never by a network that saw its patient."""

import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from studies import make_study, read, square

from napari_dental.caries.batch import detect_study, tuned_models
from napari_dental.caries.card import SHIPPED_DETECTOR
from napari_dental.caries.cross_fitted import cross_fitted_model
from napari_dental.core.outline import Outline
from napari_dental.imaging import png_copy
from napari_dental.networks import fine_tuning, installing
from napari_dental.progress import Cancelled
from napari_dental.study import Protocol, Study
from napari_dental.study.corrections.editing import plan_edits
from napari_dental.widgets.train.fine_tuning_box import FineTuningBox

PATIENTS = 8
LABEL = "Also learn my outlines (up to 20 min)"


@pytest.fixture(scope="module")
def outlined_folder(tmp_path_factory, teeth):
    """An ICDAS study in which each patient has a sound tooth and a carious one."""
    folder = tmp_path_factory.mktemp("outlined")
    study = Study.create(folder / "study", Protocol(scale="icdas"))
    for patient in range(PATIENTS):
        for kind, (pixels, lesion) in teeth.items():
            path = folder / f"{kind} {patient}.jpg"
            Image.fromarray(pixels).reduce(4).save(path, quality=95 - patient)
            photo = study.photos.add(path, patient=f"P{patient}")
            grades = np.uint8(lesion[::4, ::4]) * (2 if patient % 2 else 5)
            read(study, "Ana", photo, Outline.from_array(grades))
    return study.folder


@pytest.fixture
def study(outlined_folder, tmp_path):
    return Study(shutil.copytree(outlined_folder, tmp_path / "study"))


@pytest.fixture
def lessons(monkeypatch):
    """Stands in for TensorFlow, and notes the photos that each network was shown."""
    shown = []

    def copy_the_shipped_network(job, arguments, progress):
        progress("Fine-tuning", 0, 1)
        shown.append({path.stem for path in arguments["scene_files"]})
        # Naming its producer gives each copy a checksum of its own.
        producer = b"\x12\x01" + bytes([ord("a") + len(shown)])
        Path(arguments["out"]).write_bytes(SHIPPED_DETECTOR.read_bytes() + producer)

    monkeypatch.setattr(fine_tuning, "run_job", copy_the_shipped_network)
    return shown


def test_it_says_when_there_is_too_little_to_learn_from(cli, tmp_path):
    study = make_study(tmp_path)
    read(study, "Ana", study.cases()[0], square())
    assert "from 1 patient;" in cli("fine-tune", study.folder, status=2).stderr


@pytest.mark.skipif(not find_spec("tensorflow"), reason="needs the train extra")
def test_real_networks_are_trained_and_scored_on_the_whole_study(
    study, cli, monkeypatch
):
    monkeypatch.setattr(fine_tuning, "FOLDS", 2)
    made = cli("fine-tune", study.folder, "--cross-fit", "--steps", 3, "--json")

    shipped = made["dice"]["shipped"]
    tuned = made["dice"]["tuned"]
    assert shipped["n"] == tuned["n"] == PATIENTS
    # It began from the shipped weights, and moved.
    assert 0 < abs(tuned["value"] - shipped["value"]) < 0.15
    assert Study(study.folder).protocol.tuned_model is None
    scored = cli("evaluate", study.folder, "--model", "cross-fitted", "--json")
    assert sum(scored["confusion"].values()) == 2 * PATIENTS
    assert scored["mean_overlap"]["value"] == pytest.approx(tuned["value"])


def test_each_photo_is_answered_by_a_network_that_never_saw_its_patient(
    study, lessons, teeth
):
    fine_tuning.fine_tune(study)
    cases = study.cases()
    assert lessons[-1] == {photo.id for photo in cases}

    small = teeth["carious"][0][::4, ::4]
    study.photos.store("a" * 12, png_copy(small), name="later", patient="P0")
    study.photos.store("b" * 12, png_copy(small[::-1]), name="new", patient="New")
    answers = cross_fitted_model(study).answers(study.cases()).by_photo

    assert answers["b" * 12].fold is None
    assert answers["b" * 12].present
    for photo in [*cases, study.photos.get("a" * 12)]:
        shown = lessons[answers[photo.id].fold]
        assert photo.unit not in {study.photos.get(each).unit for each in shown}


def test_patients_who_prove_to_be_one_across_folds_are_left_out(study, lessons):
    fine_tuning.fine_tune(study)
    cases = study.cases()
    answers = cross_fitted_model(study).answers(cases).by_photo
    first = next(photo for photo in cases if answers[photo.id].fold == 0)
    second = next(photo for photo in cases if answers[photo.id].fold == 1)

    plan_edits(study, {second.id: {"patient": first.patient}}).carry_out()

    now = cross_fitted_model(study).answers(study.cases())
    joined = {photo.id for photo in study.cases() if photo.patient == first.patient}
    assert set(now.left_out) == joined
    assert len(now.by_photo) == len(cases) - len(joined)


def test_a_stopped_run_goes_on_and_only_new_outlines_are_learnt_again(
    study, lessons, cli
):
    def stop_after_two(*_):
        if len(lessons) == 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        fine_tuning.fine_tune(study, stop_after_two)
    assert cross_fitted_model(study) is None

    key, _ = fine_tuning.fine_tune(study)
    assert cli("fine-tune", study.folder, "--use", "--json")["model"] == key
    assert len(lessons) == fine_tuning.FOLDS + 1
    assert len(detect_study(Study(study.folder)).by_photo) == 2 * PATIENTS

    photo = study.cases()[0]
    read(study, "Ana", photo, square(shape=photo.shape))
    assert fine_tuning.fine_tune(study)[0] != key
    assert len(lessons) == 2 * (fine_tuning.FOLDS + 1)


def test_erasing_a_patient_destroys_every_network_that_saw_them(study, lessons, cli):
    fine_tuning.fine_tune(study)
    cli("erase", study.folder, "--patient", "P3", "--yes")
    assert not list(study.folder.rglob("*.onnx"))
    assert not tuned_models(study)


@pytest.mark.parametrize("succeeds", [True, False])
def test_the_dock_offers_to_install_tensorflow(
    user, study, monkeypatch, tmp_path, succeeds
):
    module = tmp_path / "stand_in_for_tensorflow.py"
    pip = f"open({str(module)!r}, 'w')" if succeeds else "exit('No route to host')"
    monkeypatch.setattr(installing, "TRAINING_PACKAGES", {module.stem})
    monkeypatch.setattr(installing, "INSTALL", ["-c", pip])
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])
    user.open(study, "Train")
    [box] = user.sees(FineTuningBox)

    user.press(LABEL)

    assert box.isChecked() == succeeds
    assert ("No route to host" in user.reads()) != succeeds

"""Stored studies keep opening. Those in format_1/ are never remade for a change."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from napari_dental import Study
from napari_dental.agreement.cases import load_cases
from napari_dental.agreement.panel import standing
from napari_dental.caries.batch import detect_study, study_detector, tuned_models
from napari_dental.smile.classifier import study_classifier
from napari_dental.study.decisions import DecisionLog
from napari_dental.study.readings.exposure import seen_by
from napari_dental.study.tags import Tags

FROZEN = Path(__file__).parent / "format_1"
A, E = "Simulated A", "Simulated É"


@pytest.fixture
def caries(tmp_path):
    return Study(shutil.copytree(FROZEN / "caries", tmp_path / "caries"))


@pytest.fixture
def smiles(tmp_path):
    return Study(shutil.copytree(FROZEN / "smiles", tmp_path / "smiles"))


def named(study):
    return {photo.name: photo for photo in study.photos.all()}


def contents(folder):
    return {
        path.relative_to(folder): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


@pytest.mark.parametrize("kind", ["caries", "smiles"])
def test_every_photo_and_reading_comes_back_with_all_that_its_file_says(kind, request):
    study = request.getfixturevalue(kind)
    records = [
        (FROZEN / kind / f"photos/{photo.id}.json", photo)
        for photo in study.photos.all()
    ]
    for path in (FROZEN / kind).glob("readings/*/round-*/????????????.json"):
        records.append(
            (
                path,
                study.readings.get(
                    path.parents[1].name, path.stem, int(path.parent.name[6:])
                ),
            )
        )
    assert len(records) == {"caries": 50, "smiles": 43}[kind]
    for path, record in records:
        assert (
            json.loads(path.read_bytes()).items()
            <= record.model_dump(mode="json").items()
        ), path
    assert all(
        study.photos.pixels(photo).shape[:2] == photo.shape
        for photo in study.photos.all()
    )


@pytest.mark.parametrize("kind", ["caries", "smiles"])
def test_a_report_can_be_written_and_changes_no_file(kind, request, cli, tmp_path):
    study = request.getfixturevalue(kind)
    found = cli("report", study.folder, tmp_path / "report.html", "--json")
    assert found["agreement"]["fleiss_kappa"]["value"] == pytest.approx(
        {"caries": 0.8903, "smiles": 0.8322}[kind], abs=1e-4
    )
    assert contents(FROZEN / kind).items() <= contents(study.folder).items()


def test_the_caries_study_keeps_its_rounds_conflicts_and_minutes(caries, cli):
    photos = named(caries)
    assert caries.readings.examiners() == [A, E]
    assert [round.kind for round in caries.rounds().values()] == [
        "calibration",
        "re-test",
    ]
    assert caries.set_aside() == {
        photos["tooth 13"].id: "used for calibration",
        photos["arch"].id: "split into teeth",
    }
    assert list(caries.readings.conflicts(A)) == [photos["tooth 01"].id]
    assert seen_by(caries, E, photos["tooth 04"].id) == ("the detector",)
    assert [action.act for action in DecisionLog(caries).of(photos["tooth 08"].id)] == [
        "decided",
        "withdrawn",
    ]
    standings = {case.photo.name: standing(case) for case in load_cases(caries).all}
    assert {
        name: how
        for name, how in standings.items()
        if how not in ("agreed", "awaiting readings")
    } == {
        "tooth 09": "referred",
        "tooth 10": "decided",
        # Not "changed since decided": the readings' fingerprints still hold.
        "tooth 12": "decided",
    }
    assert (
        cli("collect", caries.folder, FROZEN / "readings.dentalpack", "--json")[
            "unchanged"
        ]
        == 17
    )


def test_outlines_still_lie_on_their_lesions_in_a_turned_photo(caries):
    photo = named(caries)["tooth 05"]
    reading, grey = (
        caries.readings.get(A, photo.id),
        caries.photos.pixels(photo).mean(2),
    )
    assert np.mean((grey > 60) == reading.tooth.to_array()) > 0.95


def test_the_tuned_detector_and_the_tags_are_still_there(caries):
    (tuning,) = tuned_models(caries).values()
    found = detect_study(caries)
    assert set(found.trained_on) == set(tuning.photos)
    assert found.by_photo[named(caries)["tooth 11"].id].lesions.area > 0
    causes = Tags(caries, study_detector(caries).identity).of_other_detectors()
    assert sorted(causes.values()) == ["reference is wrong", "shadow"]


def test_the_smile_study_keeps_its_measurement_decision_and_cnn(smiles, cli):
    photos, cnn = named(smiles), study_classifier(smiles)
    assert (
        smiles.readings.get(A, photos["s01"].id).gum_display
        == "3.4 mm of gum (an estimate)"
    )
    assert [
        case.photo.name
        for case in load_cases(smiles).all
        if standing(case) == "decided"
    ] == ["s11"]
    assert set(cnn.held_out) == {photo.id for photo in photos.values()}
    assert [
        cnn.classify(smiles.photos.pixels(photos[name])).label
        for name in ("s00", "s01")
    ] == [
        "normal",
        "gummy",
    ]
    assert [
        tag.cause for tag in Tags(smiles, ("smile", cnn.identity)).all().values()
    ] == ["blurred"]

"""Results that took minutes to make are still found in a study of format 1."""

import shutil
from pathlib import Path

from napari_dental import Study
from napari_dental.caries.evaluation import evaluate
from napari_dental.learning.smile_training import LabelledCrops, stored_training
from napari_dental.networks.cnn_comparison import stored_cnns

FROZEN = Path(__file__).parents[1] / "format_1"


def test_the_cnn_comparison_is_still_there(tmp_path):
    study = Study(shutil.copytree(FROZEN / "caries", tmp_path / "caries"))
    study.amend(tuned_model=None)  # they were compared before the detector was tuned
    assert list(stored_cnns(evaluate(study))) == ["resnet18", "resnet50", "googlenet"]


def test_the_smile_cnn_and_experiment_are_still_there(tmp_path, cli):
    study = Study(shutil.copytree(FROZEN / "smiles", tmp_path / "smiles"))
    key, classifier = stored_training(LabelledCrops.of(study))
    assert key == study.protocol.tuned_model
    assert classifier
    cli("report", study.folder, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "An epoch shows each crop once" in page
    assert "53.3%" in page  # six trials of two thirds and four of one third

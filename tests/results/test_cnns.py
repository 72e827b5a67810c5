import sys
from importlib.util import find_spec

import pytest
from results.graded import plain_teeth, study_of

from napari_dental.networks import cnn_comparison


@pytest.fixture
def study(tmp_path):
    return study_of(tmp_path, plain_teeth(4), folds=2, cnn_epochs=2, cnn_pixels=32)


def test_a_cnn_trains_in_its_own_process_and_reaches_the_report(
    study, tmp_path, cli, monkeypatch
):
    if not find_spec("tensorflow"):
        pytest.skip("TensorFlow is not installed")
    monkeypatch.setattr(
        cnn_comparison,
        "ARCHITECTURES",
        {"googlenet": cnn_comparison.ARCHITECTURES["googlenet"]},
    )
    cnn = cli("train", study.folder, "--cnn", "--json")["cnns"]["googlenet"]
    held_out = cnn["validation"]["accuracy"]["n"] + cnn["test"]["accuracy"]["n"]
    assert cnn["trained_on"] + held_out == 12
    assert cnn["pretrained"] is False
    assert len(cnn["curves"]["val_loss"]) == 2
    assert cnn["cpu_seconds"] > 0
    assert "tensorflow" not in sys.modules
    cli("report", study.folder, tmp_path / "report.html")
    assert "GoogLeNet (from scratch)" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("keras", "message"),
    [
        ("raise ModuleNotFoundError(name='keras')", "needs TensorFlow"),
        ("import os; os._exit(9)", "unexpectedly"),
    ],
)
def test_without_tensorflow_or_after_a_crash_the_classifiers_are_kept(
    study, tmp_path, cli, monkeypatch, keras, message
):
    (tmp_path / "keras.py").write_text(keras)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert message in cli("train", study.folder, "--cnn", status=2).stderr
    assert len(list(study.folder.glob("results/*/training.json"))) == 1

import os
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import psutil
import pytest

from napari_dental.errors import UserError
from napari_dental.networks.worker import run_job
from napari_dental.progress import Cancelled


@pytest.fixture(autouse=True)
def jobs_on_the_path(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent), prepend=os.pathsep)


def test_progress_figures_and_the_result_come_back():
    states = []
    figures = []
    result = run_job(
        "jobs:count", {"upto": 2}, lambda *state: states.append(state), figures.append
    )
    assert result == {"counted": 2}
    assert states[-1] == ("Counting", 1, 2)
    assert figures == [{"loss": 1}, {"loss": 0.5}]


def test_cancelling_ends_a_job_that_has_gone_silent(tmp_path):
    calls = []

    def cancel_in_the_silence(doing, done, total):
        calls.append(doing)
        if calls.count("Hanging") == 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        run_job("jobs:hang", {"pid_file": tmp_path / "pid"}, cancel_in_the_silence)
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))


@pytest.mark.parametrize(
    ("job", "message"),
    [
        ("crash", "stopped unexpectedly.*out of memory"),
        ("without_tensorflow", r"napari-dental\[train\]"),
        ("offline", "could not be downloaded"),
    ],
)
def test_a_failure_is_one_clear_message(job, message, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(UserError, match=message):
        run_job(f"jobs:{job}", {})


@pytest.mark.skipif(not find_spec("tensorflow"), reason="needs the train extra")
def test_the_exported_click_model_answers_as_the_keras_one_does():
    in_keras, in_onnx = run_job("jobs:click_model_in_keras_and_onnx", {})
    assert np.std(in_keras) > 0.01
    np.testing.assert_allclose(in_onnx, in_keras, atol=1e-4)

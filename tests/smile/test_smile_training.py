import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from scipy import stats
from smiles import crop, label, save, smile_study

from napari_dental.imaging import png_copy
from napari_dental.learning.smile_layer import CropFeatures
from napari_dental.networks import smile_experiment
from napari_dental.networks.smile_experiment import (
    SmileExperiment,
    corrected_t_test,
    run_experiment,
)
from napari_dental.study import Study


def test_a_study_trains_its_own_cnn_which_is_scored_by_cross_validation(cli, tmp_path):
    study = smile_study(tmp_path / "study", real=10, generated=2, examiners=["Ana"])
    trained = cli("train", study.folder, "--use", "--json")
    assert trained["accuracy"]["n"] == 10
    assert trained["accuracy"]["value"] >= 0.9
    assert trained["curves"]["loss"][-1] < trained["curves"]["loss"][0]
    assert Study(study.folder).protocol.tuned_model == trained["model"]

    again = study.photos.store("a" * 12, png_copy(crop(50)), name="again")
    label(study, "Ana", again, 0)
    assert cli("evaluate", study.folder, "--json")["accuracy"]["n"] == 11
    new = save(tmp_path / "new" / "gummy.png", crop(99, gummy=True))
    assert (
        cli("smile", new, "--cropped", "--study", study.folder, "--json")["photos"][0][
            "label"
        ]
        == "gummy"
    )

    cli("report", study.folder, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "Smile study report" in page
    assert "3 mm or more" in page
    assert "scored by cross-validation: 10 photos" in page
    assert not [
        word
        for word in ("caries", "lesion", "detector", "tooth", "s01.")
        if word in page.lower()
    ]


def test_too_few_labels_are_explained(cli, tmp_path):
    study = smile_study(tmp_path / "study", real=4, examiners=["Ana"])
    assert (
        "training needs 5 of each class" in cli("train", study.folder, status=2).stderr
    )
    assert (
        "generated photos of both classes"
        in cli("smile-experiment", study.folder, status=2).stderr
    )


def test_a_fold_learns_nothing_from_its_held_out_crops():
    rng, folds = np.random.default_rng(0), np.arange(40) % 2
    described, wobble = (
        rng.normal(size=(40, 30)).astype("f"),
        rng.normal(size=(40, 4, 30)).astype("f"),
    )
    labels = rng.integers(2, size=40)
    first = next(CropFeatures(described, wobble, labels).fit_folds(folds))
    np.testing.assert_allclose(
        first.layer.probability(described),
        1 / (1 + np.exp(-first.logits_by_epoch[-1])),
        atol=0.01,
    )
    described[::2] += 5
    wobble[::2] *= 3
    labels[::2] ^= 1
    second = next(CropFeatures(described, wobble, labels).fit_folds(folds))
    np.testing.assert_allclose(second.layer.weights, first.layer.weights, atol=0.01)


def test_the_corrected_t_is_the_plain_one_shrunk_for_overlapping_training_sets():
    gains = np.random.default_rng(0).normal(0.03, 0.04, 10)
    shrunk = stats.ttest_1samp(gains, 0).statistic / np.sqrt(1 + 10 * 0.2 / 0.8)
    assert corrected_t_test(gains) == pytest.approx(2 * stats.t.sf(abs(shrunk), 9))
    assert corrected_t_test(np.zeros(10)) is None


def test_each_trial_tests_three_trainings_on_one_fifth_of_the_real_crops(
    tmp_path, monkeypatch, cli
):
    if not find_spec("tensorflow"):
        pytest.skip("TensorFlow is not installed")
    study = smile_study(tmp_path / "study", real=10, generated=4, examiners=["Ana"])
    asked = []
    train = smile_experiment.paper_cnn
    monkeypatch.setattr(
        smile_experiment,
        "paper_cnn",
        lambda *a, **k: asked.extend(a[1]) or train(*a, **k),
    )
    experiment = run_experiment(study, grey=True, epochs=2)
    assert [len(trials) for trials in experiment.accuracies.values()] == [10, 10, 10]
    real, generated, both = np.reshape(asked, (3, 10, 14))
    assert (real.sum(1) == 8).all()
    assert not real[:, 10:].any()
    assert (generated == (np.arange(14) >= 10)).all()
    assert (both == real | generated).all()
    assert len(np.unique(real, axis=0)) > 1
    assert run_experiment(study, grey=True, epochs=2) == experiment
    assert len(asked) == 30
    assert experiment.chance == [0.5] * 10
    for source, accuracies in experiment.accuracies.items():
        matrix = experiment.predictions[source].matrix()
        curves = experiment.curves[source]
        assert matrix.sum(1).tolist() == [10, 10]  # a crop of each class in each trial
        assert matrix.trace() / 20 == pytest.approx(np.mean(accuracies))
        assert curves["val_accuracy"][-1] == pytest.approx(np.mean(accuracies))
        assert {len(curve) for curve in curves.values()} == {2}
    cli("report", study.folder, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    for words in ("seven copies of each", "both – chance", "by epoch", "Called gummy"):
        assert words in page


def test_each_training_is_compared_with_chance():
    # Gains of 0.1 and 0.3 in turn: a mean of 0.2, and a variance of 0.1 / 9.
    experiment = SmileExperiment(
        accuracies={"both": [0.7, 0.9] * 5}, chance=[0.6] * 10, grey=False, epochs=1
    )
    t = 0.2 / np.sqrt(0.1 / 9 * (1 / 10 + 1 / 4))
    assert experiment.as_json()["against_chance"] == [
        {
            "between": "both – chance",
            "mean": pytest.approx(0.2),
            "p": pytest.approx(2 * stats.t.sf(t, 9)),
        }
    ]


SEVEN_COPIES = """
import numpy as np, tensorflow as tf
from napari_dental.networks.smile_experiment_job import sevenfold

tf.random.set_seed(0)
picture = np.full((28, 28, 1), 0.5, "f")
picture[:, :7] = 0.4
picture[:, 7:14] = 0.6
same, mirrored, *zooms, faded, lit = sevenfold(tf.constant([picture])).numpy()
assert np.array_equal(same, picture)
assert np.array_equal(mirrored, picture[:, ::-1])
assert len(zooms) == len({zoom.tobytes() for zoom in zooms}) == 3
assert 0.25 <= np.ptp(faded) / np.ptp(picture) <= 0.75
assert np.allclose(lit, np.clip(picture + lit[0, -1] - 0.5, 0, 1), atol=1e-6)
"""


def test_the_augmentation_makes_the_papers_seven_copies():
    if not find_spec("tensorflow"):
        pytest.skip("TensorFlow is not installed")
    # TensorFlow is never imported beside the window.
    subprocess.run([sys.executable, "-c", SEVEN_COPIES], check=True)

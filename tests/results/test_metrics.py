import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk

from napari_dental.core.estimate import Bootstrap
from napari_dental.metrics.predictions import Metrics, Predictions


def measured(truth, scores, positive=1):
    names = [str(n) for n in range(len(truth))]
    predictions = Predictions.from_scores(
        tuple("abc"[: scores.shape[1]]), names, list(truth), scores
    )
    return Metrics.of(predictions, positive, Bootstrap(names, seed=0))


def from_counts(tp, fn, fp, tn):
    truth, predicted = (
        np.repeat(classes, (tp, fn, fp, tn)) for classes in ([1, 1, 0, 0], [1, 0, 1, 0])
    )
    return measured(truth.tolist(), np.eye(2)[predicted])


# Duong et al. (2021): TP, FN, FP and TN; then accuracy, sensitivity, specificity,
# precision and F1.
PUBLISHED = {
    "detection": (
        (462, 52, 22, 51),
        (87.39, 89.88, 69.86),
    ),  # printed as 68.86, against its own counts
    "svm": ((156, 13, 25, 144), (88.76, 92.31, 85.21, 86.19, 89.14)),
    "rf": ((148, 21, 25, 144), (86.39, 87.57, 85.21, 85.55, 86.55)),
    "knn": ((147, 22, 25, 144), (86.09, 86.98, 85.21, 85.47, 86.22)),
    "gbt": ((145, 24, 26, 143), (85.21, 85.80, 84.62, 84.80, 85.29)),
    "lr": ((143, 26, 34, 135), (82.25, 84.62, 79.88, 80.79, 82.66)),
}


@pytest.mark.parametrize(("counts", "printed"), PUBLISHED.values(), ids=PUBLISHED)
def test_the_papers_counts_give_its_percentages(counts, printed):
    got = from_counts(*counts)
    figures = got.accuracy, got.sensitivity, got.specificity, got.precision, got.f1
    assert (
        tuple(round(100 * figure.value, 2) for figure in figures[: len(printed)])
        == printed
    )
    assert got.recall == got.sensitivity


def test_auc_matches_hanley_and_mcneils_example_with_its_heavy_ties():
    ratings = np.repeat([1, 2, 3, 4, 5] * 2, [33, 6, 6, 11, 2, 3, 2, 2, 11, 33]) / 5
    auc = measured([0] * 58 + [1] * 51, np.column_stack([1 - ratings, ratings])).auc
    assert auc.value == pytest.approx(0.8932, abs=5e-5)
    # DeLong's interval is 0.833 to 0.953. Ours may reach further down, as a score does.
    assert 0.8 < auc.low < 0.845
    assert auc.high == pytest.approx(0.953, abs=0.012)


@given(st.integers(0, 10_000), st.integers(0, 2))
def test_three_class_metrics_match_scikit_learn(seed, positive):
    rng = np.random.default_rng(seed)
    truth, scores = (
        np.r_[0:3, rng.integers(0, 3, 27)],
        np.r_[np.eye(3), rng.integers(0, 4, (27, 3)) / 3],
    )
    got, predicted = measured(truth.tolist(), scores, positive), scores.argmax(1)
    has, called = truth == positive, predicted == positive
    assert got.balanced_accuracy.value == pytest.approx(
        sk.balanced_accuracy_score(truth, predicted)
    )
    assert got.f1.value == pytest.approx(sk.f1_score(has, called))
    assert got.precision.value == pytest.approx(sk.precision_score(has, called))
    assert got.auc.value == pytest.approx(sk.roc_auc_score(has, scores[:, positive]))


def test_a_perfect_score_on_few_teeth_still_has_a_wide_interval():
    for name, figure in from_counts(4, 0, 0, 4):
        assert (figure.value, figure.low < 0.85) == (1, True), name


def test_what_cannot_be_measured_says_why():
    got = from_counts(0, 0, 0, 5)
    for figure in (
        got.sensitivity,
        got.precision,
        got.f1,
        got.auc,
        got.balanced_accuracy,
    ):
        assert figure.value is None
        assert figure.why

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from napari_dental.core.estimate import Bootstrap
from napari_dental.core.intervals import auc_score_interval, clustered_interval

STUDIES = 2000


def proportion(hits, patients):
    hits = np.asarray(hits, bool)
    return Bootstrap(patients, seed=0).proportion(hits, np.ones_like(hits), "")


def simulate(random, patient_count, sensitivity, correlation):
    """Whether each tooth was found, and its patient, who has two to five teeth."""
    concentration = 1 / correlation - 1
    chances = random.beta(
        sensitivity * concentration, (1 - sensitivity) * concentration, patient_count
    )
    patients = np.repeat(np.arange(patient_count), random.integers(2, 6, patient_count))
    return random.random(len(patients)) < chances[patients], patients


def test_independent_teeth_get_wilsons_interval():
    # (29 + 1.921 - 1.96 * sqrt(29 / 30 + 0.960)) / 33.841, and 30 / 33.841
    one_miss = proportion([0] + [1] * 29, range(30))
    no_miss = proportion([1] * 30, range(30))
    assert one_miss.low == pytest.approx(0.8333, abs=1e-4)
    assert no_miss.low == pytest.approx(0.8865, abs=1e-4)


def test_teeth_that_always_share_their_patients_answer_add_almost_nothing():
    by_patient = [1] * 70 + [0] * 30
    once = proportion(by_patient, range(100))
    four_times = proportion(np.repeat(by_patient, 4), np.repeat(range(100), 4))
    assert four_times.n == 400
    assert four_times.low == pytest.approx(once.low, abs=0.002)
    assert four_times.high == pytest.approx(once.high, abs=0.002)


@given(st.integers(2, 40), st.integers(1, 16), st.integers(0, 1000))
def test_a_score_with_misses_is_never_vouched_for_above_a_perfect_one(
    patient_count, teeth_each, seed
):
    patients = np.repeat(range(patient_count), teeth_each)
    hits = np.ones(len(patients))
    perfect = proportion(hits, patients)
    for miss in np.random.default_rng(seed).permutation(len(hits))[:6]:
        hits[miss] = 0
        found = proportion(hits, patients)
        assert 0 <= found.low <= found.value <= found.high <= 1
        assert found.low <= perfect.low


@pytest.mark.parametrize("patient_count", [30, 100])
@pytest.mark.parametrize("correlation", [0.05, 0.3])
@pytest.mark.parametrize("sensitivity", [0.5, 0.7, 0.85, 0.9, 0.95])
def test_intervals_cover_the_true_sensitivity(patient_count, correlation, sensitivity):
    random = np.random.default_rng(0)
    covered = 0
    for _ in range(STUDIES):
        hits, patients = simulate(random, patient_count, sensitivity, correlation)
        low, high = clustered_interval(hits * 1.0, np.ones(len(hits)), patients)
        covered += low <= sensitivity <= high
    print(f"coverage {covered / STUDIES:.1%}")
    assert 0.93 <= covered / STUDIES <= 0.98


@pytest.mark.parametrize("recall", [0.6, 0.95])
def test_intervals_cover_the_true_balanced_accuracy(recall):
    random = np.random.default_rng(0)
    covered = 0
    for _ in range(1000):
        right, patients = simulate(random, 40, recall, correlation=0.2)
        truth = (random.random(len(right)) < 0.3).astype(int)
        predicted = np.where(right, truth, 1 - truth)
        found = Bootstrap(patients, seed=0).balanced_accuracy(truth, predicted)
        covered += found.low <= recall <= found.high
    print(f"coverage {covered / 1000:.1%}")
    assert 0.93 <= covered / 1000 <= 0.985


def test_one_pair_of_teeth_gives_the_auc_wilsons_interval():
    # With one tooth in each group, the AUC is one Bernoulli trial: 1 / (1 + 1.96²).
    assert auc_score_interval(1, 1, 1) == pytest.approx((0.2065, 1), abs=2e-4)


def test_the_aucs_lower_limit_rises_with_it_all_the_way_to_one():
    lows = [auc_score_interval(auc, 15, 15).low for auc in (0.9, 0.99, 0.996, 1)]
    assert lows == sorted(lows)
    assert lows[-1] < 0.9

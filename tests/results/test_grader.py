"""The grader learns any scale from the pictures, and is never tested on its own."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from results.graded import bar, plain_teeth, study_of
from results.grader_studies import (
    grade,
    graded_study,
    study_with_features,
    telling_features,
)
from sklearn.linear_model import Ridge
from sklearn.metrics import cohen_kappa_score
from studies import make_study, read, square, write_photo

from napari_dental.core.scale import Grade, Scale
from napari_dental.learning import ridge
from napari_dental.learning.grader_fitting import Examples, fit_grader
from napari_dental.learning.grader_model import grader_model
from napari_dental.learning.grader_settings import ENCODERS_SCORES
from napari_dental.learning.grader_training import train_grader
from napari_dental.learning.picture_features import (
    picture_features,
    stored_features,
)
from napari_dental.networks.recipes.training_data import dentalai_table
from napari_dental.report.grader_section import more_photos_sentence
from napari_dental.scales import built_in
from napari_dental.scales.scale_file import ScaleFile
from napari_dental.study import Protocol, Study


@pytest.mark.parametrize("features", [5, 60])
def test_held_out_scores_are_those_of_a_ridge_that_never_saw_the_patient(
    features, monkeypatch
):
    if features == 5:  # then a few of the rows span them all
        monkeypatch.setattr(ridge, "MOST_DIRECTIONS", 12)
    rng = np.random.default_rng(0)
    table = rng.normal(size=(30, features)) / np.sqrt(features)
    targets = table[:, :2] + rng.normal(0, 0.1, (30, 2))
    patients = rng.integers(0, 12, 30)
    fit = ridge.fit_ridge(table, targets, patients)
    peer = Ridge(fit.penalty, fit_intercept=False)
    assert fit.weights == pytest.approx(peer.fit(table, targets).coef_.T)
    for patient in set(patients):
        own = patients == patient
        expected = peer.fit(table[~own], targets[~own]).predict(table[own])
        assert fit.held_out[own] == pytest.approx(expected)


@given(
    st.lists(st.integers(0, 4), min_size=1, max_size=12), st.booleans(), st.booleans()
)
def test_any_handful_of_photos_gives_probabilities_of_the_grades_seen(
    grades, ordered, all_alike
):
    scale = Scale("any", tuple(map(Grade, "abcde")), ordered=ordered)
    table = np.float32(telling_features(grades) * (not all_alike))
    patients = np.arange(len(grades)) // 2
    grader = fit_grader(
        Examples(table, np.arange(1, 9), np.eye(5)[grades], patients), scale
    )
    probabilities = grader.probabilities(np.vstack([table, table + 100]))
    assert probabilities.min() >= 0
    assert probabilities[:, sorted(set(grades))].sum(axis=1) == pytest.approx(1)
    assert set(grader.choose(probabilities)) <= set(grades)


@pytest.mark.parametrize("ordered", [True, False])
def test_probabilities_hold_on_new_patients_and_a_rare_grade_is_found(ordered):
    rng = np.random.default_rng(0)
    scale = Scale("any", tuple(map(Grade, "abc")), ordered=ordered)
    grades = rng.choice(3, 3300, p=[0.07, 0.28, 0.65])
    table = np.float32(0.15 * grades[:, None] + rng.normal(size=(3300, 150)))
    examples = Examples(table, np.ones(150), np.eye(3)[grades], np.arange(3300))
    grader = fit_grader(examples.only(np.arange(300)), scale)
    probabilities = grader.probabilities(table[300:])
    is_right = probabilities.argmax(axis=1) == grades[300:]
    assert probabilities.max(axis=1).mean() == pytest.approx(is_right.mean(), abs=0.05)
    rare = grades[300:] == 0
    recall = np.mean(grader.choose(probabilities)[rare] == 0)
    assert recall > max(0.65, is_right[rare].mean())


@pytest.mark.parametrize("linked", [True, False])
def test_shuffled_grades_score_at_chance_unless_a_patients_photos_are_parted(
    tmp_path, linked
):
    rng = np.random.default_rng(0)
    patient = np.repeat(np.arange(42), 3)
    table = rng.normal(size=(42, 200))[patient] + rng.normal(0, 0.1, (126, 200))
    grades = (rng.permutation(42) % 7)[patient]
    names = [f"p{each}" if linked else None for each in patient]
    study, _ = graded_study(tmp_path, grades, table, names)
    trained = train_grader(study)
    figures = trained.figures
    if linked:
        # Three standard errors above chance, for 42 patients.
        assert figures.accuracy.value < 1 / 7 + 3 * np.sqrt(1 / 7 * 6 / 7 / 42)
    else:
        assert figures.accuracy.value > 0.8
        assert "give them their patient" in trained.notes[-1]


def test_a_photo_with_only_its_class_agreed_teaches_but_is_not_in_the_matrix(tmp_path):
    ana = [0, 1, 2, 3, 5] * 6 + [6, 1, 0]  # nobody gave 4
    ben = [*ana[:-2], 2, 5]  # so one is agreed in class only, and one is disputed
    patients = [f"p{number}" for number in range(len(ana))]
    study, photos = study_with_features(tmp_path, telling_features(ana), patients)
    for photo, first, second in zip(photos, ana, ben, strict=True):
        grade(study, "Ana", photo, first)
        grade(study, "Ben", photo, second)
    trained = train_grader(study)
    got = trained.as_json(study.scale)
    assert np.sum(got["confusion"], axis=1).tolist() == [6, 6, 6, 6, 0, 6, 1]
    assert [recall.n for recall in got["recall_by_class"].values()] == [6, 13, 13]
    assert photos[-2].unit in trained.patients
    assert photos[-1].unit not in trained.patients

    def kappa(first, second):
        return cohen_kappa_score(first, second, labels=range(7), weights="quadratic")

    answers = trained.predictions
    assert got["kappa"].value == pytest.approx(kappa(answers.truth, answers.predicted))
    assert got["kappa"].value > 0.9
    both_ways = kappa(ana[:-1] + ben[:-1], ben[:-1] + ana[:-1])
    assert got["examiners_kappa"].value == pytest.approx(both_ways)


def test_the_curve_says_whether_more_photos_would_help(tmp_path):
    grades = [0, 6] * 40
    plain, _ = graded_study(tmp_path / "plain", grades)
    assert "would add little" in more_photos_sentence(train_grader(plain))
    rng = np.random.default_rng(0)
    faint = 0.028 * np.array(grades)[:, None] + rng.normal(size=(80, 2000))
    trained = train_grader(graded_study(tmp_path / "faint", grades, faint)[0])
    assert [point.photos for point in trained.figures.learning_curve] == [8, 16, 32, 64]
    assert "More photos would" in more_photos_sentence(trained)
    assert "little" not in more_photos_sentence(trained)


def test_as_a_model_it_never_answers_on_a_patient_that_it_learnt_from(tmp_path):
    grades = [0, 3, 6] * 4
    patients = [f"p{number}" for number in range(12)] + ["p0", "new"]
    table = telling_features([*grades, 6, 6])
    study, photos = study_with_features(tmp_path, table, patients)
    for photo, position in zip(photos, grades, strict=False):
        grade(study, "Ana", photo, position)
    assert grader_model(study) is None
    train_grader(study)
    model = grader_model(study)
    first, *_, unread_of_first, unread = model.answers(photos).by_photo.values()
    assert unread_of_first.fold == first.fold is not None
    assert (unread.fold, unread.grade) == (None, 6)

    for photo in photos[2:12:3]:
        grade(study, "Ana", photo, 5)
    assert model.answers(photos).by_photo[photos[-1].id].grade == 5


def test_erasing_a_patient_destroys_their_features_and_the_grader(tmp_path, cli):
    study, photos = graded_study(tmp_path, [0, 3, 6] * 3)
    train_grader(study)
    cli("erase", study.folder, "--patient", "p0", "--yes")
    for path in (study.folder / "results").rglob("*.json"):
        assert photos[0].id not in path.name
        assert "weights" not in path.read_text()
    assert len(train_grader(Study(study.folder)).held_out) == 8


def test_a_damaged_grader_is_trained_again(tmp_path):
    study, _ = graded_study(tmp_path, [0, 3, 6] * 3)
    before = train_grader(study).predictions
    for path in (study.folder / "results").glob("*/grader.json"):
        path.write_text(path.read_text().replace('"centre": "k05', '"centre": "'))
    assert train_grader(study).predictions == before


@pytest.mark.parametrize("ordered", [True, False])
def test_another_condition_is_learnt_from_the_whole_picture(tmp_path, cli, ordered):
    colours = {"pink": (230, 150, 160), "red": (200, 40, 50), "white": (235, 230, 220)}
    scale = Scale(
        "gums",
        tuple(map(Grade, colours)),
        condition="gingivitis",
        ordered=ordered,
        outlines="none",
    )
    study = Study.create(tmp_path / "study", Protocol(scale="gums"), ScaleFile(scale))

    def picture(name, seed):
        noise = np.random.default_rng(seed).integers(-15, 15, (30, 40, 3))
        path = tmp_path / f"{name}{seed}.png"
        Image.fromarray(np.uint8(colours[name] + noise)).save(path)
        return path

    for position, name in enumerate(colours):
        for seed in range(4):
            grade(study, "Ana", study.photos.add(picture(name, seed)), position)
    got = cli("train", study.folder, "--json")
    assert got["grader"]["confusion"] == (4 * np.eye(3)).tolist()
    [new] = cli("grade", study.folder, picture("red", 9), "--json")["photos"]
    assert new["grade"] == "red"
    assert new["score"] > 0.5


def test_lesions_that_the_detector_misses_are_learnt_all_the_same(tmp_path, cli):
    study = Study.create(tmp_path / "study", Protocol(detector="threshold"))
    for number in range(12):
        path = write_photo(tmp_path / f"{number}.png", number)
        is_early = number % 2
        if is_early:  # a white spot
            pixels = np.array(Image.open(path))
            pixels[square(left=40 + number).to_array() > 0] = 215
            Image.fromarray(pixels).save(path)
        grade(study, "Ana", study.photos.add(path), 2 * is_early)
    got = cli("train", study.folder, "--json")
    assert got["models"]["svm"]["confusion"][1][0] == 6
    assert np.diag(got["grader"]["confusion"]).tolist() == [6, 0, 6, 0, 0, 0, 0]


def test_what_lies_beyond_the_subject_is_no_part_of_its_features(tmp_path):
    subject = square(top=30, left=20, side=40)

    def features(lesion):
        path = write_photo(tmp_path / "tooth.png", lesion=lesion)
        return picture_features(path, built_in("icdas"), subject).row()

    assert np.array_equal(features(None), features(square(left=85)))
    assert not np.array_equal(features(None), features(square(left=30)))


def test_a_photo_that_cannot_be_read_is_named_and_used_once_it_can(tmp_path, cli):
    study = study_of(tmp_path, plain_teeth(3))
    path = study.photos.path(study.cases()[0])
    content = path.read_bytes()
    path.write_bytes(b"not yet synced")
    assert cli("train", study.folder, "--json", status=1)["grader"]["photos"] == 8
    path.write_bytes(content)
    assert cli("train", study.folder, "--json")["grader"]["photos"] == 9


def test_too_few_patients_are_refused_before_any_photo_is_looked_at(tmp_path, cli):
    study = make_study(tmp_path)
    assert "no photo with an agreed" in cli("train", study.folder, status=2).stderr
    for photo, lesions in zip(study.cases(), [None, None, bar(9, 9, 3)], strict=True):
        read(study, "Ana", photo, lesions)
    refusal = cli("train", study.folder, status=2).stderr
    assert "2 patients with ICDAS 0 and 1 patient with ICDAS 3" in refusal
    assert not stored_features(study).keys()


def test_a_new_photo_with_no_tooth_gets_no_grade(tmp_path, sample_folder, cli):
    sample = Study(sample_folder)
    study = Study.create(tmp_path / "study", Protocol())
    for number, photo in enumerate(sample.cases()[:4]):
        grade(study, "Ana", study.photos.add(sample.photos.path(photo)), number % 2)
    Image.new("RGB", (60, 60)).save(tmp_path / "lens cap.png")
    [new] = cli("grade", study.folder, tmp_path / "lens cap.png", "--json")["photos"]
    assert (new["grade"], new["why"]) == (None, "no tooth found")


def test_a_small_spot_shows_far_more_where_it_looks_like_a_lesion(tmp_path):
    subject = square(top=20, left=20, side=60)

    def blocks(lesion):
        path = write_photo(tmp_path / "tooth.png", lesion=lesion)
        return picture_features(path, built_in("icdas"), subject).blocks

    sound = blocks(None)
    spotted = blocks(square(top=45, left=45, side=8))
    # A block begins with the means of its encoder's first map.
    change = {
        name: np.linalg.norm(np.float32(spotted[name][:100] - sound[name][:100]))
        for name in ("dinov2", "dinov2 at the spots")
    }
    assert change["dinov2 at the spots"] > 1.5 * change["dinov2"]


def test_the_taught_encoder_tells_real_cavities_from_sound_teeth(data):
    teeth = dentalai_table(data / "dentalai/teeth", "validation")
    carious = {}
    for name in ("sound", "cavity"):
        paths = teeth.path[teeth["class"] == name][:6]
        blocks = [picture_features(path, built_in("merged")).blocks for path in paths]
        carious[name] = np.mean([1 - each[ENCODERS_SCORES][0] for each in blocks])
    assert carious["sound"] < 0.4
    assert carious["cavity"] > 0.8

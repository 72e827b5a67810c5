"""Somebody else's model: imported, scored and compared, and never a voter."""

import zipfile

import numpy as np
import pytest
from PIL import Image
from sklearn import metrics
from studies import make_study, read, square

from napari_dental.agreement.reference import references
from napari_dental.api.models import run_model
from napari_dental.errors import UserError
from napari_dental.metrics.curves import roc_curve
from napari_dental.report.evaluation import evaluate_study
from napari_dental.report.study_models import model_named, study_models
from napari_dental.study import Study
from napari_dental.study.history.undoing import last_undoable, undo
from napari_dental.study.readings.exposure import seen_by

TRUTH = [0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 0, 3]
VENDOR = [0, 0, 1, 0, 0, 2, 3, 2, 5, 5, 0, 4]
CHANCES = [0.1, 0.2, 0.6, 0.3, 0.3, 0.7, 0.9, 0.55, 0.95, 0.99, 0.05, 0.8]


def write_table(path, **columns):
    rows = zip(*columns.values(), strict=True)
    lines = [",".join([f"t{n:02}", *map(str, row)]) for n, row in enumerate(rows)]
    path.write_text("\n".join([",".join(["photo", *columns]), *lines]), "utf-8")
    return path


@pytest.fixture
def study(cli, tmp_path):
    study = make_study(tmp_path, len(TRUTH), scale="icdas", detector="threshold")
    grades = write_table(tmp_path / "grades.csv", Ana=TRUTH, Ben=TRUTH, Cy=VENDOR)
    cli("import", study.folder, grades)
    return study


@pytest.fixture
def add(cli, study, tmp_path):
    def add(name, *options, status=0, **columns):
        table = write_table(tmp_path / "model.csv", **columns)
        return cli(
            "import", study.folder, table, "--model", name, *options, status=status
        )

    return add


def scores(cli, study, name="Vendor"):
    return cli("evaluate", study.folder, "--model", name, "--json")


def test_a_table_of_grades_is_scored_as_scikit_learn_would(cli, study, add):
    before = references(study).by_photo
    add("Vendor", truth=TRUTH, prediction=VENDOR, probability=CHANCES)

    result = scores(cli, study, "vendor")

    assert references(study).by_photo == before
    assert study.roster.names() == ["Ana", "Ben", "Cy"]
    assert result["confusion"] == {"tp": 6, "fp": 1, "fn": 1, "tn": 4}
    assert result["negative_predictive_value"]["value"] == 4 / 5
    grades = result["grades"]
    assert grades["matrix"] == metrics.confusion_matrix(TRUTH, VENDOR).tolist()
    assert grades["weighted_kappa"]["value"] == pytest.approx(
        metrics.cohen_kappa_score(TRUTH, VENDOR, weights="quadratic")
    )
    truth = np.array(TRUTH)
    vendor = np.array(VENDOR)
    for cut in (1, 3, 5):
        at_cut = result["thresholds"][str(cut)]
        assert at_cut["accuracy"]["value"] == np.mean((truth >= cut) == (vendor >= cut))
        recall = metrics.recall_score(truth >= cut, vendor >= cut)
        assert at_cut["sensitivity"]["value"] == recall
    iccms = metrics.confusion_matrix((truth + 1) // 2, (vendor + 1) // 2)
    assert result["groupings"]["iccms"]["matrix"] == iccms.tolist()
    auc = metrics.roc_auc_score(truth > 0, CHANCES)
    assert result["auc"]["value"] == pytest.approx(auc)
    curve = roc_curve(evaluate_study(study, model="Vendor").by_presence.predictions, 1)
    assert metrics.auc(*curve) == pytest.approx(auc)


def test_an_unanswered_photo_is_counted_and_never_healthy(cli, study, add):
    add("Vendor", grade=["", "NA", *TRUTH[2:-1]])
    result = scores(cli, study)
    assert result["no_answer"] == 3
    assert result["confusion"] == {"tp": 6, "fp": 2, "fn": 1, "tn": 3}
    assert result["where_answered"]["accuracy"]["value"] == 1


@pytest.mark.parametrize(
    "columns",
    [
        {"probability": CHANCES},
        {"P(caries)": [f"{100 * chance:g}%" for chance in CHANCES]},
        {"p_sound": [round(1 - chance, 2) for chance in CHANCES]},
        {"Vendor": CHANCES, "reference": TRUTH},
        {"label": ["caries" if grade else "sound" for grade in VENDOR]},
        {"prediction": [min(grade, 1) for grade in VENDOR]},
        {"label": ["yes" if grade else "no" for grade in VENDOR]},
    ],
)
def test_presence_alone_is_never_scored_as_a_grade(cli, study, add, columns):
    add("Vendor", **columns)
    result = scores(cli, study)
    assert result["confusion"] == {"tp": 6, "fp": 1, "fn": 1, "tn": 4}
    assert result["thresholds"]["1"]["sensitivity"]["value"] == 6 / 7
    assert result["thresholds"]["3"]["sensitivity"]["value"] is None
    assert result["grades"]["accuracy"]["why"]


def test_classes_of_a_grouping_are_scored_on_that_grouping(cli, study, add):
    words = ["sound", "initial", "moderate", "extensive"]
    add("Vendor", grade=[words[(grade + 1) // 2] for grade in TRUTH])
    result = scores(cli, study)
    assert result["groupings"]["iccms"]["accuracy"]["value"] == 1
    assert result["thresholds"]["5"]["accuracy"]["value"] == 1
    assert result["grades"]["accuracy"]["value"] is None


def test_a_probability_for_each_grade_gives_the_likeliest(cli, study, add):
    add(
        "Vendor",
        **{f"p{g}": [0.4 if g == v else 0.1 for v in VENDOR] for g in range(7)},
    )
    matrix = metrics.confusion_matrix(TRUTH, VENDOR).tolist()
    assert scores(cli, study)["grades"]["matrix"] == matrix


def test_confidence_in_its_own_answer_makes_no_roc_curve(cli, study, add):
    add("Vendor", grade=VENDOR, confidence=[max(each, 1 - each) for each in CHANCES])
    assert scores(cli, study)["auc"]["value"] is None


def test_a_slip_among_probabilities_is_refused(study, add):
    refused = add("Vendor", status=2, probability=[*CHANCES[:-1], 7])
    assert "row 13" in refused.stderr
    assert [model.name for model in study_models(study)] == ["detector"]


def test_masks_of_presence_are_scored_by_overlap_and_take_probabilities(cli, tmp_path):
    study = make_study(tmp_path, 4, scale="icdas", detector="threshold")
    outlined = [square(label=3), square(label=5), None, square(label=1)]
    drawn = [square(), square(left=90), None]
    (tmp_path / "masks").mkdir()
    for photo, lesions in zip(study.cases(), outlined, strict=True):
        read(study, "Ana", photo, lesions)
    for photo, lesions in zip(study.cases(), drawn, strict=False):
        mask = lesions.to_array() * 255 if lesions else np.zeros(photo.shape, np.uint8)
        Image.fromarray(mask).save(tmp_path / "masks" / f"{photo.name}.png")
    command = ("import", study.folder, "--model", "Vendor")
    cli(*command, tmp_path / "masks", "--map", "255=caries")
    cli(*command, write_table(tmp_path / "p.csv", probability=[0.9, 0.4, 0.2]))

    result = scores(cli, study)

    assert result["headline"]["by"] == "overlap"
    assert result["confusion"] == {"tp": 1, "fp": 0, "fn": 2, "tn": 1}
    assert result["presence"]["confusion"]["tp"] == 2
    assert result["auc"]["value"] == pytest.approx(2 / 3)
    assert result["lesions"]["sensitivity"]["value"] == pytest.approx(1 / 3)
    assert result["lesions"]["false_marks_per_tooth"]["value"] == 1 / 4


def test_an_import_is_kept_until_it_is_replaced_and_that_can_be_undone(cli, study, add):
    add("Vendor", grade=VENDOR)
    add("Vendor", grade=TRUTH)
    assert scores(cli, study)["accuracy"]["value"] == 10 / 12
    add("Vendor", "--replace", grade=TRUTH)
    assert scores(cli, study)["accuracy"]["value"] == 1
    undo(study, last_undoable(study))
    assert scores(cli, study)["accuracy"]["value"] == 10 / 12
    undo(study, last_undoable(study))
    assert (
        "no model called"
        in cli("evaluate", study.folder, "--model", "Vendor", status=2).stderr
    )


def test_a_model_and_an_examiner_never_share_a_name(cli, study, add, tmp_path):
    assert "is an examiner" in add("ana", status=2, grade=VENDOR).stderr
    assert "another meaning" in add("Detector", status=2, grade=VENDOR).stderr
    add("Vendor", grade=VENDOR)
    table = write_table(tmp_path / "more.csv", vendor=VENDOR)
    assert "is a model" in cli("import", study.folder, table, status=2).stderr
    renaming = ("examiner", study.folder, "Cy", "--rename", "Vendor")
    assert "is a model" in cli(*renaming, status=2).stderr


def test_its_answers_go_with_an_erased_patient_and_into_no_pack(
    cli, study, add, tmp_path
):
    patients = write_table(tmp_path / "p.csv", patient=[f"P{n:03}" for n in range(12)])
    cli("update", study.folder, patients)
    add("Vendor", grade=VENDOR, probability=CHANCES)
    add("Vendor", "--replace", grade=TRUTH, probability=CHANCES)
    erased = study.cases()[0]

    cli("erase", study.folder, "--patient", "P000", "--yes")
    cli("pack", study.folder, tmp_path / "all.dentalpack")

    stored = [path.read_text("utf-8") for path in study.folder.glob("answers/*")]
    assert len(stored) == 2
    assert not any(erased.id in text for text in stored)
    assert scores(cli, study)["accuracy"]["n"] == 11
    with zipfile.ZipFile(tmp_path / "all.dentalpack") as pack:
        assert not any(b"Vendor" in pack.read(name) for name in pack.namelist())


def test_a_function_is_a_model_on_any_scale(tmp_path):
    study = make_study(tmp_path, 5, scale="bewe")
    returned = iter([2, "0", None, 0.9, [0.1, 0.1, 0.1, 0.7]])
    run_model(study, "Mine", lambda pixels: next(returned))
    answers = model_named(study).answers(study.cases()).by_photo.values()
    assert [(each.present, each.grade) for each in answers] == [
        (True, 2),
        (False, 0),
        (True, None),
        (True, 3),
    ]
    with pytest.raises(UserError, match="t00 is 9"):
        run_model(study, "Other", lambda pixels: 9)


def test_two_models_are_compared_on_the_same_photos(cli, study, add):
    add("Vendor", grade=VENDOR)
    add("Perfect", grade=TRUTH)
    result = cli("compare", study.folder, "Vendor", "Perfect", "--json")
    assert result["difference"]["sensitivity"]["value"] == pytest.approx(-1 / 7)
    assert result["difference"]["specificity"]["value"] == pytest.approx(-1 / 5)
    assert "choose from" in cli("compare", study.folder, "Vendor", "X", status=2).stderr


def test_an_examiner_faces_a_reference_that_they_had_no_part_in(cli, study, add):
    add("Perfect", grade=TRUTH)
    # Without Ana, Ben and Cy tie on the two photos where her vote would decide.
    with_ana = cli("compare", study.folder, "Perfect", "Ana", "--json")
    assert (with_ana["photos"], with_ana["disputed"]) == (10, 2)
    with_cy = cli("compare", study.folder, "Cy", "Perfect", "--json")
    assert with_cy["difference"]["sensitivity"]["value"] == pytest.approx(-1 / 7)

    def against_the_mean(margin):
        Study(study.folder).amend(non_inferiority_margin=margin)
        return cli("compare", study.folder, "Perfect", "examiners", "--json")

    lenient = against_the_mean(0.5)
    assert lenient["difference"]["sensitivity"]["value"] == pytest.approx(1 / 7 / 3)
    assert lenient["non_inferior"]["sensitivity"] is True
    assert against_the_mean(0.05)["non_inferior"]["sensitivity"] is False


def test_results_by_a_column_mark_small_groups(cli, study, add, tmp_path):
    sites = write_table(tmp_path / "sites.csv", Site=["Leeds", "leeds", "York"] * 4)
    cli("update", study.folder, sites)
    add("Vendor", grade=VENDOR)
    command = ("evaluate", study.folder, "--model", "Vendor", "--json")
    groups = cli(*command, "--by", "site")["by"]["groups"]
    assert groups["York"]["confusion"] == {"tp": 3, "fp": 1, "fn": 0, "tn": 0}
    assert (groups["Leeds"]["accuracy"]["n"], groups["Leeds"]["small"]) == (8, True)


def test_the_detectors_looks_are_never_scored_as_grades(cli, sample):
    result = cli("evaluate", sample.folder, "--json")
    assert result["looks"]["looks"] == ["sound", "dark spot", "open cavity"]
    assert np.shape(result["looks"]["counts"]) == (3, 3)
    assert result["groupings"]["merged"]["accuracy"]["value"] is None


def test_the_dock_adds_scores_compares_and_reviews_a_model(user, study, tmp_path):
    user.open(study, "Detect")
    user.lookers = ["Ana"]
    user.press("Add a model's answers")
    user.will_choose(write_table(tmp_path / "vendor.csv", grade=VENDOR))
    user.press("Choose a file…")
    user.type(user.step.importer.name, "Vendor")
    user.wait()
    user.press("Add these answers")
    assert "on 10 of 12 teeth as to whether there is any caries." in user.reads()

    user.press("Compare two models or examiners")
    user.step.comparison.first.setCurrentText("Vendor")
    user.button("Compare").click()
    user.wait()
    assert "Vendor minus the mean of 3 examiners" in user.reads()
    assert not any(seen_by(study, "Ana", photo.id) for photo in study.cases())

    user.press("Review")
    assert "Vendor is wrong on 2 of 12 teeth." in user.reads()
    assert "Vendor" in seen_by(study, "Ana", study.cases()[2].id)

    user.press("4 Detect")
    user.will_choose(tmp_path / "vendor.csv")
    user.press("Choose a file…")
    user.press("Replace its earlier answers")
    user.press("Replace all its answers")
    assert "All of Vendor's earlier answers are replaced." in user.reads()
    user.press("Review")
    user.will_choose(tmp_path / "report.html")
    user.press("Write the report")
    report = (tmp_path / "report.html").read_text("utf-8")
    assert "Vendor minus detector" in report
    assert "At each threshold" in report


@pytest.mark.parametrize("order", [("masks", "p.csv"), ("p.csv", "masks")])
def test_a_probability_never_stands_in_for_a_missing_mask(cli, tmp_path, order):
    study = make_study(tmp_path, 3, scale="binary", detector="threshold")
    for photo, folder in zip(study.cases(), ["masks", "masks", "late"], strict=True):
        read(study, "Ana", photo, square())
        (tmp_path / folder).mkdir(exist_ok=True)
        mask = Image.fromarray(square().to_array() * 255)
        mask.save(tmp_path / folder / f"{photo.name}.png")
    write_table(tmp_path / "p.csv", probability=[0.9, 0.2, 0.8])

    def answers_after(*sources):
        for source in sources:
            meaning = [] if source == "p.csv" else ["--map", "255=caries"]
            cli("import", study.folder, tmp_path / source, "--model", "V", *meaning)
        model = model_named(Study(study.folder), "V")
        return list(model.answers(study.cases()).by_photo.values())

    assert [each.present for each in answers_after(*order)] == [True, True, None]
    assert scores(cli, study, "V")["presence"]["confusion"]["fn"] == 1
    assert answers_after(*order) == answers_after()

    complete = answers_after("late")
    assert [each.probability for each in complete] == pytest.approx([0.9, 0.2, 0.8])
    assert [each.lesions for each in complete] == 3 * [square()]

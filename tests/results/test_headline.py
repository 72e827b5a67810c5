"""What the detector's figures are computed on, with answers worked out by hand."""

import itertools
import random

import openpyxl
import pytest
from PIL import Image
from results.graded import mistaken_teeth, plain_teeth, study_of
from studies import SHAPE, make_study, read, square

from napari_dental.agreement.cases import load_cases
from napari_dental.agreement.panel import computed_marking, decide, withdraw
from napari_dental.caries.evaluation import evaluate
from napari_dental.core.marking import Marking
from napari_dental.report.summaries import detection_summary
from napari_dental.report.tables import grades_table
from napari_dental.smile.classifier import Smile, SmileClassifier
from napari_dental.study import Reading

LESION = square()
HALF_OVERLAPPING = square(left=60)
MEASURES = ("accuracy", "sensitivity", "specificity")


def about(*overlaps):
    """The threshold method outlines a lesion to within a few pixels."""
    return pytest.approx(overlaps, abs=0.03)


def ends(figure):
    return figure["worst"]["value"], figure["best"]["value"]


def case_of(study, photo):
    return next(case for case in load_cases(study).all if case.photo == photo)


def cells(table):
    return [
        [table.item(row, column).text() for column in range(table.columnCount())]
        for row in range(table.rowCount())
    ]


def read_by_two(folder, teeth):
    """`teeth` holds the lesion that each photo shows, Ana's outline and Ben's."""
    study = study_of(folder, [(shown, ana, None) for shown, ana, _ in teeth], folds=2)
    for photo, (_, _, ben) in zip(study.cases(), teeth, strict=True):
        read(study, "Ben", photo, ben)
    return study


@pytest.fixture
def disputed(tmp_path):
    """The detector is right on two sound and two carious teeth. Three are disputed."""
    agreed = [(None, None, None), (LESION, LESION, LESION)] * 2
    ties = [
        (LESION, LESION, None),
        (None, None, LESION),
        (LESION, HALF_OVERLAPPING, None),
    ]
    return read_by_two(tmp_path, agreed + ties)


def add_blank_photo(study, folder, shade, lesions):
    """One in which the threshold method finds no tooth."""
    path = folder / f"blank-{shade}.png"
    Image.new("RGB", SHAPE[::-1], (shade,) * 3).save(path)
    photo = study.photos.add(path)
    read(study, "Ana", photo, lesions)
    return photo


def test_open_disputes_make_the_headline_a_range(disputed, cli):
    headline = cli("evaluate", disputed.folder, "--json")["headline"]
    assert (headline["by"], headline["photos"], headline["disputed"]) == (
        "overlap",
        7,
        3,
    )
    assert ends(headline["accuracy"]) == (4 / 7, 6 / 7)
    assert ends(headline["sensitivity"]) == (2 / 4, 3 / 3)
    assert ends(headline["specificity"]) == (2 / 4, 3 / 3)
    text = cli("evaluate", disputed.folder).stdout
    assert "right on 4 to 7 of 7 teeth as to whether there is any caries" in text
    assert "and on 4 to 6 if its outline must also match" in text
    assert "3 disputed photos. Its sensitivity is 66.7% to 100.0%" in text
    assert "by presence and 50.0% to 100.0%" in text


def test_the_dock_the_report_and_its_workbook_give_the_range(
    disputed, cli, user, tmp_path
):
    user.open(disputed, "4 Detect")
    user.press("Detect all photos")
    assert "and on 4 to 6 if its outline" in user.reads()
    cli("report", disputed.folder, tmp_path / "report.html")
    assert "and on 4 to 6 if its" in (tmp_path / "report.html").read_text("utf-8")
    book = openpyxl.load_workbook(tmp_path / "report-tables-and-figures/tables.xlsx")
    header, accuracy, *_ = book["Once the disputes are settled"].values
    row = dict(zip(header, accuracy, strict=True))
    assert (row["At worst"], row["At best"]) == pytest.approx((4 / 7, 6 / 7))
    assert list(book["What the detector found"].values)[2] == ("caries", 0, 2, 0)


@pytest.mark.parametrize("seed", range(3))
def test_the_range_is_exactly_what_the_panel_could_make_of_it(tmp_path, seed):
    choose = random.Random(seed).choice
    agreed = [(None, None, None), (LESION, LESION, LESION), (None, LESION, LESION)]
    ties = [
        (choose([None, LESION]), choose([LESION, HALF_OVERLAPPING]), None)
        for _ in range(3)
    ]
    study = read_by_two(tmp_path, agreed + ties)
    headline = evaluate(study).headline
    cases = load_cases(study).all[len(agreed) :]
    reached = []
    for followed in itertools.product(("Ana", "Ben"), repeat=len(cases)):
        for case, who in zip(cases, followed, strict=True):
            reading = case.readings[who]
            marking = Marking(grade=reading.grade, lesions=reading.lesions)
            decide(study, case, marking, "The panel", "")
        settled = evaluate(study)
        assert settled.headline.disputed == 0
        reached.append(settled.by_overlap.metrics)
    for name in MEASURES:
        values = [getattr(metrics, name).value for metrics in reached]
        assert ends(getattr(headline, name).model_dump()) == (min(values), max(values))


def test_presence_leads_while_a_reference_lesion_has_no_outline(tmp_path, cli):
    found, missed, sound = (
        (LESION, LESION, None),
        (None, None, None),
        (None, None, None),
    )
    study = study_of(tmp_path, [found, found, missed, sound])
    names = [photo.name for photo in study.cases()]
    grades = ["non-cavitated"] * 3 + ["sound"]
    table = tmp_path / "histology.csv"
    rows = [",".join(row) for row in zip(names, grades, strict=True)]
    table.write_text("\n".join(["photo,histology", *rows]))
    cli("decide", study.folder, table, "--by", "The laboratory")

    evaluation = evaluate(study)

    assert evaluation.headline.by == "presence"
    assert evaluation.headline.sensitivity.worst.value == 2 / 3
    text = detection_summary(evaluation)
    assert text.startswith("The detector is right on 3 of 4 teeth by presence")
    assert "on the 2 of 3 teeth with caries that have an outline" in text
    _, outlined, by_overlap, teeth, by_presence = grades_table(evaluation).rows[0]
    assert (outlined, by_overlap.value, teeth, by_presence.value) == (2, 1, 3, 2 / 3)


def test_no_tooth_found_is_wrong_whatever_the_reference(tmp_path, cli):
    study = study_of(tmp_path, plain_teeth(1))
    add_blank_photo(study, tmp_path, 0, None)
    add_blank_photo(study, tmp_path, 1, LESION)
    got = cli("evaluate", study.folder, "--json")
    for figures in (got, got["presence"]):
        assert figures["confusion"] == {"tp": 2, "fp": 1, "fn": 1, "tn": 1}
        assert [figures[name]["value"] for name in MEASURES] == [3 / 5, 2 / 3, 1 / 2]
    assert got["outcomes"]["sound"] == {
        "no_lesion_found": 1,
        "lesion_found": 0,
        "no_tooth_found": 1,
    }
    assert got["outcomes"]["caries"]["missed"] == 0


def test_found_poorly_outlined_and_missed_are_shown_apart(tmp_path, cli, user):
    study = study_of(tmp_path, plain_teeth(2) + mistaken_teeth())
    blank = add_blank_photo(study, tmp_path, 0, None)
    assert cli("evaluate", study.folder, "--json")["outcomes"]["caries"] == {
        "found": 4,
        "poorly_outlined": 1,
        "found_place_unchecked": 0,
        "missed": 1,
        "no_tooth_found": 0,
    }
    text = cli("evaluate", study.folder).stdout
    assert "4 found, 1 found but poorly outlined and 1 missed" in text
    assert "Counted negative" in text

    user.open(study, "4 Detect")
    user.press("Detect all photos")
    user.press("6 Review")
    matrix = user.step.matrix
    assert cells(matrix) == [
        ["sound", "2", "2", "0", "1"],
        ["caries", "1", "4", "1", "0"],
    ]
    user.click_cell(matrix, 0, 4)
    user.click_cell(user.step.gallery, 0)
    assert (
        f"{blank.name}. Reference: sound. The detector: no answer (no tooth found)."
        in user.reads()
    )


def test_the_overlap_is_with_hand_drawn_outlines_and_the_clicked_stand_beside(
    tmp_path, cli
):
    by_hand, mixed = (LESION, LESION, LESION), (LESION, HALF_OVERLAPPING, None)
    study = read_by_two(tmp_path, [by_hand, mixed])
    read(study, "Ben", study.cases()[1], LESION, clicked_outline=True)
    got = cli("evaluate", study.folder, "--json")
    assert got["headline"]["by"] == "overlap"
    assert (got["sensitivity"]["value"], got["mean_overlap"]["value"]) == about(
        0.5, 0.75
    )
    assert got["clicked"]["mean_overlap"]["value"] > 0.98
    assert got["clicked"]["sensitivity"]["n"] == 1
    ana = got["against_other_examiners"]["Ana"]["detector"]
    assert ana["sensitivity"]["n"] == 1

    read(study, "Ana", study.cases()[1], LESION, clicked_outline=True)
    got = cli("evaluate", study.folder, "--json")
    assert (got["headline"]["by"], got["sensitivity"]["n"]) == ("presence", 1)
    assert got["outcomes"]["caries"]["found_place_unchecked"] == 1


def test_a_decision_counts_as_clicked_if_its_outline_came_from_clicks(tmp_path):
    study = read_by_two(tmp_path, [(LESION, HALF_OVERLAPPING, None)])
    (photo,) = study.cases()

    def overlaps(lesions, **how):
        """With the hand-drawn outline and with the clicked one, after a decision."""
        marking = Marking(grade=1, lesions=lesions)
        decide(study, case_of(study, photo), marking, "The panel", "", **how)
        evaluation = evaluate(study)
        withdraw(study, photo.id, "The panel", "")
        clicked = evaluation.clicked
        return evaluation.mean_overlap.value, clicked and clicked.mean_overlap.value

    edited = square(left=55)
    assert overlaps(edited) == about(0.75, None)
    assert overlaps(edited, clicked_outline=True) == about(None, 0.75)
    read(study, "Ben", photo, LESION, clicked_outline=True)
    assert overlaps(HALF_OVERLAPPING) == about(0.5, None)
    assert overlaps(LESION) == about(None, 1)
    assert overlaps(edited) == about(None, 0.75)
    assert overlaps(computed_marking(case_of(study, photo), study, 1).lesions) == about(
        0.5, 1
    )


def test_a_smile_study_counts_its_ties_and_its_failures(tmp_path, cli, monkeypatch):
    study = make_study(tmp_path, 5, scale="smile")
    labels_and_answers = [
        ((1, 1), Smile.of(0.9)),
        ((0, 0), Smile.of(0.1)),
        ((0, 0), Smile(why="no teeth")),
        ((0, 1), Smile.of(0.9)),
        ((1, 0), Smile.of(0.1)),
    ]
    answers = {}
    for photo, (labels, answer) in zip(study.cases(), labels_and_answers, strict=True):
        answers[study.photos.pixels(photo).tobytes()] = answer
        for who, label in zip("AB", labels, strict=True):
            reading = Reading(examiner=who, status="done", grade=label)
            study.readings.save(photo.id, reading)
    monkeypatch.setattr(
        SmileClassifier, "classify", lambda _, crop: answers[crop.tobytes()]
    )

    got = cli("evaluate", study.folder, "--json")

    assert (got["confusion"], got["no_answer"]) == (
        {"tp": 1, "fp": 1, "fn": 0, "tn": 1},
        1,
    )
    assert ends(got["headline"]["accuracy"]) == (2 / 5, 4 / 5)
    assert ends(got["headline"]["specificity"]) == (1 / 3, 2 / 3)
    assert "right on 2 to 4 of 5 real smiles" in cli("evaluate", study.folder).stdout


def test_a_damaged_decision_never_gives_way_to_the_consensus(tmp_path):
    study = study_of(tmp_path, plain_teeth(1))
    case = load_cases(study).all[1]
    decide(study, case, Marking(grade=0), "The panel", "")
    (decision_file,) = study.folder.glob("decisions/*.json")
    decision_file.write_bytes(b"")
    assert evaluate(study).left_out == {"damaged decision": 1}

import pytest
from results.graded import bar, mistaken_teeth, plain_teeth, study_of
from studies import make_study, read, square

from napari_dental.study import Reading


def test_a_lesion_found_in_the_wrong_place_is_a_false_negative_but_is_present(
    tmp_path, cli
):
    got = cli(
        "evaluate",
        study_of(tmp_path, plain_teeth(2) + mistaken_teeth()).folder,
        "--json",
    )
    assert got["confusion"] == {"tp": 4, "fp": 2, "fn": 2, "tn": 2}
    assert got["presence"]["confusion"] == {"tp": 5, "fp": 2, "fn": 1, "tn": 2}
    assert (got["accuracy"]["value"], got["accuracy"]["n"]) == (0.6, 10)
    assert (got["sensitivity"]["value"], got["specificity"]["value"]) == (
        pytest.approx(4 / 6),
        0.5,
    )
    cavitated = got["sensitivity_by_grade"]["cavitated"]
    assert (cavitated["overlap"]["value"], cavitated["presence"]["value"]) == (
        pytest.approx(2 / 3),
        1,
    )


@pytest.mark.parametrize(
    ("shift", "rule", "correct"),
    [
        (7, {}, 1),
        (8, {}, 0),  # Dice is exactly 0.6, which is not more than it
        (8, {"overlap_above": 0.5}, 1),
        (7, {"overlap": "iou"}, 0),
        (7, {"overlap": "share"}, 1),
    ],
)
def test_the_overlap_must_exceed_the_protocols_cut_off(
    tmp_path, cli, shift, rule, correct
):
    study = study_of(tmp_path, [(square(), square(left=50 + shift), None)], **rule)
    got = cli("evaluate", study.folder, "--json")
    assert got["confusion"]["tp"] == correct
    assert [got["sensitivity_by_cut_off"][cut]["value"] for cut in ("0.4", "0.7")] == [
        1,
        0,
    ]
    assert got["specificity"]["why"]
    assert any("patient of its own" in note for note in got["notes"])


def test_disputed_photos_are_counted_out_and_a_tie_on_class_still_counts(tmp_path, cli):
    study = study_of(tmp_path, [(square(), square(), None)] * 4)
    agreed, class_tie, presence_tie, _ = study.cases()
    for photo, lesion in (
        (agreed, square()),
        (class_tie, square(label=2)),
        (presence_tie, None),
    ):
        read(study, "Ben", photo, lesion)
    got = cli("evaluate", study.folder, "--json")
    assert got["confusion"] == {"tp": 2, "fp": 0, "fn": 0, "tn": 0}
    assert got["left_out"] == {"disputed (tie on presence)": 1, "awaiting readings": 1}


def test_grades_without_outlines_are_scored_by_presence_alone(tmp_path, cli):
    study = make_study(tmp_path, 2, [square()], scale="merged", detector="threshold")
    for photo, grade in zip(study.cases(), (2, 0), strict=True):
        study.readings.save(
            photo.id, Reading(examiner="Ana", status="done", grade=grade)
        )
    got = cli("evaluate", study.folder, "--json")
    assert (got["accuracy"]["value"], got["presence"]["accuracy"]["value"]) == (None, 1)
    assert (
        "right on 2 of 2 teeth by presence alone"
        in cli("evaluate", study.folder).stdout
    )


def test_each_examiner_and_the_detector_are_scored_against_the_others(tmp_path, cli):
    lesion = bar(20, 20, 1)
    study = study_of(tmp_path, [(lesion, lesion, None), (None, lesion, None)])
    for photo in study.cases():
        for who in ("Ben", "Cy"):
            read(study, who, photo, lesion)
        read(study, "Di", photo)
    got = cli("evaluate", study.folder, "--json")["against_other_examiners"]
    found = {
        who: [side["confusion"]["tp"] for side in sides.values()]
        for who, sides in got.items()
    }
    assert found == {"Ana": [2, 1], "Ben": [2, 1], "Cy": [2, 1], "Di": [0, 1]}


def test_an_unreadable_photo_is_named_and_the_rest_are_scored(tmp_path, cli):
    study = study_of(tmp_path, plain_teeth(1))
    study.photos.path(study.cases()[0]).write_bytes(b"torn")
    got = cli("evaluate", study.folder, "--json", status=1)
    assert (got["confusion"]["tp"], got["left_out"]) == (2, {"unreadable": 1})


def test_a_study_that_nobody_has_read_gets_a_sentence(tmp_path, cli):
    assert (
        "has no reference"
        in cli("evaluate", make_study(tmp_path).folder, status=2).stderr
    )

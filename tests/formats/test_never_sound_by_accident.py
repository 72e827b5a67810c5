"""A photo is stored as sound only where the file, or the user, says so."""

import pytest
from annotation_samples import CORNERS, grades, labelme, shape, yolo
from studies import make_study


@pytest.fixture
def study(tmp_path):
    return make_study(tmp_path, scale="icdas")


def polygon(label, **attributes):
    inside = "".join(
        f'<attribute name="{name}">{text}</attribute>'
        for name, text in attributes.items()
    )
    points = "50,10;70,10;70,30;50,30"
    return f'<polygon label="{label}" points="{points}">{inside}</polygon>'


def frames(*drawn):
    images = [f'<image name="t0{n}">{each}</image>' for n, each in enumerate(drawn)]
    return {"a.xml": f"<annotations>{''.join(images)}</annotations>"}


@pytest.mark.parametrize(
    ("files", "asked"),
    [
        (frames(polygon("tooth", Score=5)), "tooth Score 5"),
        (frames(polygon("tooth", Code=5, fdi=36)), "tooth Code 5"),
        (frames(polygon("tooth", Diagnosis="D3")), "tooth Diagnosis D3"),
        (frames(polygon("tooth", Befund="tief, weich")), "tooth Befund tief weich"),
        (frames(polygon("tooth", healthy="false")), "tooth healthy false"),
        (
            {"a.json": labelme(shape(CORNERS, label="tooth", flags={"D3": True}))},
            "tooth D3 True",
        ),
    ],
)
def test_an_attribute_that_may_be_a_grade_is_asked_about(study, bring, files, asked):
    assert f'"{asked}=GRADE"' in bring(files, status=2).stderr
    for no_grade in ("ignore", "tooth"):
        assert asked in bring({}, "--map", f"{asked}={no_grade}", status=2).stderr
    bring({}, "--map", f"{asked}=5")
    assert grades(study) == {"t00": 5}


def test_attributes_about_other_things_need_no_map(study, bring):
    bring(frames(polygon("tooth", FDI=36, occluded="true", score=0.9, Code=0)))
    assert grades(study) == {"t00": 0}


def test_an_attribute_can_be_dismissed_whole(study, bring):
    files = frames(polygon("tooth", Farbe="A2"), polygon("tooth", Farbe="B1"))
    bring(files, "--map", "Farbe=sound")
    assert grades(study) == {"t00": 0, "t01": 0}


def test_a_tooth_whose_score_was_left_blank_is_not_sound(study, bring):
    files = frames(polygon("tooth", Score=5), polygon("tooth", Score=""))
    bring(files, "--map", "Score 5=5", status=1)
    assert grades(study) == {"t00": 5}


@pytest.mark.parametrize(
    ("drawn", "ignored"),
    [
        (polygon("tooth") + polygon("cavitaded"), "cavitaded"),
        ('<tag label="blurry"/>', "blurry"),
        (polygon("tooth", ICDAS=4), "tooth"),
    ],
)
def test_ignoring_what_may_be_caries_makes_no_photo_sound(study, bring, drawn, ignored):
    files = frames(drawn, polygon("ICDAS 2"))
    bring(files, "--map", f"{ignored}=ignore", status=1)
    assert grades(study) == {"t01": 2}


@pytest.mark.parametrize(
    ("label", "meaning"), [("plaque", "ignore"), ("Lineal", "sound")]
)
def test_what_is_no_caries_leaves_a_tooth_sound(study, bring, label, meaning):
    bring(frames(polygon("tooth") + polygon(label)), "--map", f"{label}={meaning}")
    assert grades(study) == {"t00": 0}


@pytest.mark.parametrize(
    "files",
    [
        frames(polygon("tooth"), ""),
        frames(polygon("tooth") + polygon("ICDAS 2"), ""),
        {"classes.txt": "tooth", "t00.txt": yolo(0), "t01.txt": ""},
    ],
)
def test_a_blank_photo_among_outlined_teeth_is_asked_about(study, bring, files):
    assert "nothing drawn on t01" in bring(files, status=2).stderr
    bring({}, "--map", "nothing drawn=ignore")
    assert list(grades(study)) == ["t00"]
    bring({}, "--map", "nothing drawn=sound")
    assert grades(study)["t01"] == 0

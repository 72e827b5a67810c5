import cv2
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from results.graded import bar, plain_teeth, study_of
from scipy.ndimage import distance_transform_edt
from studies import SHAPE, read, square, write_photo

from napari_dental.caries.detection import Detection
from napari_dental.caries.features import measures
from napari_dental.caries.shape import lesions_in, overall_shape, without_specks
from napari_dental.core.outline import Outline
from napari_dental.learning.descriptions import Description
from napari_dental.study.readings import Ruler

# Lesions on a tooth of area 1: whether a point is inside, and the true measures.
SHAPES = {
    "rectangle": (
        lambda x, y: (abs(x) < 0.25) & (abs(y) < 0.1),
        {
            "length": 0.5,
            "width": 0.2,
            "smoothness": 1,
            "area_ratio": 0.1,
            "convex_area": 0.1,
            "thickness": 0.2,
        },
    ),
    "disc": (
        lambda x, y: np.hypot(x, y) < 0.2,
        {
            "length": 0.4,
            "width": 0.4,
            "smoothness": 1,
            "area_ratio": 0.04 * np.pi,
            "convex_area": 0.04 * np.pi,
        },
    ),
    "notched": (
        lambda x, y: (abs(x) < 0.3) & (abs(y) < 0.2) & ~((abs(x) < 0.1) & (y > -0.1)),
        {
            "length": 0.6,
            "width": 0.4,
            "smoothness": 2 / 2.6,
            "area_ratio": 0.18,
            "convex_area": 0.24,
        },
    ),
}


@pytest.mark.parametrize(("inside", "expected"), SHAPES.values(), ids=SHAPES)
@given(angle=st.floats(0, 2 * np.pi), size=st.integers(200, 700))
def test_known_shapes_measure_the_same_at_any_rotation_and_resolution(
    inside, expected, angle, size
):
    axis = ((np.arange(size) - size / 2 + 0.3) / size).astype(np.float32)
    x = axis * np.cos(angle) + axis[:, None] * np.sin(angle)
    y = axis[:, None] * np.cos(angle) - axis * np.sin(angle)
    got = measures(
        overall_shape(lesions_in(Outline.from_array(inside(x, y)))), tooth=size**2
    )
    assert {name: got[name] for name in expected} == pytest.approx(expected, rel=0.04)


@given(st.integers(0, 10_000))
def test_any_scribble_has_sane_measures_and_its_lesions_add_up(seed):
    marks = (np.random.default_rng(seed).random((12, 15)) < 0.4).astype(np.uint8)
    lesions = lesions_in(Outline.from_array(marks))
    assert np.array_equal(sum(lesion.outline.to_array() for lesion in lesions), marks)
    for _, _, shape in lesions:
        assert 1 <= shape.width <= shape.length
        assert 0 < shape.smoothness <= 1 + 1e-6
        assert shape.area <= shape.convex_area


@given(st.integers(3, 60), st.integers(3, 60), st.integers(0, 180))
def test_thickness_is_exact_so_that_every_run_gives_the_same(length, width, angle):
    ellipse = np.zeros((130, 130), np.uint8)
    cv2.ellipse(ellipse, ((65, 65), (2 * length, 2 * width), angle), 1, cv2.FILLED)
    shape = overall_shape(lesions_in(Outline.from_array(ellipse)))
    assert shape.thickness == 2 * distance_transform_edt(ellipse).max() - 1


def two_lesions():
    grades = bar(30, 10, 1).to_array()
    cv2.rectangle(grades, (50, 60), (54, 63), 5, cv2.FILLED)
    return Outline.from_array(grades)


def test_the_workbook_has_teeth_lesions_and_a_dictionary_of_every_column(tmp_path, cli):
    study = study_of(
        tmp_path, [(None, None, "007"), (None, None, "=1+1")], scale="icdas"
    )
    read(study, "Ana", study.cases()[1], two_lesions(), tooth=square(20, 30, 50))
    cli("features", study.folder, tmp_path / "out.xlsx", "--of", "ana")
    teeth, lesions, dictionary = pd.read_excel(
        tmp_path / "out.xlsx", None, dtype={"patient": str}
    ).values()
    assert teeth[
        ["photo", "patient", "grade", "reference_grade", "lesions"]
    ].to_numpy().tolist() == [
        ["Smith-00", "007", 0, "sound", 0],
        ["Smith-01", "=1+1", 5, "cavitated", 2],
    ]
    five = teeth[
        ["length", "width", "smoothness", "area_ratio", "convex_area"]
    ].to_numpy()
    assert five == pytest.approx(
        np.array([[0] * 5, [30 / 50, 10 / 50, 1, 320 / 2500, 300 / 2500]])
    )
    assert lesions[["grade", "area_ratio"]].to_numpy().tolist() == [
        [1, 300 / 2500],
        [5, 20 / 2500],
    ]
    assert set(dictionary["column"]) == {*teeth, *lesions}


def test_millimetres_are_used_only_when_every_photo_has_a_scale(tmp_path, cli):
    lesion = bar(30, 10, 1)
    ruler = Ruler(start=(0, 0), end=(0, 100), millimetres=10)
    study = study_of(tmp_path, [(lesion, lesion, None)] * 2)
    out = tmp_path / "out.csv"
    detectors_tooth = (SHAPE[0] * 3 / 4) * (SHAPE[1] * 3 / 4)
    for photo, units, length in zip(
        study.cases(), ("tooth", "mm"), (30 / detectors_tooth**0.5, 3), strict=True
    ):
        read(study, "Ana", photo, lesion, ruler=ruler)
        cli("features", study.folder, out, "--of", "consensus")
        table = pd.read_csv(out)
        assert (list(table["units"]), list(table["length"])) == (
            [units] * 2,
            pytest.approx([length] * 2, rel=0.01),
        )


def test_the_threshold_method_is_not_credited_with_a_class(tmp_path, cli):
    cli("features", study_of(tmp_path, plain_teeth(1)).folder, tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv")["grade"].tolist() == [
        "sound",
        "caries",
        "caries",
    ]


def test_an_unknown_examiner_is_told_the_choices(tmp_path, cli):
    study = study_of(tmp_path, plain_teeth(1))
    message = cli(
        "features", study.folder, tmp_path / "out.csv", "--of", "Bob", status=2
    ).stderr
    assert "detector, reference, consensus and Ana" in message


TOOTH = square(20, 30, 50)  # 2,500 pixels, so a speck has two at most


def with_marks(lesions, *lengths):
    grades = lesions.to_array().copy()
    for number, length in enumerate(lengths):
        grades[60 + 2 * number, 50 : 50 + length] = 1
    return Outline.from_array(grades)


@pytest.mark.parametrize("of", ["Ana", "reference"])
def test_specks_are_no_lesions_but_a_carious_tooth_keeps_its_largest(of, tmp_path, cli):
    study = study_of(tmp_path, [(None, None, None)] * 2)
    outlines = (
        with_marks(bar(30, 10, 1), 1, 2, 3),
        with_marks(Outline.empty(SHAPE), 1, 2),
    )
    for photo, outline in zip(study.cases(), outlines, strict=True):
        read(study, "Ana", photo, outline, tooth=TOOTH)
    got = cli("features", study.folder, tmp_path / "out.csv", "--of", of, "--json")
    teeth = pd.read_csv(tmp_path / "out.csv")
    assert got["lesions"] == 3
    assert list(teeth["lesions"]) == [2, 1]
    assert list(teeth["area_ratio"]) == pytest.approx([303 / 2500, 2 / 2500])


def test_specks_change_nothing_that_the_classifiers_read(tmp_path):
    lesion = bar(30, 10, 1)
    photo = write_photo(tmp_path / "tooth.png", 0, lesion)
    clean = Detection(grade=1, lesions=lesion, tooth=TOOTH)
    speckled = clean.with_changes(lesions=with_marks(lesion, 1, 2, 2))
    assert Description.of(speckled, photo) == Description.of(clean, photo)


def test_among_several_teeth_a_speck_is_measured_against_one():
    found = Detection(grade=1, lesions=with_marks(bar(30, 10, 1), 1, 2), tooth=TOOTH)
    assert without_specks(found, teeth=2).lesions.area == 302

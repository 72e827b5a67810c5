"""Masks from other tools, with and without their lists of classes."""

import numpy as np
import pytest
from annotation_samples import LESION, MASK, grades, readings, with_palette
from studies import make_study

VOC = [0, 0, 0, 128, 0, 0, 0, 128, 0, 128, 128, 0]
ONE = LESION.astype(np.uint8)
TWO = 2 * ONE
NAMES = "_background_\nnon-cavitated\ncavitated"
LABELMAP = (
    "# label:color_rgb:parts:actions\n"
    "background:0,0,0::\nnon-cavitated:90,90,90::\ncavitated:250,50,83::\n"
)


@pytest.fixture
def study(tmp_path):
    return make_study(tmp_path, 4, scale="merged")


def as_voc(values):
    return with_palette(values, VOC)


def as_cvat(values):
    return np.uint8([[0, 0, 0], [90, 90, 90], [250, 50, 83]])[values]


@pytest.mark.parametrize(
    ("list_file", "text", "save"),
    [
        ("class_names.txt", NAMES, as_voc),
        ("class_names.txt", NAMES.replace("\n", "\r\n"), np.asarray),
        ("class_names.txt", NAMES, lambda values: as_voc(values).convert("RGB")),
        ("labels.txt", f"__ignore__\n{NAMES}", as_voc),
        ("labelmap.txt", LABELMAP, as_cvat),
        ("labelmap.txt", LABELMAP, np.asarray),
        ("labelmap.txt", "background:::\nnon-cavitated:::\ncavitated:::", as_voc),
        (
            "labelmap.txt",
            LABELMAP,
            lambda v: with_palette((3 - v) % 3, [0, 0, 0, 250, 50, 83, 90, 90, 90]),
        ),
        (
            "_classes.csv",
            "Pixel Value, Class\n0, background\n2, cavitated\n1, non-cavitated",
            np.asarray,
        ),
    ],
)
def test_the_list_of_classes_names_the_values(study, bring, list_file, text, save):
    bring(
        {
            list_file: text,
            "SegmentationClass/t00.png": save(ONE),
            "SegmentationClass/t01.png": save(TWO),
            "SegmentationClass/t02.png": save(0 * ONE),
            "SegmentationObject/t01.png": as_voc(ONE),
            "JPEGImages/t01.png": np.indices(ONE.shape, np.uint8)[1],
        }
    )
    assert grades(study) == {"t00": 1, "t01": 2, "t02": 0}
    assert np.array_equal(readings(study)["t01"].lesions.to_array(), TWO)


@pytest.mark.parametrize(
    "source", ["SegmentationClass", "SegmentationClass/t00.png", "class_names.txt"]
)
def test_the_list_is_found_whichever_part_is_chosen(study, bring, source):
    files = {"class_names.txt": NAMES, "SegmentationClass/t00.png": as_voc(TWO)}
    bring(files, source=source)
    assert grades(study) == {"t00": 2}


def test_masks_that_number_the_shapes_are_refused(study, bring):
    files = {"class_names.txt": NAMES, "SegmentationObject/t00.png": as_voc(ONE)}
    refusal = bring(files, source="SegmentationObject", status=2)
    assert "SegmentationClass" in refusal.stderr


def test_each_of_labelmes_photo_folders_has_its_own_numbers(study, bring):
    files = {}
    for folder, name in (("t00_json", "cavitated"), ("t01", "non-cavitated")):
        files[f"{folder}/label_names.txt"] = f"_background_\n{name}\n"
        files[f"{folder}/label.png"] = as_voc(ONE)
        files[f"{folder}/img.png"] = np.indices(ONE.shape, np.uint8)[1]
    assert bring(files, "--json")["unmatched"] == []
    assert grades(study) == {"t00": 2, "t01": 1}


@pytest.mark.parametrize("answer", ["deep=cavitated", "1=cavitated"])
def test_a_listed_class_is_asked_about_by_name(study, bring, answer):
    files = {"class_names.txt": "_background_\ndeep", "t00.png": as_voc(ONE)}
    assert '"deep=GRADE"' in bring(files, status=2).stderr
    bring({}, "--map", answer)
    assert grades(study) == {"t00": 2}


def test_a_class_named_by_a_number_is_not_taken_for_a_value(tmp_path, bring):
    study = make_study(tmp_path, scale="icdas")
    names = "_background_\n2\n5"
    bring({"class_names.txt": names, "t00.png": ONE, "t01.png": TWO}, "--map", "2=3")
    assert grades(study) == {"t00": 3, "t01": 5}


def test_cvat_lists_a_sound_photo_without_a_mask(study, bring):
    files = {
        "labelmap.txt": LABELMAP,
        "ImageSets/Segmentation/default.txt": "t00\nt01\nt02\n",
        "SegmentationClass/t00.png": as_cvat(TWO),
        "SegmentationObject/t02.png": as_cvat(ONE),
    }
    assert "its mask is missing" in bring(files, status=1).output
    assert grades(study) == {"t00": 2, "t01": 0}


def test_two_classes_of_one_colour_are_refused(study, bring):
    labelmap = LABELMAP.replace("90,90,90", "250,50,83")
    files = {"labelmap.txt": labelmap, "t00.png": as_cvat(TWO)}
    assert "the same colour" in bring(files, status=2).stderr


@pytest.mark.parametrize(
    ("files", "asked"),
    [
        ({"t00.png": as_voc(ONE), "t01.png": as_voc(TWO)}, "1=GRADE,2=GRADE"),
        ({"t00.png": as_voc(MASK)}, "1=GRADE,3=GRADE"),
        ({"t00.png": with_palette(TWO, [0, 0, 0, 9, 0, 9, 255, 0, 0])}, "2=GRADE"),
        ({"t00.png": ONE, "t01.png": TWO}, "1=GRADE,2=GRADE"),
        ({"t00.png": ONE + np.roll(TWO, 20, axis=1)}, "1=GRADE,2=GRADE"),
        ({"t00.png": np.where(LESION, 255, MASK)}, "1=GRADE,255=GRADE"),
        ({"t00.png": MASK, "t01.png": MASK + 3 * ONE}, "3=GRADE,6=GRADE"),
        ({"t00.png": MASK, "classes.txt": "early\nlate\ndeep"}, "1=GRADE,3=GRADE"),
    ],
)
def test_masks_that_are_not_plainly_ours_are_asked_about(study, bring, files, asked):
    assert f'--map "{asked}"' in bring(files, status=2).stderr
    assert grades(study) == {}

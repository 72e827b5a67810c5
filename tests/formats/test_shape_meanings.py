"""Grade attributes, background shapes, and shapes that cannot be read."""

import json

import numpy as np
import pytest
from annotation_samples import (
    CORNERS,
    LESION,
    RING,
    coco,
    cvat,
    grades,
    labelme,
    readings,
    shape,
    yolo,
)
from studies import SHAPE, make_study, write_photo

from napari_dental.study import Study

TOOTH = "40,4;100,4;100,64;40,64"
SQUARE = "50,10;70,10;70,30;50,30"
BLANK_IS_SOUND = "nothing drawn=sound"
HOLE = "55,15;60,15;60,20;55,20"
FLAT = np.ravel(CORNERS).tolist()


@pytest.fixture
def study(tmp_path):
    return make_study(tmp_path, scale="icdas")


def polygon(label, points=SQUARE, z=0, **attributes):
    inside = "".join(
        f'<attribute name="{name}">{value}</attribute>'
        for name, value in attributes.items()
    )
    start = f'<polygon label="{label}" z_order="{z}" points="{points}">'
    return f"{start}{inside}</polygon>"


@pytest.mark.parametrize(
    ("shapes", "mapping", "grade"),
    [
        (polygon("plaque", grade=3), "plaque=ignore", 0),
        (polygon("calculus", ICDAS=3), "other=ignore", 0),
        (polygon("fluorosis", severity=3), "fluorosis=ignore", 0),
        (polygon("ICDAS 5", ICDAS=0), "", 5),
        (polygon("deep", ICDAS=2), "deep=6", 6),
        (polygon("caries", ICDAS=4, plaque_grade=1), "", 4),
        (polygon("cavitated", grade=5), "", 5),
        (polygon("lesion", severity="mild"), "mild=2", 2),
        (polygon("tooth", mobility_grade=2, ICDAS_restoration=4), "", 0),
        (polygon("tooth", TOOTH, ICDAS=0) + polygon("ICDAS 2"), "", 2),
        (polygon("tooth", TOOTH, ICDAS=4) + polygon("caries"), "", 4),
    ],
)
def test_the_class_says_what_a_shape_is(study, bring, shapes, mapping, grade):
    bring({"a.xml": cvat(shapes)}, "--map", f"{mapping},{BLANK_IS_SOUND}")
    assert grades(study)["t00"] == grade
    assert np.array_equal(readings(study)["t00"].lesions.to_array(), grade * LESION)


@pytest.mark.parametrize(
    ("shapes", "asked"),
    [
        (polygon("plaque", grade=3), "plaque"),
        (polygon("erosion", grade=3), "erosion 3"),
        (polygon("Zahn", ICDAS=3), "Zahn ICDAS 3"),
        (polygon("caries", ICDAS=0), "caries ICDAS 0"),
        (polygon("non-cavitated", ICDAS=5), "non-cavitated ICDAS 5"),
        (polygon("caries", ICDAS=5) + polygon("caries"), "caries with no grade"),
        (polygon("tooth", grade="D1"), "tooth D1"),
        (polygon("tooth", status="cavitated"), "tooth cavitated"),
        (polygon("tooth", caries="true"), "tooth caries"),
    ],
)
def test_a_doubtful_attribute_is_asked_about(study, bring, shapes, asked):
    assert f'"{asked}=GRADE"' in bring({"a.xml": cvat(shapes)}, status=2).stderr
    bring({}, "--map", f"{asked}=6,{BLANK_IS_SOUND}")
    assert grades(study)["t00"] == 6


@pytest.mark.parametrize(
    ("content", "mapping"),
    [
        (cvat(polygon("tooth", ICDAS=4)), ""),
        (cvat(polygon("Zahn", ICDAS=4)), "Zahn=tooth"),
        (cvat(polygon("Zahn", ICDAS=4)), "Zahn ICDAS 4=tooth"),
        (cvat(polygon("tooth") + '<tag label="ICDAS 4"/>'), ""),
        (coco([FLAT], name="tooth", attributes={"icdas": 4, "occluded": False}), ""),
        (labelme(shape(CORNERS, label="tooth", flags={"ICDAS 4": True})), ""),
    ],
)
def test_a_graded_tooth_is_a_tooth_with_that_grade(study, bring, content, mapping):
    name = "a.xml" if isinstance(content, str) else "a.json"
    bring({name: content}, "--map", f"{mapping},{BLANK_IS_SOUND}")
    reading = readings(study)["t00"]
    assert (reading.grade, reading.lesions) == (4, None)
    assert np.array_equal(reading.tooth.to_array(), LESION)


def test_a_tooth_whose_grade_was_left_blank_is_not_sound(study, bring):
    graded = cvat(polygon("tooth", ICDAS=4))
    blank = polygon("tooth", ICDAS="__undefined__")
    both = graded.replace("></image></annotations>", f">{blank}</image></annotations>")
    assert "t01" in bring({"a.xml": both}, status=1).output
    assert grades(study) == {"t00": 4}


@pytest.mark.parametrize(
    ("shapes", "lesion"),
    [
        (polygon("ICDAS 1") + polygon("background", HOLE, z=1), RING),
        (polygon("Background", HOLE, z=10) + polygon("ICDAS 1", z=9), RING),
        (polygon("ICDAS 1") + polygon("background", HOLE), RING),
        (polygon("ICDAS 1") + polygon("background", HOLE, z=-1), LESION),
        (
            polygon("ICDAS 1", HOLE, z=2)
            + polygon("background", TOOTH, z=1)
            + polygon("ICDAS 6"),
            LESION & ~RING,
        ),
    ],
)
def test_a_background_shape_cuts_what_lies_beneath(study, bring, shapes, lesion):
    bring({"a.xml": cvat(shapes)})
    assert np.array_equal(readings(study)["t00"].lesions.to_array(), lesion)


def test_without_an_order_a_background_shape_cuts_only_larger_ones(study, bring):
    hole = [[55, 15], [60, 15], [60, 20], [55, 20]]
    frame = [[0, 0], [128, 0], [128, 96], [0, 96]]
    labels = yolo(0, hole) + yolo(1) + yolo(0, frame)
    bring({"classes.txt": "background\nICDAS 1", "t00.txt": labels})
    assert np.array_equal(readings(study)["t00"].lesions.to_array(), RING)


def yolo_with(line):
    return {"classes.txt": "ICDAS 5", "t00.txt": yolo(0), "t01.txt": line}


def labelme_with(bad):
    good = shape(CORNERS, label="ICDAS 5")
    return {"a.json": labelme(good), "b.json": labelme(good | bad, photo="t01")}


def coco_with(**bad):
    dataset = coco([FLAT], name="ICDAS 5")
    dataset["annotations"].append({"image_id": 1, "category_id": 5} | bad)
    return {"a.json": dataset}


def cvat_with(bad):
    good = cvat(polygon("ICDAS 5"))
    end = "</image></annotations>"
    return {"a.xml": good.replace(end, bad + end)}


@pytest.mark.parametrize(
    "files",
    [
        yolo_with("0 0.5 0.5 0.1 0.1\n" + yolo(0)),
        yolo_with("0 0,1 0,1 0,4 0,1 0,4 0,4"),
        yolo_with("0 50 10 70 10 70 30"),
        yolo_with("0 nan 0.1 0.4 0.1 0.4 0.4"),
        yolo_with("0"),
        labelme_with({"shape_type": "linestrip"}),
        labelme_with({"points": []}),
        labelme_with({"points": [[1, 2], [3, None], [5]]}),
        labelme_with({"shape_type": "mask", "mask": "not a picture"}),
        labelme_with({"label": None}),
        coco_with(bbox=[1, 1, 5, 5]),
        coco_with(segmentation=[[1, 1, 5, 5]]),
        coco_with(segmentation=[[1, 1, 5, 5, 1e300, float("nan")]]),
        coco_with(segmentation={"size": SHAPE, "counts": [-1, 5]}),
        coco_with(segmentation={"size": SHAPE, "counts": [96 * 128]}),
        coco_with(segmentation=[FLAT], category_id=77),
        cvat_with('<points label="ICDAS 5" points="5,5"/>'),
        cvat_with('<box label="ICDAS 5" xtl="5"/>'),
        cvat_with(polygon("ICDAS 5", "900,900;950,900;950,950")),
        cvat_with(polygon("background", "1,2;x")),
    ],
)
def test_a_bad_shape_costs_its_own_photo_and_no_more(study, bring, files):
    (skipped,) = bring(files, "--json", status=1)["skipped"]
    assert "photo t01" in skipped
    assert "ignore" not in skipped
    assert grades(study) == {"t00": 5}


def test_ignoring_a_lesion_class_makes_no_photo_sound(study, bring):
    files = yolo_with("") | {"t02.txt": "0 0.5 0.5 0.1 0.1"}
    bring(files, "--map", "ICDAS 5=ignore", status=1)
    assert grades(study) == {"t01": 0}


def test_the_advice_on_boxed_teeth_keeps_every_grade(study, bring):
    labels = yolo(0) + "1 0.5 0.5 0.9 0.9"
    files = {"classes.txt": "ICDAS 5\ntooth", "t00.txt": labels}
    assert "map tooth=ignore" in bring(files, status=2).stderr
    bring({}, "--map", "tooth=ignore")
    assert grades(study) == {"t00": 5}


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_labelme_is_read_as_windows_saves_it(study, bring, encoding):
    text = json.dumps(labelme(shape(CORNERS, label="cárie")), ensure_ascii=False)
    bring({"a.json": text.encode(encoding)}, "--map", "cárie=5")
    assert grades(study) == {"t00": 5}


@pytest.mark.parametrize("format", ["cvat", "coco"])
@pytest.mark.parametrize("kept", [("Train", "Test"), ("Test",)])
def test_subsets_tell_apart_photos_of_one_name(cli, bring, tmp_path, format, kept):
    for seed, subset in enumerate(kept):
        write_photo(tmp_path / "project" / subset / "t00.png", seed)
    cli("new", tmp_path / "study", tmp_path / "project")
    images = ""
    datasets = {}
    for subset, label in (("Train", "ICDAS 2"), ("Test", "ICDAS 5")):
        images += f'<image name="t00.png" subset="{subset}">{polygon(label)}</image>'
        dataset = coco([FLAT], name=label)
        dataset["images"] = [{"id": 0, "file_name": "t00.png"}]
        datasets[f"annotations/instances_{subset}.json"] = dataset
    xml = {"annotations.xml": f"<annotations>{images}</annotations>"}
    bring(xml if format == "cvat" else datasets)
    study = Study(tmp_path / "study")
    for photo in study.photos.all():
        grade = study.readings.get("Ana", photo.id).grade
        assert grade == (2 if "Train" in photo.source else 5)

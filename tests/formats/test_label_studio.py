"""Label Studio's and Roboflow's exports."""

import numpy as np
import pytest
from annotation_samples import (
    CORNERS,
    HEIGHT,
    LESION,
    WIDTH,
    coco,
    grades,
    readings,
    yolo,
)
from studies import make_study

PERCENT = np.array([100 / WIDTH, 100 / HEIGHT])
POLYGON = {"points": (CORNERS * PERCENT).tolist()}
# Rows 10 and 11 from column 50 to 69, row 12 to 59, and a faint pixel after it,
# as mask2rle of label-studio-sdk 2.1.2 encodes them.
BRUSH = [0, 0, 192, 0, 57, 27, 255, 20, 199, 0, 201, 255, 252, 6, 188, 3, 39, 255]
BRUSH += [240, 26, 240, 12, 79, 255, 25, 71, 167, 11, 0, 0]
ROBOFLOW_NAME = "t00_png.rf." + "0123456789abcdef" * 2


@pytest.fixture
def study(tmp_path):
    return make_study(tmp_path, 4, scale="merged")


def result(kind, value, label=None, **more):
    labels = {kind: [label]} if label else {}
    size = {"original_width": WIDTH, "original_height": HEIGHT}
    return {"type": kind, "value": value | labels, **size, **more}


def task(photo, *results, **more):
    return {
        "data": {"image": f"/data/upload/1/1a2b3c4d-{photo}.png"},
        "annotations": [{"result": list(results), **more}],
    }


def box(x, y, width, height, rotation):
    corner = np.array([x, y]) * PERCENT
    size = np.array([width, height]) * PERCENT
    sides = {"width": size[0], "height": size[1], "rotation": rotation}
    return {"x": corner[0], "y": corner[1], **sides}


@pytest.mark.parametrize(
    "results",
    [
        [result("polygonlabels", POLYGON, "cavitated")],
        [result("rectanglelabels", box(50, 10, 20, 20, 0), "cavitated")],
        [result("rectanglelabels", box(70, 10, 20, 20, 90), "cavitated")],
        [
            result("polygon", POLYGON, id="a"),
            result("labels", POLYGON, "cavitated", id="a"),
            {"type": "relation", "from_id": "a", "to_id": "a"},
        ],
        [
            result("polygonlabels", POLYGON, "caries", id="a"),
            result("choices", POLYGON, "5", id="a", from_name="icdas"),
        ],
    ],
)
def test_submitted_photos_are_read_and_no_others(study, bring, results):
    unopened = task("t03") | {"annotations": [], "predictions": [{"result": results}]}
    skipped = task("t02", was_cancelled=True)
    bring({"project.json": [task("t00", *results), task("t01"), skipped, unopened]})
    assert grades(study) == {"t00": 2, "t01": 0}
    assert np.array_equal(readings(study)["t00"].lesions.to_array(), 2 * LESION)


def test_a_brush_mask_is_decoded(study, bring):
    brush = result("brushlabels", {"format": "rle", "rle": BRUSH}, "cavitated")
    bring({"project.json": [task("t00", brush)]})
    painted = np.zeros_like(LESION)
    painted[10:12, 50:70] = True
    painted[12, 50:60] = True
    assert np.array_equal(readings(study)["t00"].lesions.to_array(), 2 * painted)


def test_an_ellipse_has_its_centre_and_area(study, bring):
    value = {"x": 50, "y": 50, "radiusX": 25, "radiusY": 25, "rotation": 0}
    bring({"project.json": task("t00", result("ellipselabels", value, "cavitated"))})
    lesions = readings(study)["t00"].lesions
    assert lesions.box == (24, 32, 72, 96)
    assert lesions.area == pytest.approx(np.pi * 32 * 24, rel=0.01)


def test_a_choice_on_the_whole_photo_is_a_grade_without_an_outline(study, bring):
    choice = result("choices", {}, "3", from_name="ICDAS")
    bring({"project.json": [task("t00", choice)]})
    assert (grades(study), readings(study)["t00"].lesions) == ({"t00": 2}, None)


@pytest.mark.parametrize(
    "bad",
    [
        task("t01", result("brushlabels", {"rle": BRUSH[:12]}, "cavitated")),
        task("t01", result("brushlabels", {"rle": [255] * 30}, "cavitated")),
        task(
            "t01", result("keypointlabels", {"x": 1, "y": 1, "width": 1}, "cavitated")
        ),
        task("t01", result("polygonlabels", POLYGON)),
        task("t01") | {"annotations": [{"result": []}, {"result": []}]},
    ],
)
def test_a_task_that_cannot_be_read_is_skipped(study, bring, bad):
    good = task("t00", result("polygonlabels", POLYGON, "cavitated"))
    (skipped,) = bring({"project.json": [good, bad]}, "--json", status=1)["skipped"]
    assert "photo t01" in skipped
    assert grades(study) == {"t00": 2}


@pytest.mark.parametrize(
    "files",
    [
        {"min.json": [{"image": "t00.png", "annotation_id": 1, "label": [POLYGON]}]},
        {"task-1-annotation-2-by-1-tag-cavitated-0.png": LESION},
    ],
)
def test_exports_that_leave_things_out_point_to_json(study, bring, files):
    assert "export the project as JSON" in bring(files, status=2).stderr


@pytest.mark.parametrize("source", ["", "labels"])
def test_label_studios_yolo_takes_its_numbers_from_the_notes(study, bring, source):
    categories = [{"id": 1, "name": "cavitated"}, {"id": 0, "name": "non-cavitated"}]
    files = {
        "notes.json": {"categories": categories, "info": {"year": 2025}},
        "classes.txt": "cavitated\nnon-cavitated\n",
        "labels/1a2b3c4d-t00.txt": yolo(1),
        "labels/9f8e7d6c-t01.txt": "",
        "images/1a2b3c4d-t00.png": LESION,
    }
    assert "1 photo with an empty label file" in bring(files, source=source).stderr
    assert grades(study) == {"t00": 2, "t01": 0}


def readme(step, augmented=False):
    text = (
        "The following pre-processing was applied to each image:\n"
        "* Auto-orientation of pixel data (with EXIF-orientation stripping)\n"
        f"* {step}\n\n"
    )
    if augmented:
        text += (
            "The following augmentation was applied to create 3 versions of each "
            "source image:\n* 50% probability of horizontal flip\n"
        )
    return {"README.roboflow.txt": text}


def roboflow_yolo(subset="train"):
    return {
        "data.yaml": "train: ../train/images\nnc: 1\nnames: ['cavitated']",
        f"{subset}/labels/{ROBOFLOW_NAME}.txt": yolo(0),
    }


def roboflow_coco():
    dataset = coco([(CORNERS * np.array([0.5, 1])).ravel().tolist()])
    image = {"id": 0, "file_name": f"{ROBOFLOW_NAME}.jpg", "width": 64, "height": 96}
    dataset["categories"].append({"id": 0, "name": "my-project"})
    return {"train/_annotations.coco.json": dataset | {"images": [image]}}


def roboflow_masks():
    return {
        "train/_classes.csv": "Pixel Value, Class\n0, background\n1, cavitated",
        f"train/{ROBOFLOW_NAME}_mask.png": LESION[:, ::2].astype(np.uint8),
    }


@pytest.mark.parametrize("files", [roboflow_yolo(), roboflow_coco(), roboflow_masks()])
def test_roboflows_stretching_is_undone(study, bring, files):
    bring(files | readme("Resize to 64x96 (Stretch)"))
    assert np.array_equal(readings(study)["t00"].lesions.to_array(), 2 * LESION)


@pytest.mark.parametrize(
    "notes",
    [
        readme("Resize to 64x64 (Fit (black edges))"),
        readme("Resize to 64x64 (Fill (with center crop))"),
        readme("Static Crop: 25-75% Horizontal Region, 25-75% Vertical Region"),
        readme("Resize to 64x64 (Stretch)", augmented=True),
    ],
)
def test_outlines_that_roboflow_moved_are_refused(study, bring, notes):
    refusal = bring(roboflow_yolo() | notes, source="train/labels", status=2)
    assert "export a version with" in refusal.stderr


def test_roboflow_augments_only_the_training_photos(study, bring):
    bring(roboflow_yolo("valid") | readme("Grayscale", augmented=True), source="valid")
    assert grades(study) == {"t00": 2}


@pytest.mark.parametrize("second", [2, {"id": 2, "email": "bo@example.org"}])
def test_two_peoples_tasks_do_not_become_one_examiners(study, bring, second):
    lesion = result("polygonlabels", POLYGON, "cavitated")
    shared = task("t02", completed_by=1)
    shared["annotations"].append({"result": [lesion], "completed_by": second})
    tasks = [task("t00", lesion, completed_by=1), task("t01", completed_by=second)]
    refusal = bring({"project.json": [*tasks, shared]}, status=2)
    assert "account 1 (2 photos)" in refusal.stderr
    assert "Leaving out the work of" in bring({}, "--map", "account 1=Ana").stderr
    assert grades(study) == {"t00": 2, "t02": 0}

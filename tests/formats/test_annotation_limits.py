"""Annotation files that are too deep or too large."""

import pytest
from annotation_samples import coco, cvat, grades, labelme, shape, yolo
from studies import SHAPE, make_study

LABELS = {"labels/t00.txt": yolo(0)}
ALIASES = "a0: &a0 [x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(50)
)
POLYGON = '<polygon label="tooth" points="{}"/>'
ENTITY = '<!DOCTYPE annotations [<!ENTITY a "b">]>'

# Each makes its files only when it is run.
CASES = {
    "deep yaml": (lambda: {"data.yaml": "names: " + "[" * 5000 + "]" * 5000}, "nested"),
    "yaml aliases": (lambda: {"data.yaml": ALIASES + "names: *a50"}, "one name for"),
    "long yaml": (lambda: {"data.yaml": "names:\n" + "- a\n" * 20_000}, "50 kB"),
    "deep json": (lambda: {"a.json": '{"images": ' + "[" * 5000}, "recursion limit"),
    "many lists": (lambda: {"a.json": '{"images": [' + "[]," * 4_000_001}, "limit"),
    "deep xml": (lambda: {"a.xml": cvat("<a>" * 5000 + "</a>" * 5000)}, "20 levels"),
    "xml entities": (lambda: {"a.xml": ENTITY + cvat("")}, "DOCTYPE"),
    "long run code": (
        lambda: {"a.json": coco({"size": SHAPE, "counts": "o" * 1_000_001})},
        "1,000,000 numbers",
    ),
    "many points": (
        lambda: {"a.xml": cvat(POLYGON.format("1,1;" * 500_001))},
        "1,000,000 numbers",
    ),
    "zigzag": (
        lambda: {"a.json": labelme(shape([[1, 0], [2, 96]] * 30_000))},
        "4,000,000 edge pixels",
    ),
    "many shapes": (lambda: {"t00.txt": yolo(0) * 5001}, "5,000 shapes"),
}


@pytest.mark.parametrize("case", CASES)
def test_a_file_past_a_limit_is_refused_in_a_sentence(tmp_path, bring, case):
    study = make_study(tmp_path, 2, scale="merged")
    make_files, message = CASES[case]
    files = make_files()
    if "data.yaml" in files:
        files |= LABELS
    refusal = bring(files, status=2).stderr
    assert message in refusal
    assert len(refusal.strip().splitlines()) == 1
    assert grades(study) == {}

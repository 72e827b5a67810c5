"""The command `export`, and the way back in."""

import json
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pycocotools import mask as rle
from pycocotools.coco import COCO
from scipy.ndimage import gaussian_filter
from studies import SHAPE, make_study, read, square, write_photo

from napari_dental.core.marking import Marking
from napari_dental.core.outline import Outline
from napari_dental.core.overlap import Overlap
from napari_dental.formats.annotations.geometry import fill
from napari_dental.formats.annotations.tracing import pieces, trace
from napari_dental.formats.export import export_markings
from napari_dental.formats.reading_import import plan_import

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")

FORMATS = ["masks", "coco", "yolo", "labelme", "cvat"]


def blots(seed, blur, grades, shape=SHAPE):
    """A mask with holes, islands, specks, and grades touching each other and edges."""
    random = np.random.default_rng(seed)
    mask = np.zeros(shape, np.uint8)
    for value in range(1, random.integers(1, grades + 1) + 1):
        field = gaussian_filter(random.normal(size=shape), blur)
        mask[field > np.quantile(field, 0.2 if value == 1 else 0.85)] = value
    return mask


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=8)
@given(
    st.integers(0, 2**32),
    st.sampled_from([1.5, 4, 9]),
    st.sampled_from(["icdas", "merged", "binary"]),
)
def test_what_is_exported_comes_back(tmp_path_factory, format, seed, blur, scale):
    folder = tmp_path_factory.mktemp("trip")
    study = make_study(folder, 1, scale=scale)
    mask = blots(seed, blur, len(study.scale.grades))
    marking = Marking.from_mask(Outline.from_array(mask))
    export_markings(
        study, {study.photos.ids()[0]: marking}, study.scale, folder / "out", format
    )
    ((_, reading),) = plan_import(study, folder / "out", "Ana").new
    assert reading.grade == marking.grade
    if format in ("masks", "coco", "cvat"):
        assert (reading.lesions, reading.tooth) == (marking.lesions, marking.tooth)
    for value in np.unique(mask):
        assert Overlap.of(
            reading.mask().relabel({value: 1}), marking.mask().relabel({value: 1})
        ).by("dice") in (
            None,
            pytest.approx(1, abs=0.02),
        )


def test_a_large_outline_becomes_a_polygon_that_can_be_edited():
    rows, columns = np.ogrid[:1000, :1000]
    disc = Outline.from_array(np.hypot(rows - 500, columns - 500) < 400)
    (piece,) = pieces(Marking(lesions=disc))
    polygon = trace(piece)
    assert len(polygon) < 300
    assert Overlap.of(fill(polygon, disc.shape), disc).by("dice") > 0.995


@given(
    st.lists(
        st.tuples(st.floats(-20, 150), st.floats(-20, 120)), min_size=1, max_size=6
    )
)
def test_polygons_are_filled_where_pycocotools_fills_them(points):
    polygon = [(10.0, 10.0), (110.0, 15.0), *points, (20.0, 80.0)]
    theirs = rle.decode(rle.frPyObjects([np.ravel(polygon).tolist()], *SHAPE))[..., 0]
    perimeter = np.linalg.norm(
        np.subtract(polygon, np.roll(polygon, 1, axis=0)), axis=1
    ).sum()
    assert (
        fill(polygon, SHAPE).to_array() != theirs
    ).sum() < perimeter / 4  # theirs is to a fifth of a pixel


def test_pycocotools_reads_our_coco(cli, tmp_path):
    study = make_study(tmp_path, 2)
    mask = blots(1, 3, 7)
    mask[0, 0] = 7
    marking = Marking.from_mask(Outline.from_array(mask))
    read(study, "Ana", study.photos.all()[0], marking.lesions, tooth=marking.tooth)
    cli(
        "export", study.folder, tmp_path / "ana.json", "--of", "ana", "--format", "coco"
    )
    dataset, rebuilt = COCO(tmp_path / "ana.json"), np.zeros_like(mask)
    for annotation in dataset.loadAnns(dataset.getAnnIds()):
        pixels = dataset.annToMask(annotation)
        assert annotation["area"] == pixels.sum()
        assert annotation["bbox"] == rle.toBbox(annotation["segmentation"]).tolist()
        rebuilt = np.maximum(rebuilt, pixels * annotation["category_id"])
    assert np.array_equal(rebuilt, mask)
    assert dataset.cats[7]["name"] == "ICDAS 6"
    assert [image["file_name"] for image in dataset.imgs.values()] == ["t00.png"]


def test_masks_have_the_documented_values_and_what_is_left_out_is_named(cli, tmp_path):
    study = make_study(tmp_path, 4)
    carious, sound, graded, _ = study.photos.all()
    for examiner in ("Ana", "Bo"):
        read(study, examiner, carious, square(label=5), tooth=square(30, 40, 40))
        read(study, examiner, sound)
    study.readings.save(
        graded.id,
        study.readings.get("Ana", sound.id).with_changes(grade=2, lesions=None),
    )
    answer = cli("export", study.folder, tmp_path / "ana", "--of", "Ana", "--json")
    assert answer["left_out"] == {
        "a grade but no outline": ["t02"],
        "not read": ["t03"],
    }
    cli("export", study.folder, tmp_path / "all", "--of", "consensus")
    values = {
        path.relative_to(tmp_path).as_posix(): np.unique(Image.open(path)).tolist()
        for path in tmp_path.glob("a*/*")
    }
    assert values == {
        "ana/t00.png": [0, 1, 6],
        "ana/t01.png": [0],
        "all/t00.png": [0, 1, 3],
        "all/t01.png": [0],
    }


def test_an_export_replaces_nothing(cli, tmp_path):
    study = make_study(tmp_path, 1)
    read(study, "Ana", study.photos.all()[0], square())
    original = (tmp_path / "originals/t00.png").read_bytes()
    assert (
        "new folder"
        in cli(
            "export", study.folder, tmp_path / "originals", "--of", "Ana", status=2
        ).stderr
    )
    assert (tmp_path / "originals/t00.png").read_bytes() == original
    for _ in range(2):
        cli("export", study.folder, tmp_path / "out", "--of", "Ana")


@pytest.mark.parametrize("format", FORMATS)
def test_awkward_names_stay_in_the_folder_and_come_back(cli, tmp_path, format):
    study = make_study(tmp_path, 0)
    names = [
        "IMG_1",
        "img_1",
        "../../up",
        "CON",
        ".hidden",
        "歯.1",
        "a",
        "a_mask",
        "test",
        "_DSC1",
    ]
    for n, name in enumerate(names):
        photo = study.photos.add(write_photo(tmp_path / "p.png", n), name=name)
        read(study, "Ana", photo, square(left=n))
    cli(
        "export", study.folder, tmp_path / "deep/out", "--of", "Ana", "--format", format
    )
    assert [path.name for path in (tmp_path / "deep").iterdir()] == ["out"]
    answer = cli(
        "import", study.folder, tmp_path / "deep/out", "--examiner", "Ana", "--json"
    )
    assert sorted(answer["unchanged"]) == sorted(names)


def test_the_export_for_cvat_has_the_layout_that_datumaro_reads(cli, tmp_path):
    study = make_study(tmp_path, 1)
    read(study, "Ana", study.photos.all()[0], square())
    command = ["export", study.folder, tmp_path / "ana.zip", "--of", "Ana"]
    cli(*command, "--format", "cvat")
    with zipfile.ZipFile(tmp_path / "ana.zip") as archive:
        assert sorted(archive.namelist()) == [
            "annotations/instances_default.json",
            "images/default/t00.png",
        ]
        dataset = json.loads(archive.read("annotations/instances_default.json"))
    assert [image["file_name"] for image in dataset["images"]] == ["t00.png"]
    before = (tmp_path / "ana.zip").read_bytes()
    assert "would be replaced" in cli(*command, status=2).stderr
    assert (tmp_path / "ana.zip").read_bytes() == before


@pytest.mark.parametrize("inside", ["photos", "readings/new", "study.toml"])
def test_an_export_stays_out_of_the_studys_own_files(cli, tmp_path, inside):
    study = make_study(tmp_path, 1)
    read(study, "Ana", study.photos.all()[0], square())
    before = sorted(study.folder.rglob("*"))
    cli("export", study.folder, study.folder / inside, "--of", "Ana", status=2)
    assert sorted(study.folder.rglob("*")) == before

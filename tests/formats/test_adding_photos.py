"""The commands `new` and `add`."""

import shutil
import unicodedata

import pytest
from studies import read, write_photo

from napari_dental.study import Study


@pytest.fixture
def new(cli, tmp_path):
    """Makes a study of photos with these file names, and returns the command's result."""

    def make(names, table=None, *options, status=0):
        for seed, name in enumerate(names):
            write_photo(tmp_path / "photos" / name, seed)
        if table:
            (tmp_path / "table.csv").write_text(table, "utf-8")
            options = ("--table", tmp_path / "table.csv", *options)
        return cli(
            "new", tmp_path / "study", tmp_path / "photos", *options, status=status
        )

    return make


def test_the_table_describes_the_photos_that_are_there(new, tmp_path):
    names = [
        "IMG_1.jpg",
        "007.png",
        unicodedata.normalize("NFD", "Zoë.jpg"),
        "v1.2.jpg",
        "extra.jpg",
    ]
    table = (
        "Photo;Patient ID;Tooth;Origin;Age\n"
        "img_1.JPG;p01;36,0;clinic;9\n007;P01 ;55;;\nZoë;007;n/a;;\nv1.2;7;;;\ngone;x;not looked at;;\n"
    )
    answer = new(names, table, "--scale", "merged", "--json")
    assert (
        answer["added"],
        answer["rows_skipped"],
        answer["photos_without_a_row"],
    ) == (5, 1, ["extra"])
    study = Study(tmp_path / "study")
    photos = {photo.name: photo for photo in study.photos.all()}
    assert study.scale.name == "merged"
    assert (photos["IMG_1"].tooth, photos["IMG_1"].origin, photos["IMG_1"].columns) == (
        36,
        "clinic",
        {"Age": "9"},
    )
    assert photos["IMG_1"].unit == photos["007"].unit
    assert [photos[name].patient for name in ("Zoë", "v1.2", "extra")] == [
        "007",
        "7",
        None,
    ]


def test_photos_of_one_name_are_told_apart_by_folder_or_extension(new, tmp_path):
    names = ["ana/IMG_1.jpg", "bo/IMG_1.jpg", "x.jpg", "x.png"]
    assert (
        "give its folder too" in new(names, "photo,patient\nIMG_1,p\n", status=2).stderr
    )
    new(
        names,
        "photo,patient\nC:\\phones\\ana\\IMG_1.jpg,a\nbo/IMG_1,b\nx.png,c\nx.JPG,d\n",
    )
    patients = {
        photo.source: photo.patient for photo in Study(tmp_path / "study").photos.all()
    }
    assert patients == {
        f"photos/{name}": patient for name, patient in zip(names, "abdc", strict=True)
    }


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("photo,tooth\na,19\n", "row 2, has '19' under tooth; enter one FDI number"),
        ("photo,patient\na,1\na.jpg,2\n", "has photo a more than once"),
    ],
)
def test_a_faulty_table_leaves_no_study_behind(new, tmp_path, table, message):
    assert message in new(["a.jpg"], table, status=2).stderr
    assert not (tmp_path / "study").exists()


def test_a_folder_with_nothing_to_add_leaves_no_study_behind(new, tmp_path):
    assert "does not exist" in new([], status=2).stderr
    (tmp_path / "photos").mkdir()
    assert "no photos" in new([], status=2).stderr
    (tmp_path / "photos/empty.jpg").touch()
    assert "empty.jpg" in new([], status=2).stderr
    assert not (tmp_path / "study").exists()


def test_an_unreadable_photo_is_named_and_the_rest_are_added(new, tmp_path):
    cut = write_photo(tmp_path / "photos/cut.jpg", 9)
    cut.write_bytes(cut.read_bytes()[:-300])
    assert "cut.jpg cannot be read" in new(["a.jpg", "z.jpg"], status=1).stderr
    assert [photo.name for photo in Study(tmp_path / "study").photos.all()] == [
        "a",
        "z",
    ]


def test_a_running_study_takes_new_photos_and_reports_duplicates(new, cli, tmp_path):
    new(["a.jpg"])
    study = Study(tmp_path / "study")
    reading = read(study, "Ana", first := study.photos.all()[0])
    original = write_photo(tmp_path / "photos/b.jpg", 5)
    shutil.copy(original, tmp_path / "photos/b - Copy.jpg")
    before = original.read_bytes()
    answer = cli("add", study.folder, tmp_path / "photos", "--json")
    assert [photo["photo"] for photo in answer["photos"]] == ["b"]
    assert answer["duplicates"] == {"photos/a.jpg": "a", "photos/b - Copy.jpg": "b"}
    assert study.readings.get("Ana", first.id) == reading
    assert original.read_bytes() == before

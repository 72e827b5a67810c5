"""The commands `new` and `add`."""

import shutil
import unicodedata
from collections import defaultdict

import numpy as np
import pytest
from PIL import ExifTags, Image
from studies import read, write_photo

from napari_dental.sample.teeth import draw_tooth
from napari_dental.study import Study


@pytest.fixture
def new(cli, tmp_path):
    """Makes a study of photos with these names, and returns the command's result."""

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
        "img_1.JPG;p01;36,0;clinic;9\n007;P01 ;55;;\n"
        "Zoë;007;n/a;;\nv1.2;7;;;\ngone;x;not looked at;;\n"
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
    first = study.photos.all()[0]
    reading = read(study, "Ana", first)
    original = write_photo(tmp_path / "photos/b.jpg", 5)
    shutil.copy(original, tmp_path / "photos/b - Copy.jpg")
    before = original.read_bytes()
    answer = cli("add", study.folder, tmp_path / "photos", "--json")
    assert [photo["photo"] for photo in answer["photos"]] == ["b"]
    assert answer["duplicates"] == {"photos/a.jpg": "a", "photos/b - Copy.jpg": "b"}
    assert study.readings.get("Ana", first.id) == reading
    assert original.read_bytes() == before


@pytest.mark.parametrize("patient", ["P02", "bo"])
def test_a_row_for_an_absent_patients_folder_describes_nobody(new, tmp_path, patient):
    table = f"photo,patient,tooth\n{patient}/IMG_1.jpg,{patient},36\n"
    answer = new(["P01/IMG_1.jpg"], table, "--json")
    assert (answer["rows_skipped"], answer["photos_without_a_row"]) == (1, ["IMG_1"])
    (photo,) = Study(tmp_path / "study").photos.all()
    assert (photo.patient, photo.tooth) == (None, None)


def test_grades_for_an_absent_patients_folder_land_nowhere(new, cli, tmp_path):
    new(["P01/IMG_1.jpg"])
    grades = tmp_path / "grades.csv"
    grades.write_text("photo,Ana\nP02/IMG_1.jpg,5\n")
    cli("import", tmp_path / "study", grades, status=2)
    cli("decide", tmp_path / "study", grades, "--by", "Ana", status=2)
    assert not Study(tmp_path / "study").readings.examiners()


def units(folder):
    """The names of the photos that folds keep together."""
    together = defaultdict(list)
    for photo in Study(folder).cases():
        together[photo.unit].append(photo.name)
    return sorted(map("".join, together.values()))


@pytest.mark.parametrize("heading", ["Subject", "Participant ID", "MRN", "Pat. no."])
def test_patients_go_by_many_headings(new, tmp_path, heading):
    new(["a.jpg", "b.jpg", "c.jpg"], f"photo,{heading}\na,1\nb,1\nc,2\n")
    assert units(tmp_path / "study") == ["ab", "c"]


def test_a_table_without_patients_says_so(new):
    message = new(["a.jpg"], "photo,Whose\na,1\n").stdout
    assert "no patient column" in message
    assert "'Whose'" in message


@pytest.mark.parametrize("placeholder", ["NA", "unknown", "-", "?", ""])
def test_a_placeholder_is_no_patient(new, tmp_path, placeholder):
    table = f"photo,patient\na,P1\nb,P1\nc,{placeholder}\nd,{placeholder}\n"
    message = new(["a.jpg", "b.jpg", "c.jpg", "d.jpg"], table).stdout
    assert "names no patient for 2 photos" in message
    assert units(tmp_path / "study") == ["ab", "c", "d"]


def test_patients_written_only_above_their_photos_are_not_guessed(new, tmp_path):
    table = "photo,patient\na,P1\nb,\nc,P2\nd,\n"
    message = new(["a.jpg", "b.jpg", "c.jpg", "d.jpg"], table, status=2).stderr
    assert "row 3, has no patient" in message
    assert not (tmp_path / "study").exists()


def tooth(seed):
    return Image.fromarray(draw_tooth(np.random.default_rng(seed), 3, True).pixels)


def test_a_picture_is_added_once_whatever_its_metadata(cli, tmp_path):
    photos = tmp_path / "photos"
    photos.mkdir()
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = "Ana"
    tooth(0).save(photos / "a.jpg")
    tooth(0).save(photos / "a tagged.jpg", exif=exif, dpi=(300, 300), optimize=True)
    tooth(1).save(photos / "b.png")
    made = cli("new", tmp_path / "study", photos, "--json")
    assert made["duplicates"] == {"photos/a tagged.jpg": "a"}
    tooth(1).save(tmp_path / "later.tif")
    later = cli("add", tmp_path / "study", tmp_path / "later.tif", "--json")
    assert list(later["duplicates"].values()) == ["b"]
    assert units(tmp_path / "study") == ["a", "b"]


def test_near_copies_are_named_and_join_their_patients(cli, tmp_path):
    photos = tmp_path / "photos"
    photos.mkdir()
    for name, seed in {"a": 0, "b": 1, "c": 2, "d": 3}.items():
        tooth(seed).save(photos / f"{name}.jpg", quality=95)
    tooth(0).save(photos / "e.jpg", quality=50)
    table = tmp_path / "table.csv"
    table.write_text("photo,patient\na,P1\nb,P2\nc,P3\nd,P4\ne,P2\n")
    study = tmp_path / "study"
    made = cli("new", study, photos, "--table", table, "--json")
    assert made["near_copies"] == [{"file": "photos/e.jpg", "of": "a"}]

    tooth(2).resize((200, 200)).save(photos / "f.png")
    tooth(2).transpose(Image.Transpose.ROTATE_90).save(photos / "g.webp")
    assert "Found 2 near-copies" in cli("add", study, photos).stdout
    assert units(study) == ["abe", "cfg", "d"]
    assert "near-cop" not in cli("add", study, photos).stdout


def test_a_copy_of_a_photo_without_a_fingerprint_is_found(cli, tmp_path):
    study = Study.create(tmp_path / "study")
    tooth(0).save(tmp_path / "a.jpg")
    study.photos.add(tmp_path / "a.jpg")
    tooth(0).reduce(2).save(tmp_path / "b.jpg")
    cli("add", study.folder, tmp_path / "b.jpg")
    assert units(study.folder) == ["ab"]


@pytest.mark.parametrize("suffix", ["jpg", "png"])
def test_teeth_that_differ_only_in_texture_are_not_joined(new, tmp_path, suffix):
    names = list("abcdefghijkl")
    new([f"{name}.{suffix}" for name in names])
    assert units(tmp_path / "study") == names


@pytest.mark.parametrize("side", [16, 28, 50, 400])
def test_pictures_of_any_size_that_share_only_an_outline_are_not_joined(
    cli, tmp_path, side
):
    for seed, name in enumerate("abcdef"):
        write_photo(tmp_path / "photos" / f"{name}.png", seed, shape=(side, side))
    cli("new", tmp_path / "study", tmp_path / "photos")
    assert units(tmp_path / "study") == list("abcdef")


def test_small_teeth_on_one_patterned_ground_are_not_joined(cli, tmp_path):
    pattern = np.random.default_rng(0).integers(0, 255, (40, 40, 3), np.uint8)
    (tmp_path / "photos").mkdir()
    for seed, name in enumerate("abcdef"):
        photo = Image.fromarray(pattern).resize((600, 600))
        photo.paste(tooth(seed).resize((90, 90)), (250, 250))
        photo.save(tmp_path / "photos" / f"{name}.jpg")
    cli("new", tmp_path / "study", tmp_path / "photos")
    assert units(tmp_path / "study") == list("abcdef")


def test_real_teeth_are_joined_only_to_their_copies(cli, data, tmp_path):
    photos = tmp_path / "photos"
    photos.mkdir()
    originals = sorted((data / "dentalai/teeth/images/train").iterdir())[::40]
    for n, path in enumerate(originals):
        shutil.copy(path, photos / f"{n:02}.jpg")
        with Image.open(path) as image:
            image.reduce(1 + n % 2).save(photos / f"{n:02}c.jpg", quality=60)
    cli("new", tmp_path / "study", photos)
    expected = [f"{n:02}{n:02}c" for n in range(len(originals))]
    assert units(tmp_path / "study") == expected


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".json"])
@pytest.mark.parametrize("left", [None, 0, 0.5])
def test_adding_again_repairs_a_photo(new, cli, tmp_path, suffix, left):
    new(["a.png" if suffix == ".png" else "a.jpg"], "photo,patient\na,P1\n")
    study = Study(tmp_path / "study")
    (photo,) = study.photos.all()
    path = study.photos.path(photo).with_suffix(suffix)
    whole = path.read_bytes()
    if left is None:
        path.unlink()
    else:
        path.write_bytes(whole[: int(len(whole) * left)])
    table = ["--table", tmp_path / "table.csv"] if suffix == ".json" else []
    answer = cli("add", study.folder, tmp_path / "photos", *table, "--json")
    assert (answer["added"], answer["repaired"], answer["duplicates"]) == (0, ["a"], {})
    assert path.read_bytes() == whole
    assert Study(study.folder).photos.all() == [photo]

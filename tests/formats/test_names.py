"""Which photo a name in a table or an annotation means."""

from pathlib import Path, PurePosixPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from napari_dental.errors import UserError
from napari_dental.formats.photos import names as matching
from napari_dental.formats.photos.names import Known, match_names

HASH = "0123456789abcdef" * 2


def meant(names, sources, where=Path("/home/ana/table.csv")):
    """The source of the photo that each name means, or None."""
    photos = [
        Known(f"{n:012x}", PurePosixPath(source).stem, source)
        for n, source in enumerate(sources)
    ]
    matched = match_names(names, photos, where)
    return [sources[matched[n]] if n in matched else None for n in range(len(names))]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("P02/a.jpg", "photos/P01/a.jpg"),
        ("P02/a.jpg", "P01/a.jpg"),
        ("bo/a", "ana/a.jpg"),
        ("C:\\phones\\bo\\a.jpg", "phone/ana/a.jpg"),
        ("C:\\phones\\P02\\a.jpg", "P01/a.jpg"),
        ("P02/visit 1/a.jpg", "clinic/P01/visit 1/a.jpg"),
        ("P02/visit 1/a.jpg", "P01/visit 1/a.jpg"),
        ("P01/visit 2/a.jpg", "clinic/P01/visit 1/a.jpg"),
        ("P02/images/a.jpg", "photos/P01/images/a.jpg"),
        ("test/a.jpg", "photos/control/a.jpg"),
        ("Test/a.png", "p/Train/a.png"),
        ("/home/ana/bo/a", "photos/cy/a.jpg"),
        ("/data/local-files/?d=photos/P02/a.jpg", "photos/P01/a.jpg"),
        ("20240115-a.jpg", "photos/a.jpg"),
    ],
)
def test_a_name_does_not_land_on_another_patients_photo(name, source):
    assert meant([name], [source]) == [None]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a", "photos/P01/a.jpg"),
        ("C:\\visit\\A.JPG", "my study/a.jpg"),
        ("./p01/a.jpg", "photos/P01/a.jpg"),
        ("P01/a.jpg", "clinic/P01/visit 1/a.jpg"),
        ("D:\\backup\\P01\\a.jpg", "clinic/P01/a.jpg"),
        ("backup/P01/a.jpg", "clinic/P01/a.jpg"),
        ("images/default/a.jpg", "clinic/P01/a.jpg"),
        ("Train/P01/a.jpg", "clinic/P01/a.jpg"),
        ("/home/ana/labels/train/a", "clinic/P01/a.jpg"),
        ("/home/ana/a_mask", "clinic/P01/a.jpg"),
        ("P01/a.jpg", ""),
        ("/data/upload/3/1a2b3c4d-a.jpg", "photos/001/a.jpg"),
        ("12345678-a.jpg", "photos/a.jpg"),
        ("1a2b3c4d-IMG_1_2.jpg", "photos/IMG 1 (2).jpg"),
        ("1a2b3c4d-a2.jpg", "photos/a(2).jpg"),
        ("1a2b3c4d__my%20tooth", "photos/my tooth.jpg"),
        ("/data/local-files/?d=x/Zo%C3%AB/a%20b.jpg", "photos/Zoë/a b.jpg"),
        (f"a_png.rf.{HASH}.jpg", "photos/a.png"),
        (f"/home/ana/valid/labels/IMG-1-2-_jpg.rf.{HASH}", "photos/IMG 1 (2).jpg"),
        (f"1a2b3c4d-a_png.rf.{HASH}.jpg", "photos/a.png"),
        ("a.png", f"images/a_png.rf.{HASH}.jpg"),
        ("a.png", "images/1a2b3c4d-a.png"),
    ],
)
def test_a_name_is_found_as_people_and_tools_write_it(name, source):
    stem = PurePosixPath(source).stem or "a"
    photos = [Known("0" * 12, stem, source)]
    assert match_names([name], photos, Path("/home/ana/table.csv")) == {0: 0}


def test_a_folder_of_one_patients_annotations_is_not_anothers(tmp_path):
    for patient, found in [("P01", ["photos/P01/a.jpg"]), ("P02", [None])]:
        folder = tmp_path / patient / "masks"
        folder.mkdir(parents=True)
        assert meant([str(folder / "a")], ["photos/P01/a.jpg"], folder) == found


def test_a_table_that_knows_the_added_folder_means_no_other_by_it():
    names = ["C:\\Jones\\a.jpg", "C:\\Smith\\b.jpg"]
    assert meant(names, ["Smith/a.jpg", "Smith/b.jpg"]) == [None, "Smith/b.jpg"]


def test_subsets_and_original_extensions_tell_namesakes_apart():
    sources = ["p/Train/a.png", "p/Test/a.png", "p/b.png", "p/b.jpg"]
    names = ["Train/a.png", "Test/a.png", f"b_png.rf.{HASH}.jpg", f"b_jpg.rf.{HASH}"]
    assert meant(names, sources) == sources


def test_a_name_that_a_photo_really_has_is_not_taken_apart():
    assert meant(["1a2b3c4d-a"], ["p/a.jpg", "p/1a2b3c4d-a.jpg"]) == [
        "p/1a2b3c4d-a.jpg"
    ]
    assert meant(["00000002-a"], ["p/a.jpg", "p/00000001-a.jpg"]) == [None]


def test_a_changed_name_that_two_photos_had_is_refused():
    with pytest.raises(UserError, match="could be any of 2 photos"):
        meant(["1a2b3c4d-a.jpg"], ["p/ana/a.jpg", "p/bo/a.jpg"])


paths = st.tuples(
    st.sampled_from(["P1", "P2", "ana", "bo"]),
    st.sampled_from(["", "/dry", "/wet"]),
    st.sampled_from(["/a.jpg", "/b.jpg"]),
).map("".join)


@given(st.sets(paths, min_size=1), st.sets(paths), st.sampled_from(["", "D:/old/"]))
def test_a_row_only_ever_lands_in_its_own_patients_folder(present, listed, start):
    sources = [f"clinic/{path}" for path in sorted(present)]
    for path in listed:
        try:
            (source,) = meant([start + path], sources)
        except UserError:
            assert path not in present
            continue
        if path in present:
            assert source == f"clinic/{path}"
        elif source:
            assert source.split("/")[1] == path.split("/")[0]


@pytest.mark.parametrize("added", ["clinic/", ""])
def test_each_row_is_compared_with_one_photo_however_many_share_its_name(
    monkeypatch, added
):
    compared = []
    fit = matching._fit
    monkeypatch.setattr(
        matching, "_fit", lambda *pair: compared.append(pair) or fit(*pair)
    )
    names = [f"P{n}/visit/upper.jpg" for n in range(2000)]
    sources = [added + name for name in names[:1000]]
    assert meant(names, sources) == sources + [None] * 1000
    assert len(compared) == 1000


@pytest.mark.parametrize(
    ("name", "is_found"),
    [
        ("IMG_1_pred", True),
        ("IMG_1.jpg_Prediction", True),
        ("IMG_1-ben_li", True),
        ("IMG_1 - Ben Li_mask", True),
        ("IMG_1-ana", False),
        ("IMG_1_after", False),
        ("IMG_1_2", False),
    ],
)
def test_an_outlines_name_may_end_in_a_usual_word_or_its_authors_name(name, is_found):
    photos = [Known("0" * 12, "IMG_1", "IMG_1.jpg")]
    assert bool(match_names([name], photos, "masks", author="Ben Li")) == is_found


def test_a_photo_whose_own_name_has_such_an_ending_keeps_its_rows():
    sources = ["01.jpg", "01_GT.jpg"]
    assert meant(["01_GT", "01"], sources) == ["01_GT.jpg", "01.jpg"]

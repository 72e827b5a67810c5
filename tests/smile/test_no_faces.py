"""No smile study and no report holds a face."""

import io
import re
import shutil
from base64 import b64decode

import numpy as np
import pytest
from PIL import Image
from smiles import crop, portrait, save
from studies import read

from napari_dental.core.outline import Outline
from napari_dental.imaging import find_photos, read_photo
from napari_dental.sample.teeth import draw_tooth
from napari_dental.smile.intake import ProposedCrop
from napari_dental.smile.mouth import Mouth
from napari_dental.study import Study


def stored_as_crops(cli, folder):
    made = cli("new", folder.parent / "study", folder, "--cropped", "--json")
    return [photo["photo"] for photo in made["photos"]]


def test_a_face_given_as_a_crop_is_left_out_however_it_lies(cli, tmp_path):
    face = portrait()
    pictures = {f"turned {n}": np.rot90(face, n) for n in range(4)}
    pictures["tilted"] = np.array(Image.fromarray(face).rotate(45))
    pictures["two"] = np.hstack([face, face])
    pictures["dim"] = face // 6
    pictures["eyes"] = face[:250]
    pictures["far off"] = np.pad(face[::4, ::4], ((50, 400), (500, 90), (0, 0)))
    pictures["mouth"] = crop()
    for name, pixels in pictures.items():
        save(tmp_path / "crops" / f"{name}.png", pixels)
    assert stored_as_crops(cli, tmp_path / "crops") == ["mouth"]


def test_corners_placed_at_the_ears_store_nothing(tmp_path):
    path = save(tmp_path / "face.png", portrait())
    ears = Mouth(complex(100, 200), complex(400, 200))
    assert ProposedCrop.at(path, portrait(), ears).copy() is None


def test_real_faces_are_left_out_and_real_mouths_are_kept(cli, data, tmp_path):
    crops = tmp_path / "crops"
    for n, path in enumerate(find_photos(data / "faces")[::31]):
        save(crops / f"face {n}.jpg", np.rot90(read_photo(path, 256), n))
    mouths = find_photos(data / "smiles" / "real")[::8]
    for path in mouths:
        shutil.copy(path, crops)
    assert stored_as_crops(cli, crops) == [path.stem for path in mouths]


def reported(cli, tmp_path, pictures, tooth):
    """The pictures in the report of photos on each of which a lesion was missed."""
    for n, pixels in enumerate(pictures):
        save(tmp_path / "photos" / f"{n}.png", pixels)
    cli("new", tmp_path / "study", tmp_path / "photos")
    study = Study(tmp_path / "study")
    for photo in study.cases():
        outlined = np.zeros(photo.shape, np.uint8)
        outlined[tooth] = 1
        lesion = Outline.from_patch(np.full((3, 3), 3, np.uint8), 180, 180, photo.shape)
        read(study, "Ana", photo, lesion, tooth=Outline.from_array(outlined))
    cli("detect", study.folder, "--method", "threshold")
    cli("report", study.folder, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    encoded = re.findall(r"image/jpeg;base64,([^\"]+)", page)
    return page, [np.array(Image.open(io.BytesIO(b64decode(e)))) for e in encoded]


def test_a_face_that_is_outlined_as_a_tooth_is_not_pictured(cli, tmp_path):
    tooth = draw_tooth(np.random.default_rng(0), 0, True).pixels
    photos = [portrait(), np.rot90(portrait()), tooth]
    page, pictures = reported(cli, tmp_path, photos, np.s_[100:350, 100:350])
    assert "Not pictured: 2 examples" in page
    (picture,) = pictures
    assert picture[100:200, 100:200].mean() > 80
    assert picture[:8, 100:200].mean() < 5  # just outside the outline


@pytest.mark.parametrize("name", ["notes.html", "study/photos/report.html"])
def test_a_report_replaces_only_a_report(cli, tmp_path, name):
    study = Study.create(tmp_path / "study")
    (tmp_path / "notes.html").write_text("<p>Mine</p>")
    cli("report", study.folder, tmp_path / name, status=2)
    assert (tmp_path / "notes.html").read_text() == "<p>Mine</p>"
    assert not list(tmp_path.rglob("*-tables-and-figures"))

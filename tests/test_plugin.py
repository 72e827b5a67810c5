"""The reader, the writer and the sample, as napari's File menu calls them."""

import shutil
import subprocess
import sys

import numpy as np
from PIL import Image
from studies import make_study, square


def test_a_photo_opens_upright(user, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (40, 20)).save(tmp_path / "sideways.JPG", exif=exif)
    (layer,) = user.viewer.open(tmp_path / "sideways.JPG", plugin="napari-dental")
    assert layer.data.shape == (40, 20, 3)


def test_a_study_folder_opens_in_the_dock_and_a_painted_layer_saves_as_a_mask_file(
    user, tmp_path, cli
):
    study = make_study(tmp_path)
    user.viewer.open(study.folder, plugin="napari-dental")
    user.wait()
    assert "3 photos" in user.reads()
    assert not user.viewer.layers

    photo = user.sign_in("Ana").worklist.photos[0]
    user.viewer.layers["lesions"].data_setitem(np.nonzero(square().to_array()), 5)
    (tmp_path / "masks").mkdir()
    user.viewer.layers["lesions"].save(
        str(tmp_path / "masks" / f"{photo.name}.png"), plugin="napari-dental"
    )
    cli("import", study.folder, tmp_path / "masks", "--examiner", "Ben")
    assert study.readings.get("Ben", photo.id).lesions == square(label=5)


def test_open_sample_opens_the_synthetic_study(
    user, sample_folder, tmp_path, monkeypatch
):
    monkeypatch.setattr(
        "qtpy.QtCore.QStandardPaths.writableLocation", lambda _: str(tmp_path)
    )
    shutil.copytree(sample_folder, tmp_path / "napari-dental" / "synthetic sample")
    assert [
        layer.name
        for layer in user.viewer.open_sample("napari-dental", "synthetic_study")
    ] == ["synthetic tooth"]
    user.wait()
    assert "Synthetic sample" in user.reads()
    bar = user.step.browser.progress.bars[0]
    assert (bar.name, bar.words) == ("Simulated A", "60 of 60")


def test_help_loads_nothing_heavy():
    code = (
        "import sys, napari_dental.cli; "
        "print({'numpy', 'napari', 'pydantic'} & set(sys.modules))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", code], text=True).strip()
        == "set()"
    )

"""Adding, importing and exporting in the real dock."""

import numpy as np
from PIL import Image
from studies import make_study, square, write_photo


def test_photos_and_masks_come_in_and_go_out(user, tmp_path):
    study = make_study(tmp_path, 1, scale="merged")
    user.open(study)
    user.press("Add photos, import, export")
    panel = user.step.exchange

    user.will_choose(write_photo(tmp_path / "originals/later.jpg", 7).parent)
    user.press("Add photos…")
    assert "Added 1 photo. Skipped 1 duplicate" in user.reads()

    (tmp_path / "masks").mkdir()
    for name in ("later", "unknown"):
        Image.fromarray(square(label=255).to_array()).save(
            tmp_path / f"masks/{name}.png"
        )
    user.will_choose(tmp_path / "masks")
    user.press("From a folder")
    assert "give the examiner's name" in user.reads()
    user.type(panel.importer.examiner.lineEdit(), "Bo")
    user.press("Check what will be imported")
    assert not user.button("Check what will be imported").isEnabled()
    panel.importer.meanings["255"].setCurrentText("cavitated")
    user.press("Check what will be imported")
    assert "1 new reading by Bo" in user.reads()
    user.type(panel.importer.examiner.lineEdit(), "Ana")  # which must void Bo's plan
    user.press("Check what will be imported")
    assert "No photo in the study for 1 name: unknown." in user.reads()
    assert study.readings.examiners() == []
    user.press("Import 1 reading")
    assert study.readings.examiners() == ["Ana"]

    panel.of.setCurrentText("Ana")
    user.will_choose(tmp_path)
    for folder in ("Ana masks", "Ana masks 2"):
        user.press("Export…")
        assert np.array_equal(
            Image.open(tmp_path / folder / "later.png"), square(label=3).to_array()
        )

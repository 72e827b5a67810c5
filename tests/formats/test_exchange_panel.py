"""Adding, importing and exporting in the real dock."""

import numpy as np
from PIL import Image
from studies import make_study, square, write_photo

from napari_dental.study.decisions import DecisionLog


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
    panel.importer.questions.meanings["255"].setCurrentText("cavitated")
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


def test_the_dock_asks_what_a_table_means(user, tmp_path):
    study = make_study(tmp_path, 3, scale="merged")
    table = tmp_path / "grades.csv"
    table.write_text("photo,Visit,Ana,Ben\nt00,1,0,0\nt01,1,2,D3\nt02,2,1,-\n")
    user.open(study)
    user.press("Add photos, import, export")
    questions = user.step.exchange.importer.questions

    user.will_choose(table)
    user.press("From a file")
    assert "'Visit'" in user.reads()
    assert "--examiners" not in user.reads()
    user.press("Check what will be imported")
    assert not user.button("Check what will be imported").isEnabled()
    user.choose(questions.numbers, "ICDAS")
    user.press("Check what will be imported")
    assert "row 3, has 'D3' under Ben" in user.reads()
    questions.meanings["D3"].setCurrentText("cavitated")
    questions.meanings["-"].setCurrentText("ignore")
    user.press("nobody else's answer")
    user.press("Check what will be imported")
    user.press("Import 5 readings")

    assert study.readings.examiners() == ["Ana", "Ben"]
    second = [study.readings.get(who, study.cases()[1].id) for who in ("Ana", "Ben")]
    assert [reading.grade for reading in second] == [1, 2]
    assert [reading.blindness for reading in second] == ["blind", "blind"]


def test_the_dock_asks_what_an_outside_reference_means(user, tmp_path):
    study = make_study(tmp_path, 1)
    table = tmp_path / "laboratory.csv"
    table.write_text("photo,Slide,Histology\nt00,2,D3\n")
    user.open(study, "3 Agreement")
    entry = user.step.queue.reference
    user.press("Outside reference")
    user.type(entry.enterer, "Ana")
    user.will_choose(table)
    user.press("Enter a table")
    user.choose(entry.questions.reference, "Histology")
    user.press("Go on")
    entry.questions.meanings["D3"].setCurrentText("4")
    user.press("Go on")
    assert DecisionLog(study).ruling(study.cases()[0].id).marking.grade == 4

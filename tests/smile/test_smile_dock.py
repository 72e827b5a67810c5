import cv2
import numpy as np
import pytest
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QDialog, QRadioButton
from result_pages import figure_named
from smiles import MOUTH, film, label, portrait, save, smile_study

from napari_dental.agreement.analysis import analyse
from napari_dental.agreement.reference import references
from napari_dental.smile.classifier import shipped_classifier
from napari_dental.study import Study


def start(user, name, mode="Blind"):
    user.press("3 Label")
    user.type(user.step.new_name, name)
    user.press(mode)
    user.press("Start reading")
    return user.step.reading_form


def test_crops_are_checked_and_corrected_before_anything_is_stored(user, tmp_path):
    save(tmp_path / "photos" / "a face.png", portrait())
    save(tmp_path / "photos" / "close-up.png", portrait()[240:340, 160:340])
    save(tmp_path / "photos" / "two.png", np.hstack([portrait(), portrait()]))
    caries_dock = user.dock
    _, user.dock = user.viewer.window.add_plugin_dock_widget(
        "napari-dental", "Smile study"
    )
    user.qtbot.waitUntil(lambda: user.dock.isVisible() and not caries_dock.isVisible())
    user.press("New study")
    user.type(user.new_study_form.photos, tmp_path / "photos")
    user.type(user.new_study_form.folder, tmp_path / "study")
    user.press("Make the study")
    study, sheet = Study(tmp_path / "study"), user.step.thumbnails
    assert [tile.tip for tile in sheet.thumbnails] == [
        "",
        "",
        "Several mouths found",
    ]
    assert not study.photos.ids()

    user.click_cell(sheet, 1)
    left, right = ((corner.imag - 240, corner.real - 160) for corner in MOUTH[:2])
    user.drag((50, 45), left)
    user.drag((50, 135), right)
    user.press("These photos are generated")
    user.press("Store 2 crops")
    assert "Left out 1 photo (several mouths found): two." in user.reads()
    _, close_up = study.cases()
    assert close_up.generated
    assert close_up.width == pytest.approx(abs(MOUTH.across), abs=1.5)
    stored, true = (
        cv2.resize(p, (20, 20))
        for p in (study.photos.pixels(close_up), MOUTH.crop(portrait()))
    )
    assert cv2.absdiff(stored, true).mean() < 6


def test_labelling_blind_with_the_ruler_then_assisted(user, tmp_path):
    study = smile_study(tmp_path / "study")
    user.open(study, "3 Label")
    assert not [b for b in user.dock.findChildren(QRadioButton) if b.isVisible()]
    study.amend(purpose="label")
    user.press("1 Study")
    reading_form = start(user, "Ana")
    assert "Gummy: 3 mm or more" in user.reads()
    assert "The model says" not in user.reads()
    assert len(user.viewer.layers) == 1
    for key, *points in (
        (Qt.Key.Key_M, (45, 30), (45, 47)),
        (Qt.Key.Key_D, (42, 40), (36, 40)),
    ):
        user.key(key)
        for point in points:
            user.drag(point)
    assert "3.0 mm of gum (an estimate)" in user.reads()
    for key in (Qt.Key.Key_1, Qt.Key.Key_0, Qt.Key.Key_X):
        user.key(key)
    readings = [
        study.readings.get("Ana", photo.id)
        for photo in reading_form.worklist.photos[:3]
    ]
    assert [(r.status, r.grade, r.saw) for r in readings] == [
        ("done", 1, ()),
        ("done", 0, ()),
        ("cannot assess", None, ()),
    ]
    assert readings[0].gum_mm == pytest.approx(3, abs=0.1)
    assert readings[1].ruler is readings[1].gum is None

    reading_form = start(user, "Ben", "Assisted")
    smiles = [
        shipped_classifier().classify(study.photos.pixels(photo))
        for photo in reading_form.worklist.photos
    ]
    sureness = [abs(smile.probability - 0.5) for smile in smiles]
    assert sureness == sorted(sureness)
    assert f"The model says: {smiles[0]}" in user.reads()
    assert "not measured in millimetres" in user.reads()
    assert user.viewer.layers["where the model looked"].data.max() > 0.9
    user.key(Qt.Key.Key_0)
    assert study.readings.get("Ben", reading_form.worklist.photos[0].id).saw == (
        "the CNN",
    )
    assert analyse(study).unblinded_readings == 1


def test_the_panel_training_and_review_work_on_smiles(user, tmp_path):
    study = smile_study(tmp_path / "study", real=10, examiners=["Ana", "Ben"])
    label(study, "Ben", disputed := study.cases()[0], 1)
    user.open(study, "4 Agreement")
    user.click_cell(user.step.queue.table, 0)
    assert "outline" not in user.reads()
    user.step.decision_form.grade.setCurrentIndex(0)
    user.type(user.step.decision_form.who, "The panel")
    user.press("Record the decision")
    assert references(study).by_photo[disputed.id].grade == 0

    user.press("5 Train")
    user.press("Train on the study's labels")
    assert "accuracy on the 10 real ones" in user.reads()
    assert figure_named(user, "learning-curves")
    user.press("Use this network")
    assert Study(study.folder).protocol.tuned_model

    user.press(" Review")
    user.click_cell(user.step.matrix, 1, 2)
    user.click_cell(user.step.gallery, 0)
    assert "Reference: gummy. The smile network (CNN): gummy" in user.reads()
    user.press("Lipstick")
    assert len(list(study.folder.glob("tags/*/*.json"))) == 1


def test_the_mirror_adds_a_crop_and_lets_the_camera_go(user, tmp_path, monkeypatch):
    user.open(study := smile_study(tmp_path / "study", real=0))
    user.press("Open the mirror")
    mirror = user.dock.findChild(QDialog)
    user.will_choose(film(tmp_path / "smile.avi", [(portrait(), 2.5)], rate=5))
    user.press("Play a video")
    user.qtbot.waitUntil(
        lambda: "not a diagnosis" in mirror.words.text(), timeout=30_000
    )
    user.press("Add this smile")
    assert [photo.width for photo in study.cases()] == [
        pytest.approx(abs(MOUTH.across), rel=0.1)
    ]

    events = []

    class Camera:
        def read(self):
            events.append("read")
            if "released" not in events:  # as on macOS, until the user has allowed it
                return False, None
            return True, np.zeros((240, 320, 3), np.uint8)

        def release(self):
            events.append("released")

    monkeypatch.setattr(cv2, "VideoCapture", lambda source: Camera())
    user.press("Start the camera")
    user.qtbot.waitUntil(lambda: "allow it" in mirror.words.text(), timeout=30_000)
    user.qtbot.waitUntil(
        lambda: "No mouth found" in mirror.words.text(), timeout=30_000
    )
    mirror.close()
    assert events[-1] == "released"

"""A reader sees the grade, whether it is saved, and every key, with no manual."""

import numpy as np
import pytest
from qtpy.QtCore import QEvent, QPoint, QPointF, Qt
from qtpy.QtGui import QColor, QShortcut, QWheelEvent
from qtpy.QtWidgets import QApplication, QLabel
from slips import press_key
from studies import make_study, read, square

from napari_dental.widgets.agreement.side_by_side import SideBySide

# As the sheet writes them. A reader needs only one key for each action.
SHOWN_AS = {
    "Left": "←",
    "Right": "→",
    "Return": "Enter",
    "+": "=",
    "F1": "?",
    "Ctrl+Shift+Z": "Ctrl+Y",
} | dict.fromkeys("123456", "1–6")
SHOWN_AS |= dict.fromkeys("78", "0–8")


def test_the_card_follows_the_paint_and_says_saved_only_once_it_is(user, tmp_path):
    study = make_study(tmp_path, photos=2)
    user.open(study)
    reading_form = user.sign_in("Ana")
    photo = reading_form.worklist.photos[0]
    assert "Not read yet" in user.reads()
    assert "Saved" not in user.reads()
    press_key(user, "3")
    user.viewer.layers["lesions"].data_setitem(np.nonzero(square().to_array()), 3)
    assert "Saving…" in user.reads()
    user.qtbot.waitUntil(lambda: "✓ Saved" in user.reads())
    assert study.readings.get("Ana", photo.id).lesions == square(label=3)
    assert "Draft: ICDAS 3" in user.reads()
    press_key(user, "Return")
    assert "Photo 1 is saved: ICDAS 3." in user.reads()
    assert "Not read yet" in user.reads()


def test_one_key_shows_every_key_and_the_next_only_closes_the_sheet(user, tmp_path):
    study = make_study(tmp_path, photos=2, purpose="label")
    user.open(study)
    reading_form = user.sign_in("Ana")
    press_key(user, "?")
    sheet = QApplication.activePopupWidget()
    shown = {label.text() for label in sheet.findChildren(QLabel)}
    for shortcut in reading_form.findChildren(QShortcut):
        key = shortcut.key().toString()
        assert SHOWN_AS.get(key, key) in shown
    user.qtbot.keyClick(sheet, "0")
    user.wait()
    assert QApplication.activePopupWidget() is None
    assert "Photo 1 of 2" in user.reads()
    assert not study.readings.examiners()


def test_the_slider_sizes_the_brush_for_lesions_and_tooth_alike(user, tmp_path):
    user.open(make_study(tmp_path, photos=2))
    slider = user.sign_in("Ana").editor.brush_size.slider
    slider.setValue(slider.maximum())
    press_key(user, "Right")
    press_key(user, "T")
    layers = user.viewer.layers
    assert layers["lesions"].brush_size == layers["tooth"].brush_size == 32
    press_key(user, "[")
    assert layers["tooth"].brush_size < 32
    assert slider.value() < slider.maximum()


@pytest.fixture
def decision_form(user, tmp_path):
    study = make_study(tmp_path, photos=1)
    read(study, "Ana", study.cases()[0], square(top=20, left=20, label=2))
    read(study, "Ben", study.cases()[0], square(top=50, left=80, label=5))
    user.open(study, "3 Agreement")
    user.press("Start the panel meeting")
    return user.step.decision_form


def test_side_by_side_puts_each_outline_in_its_place_and_a_click_takes_it(
    user, decision_form
):
    user.press("Side by side")
    views = user.window.findChild(SideBySide)
    frame = views.frames()[1]
    scale = min(frame.width() / 128, frame.height() / 96)
    left_edge_of_bens = frame.center() + QPoint(
        round((80.5 - 64) * scale), round((60 - 48) * scale)
    )

    def has_bens_edge_there():
        picture = views.grab().toImage()
        nearby = [left_edge_of_bens + QPoint(shift, 0) for shift in range(-3, 4)]
        colours = [picture.pixelColor(point) for point in nearby]
        return QColor(decision_form.views.colour("Ben")) in colours

    assert has_bens_edge_there()
    before_zoom = views.grab().toImage()
    at = QPointF(left_edge_of_bens)
    wheel = QWheelEvent(
        at,
        at,
        QPoint(),
        QPoint(0, 360),
        Qt.MouseButton.NoButton,
        Qt.KeyboardModifier.NoModifier,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(views, wheel)
    assert views.grab().toImage() != before_zoom
    assert has_bens_edge_there()

    user.qtbot.mouseClick(views, Qt.MouseButton.LeftButton, pos=frame.center())
    assert decision_form.source.currentText() == "Ben's reading"
    assert decision_form.banner.headline.text() == "ICDAS 5"
    assert "Not recorded yet" in user.reads()
    user.press("1 Study")
    assert not any(each.isVisible() for each in user.window.findChildren(SideBySide))


def test_the_panel_can_see_the_photo_bare_and_its_grade_follows_the_paint(
    user, decision_form
):
    layers = user.viewer.layers
    user.press("Photo alone")
    assert not layers["shaded area"].data.any()
    assert not len(layers["examiners' outlines"].data)
    user.click_cell(decision_form.readings, 0)
    user.press("Edit the outline")
    assert len(layers["examiners' outlines"].data)
    press_key(user, "6")
    user.drag((70, 20), (70, 40))
    user.qtbot.waitUntil(lambda: decision_form.banner.headline.text() == "ICDAS 6")
    press_key(user, "H")
    assert [layer.name for layer in layers if layer.visible] == ["photo"]
    user.press("Discard the edit")
    assert layers["examiners' outlines"].visible
    assert decision_form.banner.headline.text() == "ICDAS 2"


def test_the_panels_table_stays_put_while_a_photo_loads(user, decision_form):
    def place_of_table():
        for _ in range(10):  # each layout waits for the one within it
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        return decision_form.readings.mapTo(user.window, QPoint())

    with_photo = place_of_table()
    user.press("Photo alone")
    assert place_of_table() == with_photo
    user.press("Back to the list")
    user.button("Start the panel meeting").click()
    assert place_of_table() == with_photo
    user.wait()


def test_the_photo_grows_with_the_window_unless_the_reader_has_zoomed(user, tmp_path):
    user.open(make_study(tmp_path, photos=1))
    user.sign_in("Ana")
    camera = user.viewer.scene.camera
    first_zoom = camera.zoom
    user.window.resize(1560, 900)
    user.qtbot.waitUntil(lambda: camera.zoom > 1.1 * first_zoom)
    camera.zoom = 20
    user.window.resize(1366, 768)
    user.qtbot.wait(100)
    assert camera.zoom == pytest.approx(20)

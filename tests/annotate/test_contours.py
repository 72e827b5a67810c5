"""Outlines are contours with a faint fill, so that the tooth beneath them shows."""

import numpy as np
import pytest
from studies import make_study, read, square


def screen(user):
    return user.viewer.screenshot(flash=False)[..., :3].astype(int)


def change_across_the_lesion(user):
    """By how much the paint changes each pixel of the screen's row through it."""
    painted = screen(user)
    user.key("H")
    change = np.abs(painted - screen(user)).max(axis=2)
    user.key("H")
    row = change[len(change) // 2]
    columns = np.flatnonzero(row)
    return row[columns[0] : columns[-1] + 1]


def test_a_lesion_has_a_thin_edge_and_a_faint_fill_at_any_zoom(user, tmp_path):
    study = make_study(tmp_path, photos=1)
    read(study, "Ana", study.cases()[0], square(label=2))
    user.open(study)
    user.sign_in("Ana")
    for zoom in (1, 1.5):
        user.viewer.scene.camera.zoom *= zoom
        change = change_across_the_lesion(user)
        assert min(change[0], change[-1]) > 60
        assert change[3:-3].max() < 32
        user.viewer.layers.clear()  # the dock brings them back, as new visuals
        user.wait()


def test_a_yellow_contour_has_a_dark_lining_to_show_on_enamel(user, tmp_path):
    study = make_study(tmp_path, photos=1, scale="icdas")
    read(study, "Ana", study.cases()[0], square(label=4))
    user.open(study)
    user.sign_in("Ana")
    painted = screen(user).sum(axis=2)
    user.key("H")
    brightness_kept = (painted + 1) / (screen(user).sum(axis=2) + 1)
    across_the_lesion = brightness_kept[len(painted) // 2]
    assert np.count_nonzero(across_the_lesion < 0.5) == 2  # a pixel at each side


def test_the_examiners_lines_stay_thin_when_the_panel_zooms_in(user, tmp_path):
    study = make_study(tmp_path, photos=1)
    read(study, "Ana", study.cases()[0], square(label=2))
    read(study, "Ben", study.cases()[0], None)
    user.open(study, "3 Agreement")
    user.press("Start the panel meeting")
    camera = user.viewer.scene.camera
    camera.zoom *= 4
    lines = user.viewer.layers["examiners' outlines"]
    assert "Dashed in white" in user.reads()
    assert (lines.edge_color[-1] == 1).all()  # the last to be drawn lies on top
    user.qtbot.waitUntil(lambda: lines.edge_width * camera.zoom == pytest.approx(2))
